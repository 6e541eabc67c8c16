/* A note on a message, taken apart. See instr_message_notes.h. */
#ifndef NOTES_MESSAGE_NOTES_H
#define NOTES_MESSAGE_NOTES_H

#include "fact.h"
#include "instr_message_notes.h"

#define MESSAGE_NOTE_GROUPS \
    (INSTR_NOTE_GROUP(INSTR_MESSAGE_NOTES) | INSTR_NOTE_GROUP(INSTR_END_OF_MESSAGE_NOTES - 1))

struct message_note {
    enum instr_message_note type;
    /* Its enumerations are in range, and `peer`, `tag`, `size` and `position` fit an int. */
    struct instr_message is;
    struct bytes name; /* of a communicator; not printable */
};

static inline bool event_is_message_note(const struct event *event)
{
    return event->kind == EVENT_NOTE && event->note_type >= INSTR_MESSAGE_NOTES &&
           event->note_type < INSTR_END_OF_MESSAGE_NOTES;
}

/* False if it is no note of this family, or makes no sense. */
bool message_note_read(const struct event *event, struct message_note *note);

/* Whether --tag lets it through. */
bool message_note_is_in_focus(const Trace *trace, const struct message_note *note);

/* A communicator's name, printable, for g_free. */
char *message_note_name(const struct message_note *note);

/* In words, such as "to 3, tag 7, 80 bytes", for g_free. */
char *message_note_text(const struct message_note *note);

const char *collective_word(enum instr_collective operation);
enum instr_pattern collective_pattern(enum instr_collective operation);

/* The rank by which peers know it: its number, unless the rank has run several traced programs. */
static inline uint32_t node_rank(const struct node *node)
{
    return node->head.ranks ? node->head.rank : node->head.number;
}

#endif
