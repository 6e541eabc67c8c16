/* What the flat profile and the call tree both measure. */
#ifndef ANALYSIS_COSTS_H
#define ANALYSIS_COSTS_H

#include "reader/stream.h"

/* Times leave out the tracer's own work. */
struct cost {
    uint64_t calls;
    uint64_t total_ns; /* with callees; a function's time inside itself counts once */
    uint64_t self_ns;
    uint64_t unfinished; /* calls that were still open at the end */
};

struct totals {
    uint64_t traced_ns; /* inside any call, summed over the threads */
    uint64_t calls;
    uint64_t unfinished;
    uint64_t flushes;
    uint64_t flush_ns;
    uint64_t setup_ns;
};

static inline void totals_add_tracer_work(struct totals *totals, const struct event *event)
{
    totals->flushes += event->kind == EVENT_FLUSH;
    *(event->kind == EVENT_FLUSH ? &totals->flush_ns : &totals->setup_ns) += event->duration_ns;
}

static inline void totals_add_cost(struct totals *totals, const struct cost *cost)
{
    totals->traced_ns += cost->self_ns;
    totals->calls += cost->calls;
    totals->unfinished += cost->unfinished;
}

/* A clock that stands still while the tracer works. Only its differences within a thread count. */
static inline uint64_t program_time_ns(const struct totals *totals, const struct event *event)
{
    return event->time_ns - totals->flush_ns - totals->setup_ns;
}

#endif
