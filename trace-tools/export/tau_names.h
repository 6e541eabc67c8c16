/* Our names as TAU's traces and profiles spell them: with no quote, and not too long for a line. */
#ifndef EXPORT_TAU_NAMES_H
#define EXPORT_TAU_NAMES_H

#include "notes/message_notes.h"

/* With its place. Free it with g_free. */
char *tau_function_name(const struct function *function);
const char *tau_group(const struct function *function);

/* A fact as a user event, which is a name and a number. Sets `name` and returns the number.
 * Once there are too many `known_names`, a new one is replaced by the fact's word. */
struct fact_number tau_user_event(const struct fact *fact, GHashTable *known_names, GString *name);

/* Gives the note's size as the user event that TAU has for it, if any. */
void tau_explain_message(const struct message_note *note, fact_consumer *consume, void *context);

#endif
