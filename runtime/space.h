/*
 * Keeps a node within INSTR_MAX_SIZE and its disk. Past either, events are folded into totals, and
 * the newest are kept in cells of the file that are written in turn: the flight recorder.
 * Signals must be blocked.
 */
#ifndef RUNTIME_SPACE_H
#define RUNTIME_SPACE_H

#include "instr_format.h"

/* The most bytes that a block may have, so that it fits a cell. */
size_t space_largest_block(void);
/* Whether one more large ring may be added. */
bool space_take_large_ring(size_t bytes);
/* Whether totals are wanted from now on. */
bool space_wants_totals(void);
/* Whether one more path may be stored. */
bool space_take_path(void);

/* Both return false if the recording has stopped. */
bool space_append(const struct instr_block *block);
bool space_keep_newest(const struct instr_block *block);

void space_after_fork(void);

#endif
