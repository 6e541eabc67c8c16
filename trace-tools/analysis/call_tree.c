#include "call_tree.h"

#include "estimate.h"
#include "overhead.h"
#include "reader/parallel.h"
#include "reader/team.h"
#include "reader/totals.h"
#include "tree_focus.h"

/* Until the end, a path's cost has no total. */
struct worker {
    PathTable *table;
    struct tracer_work work;
    uint32_t current;
    uint64_t last_ns;
};

static void consume(void *context, const struct event *events, size_t count)
{
    struct worker *worker = context;
    PathTable *table = worker->table;
    uint32_t current = worker->current;
    uint64_t last_ns = worker->last_ns;
    for (const struct event *event = events, *end = events + count; event < end; event++) {
        if (G_UNLIKELY(!event_is_call(event))) {
            tracer_work_add(&worker->work, tracer_work_of(event));
            last_ns += tracer_work_of(event).all_ns;
            continue;
        }
        struct path *path = path_at(table, current);
        uint64_t passed_ns = event->time_ns - last_ns;
        last_ns = event->time_ns;
        if (G_UNLIKELY(path->role)) {
            path_at(table, path->anchor)->cost.self_ns += passed_ns;
            passed_ns = instr_stand_in_ns(path->stand_in, passed_ns);
        }
        path->cost.self_ns += passed_ns;
        if (!event_opens(event)) {
            if (G_UNLIKELY(event->kind == EVENT_UNFINISHED))
                path->cost.unfinished++;
            current = path->parent;
        } else if (G_LIKELY(event->kind != EVENT_STAND_IN)) {
            current = path_table_child(table, current, event->function, INSTR_ROLE_EXACT);
            path_at(table, current)->cost.calls += event->kind == EVENT_ENTER;
        } else {
            current = path_table_child(table, current, event->function,
                                       instr_stand_in_role(event->stand_in));
            path_at(table, current)->stand_in = event->stand_in;
            path_at(table, current)->cost.calls += instr_stand_in_weight(event->stand_in);
        }
    }
    worker->current = current;
    worker->last_ns = last_ns;
}

static void add_paths(void *context, const void *bytes, size_t size)
{
    struct worker *sum = context;
    const struct path *paths = bytes;
    size_t count = size / sizeof *paths;
    g_autofree uint32_t *in_sum = g_new0(uint32_t, count);
    for (size_t number = 1; number < count; number++) {
        const struct path *path = &paths[number];
        in_sum[number] =
            path_table_child(sum->table, in_sum[path->parent], path->function, path->role);
        cost_add(&path_at(sum->table, in_sum[number])->cost, &path->cost);
    }
}

static void add_work(void *context, const void *work, size_t size)
{
    (void)size;
    tracer_work_add(&((struct worker *)context)->work, *(const struct tracer_work *)work);
}

static size_t paths_size(const struct worker *worker)
{
    return worker->table->paths->len * sizeof(struct path);
}

static void absorb(struct worker *sum, struct worker *other)
{
    add_paths(sum, other->table->paths->data, paths_size(other));
    tracer_work_add(&sum->work, other->work);
    path_table_free(other->table);
}

static void add_fold(struct worker *sum, const struct node *node, const struct fold *fold)
{
    g_autofree uint32_t *in_sum = g_new0(uint32_t, fold->paths->len);
    for (guint number = 1; number < fold->paths->len; number++) {
        const struct instr_path *path = fold_path(fold, number);
        const struct instr_path_version *version = fold_path_version(fold, number);
        if (!version)
            continue;
        in_sum[number] = path_table_child(sum->table, in_sum[path->parent],
                                          node_function(node, path->code & INSTR_MAX_ID),
                                          path->code >> INSTR_PATH_ROLE_SHIFT);
        cost_add(&path_at(sum->table, in_sum[number])->cost,
                 &(struct cost){.calls = version->calls, .self_ns = version->self_ns});
    }
    const struct instr_fold_version *totals = fold_totals(fold);
    tracer_work_add(&sum->work, (struct tracer_work){totals->flushes, totals->flush_ns,
                                                     totals->flush_ns + totals->setup_ns});
}

