/* The cost model: what tracing added to a run, from the costs that the runtime has measured. */
#ifndef ANALYSIS_OVERHEAD_H
#define ANALYSIS_OVERHEAD_H

#include "costs.h"

static inline uint64_t ns_of(uint64_t count, uint64_t each_ps)
{
    return (uint64_t)((unsigned __int128)count * each_ps / 1000);
}

/* Both are sums over the threads, but time in which they only wait for one another is left out. */
struct overhead {
    uint64_t program_ns; /* what the program would have taken untraced; at least 1 */
    uint64_t added_ns;   /* the probes, and the tracer's own work */
};

struct overhead overhead_of(const Trace *trace, const struct totals *totals);

/* Whether more than half of its self time, as it was measured, is the probes'. */
bool cost_is_mostly_overhead(const struct cost *cost, const struct totals *totals);

#endif
