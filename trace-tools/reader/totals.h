/* Loading what a node keeps in place of events. See instr_totals.h. */
#ifndef READER_TOTALS_H
#define READER_TOTALS_H

#include "blocks.h"

static inline bool block_holds_totals(const struct instr_block *block)
{
    return block->kind == INSTR_BLOCK_GATES || block->kind == INSTR_BLOCK_FOLD ||
           block->kind == INSTR_BLOCK_PATHS;
}

/* Adds such a block to the node. An owner's paths come in order, and then its fold. False if it
 * makes no sense. */
bool totals_load(struct node *node, const struct instr_block *block, struct bytes body);

/* The version of a path that counts, or NULL. */
const struct instr_path_version *fold_path_version(const struct fold *fold, uint32_t number);

static inline const struct instr_path *fold_path(const struct fold *fold, uint32_t number)
{
    return &g_array_index(fold->paths, struct instr_path, number);
}

static inline const struct instr_fold_version *fold_totals(const struct fold *fold)
{
    return &fold->stored.versions[fold->stored.step & 1];
}

#endif
