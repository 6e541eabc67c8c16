/* Folds a thread's blocks into totals for each call path. See instr_totals.h for how they are kept.
 */
#ifndef RUNTIME_FOLD_H
#define RUNTIME_FOLD_H

#include "instr_totals.h"

struct fold {
    bool is_active;
    struct instr_fold *stored;
    struct instr_fold_version totals;
    uint32_t owner;

    struct fold_path *paths;
    uint32_t path_count, path_room;
    uint32_t first_changed; /* a list through the paths */
    struct instr_path *next_stored, *stored_end;

    struct fold_link *links; /* a hash table: the paths by parent and code */
    size_t link_count;

    struct fold_frame *frames; /* the first stands for being outside every call */
    size_t frame_room;
    uint32_t depth;
};

/* Both need signals to be blocked, and return false if the recording has stopped. */

/* Folding goes on from the start of a block with this head, and with `head->depth` open calls. */
bool fold_begin(struct fold *fold, uint32_t owner, const struct instr_events_head *head,
                const uint32_t *stack);
bool fold_block(struct fold *fold, const struct instr_events_head *head, const uint8_t *body,
                const uint8_t *body_end);

#endif
