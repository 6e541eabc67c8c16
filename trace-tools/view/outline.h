/*
 * What a call stack does, at a chosen resolution. Time is cut into cells, and each cell with an
 * event in it is reduced to one `struct outline_cell`. Cells can be stored, and fed to an outline
 * with wider cells in place of the events: so the summary's levels and a picture are all made
 * alike.
 */
#ifndef VIEW_OUTLINE_H
#define VIEW_OUTLINE_H

#include "chunk.h"

enum {
    SEEN_SLOTS = 8192
};

/* Rows below `low` have not changed. Up to `depth` they hold calls that are open at the cell's
 * end, and from there up to `high` the last call that each has had within it. */
struct outline_cell {
    uint64_t last_ns; /* of its last event */
    uint32_t low, depth, high;
    const uint32_t *functions; /* by row */
};

typedef void cell_consumer(void *context, const struct outline_cell *cell);

typedef struct outline {
    uint64_t cell_ns;
    cell_consumer *consume;
    void *context;
    uint64_t cell_end_ns, last_ns;
    uint32_t low, high;
    bool has_changed;
    uint32_t lowest, highest; /* since it began; unlike a cell's, not cut off at MOST_ROWS */
    struct stack stack;
    bool seen[SEEN_SLOTS]; /* the functions that were entered, by their number's last bits */
} Outline;

/* Leaves the stack as it is. All that happens before `since_ns` makes one cell. */
void outline_begin(Outline *outline, uint64_t since_ns, uint64_t cell_ns, cell_consumer *consume,
                   void *context);
/* Takes events up to the first that is no call, and returns that one, or `end`. */
const struct event *outline_add_calls(Outline *outline, const struct event *event,
                                      const struct event *end);
void outline_add_cell(Outline *outline, const struct outline_cell *cell);
/* Gives out the last cell. */
void outline_end(Outline *outline);

/* Cells as bytes. */
struct cell_writer {
    GByteArray *bytes;
    uint64_t last_ns;
};

cell_consumer cell_write;
/* Stops at anything that makes no sense. Functions from `function_count` on become unknown. */
void outline_add_stored(Outline *outline, struct bytes cells, uint32_t function_count);

#endif
