/* A note of <instr.h>, taken apart. See instr_user_notes.h. */
#ifndef NOTES_USER_NOTES_H
#define NOTES_USER_NOTES_H

#include "fact.h"
#include "instr_user_notes.h"

struct user_note {
    enum instr_user_note type;
    const char *name; /* the trace's; empty if there is none */
    struct fact_number number;
    struct bytes bytes; /* a text, or a piece of a payload */
    uint64_t size, offset;
    uint64_t wall_ns, cpu_ns, is_nested;
    uint64_t misuse;
};

/* False if it is of another family, or makes no sense. */
bool user_note_read(const Trace *trace, const struct node *node, const struct event *event,
                    struct user_note *note);

/* Its text or piece, printable, for g_free. In a piece, every backslash starts a \xNN. */
char *user_note_text(const struct user_note *note);

#endif
