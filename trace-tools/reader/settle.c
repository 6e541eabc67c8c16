/* Makes one trace of the nodes that have been loaded, and takes some out of it again. */
#include "clocks.h"
#include "model.h"
#include "team.h"
#include "totals.h"
#include <inttypes.h>

static int compare_nodes(const void *a, const void *b)
{
    return compare_numbers((*(struct node **)a)->head.number, (*(struct node **)b)->head.number);
}

static int compare_threads(const void *a, const void *b)
{
    return compare_numbers((*(struct thread **)a)->number, (*(struct thread **)b)->number);
}

static guint node_hash(const void *data)
{
    const struct instr_node_head *head = &((const struct node *)data)->head;
    return g_int64_hash(&head->wall_ns) + head->pid * 2654435761U;
}

static gboolean same_process(const void *a, const void *b)
{
    const struct instr_node_head *x = &((const struct node *)a)->head;
    const struct instr_node_head *y = &((const struct node *)b)->head;
    return x->run_id == y->run_id && x->pid == y->pid && x->wall_ns == y->wall_ns;
}

static uint64_t completeness(const struct node *node)
{
    uint64_t events = 0;
    FOR_EACH (struct thread, thread, node->threads)
        events += MAX(thread_position(thread), thread->folded_position);
    return 2 * events + (node->status.end != INSTR_END_UNKNOWN);
}

/* A node that was given twice, as in a run and an earlier copy of it, counts once, at its fullest.
 */
static void drop_doubles(Trace *trace)
{
    g_autoptr(GHashTable) places = g_hash_table_new(node_hash, same_process);
    void **nodes = trace->nodes->pdata, *place;
    for (guint i = 0; i < trace->nodes->len;) {
        if (!g_hash_table_lookup_extended(places, nodes[i], NULL, &place)) {
            g_hash_table_insert(places, nodes[i], GUINT_TO_POINTER(i));
            i++;
            continue;
        }
        void **kept = &nodes[GPOINTER_TO_UINT(place)], *other = nodes[i];
        if (completeness(other) > completeness(*kept)) {
            g_hash_table_replace(places, other, place);
            nodes[i] = *kept;
            *kept = other;
        }
        g_ptr_array_remove_index(trace->nodes, i);
    }
}

/* Runs that are read together each count from 0. The later ones move up, each as a whole. */
static void number_nodes(Trace *trace)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    uint32_t next_free = 0;
    for (guint first = 0, end; first < trace->nodes->len; first = end) {
        struct node **nodes = (struct node **)trace->nodes->pdata;
        uint32_t shift = 0;
        for (end = first;
             end < trace->nodes->len && nodes[end]->head.run_id == nodes[first]->head.run_id; end++)
            if (g_hash_table_contains(taken, GUINT_TO_POINTER(nodes[end]->head.number)))
                shift = next_free;
        for (guint i = first; i < end; i++) {
            struct instr_node_head *head = &nodes[i]->head;
            head->number += shift;
            if (head->parent != INSTR_NO_NODE)
                head->parent += shift;
            g_hash_table_add(taken, GUINT_TO_POINTER(head->number));
            next_free = MAX(next_free, head->number + 1);
        }
    }
    g_ptr_array_sort(trace->nodes, compare_nodes);
}

/* Blocks leave no gap between them, so one shows what no checksum can: that a block is gone. */
static void note_lost_blocks(Trace *trace, const struct thread *thread)
{
    uint64_t position = 0, time_ns = thread->node->head.start_ns;
    for (guint i = 0; i < thread->blocks->len; i++) {
        const struct instr_events_head *head = &thread_block(thread, i)->head;
        if (head->first_position != position)
            trace_add_problem(trace,
                              "%s: thread %" PRIu32 " has lost its events from %.6f s to %.6f s",
                              thread->node->path, thread->number,
                              (double)node_time_ns(thread->node, time_ns) / 1e9,
                              (double)node_time_ns(thread->node, head->start_ns) / 1e9);
        position = head->end_position;
        time_ns = head->end_ns;
    }
}

