#include "model.h"

#include "clocks.h"
#include "printable.h"
#include "team.h"
#include "totals.h"

#include <inttypes.h>
#include <string.h>

static void function_free(void *data)
{
    struct function *function = data;
    g_free(function->name);
    g_free(function->file);
    g_free(function);
}

static guint function_hash(const void *data)
{
    const struct function *function = data;
    return g_str_hash(function->name) * 31 + g_str_hash(function->file) + function->line;
}

static gboolean function_equal(const void *first, const void *second)
{
    const struct function *a = first, *b = second;
    return a->line == b->line && a->kind == b->kind && g_str_equal(a->name, b->name) &&
           g_str_equal(a->file, b->file);
}

uint32_t trace_intern_function(Trace *trace, enum instr_name_kind kind, const char *name,
                               const char *file, uint32_t line)
{
    struct function *function = g_new(struct function, 1);
    *function = (struct function){
        .name = printable(name), .file = printable(file), .line = line, .kind = kind};
    void *number;
    if (g_hash_table_lookup_extended(trace->function_numbers, function, NULL, &number)) {
        function_free(function);
        return GPOINTER_TO_UINT(number);
    }
    g_hash_table_insert(trace->function_numbers, function, GUINT_TO_POINTER(trace->functions->len));
    g_ptr_array_add(trace->functions, function);
    return trace->functions->len - 1;
}

static void thread_free(void *data)
{
    struct thread *thread = data;
    for (guint i = 0; i < thread->blocks->len; i++)
        g_free(thread_block(thread, i)->recovered);
    g_array_unref(thread->blocks);
    g_free(thread->name);
    g_free(thread);
}

static void fold_free(void *data)
{
    g_array_unref(((struct fold *)data)->paths);
    g_free(data);
}

static void node_free(void *data)
{
    struct node *node = data;
    g_free(node->path);
    g_free(node->host);
    g_free(node->program);
    g_free(node->command);
    g_free(node->buffer_path);
    g_free(node->filter);
    g_clear_pointer(&node->clock_map, clock_map_release);
    g_ptr_array_unref(node->folds);
    g_array_unref(node->counts);
    g_array_unref(node->functions);
    g_ptr_array_unref(node->threads);
    g_free(node);
}

Trace *trace_new(const char *path)
{
    Trace *trace = g_new0(Trace, 1);
    trace->path = printable(path);
    trace->focus = WHOLE_FOCUS;
    trace->nodes = g_ptr_array_new_with_free_func(node_free);
    trace->every_thread = g_ptr_array_new();
    trace->nodes_aside = g_ptr_array_new_with_free_func(node_free);
    trace->threads_aside = g_ptr_array_new_with_free_func(thread_free);
    trace->functions = g_ptr_array_new_with_free_func(function_free);
    trace->function_numbers = g_hash_table_new(function_hash, function_equal);
    trace->problems = g_ptr_array_new_with_free_func(g_free);
    g_mutex_init(&trace->problems_lock);
    trace_intern_function(trace, INSTR_NAME_FUNCTION, "(unknown)", "", 0);
    return trace;
}

void trace_free(Trace *trace)
{
    g_free(trace->path);
    g_free(trace->focus.marks);
    g_ptr_array_unref(trace->nodes);
    g_ptr_array_unref(trace->every_thread);
    g_ptr_array_unref(trace->nodes_aside);
    g_ptr_array_unref(trace->threads_aside);
    g_hash_table_unref(trace->function_numbers);
    g_ptr_array_unref(trace->functions);
    g_ptr_array_unref(trace->problems);
    g_mutex_clear(&trace->problems_lock);
    g_clear_pointer(&trace->spool, fclose);
    g_free(trace);
}

