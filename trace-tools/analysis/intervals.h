/* The trace's window, cut into intervals of one length, and each function's cost in each. */
#ifndef ANALYSIS_INTERVALS_H
#define ANALYSIS_INTERVALS_H

#include "costs.h"

struct grid {
    uint64_t start_ns, end_ns; /* end_ns is outside, and may cut the last interval short */
    uint64_t step_ns;
    uint64_t count;
};

/* Over the focus's window. */
struct grid grid_of(const Trace *trace, uint64_t step_ns);

static inline uint64_t grid_start_ns(const struct grid *grid, uint64_t interval)
{
    return interval < grid->count ? grid->start_ns + interval * grid->step_ns : grid->end_ns;
}

/* What happens at the very end belongs to the last. */
static inline uint64_t grid_interval(const struct grid *grid, uint64_t time_ns)
{
    return MIN((time_ns - MIN(time_ns, grid->start_ns)) / grid->step_ns, grid->count - 1);
}

/* A call counts where it is entered, and its time where it passes. */
struct slice {
    uint32_t interval;
    uint32_t function;
    uint64_t calls, total_ns, self_ns;
};

/* Of struct slice, in no set order. The grid has fewer than 2^32 intervals. */
GArray *slices_new(Trace *trace, const struct grid *grid);

#endif