static void sum_up_nodes(Trace *trace)
{
    double event_ps = 0, count_ps = 0, weights = 0;
    FOR_EACH (struct function, function, trace->functions)
        function->counted_calls = 0;
    FOR_EACH (struct node, node, trace->nodes) {
        trace->has_budget |= node->head.budget_ppm > 0;
        trace->has_folds |= node->folds->len > 0;
        for (guint i = 0; i < node->counts->len; i++) {
            const struct count *count = &g_array_index(node->counts, struct count, i);
            struct function *function = trace->functions->pdata[node_function(node, count->id)];
            function->counted_calls += count->calls;
        }
        FOR_EACH (struct fold, fold, node->folds)
            if (fold_totals(fold)->misplaced)
                trace_add_problem(
                    trace,
                    "%s: there was no room for more call paths; some calls hang under "
                    "(unknown), and are missing from their callers' totals",
                    node->path);
        double weight = node->status.event_cost_ps ? (double)completeness(node) + 1 : 0;
        event_ps += weight * node->status.event_cost_ps;
        count_ps += weight * node->status.count_cost_ps;
        weights += weight;
    }
    trace->event_cost_ps = (uint64_t)(event_ps / MAX(weights, 1) + 0.5);
    trace->count_cost_ps = (uint64_t)(count_ps / MAX(weights, 1) + 0.5);
}

void trace_settle(Trace *trace)
{
    drop_doubles(trace);
    number_nodes(trace);
    FOR_EACH (struct node, node, trace->nodes)
        g_ptr_array_sort(node->threads, compare_threads);
    clocks_align(trace);
    team_share_out(trace);
    sum_up_nodes(trace);
    FOR_EACH_THREAD (thread, trace) {
        thread->index = trace->every_thread->len;
        g_ptr_array_add(trace->every_thread, thread);
        if (!node_drops_events(thread->node))
            note_lost_blocks(trace, thread);
        for (guint i = 0; i < thread->blocks->len; i++)
            trace->note_groups |= thread_block(thread, i)->head.note_groups;
    }
}

/* Stored totals go with the last thread that had their buffer. */
static bool keep_threads(Trace *trace, struct node *node, bool (*keeps)(const struct thread *))
{
    g_autoptr(GHashTable) gone = g_hash_table_new(NULL, NULL);
    for (guint i = node->threads->len; i--;) {
        const struct thread *thread = node->threads->pdata[i];
        if (!keeps(thread)) {
            g_hash_table_add(gone, GUINT_TO_POINTER(thread->number));
            g_ptr_array_add(trace->threads_aside, g_ptr_array_steal_index_fast(node->threads, i));
        }
    }
    g_ptr_array_sort(node->threads, compare_threads);
    for (guint i = node->folds->len; i--;)
        if (g_hash_table_contains(gone,
                                  GUINT_TO_POINTER(fold_totals(node->folds->pdata[i])->thread)))
            g_ptr_array_remove_index(node->folds, i);
    return g_hash_table_size(gone) == 0;
}

bool trace_keep(Trace *trace, bool (*keeps_node)(const struct node *),
                bool (*keeps_thread)(const struct thread *))
{
    for (guint i = trace->nodes->len; i--;) {
        struct node *node = trace->nodes->pdata[i];
        bool is_whole = keeps_node(node) && keep_threads(trace, node, keeps_thread);
        if (!keeps_node(node) || (!is_whole && !node->threads->len))
            g_ptr_array_add(trace->nodes_aside, g_ptr_array_steal_index_fast(trace->nodes, i));
        else
            trace->focus.lacks_threads |= !is_whole;
    }
    g_ptr_array_sort(trace->nodes, compare_nodes);
    FOR_EACH (struct thread, thread, trace->every_thread)
        thread->is_set_aside = !keeps_node(thread->node) || !keeps_thread(thread);
    sum_up_nodes(trace);
    return trace->nodes->len > 0;
}
