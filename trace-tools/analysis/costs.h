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
    /* What the probes are thought to have added to those times. See overhead.h. */
    uint64_t total_overhead_ns;
    uint64_t self_overhead_ns;
    bool is_estimate; /* of a function: its times. Of a path: its calls too, or its place. */
    bool has_stand_ins;
};

struct tracer_work {
    uint64_t flushes;
    uint64_t flush_ns;
    uint64_t all_ns;
};

struct totals {
    struct cost cost; /* of all functions; self_ns is the time inside any, summed over threads */
    struct tracer_work work;
    bool is_compensated; /* the overhead has been taken out of the times */
};

static inline void cost_add(struct cost *sum, const struct cost *cost)
{
    sum->calls += cost->calls;
    sum->total_ns += cost->total_ns;
    sum->self_ns += cost->self_ns;
    sum->unfinished += cost->unfinished;
    sum->total_overhead_ns += cost->total_overhead_ns;
    sum->self_overhead_ns += cost->self_overhead_ns;
    sum->is_estimate |= cost->is_estimate;
    sum->has_stand_ins |= cost->has_stand_ins;
}

static inline void tracer_work_add(struct tracer_work *sum, struct tracer_work work)
{
    sum->flushes += work.flushes;
    sum->flush_ns += work.flush_ns;
    sum->all_ns += work.all_ns;
}

static inline struct tracer_work tracer_work_of(const struct event *event)
{
    bool is_flush = event->kind == EVENT_FLUSH;
    uint64_t duration_ns = event_is_tracer_work(event) ? event->duration_ns : 0;
    return (struct tracer_work){is_flush, is_flush ? duration_ns : 0, duration_ns};
}

#endif