void trace_add_problem(Trace *trace, const char *format, ...)
{
    enum {
        MOST_PROBLEMS = 1000
    };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&trace->problems_lock);
    (void)locker;
    if (trace->problems->len > MOST_PROBLEMS)
        return;
    g_autofree char *text =
        printable(trace->problems->len < MOST_PROBLEMS ? raw : "more is missing than is listed");
    if (!g_ptr_array_find_with_equal_func(trace->problems, text, g_str_equal, NULL))
        g_ptr_array_add(trace->problems, g_steal_pointer(&text));
}

struct node *trace_add_node(Trace *trace, const char *path)
{
    struct node *node = g_new0(struct node, 1);
    node->path = g_strdup(path);
    node->functions = g_array_new(false, false, sizeof(uint32_t));
    node->threads = g_ptr_array_new_with_free_func(thread_free);
    node->filter = g_strdup("");
    node->folds = g_ptr_array_new_with_free_func(fold_free);
    node->counts = g_array_new(false, false, sizeof(struct count));
    g_ptr_array_add(trace->nodes, node);
    return node;
}

struct thread *node_add_thread(struct node *node, uint32_t number)
{
    struct thread *thread = g_new(struct thread, 1);
    *thread = (struct thread){.node = node,
                              .number = number,
                              .name = g_strdup(""),
                              .blocks = g_array_new(false, false, sizeof(struct block_ref))};
    g_ptr_array_add(node->threads, thread);
    return thread;
}

uint64_t thread_position(const struct thread *thread)
{
    guint count = thread->blocks->len;
    return count ? thread_block(thread, count - 1)->head.end_position : 0;
}

void thread_set_name(struct thread *thread, const char name[INSTR_THREAD_NAME_SIZE])
{
    g_autofree char *terminated = g_strndup(name, INSTR_THREAD_NAME_SIZE);
    g_free(thread->name);
    thread->name = printable(terminated);
}

void thread_add_block(struct thread *thread, const struct block_ref *block)
{
    if (block->head.first_position < thread_position(thread)) {
        g_free(block->recovered);
        return;
    }
    guint count = thread->blocks->len;
    if (!count || memcmp(thread_block(thread, count - 1)->head.thread_name, block->head.thread_name,
                         INSTR_THREAD_NAME_SIZE) != 0)
        thread_set_name(thread, block->head.thread_name);
    g_array_append_val(thread->blocks, *block);
    thread->tid = block->head.tid;
    thread->events += block->head.events;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_blocks(const void *first, const void *second)
{
    const struct block_ref *a = first, *b = second;
    int order = compare_numbers(a->head.first_position, b->head.first_position);
    return order ? order : compare_numbers(a->head.end_position, b->head.end_position);
}

void thread_insert_blocks(struct thread *thread, const struct block_ref *blocks, size_t count)
{
    g_autoptr(GArray) all = g_array_append_vals(thread->blocks, blocks, (guint)count);
    g_array_sort(all, compare_blocks);
    thread->blocks = g_array_sized_new(false, false, sizeof *blocks, all->len);
    thread->events = 0;
    for (guint i = 0; i < all->len; i++)
        thread_add_block(thread, &g_array_index(all, struct block_ref, i));
}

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

const struct thread *trace_find_thread(const Trace *trace, uint32_t node, uint32_t number)
{
    guint low = 0, high = trace->every_thread->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        const struct thread *thread = trace_thread(trace, middle);
        uint32_t its_node = thread->node->head.number;
        if (its_node < node || (its_node == node && thread->number < number))
            low = middle + 1;
        else
            high = middle;
    }
    bool is_found =
        low < trace->every_thread->len && trace_thread(trace, low)->node->head.number == node;
    return is_found ? trace_thread(trace, low) : NULL;
}

uint64_t trace_duration_ns(const Trace *trace)
{
    uint64_t end_ns = 0;
    FOR_EACH (struct node, node, trace->nodes)
        end_ns = MAX(end_ns, node->end_ns);
    return end_ns;
}

struct trace_counts trace_count(const Trace *trace)
{
    struct trace_counts counts = {0, 0};
    FOR_EACH_THREAD (thread, trace) {
        counts.threads++;
        counts.events += thread->events;
    }
    return counts;
}