/* Each stretch from one event to the next holds the cost of one, as a call's own two halves do. */
static void charge_probes(PathTable *table, uint64_t event_ps)
{
    g_autofree uint64_t *stretches = g_new0(uint64_t, table->paths->len);
    for (uint32_t number = table->paths->len - 1; number != ROOT_PATH; number--) {
        struct path *path = path_at(table, number);
        if (!path->role == !path_at(table, path->parent)->role)
            stretches[path->parent] += path->cost.calls;
        path->cost.self_overhead_ns = ns_of(stretches[number] + path->cost.calls, event_ps);
    }
}

static void add_up(CallTree *tree)
{
    for (uint32_t number = tree->paths->len - 1; number != ROOT_PATH; number--) {
        struct path *path = call_tree_path(tree, number);
        struct cost *cost = &path->cost, *parent = &call_tree_path(tree, path->parent)->cost;
        cost->total_ns += cost->self_ns;
        cost->total_overhead_ns += cost->self_overhead_ns;
        parent->total_ns += cost->total_ns;
        parent->total_overhead_ns += cost->total_overhead_ns;
        cost_add(&tree->totals.cost, cost);
    }
}

static void compensate(CallTree *tree)
{
    for (uint32_t number = 1; number < tree->paths->len; number++) {
        struct cost *cost = &call_tree_path(tree, number)->cost;
        cost->self_overhead_ns = MIN(cost->self_overhead_ns, cost->self_ns);
        cost->self_ns -= cost->self_overhead_ns;
    }
    tree->totals.is_compensated = true;
}

static CallTree *build(Trace *trace, const struct thread *only, bool compensates)
{
    const struct focus *focus = &trace->focus;
    g_autoptr(GArray) parts = trace_unfolded_parts(trace, only, EVENTS_PER_PART);
    struct worker workers[MOST_WORKERS] = {{.table = path_table_new()}};
    void *contexts[MOST_WORKERS] = {workers};
    guint count = MIN(worker_count(), parts->len);
    for (guint i = 1; i < count; i++) {
        workers[i].table = path_table_new();
        contexts[i] = &workers[i];
    }
    parallel_read_parts(trace, parts, only ? NULL : team_reads_part, consume, contexts);
    for (guint i = 1; i < count; i++)
        absorb(workers, &workers[i]);
    if (!only) {
        team_pool(workers->table->paths->data, paths_size(workers), add_paths, workers);
        team_pool(&workers->work, sizeof workers->work, add_work, workers);
    }
    for (guint i = 0; i < (only ? 1 : trace->nodes->len); i++) {
        const struct node *node = only ? only->node : trace->nodes->pdata[i];
        FOR_EACH (struct fold, fold, node->folds)
            if (!focus_needs_events(focus) && (!only || fold_totals(fold)->thread == only->number))
                add_fold(workers, node, fold);
    }

    g_autoptr(PathTable) table = workers->table;
    path_table_sort(table);
    charge_probes(table, trace->event_cost_ps);
    bool has_all_counts = !only && !focus_needs_events(focus) && !focus->lacks_threads;
    CallTree *tree = g_new(CallTree, 1);
    *tree = (CallTree){.totals.work = workers->work};
    tree->paths = trace->has_budget ? estimate_paths(trace, table, has_all_counts)
                                    : g_array_ref(table->paths);
    if (compensates)
        compensate(tree);
    if (focus_reshapes_paths(focus))
        tree_reshape(tree, focus);
    add_up(tree);
    if (focus->has_names)
        tree_keep_named(tree, focus);
    return tree;
}

CallTree *call_tree_new(Trace *trace)
{
    return build(trace, NULL, false);
}

CallTree *call_tree_of_thread(Trace *trace, const struct thread *thread)
{
    return build(trace, thread, false);
}

CallTree *call_tree_new_compensated(Trace *trace)
{
    return build(trace, NULL, true);
}

void call_tree_free(CallTree *tree)
{
    g_array_unref(tree->paths);
    g_free(tree);
}
