/* One number of a cost, by the user's choice. */
#ifndef ANALYSIS_METRIC_H
#define ANALYSIS_METRIC_H

#include "costs.h"

enum metric {
    METRIC_SELF,
    METRIC_TOTAL,
    METRIC_CALLS,
    METRICS,
};

static inline uint64_t cost_metric(const struct cost *cost, enum metric metric)
{
    return metric == METRIC_SELF    ? cost->self_ns
           : metric == METRIC_TOTAL ? cost->total_ns
                                    : cost->calls;
}

static inline bool cost_is_empty(const struct cost *cost)
{
    return !cost->calls && !cost->total_ns;
}

#endif
