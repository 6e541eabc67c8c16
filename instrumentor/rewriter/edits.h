/* Changes to a text, gathered in any order and applied at once. */
#ifndef INSTRUMENTOR_EDITS_H
#define INSTRUMENTOR_EDITS_H

#include "common/words.h"

GArray *edits_new(void);

/* Insertions at one offset appear in the order in which they were added. */
void edits_insert(GArray *edits, guint offset, const char *format, ...) G_GNUC_PRINTF(3, 4);
void edits_remove(GArray *edits, guint offset, guint length);

GString *edits_apply(GArray *edits, const char *bytes, guint size);

#endif
