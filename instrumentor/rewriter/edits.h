/* Changes to a text, gathered in any order and applied at once. */
#ifndef INSTRUMENTOR_EDITS_H
#define INSTRUMENTOR_EDITS_H

#include "common/words.h"

GArray *edits_new(void);

/* Insertions at one offset appear by rank, and then in the order in which they were added. */
typedef enum {
    RANK_FIRST, /* at the start of a block, or after a label */
    /* After a statement, which may end a timed loop and OpenMP constructs in and around that. */
    RANK_END_IN_LOOP,
    RANK_END_OF_LOOP,
    RANK_END_AROUND_LOOP,
    RANK_STATEMENT, /* before a statement */
    RANK_USUAL,
} Rank;

void edits_insert_ranked(GArray *edits, guint offset, Rank rank, const char *text);
void edits_insert(GArray *edits, guint offset, const char *format, ...) G_GNUC_PRINTF(3, 4);
void edits_remove(GArray *edits, guint offset, guint length);

GString *edits_apply(GArray *edits, const char *bytes, guint size);

#endif
