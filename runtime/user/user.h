/* What the parts of the runtime behind <instr.h> share. Nothing here takes a lock. */
#ifndef RUNTIME_USER_H
#define RUNTIME_USER_H

#include "instr_user_notes.h"
#include "traced/instr_traced.h"

/* False until the runtime has started, and if INSTR_EVENTS leaves user events out. */
extern bool user_is_recorded __attribute__((visibility("hidden")));

/* A name that the program has given. It is never freed. */
struct user_name {
    unsigned site;
    enum instr_name_kind kind;
    const char *text;
    const char *where;
};

/* Each text has one name of each kind, with the place of its first use. Never NULL. */
struct user_name *user_name_at(enum instr_name_kind kind, const char *text, const char *file,
                               unsigned line);

static inline struct user_name *user_label(const char *text)
{
    return user_name_at(INSTR_NAME_LABEL, text, "", 0);
}

/* Starts a note with the name's id, or 0 for no name. Returns where the note goes on. */
uint8_t *user_put_name(uint8_t *note, struct user_name *name);

/* Records it, and prints the first of each kind. `name` may be NULL. */
void user_misuse(enum instr_misuse misuse, struct user_name *name);

/* Records a note that is all text. */
void user_note_text(enum instr_user_note type, const char *text);

#endif
