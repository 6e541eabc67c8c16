/* How each function's cost is spread over the nodes, or over the threads: the *units*. */
#ifndef ANALYSIS_SPREAD_H
#define ANALYSIS_SPREAD_H

#include "metric.h"

struct unit {
    const struct node *node;
    const struct thread *thread; /* NULL for the whole node */
    GSList *threads;             /* unless shares are kept, those of a rank's other nodes too */
};

/* A unit that never calls the function counts as zero. */
struct extremes {
    uint64_t min, max;
    uint32_t max_unit; /* the first that has it */
};

struct function_spread {
    struct cost sum;
    struct extremes of[METRICS];
    uint32_t units; /* that have it */
};

/* One function in one unit. */
struct share {
    uint32_t unit;
    uint32_t function;
    struct cost cost;
};

typedef struct spread {
    GArray *units;                     /* struct unit, in the trace's order */
    struct function_spread *functions; /* by the trace's numbers */
    struct function_spread whole;      /* of all functions; its total is its self time */
    GArray *shares;                    /* struct share, in no set order, if they are kept */
} Spread;

Spread *spread_new(Trace *trace, bool by_thread, bool keeps_shares);
void spread_free(Spread *spread);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spread, spread_free)

#endif
