/*
 * Each call as a whole, however many parts of the trace or switches of stack it spans. They are the
 * calls that `report` counts: those in the focus that were entered in its window.
 */
#ifndef ANALYSIS_CALLS_H
#define ANALYSIS_CALLS_H

#include "reader/stream.h"

struct call {
    uint64_t start_ns;
    uint64_t duration_ns; /* with callees; without the tracer's work, and while it was suspended */
    uint64_t stand_in;    /* see instr_totals.h */
    uint32_t function;
    uint32_t depth;  /* 1 for an outermost call, whatever the focus */
    uint32_t node;   /* its index in the trace */
    uint32_t thread; /* its index in the node; the one that entered the call */
    bool is_cut;   /* by the end of the window or of the recording: it lasted at least this long */
    bool is_guess; /* it was one of several fibers that waited with the same stack */
};

typedef void call_consumer(void *context, const struct call *call);

/*
 * Gives each call of this team member's nodes to `consume`, with one of worker_count() `contexts`,
 * in no set order. `wanted` has a flag for each function, or is NULL for all. A node that is a
 * stored profile has no calls.
 */
void calls_read(Trace *trace, const bool *wanted, call_consumer *consume, void *const *contexts);

static inline const struct thread *call_thread(const Trace *trace, const struct call *call)
{
    return ((const struct node *)trace->nodes->pdata[call->node])->threads->pdata[call->thread];
}

#endif
