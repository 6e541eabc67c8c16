/* Where the calls of two runs stop being the same. */
#ifndef ANALYSIS_FLOW_H
#define ANALYSIS_FLOW_H

#include "reader/stream.h"

/* What one run did at that place. */
struct turn {
    const struct thread *thread; /* NULL if the run has no such thread */
    bool has_ended;              /* it has no more events */
    struct event event;          /* otherwise; only its time if it has ended */
};

struct parting {
    struct turn turns[2];
    uint64_t same_calls; /* before it */
    GArray *stack;       /* the first run's functions (uint32_t), outermost first */
};

/* A struct parting for each pair of threads that has one, the earliest first. */
GArray *flow_partings(Trace *first, Trace *second);

#endif
