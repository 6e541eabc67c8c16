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

void clocks_settle(Trace *trace)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    const struct node *earliest = NULL;
    FOR_EACH (struct node, node, trace->nodes) {
        void *old = GUINT_TO_POINTER(node->clock);
        if (!g_hash_table_contains(numbers, old))
            g_hash_table_insert(numbers, old, GUINT_TO_POINTER(g_hash_table_size(numbers)));
        node->clock = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, old));
        if (!earliest || (int64_t)(node_start_ns(node) - node_start_ns(earliest)) < 0)
            earliest = node;
    }
    trace->clock_count = g_hash_table_size(numbers);
    uint64_t origin_ns = earliest ? node_start_ns(earliest) : 0, alignment = 0;
    FOR_EACH (struct node, node, trace->nodes) {
        node->shift_ns -= origin_ns;
        node->end_ns = last_known_ns(node);
        alignment =
            (alignment ^ node->shift_ns ^ node->head.wall_ns) * UINT64_C(0x9E3779B97F4A7C15);
    }
    FOR_EACH (struct node, node, trace->nodes)
        node->alignment = alignment | 1;
}

/* Nodes that share a clock keep its exact order. */
static void align_by_wall_clock(Trace *trace)
{
    g_autoptr(GHashTable) first_on_host = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t clocks = 0;
    FOR_EACH (struct node, node, trace->nodes) {
        g_clear_pointer(&node->clock_map, clock_map_release);
        node->shift_ns = node->head.wall_ns - node->head.start_ns;
        const struct node *first = g_hash_table_lookup(first_on_host, node->host);
        int64_t difference = first ? (int64_t)(node->shift_ns - first->shift_ns) : INT64_MAX;
        if (difference > -SAME_CLOCK_TOLERANCE_NS && difference < SAME_CLOCK_TOLERANCE_NS) {
            node->shift_ns = first->shift_ns;
            node->clock = first->clock;
        } else {
            node->clock = clocks++;
            g_hash_table_insert(first_on_host, node->host, node);
        }
        node->uncertainty_ns = node->clock ? BY_WALL_CLOCK : 0;
    }
}

void clocks_align(Trace *trace)
{
    trace->clocks_are_stored = true;
    FOR_EACH (struct node, node, trace->nodes)
        trace->clocks_are_stored &=
            node->alignment &&
            node->alignment == ((struct node *)trace->nodes->pdata[0])->alignment;
    if (!trace->clocks_are_stored)
        align_by_wall_clock(trace);
    clocks_settle(trace);
}
