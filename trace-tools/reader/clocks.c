#include "clocks.h"

/* Two nodes of a host share a clock, unless it was restarted or set between them. */
#define SAME_CLOCK_TOLERANCE_NS INT64_C(1000000000)

static uint64_t last_known_ns(const struct node *node)
{
    uint64_t last = node_time_ns(node, MAX(node->head.start_ns, node->status.end_ns));
    FOR_EACH (struct thread, thread, node->threads)
        if (thread->blocks->len)
            last = MAX(last, thread_end_ns(thread));
    return last;
}

/* Nodes that share a clock keep its exact order. Others are placed by the wall clock. */
void clocks_align(Trace *trace)
{
    g_autoptr(GHashTable) first_on_host = g_hash_table_new(g_str_hash, g_str_equal);
    uint64_t origin_ns = UINT64_MAX;
    FOR_EACH (struct node, node, trace->nodes) {
        node->shift_ns = node->head.wall_ns - node->head.start_ns;
        const struct node *first = g_hash_table_lookup(first_on_host, node->host);
        int64_t difference = first ? (int64_t)(node->shift_ns - first->shift_ns) : INT64_MAX;
        if (difference > -SAME_CLOCK_TOLERANCE_NS && difference < SAME_CLOCK_TOLERANCE_NS)
            node->shift_ns -= (uint64_t)difference;
        else
            g_hash_table_insert(first_on_host, node->host, node);
        origin_ns = MIN(origin_ns, node_start_ns(node));
    }
    FOR_EACH (struct node, node, trace->nodes) {
        node->shift_ns -= origin_ns;
        node->end_ns = last_known_ns(node);
    }
}
