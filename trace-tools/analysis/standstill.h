/* Where the ranks of a job stand, or stood at their end, with those that are alike put together. */
#ifndef ANALYSIS_STANDSTILL_H
#define ANALYSIS_STANDSTILL_H

#include "reader/trace.h"

/* A thread with open calls. */
struct stand {
    uint32_t thread;
    GArray *stack;     /* as thread_last_stack gives it */
    GPtrArray *awaits; /* what its MPI call waits for, in words, such as "sending to 3, tag 7" */
    uint64_t shortest_ns, longest_ns; /* since its last event, among the group's ranks */
};

struct rank_group {
    const struct node *first; /* the others have ended as this one has */
    GArray *numbers;          /* uint32_t: its nodes, ascending */
    GPtrArray *stands;
};

/* Its struct rank_group, the smallest first. Nodes that wait each for another peer are alike if
 * those are at the same distance, and `awaits` then says "rank+1". */
GPtrArray *rank_groups(Trace *trace);

#endif
