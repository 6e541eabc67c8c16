#include "overhead.h"

/* Those that INSTR_MIN_DURATION has dropped took slots, and no more is known of them. */
static uint64_t dropped_events(const Trace *trace)
{
    uint64_t dropped = 0;
    FOR_EACH_THREAD (thread, trace) {
        for (guint i = 0; thread->node->head.min_duration_ns && i < thread->blocks->len; i++) {
            const struct instr_events_head *head = &thread_block(thread, i)->head;
            uint64_t slots = head->end_position - head->first_position;
            dropped += slots - MIN(slots, head->events);
        }
    }
    return dropped;
}

/*
 * A thread that waits for the others, or for a core, also waits for their probes. So the sum of the
 * threads' times can be far more than either the run's CPU time or its length.
 */
static uint64_t most_work_ns(const Trace *trace)
{
    double cpu_ns = 0;
    FOR_EACH (struct node, node, trace->nodes)
        cpu_ns +=
            (double)(node->end_ns - node_start_ns(node)) *
            (node->status.busy_percent ? node->status.busy_percent / 100.0 : node->threads->len);
    return MAX((uint64_t)MIN(cpu_ns, 0x1p62), trace_duration_ns(trace));
}

struct overhead overhead_of(const Trace *trace, const struct totals *totals)
{
    const struct cost *cost = &totals->cost;
    uint64_t measured_ns = cost->self_ns + (totals->is_compensated ? cost->self_overhead_ns : 0);
    uint64_t dropped = dropped_events(trace);
    uint64_t probes_ns = cost->self_overhead_ns + ns_of(dropped, trace->event_cost_ps);
    /* Where the probes take nearly all, their error is more than the rest. No call is free. */
    uint64_t least_ns =
        MIN(ns_of(cost->calls + dropped / 2, trace->count_cost_ps), measured_ns / 2);
    probes_ns = MIN(probes_ns, measured_ns - least_ns);
    uint64_t added_ns = probes_ns + totals->work.all_ns;
    uint64_t most_ns = MAX(most_work_ns(trace), added_ns + least_ns) - added_ns;
    return (struct overhead){MAX(MIN(measured_ns - probes_ns, most_ns), 1), added_ns};
}

bool cost_is_mostly_overhead(const struct cost *cost, const struct totals *totals)
{
    uint64_t part = totals->is_compensated ? 1 : 2;
    return cost->self_overhead_ns > cost->self_ns / part && cost->self_overhead_ns;
}
