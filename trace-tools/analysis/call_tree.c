#include "call_tree.h"

#include "reader/parallel.h"

enum {
    RECENT_BITS = 14
};

_Static_assert(sizeof(void *) == sizeof(uint64_t), "a parent and a function make one hash key");

/* Until the end, a path's cost has no total. */
struct worker {
    GArray *paths;
    GHashTable *children; /* path numbers, by parent and function */
    struct tracer_work work;
    uint32_t current;
    uint64_t last_ns;
    /* In front of that table, which is too slow to ask for every call. */
    struct recent {
        uint64_t key;
        uint32_t child;
    } recent[1 << RECENT_BITS];
};

static guint hash_key(const void *key)
{
    return (guint)((uint64_t)key * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

static struct path *paths_of(const struct worker *worker)
{
    return (struct path *)(void *)worker->paths->data;
}

static uint32_t find_child(struct worker *worker, void *key, uint32_t parent, uint32_t function)
{
    uint32_t child = GPOINTER_TO_UINT(g_hash_table_lookup(worker->children, key));
    if (!child) {
        struct path path = {.parent = parent, .function = function};
        child = worker->paths->len;
        g_array_append_val(worker->paths, path);
        g_hash_table_insert(worker->children, key, GUINT_TO_POINTER(child));
    }
    return child;
}

static inline uint32_t child_of(struct worker *worker, uint32_t parent, uint32_t function)
{
    /* Never 0, which an unused entry holds. */
    uint64_t key = ~((uint64_t)parent << 32 | function);
    struct recent *recent = &worker->recent[hash_key((void *)key) >> (32 - RECENT_BITS)];
    if (G_UNLIKELY(recent->key != key))
        *recent = (struct recent){key, find_child(worker, (void *)key, parent, function)};
    return recent->child;
}

static void consume(void *context, const struct event *events, size_t count)
{
    struct worker *worker = context;
    uint32_t current = worker->current;
    uint64_t last_ns = worker->last_ns;
    for (const struct event *event = events, *end = events + count; event < end; event++) {
        if (G_UNLIKELY(!event_is_call(event))) {
            tracer_work_add(&worker->work, tracer_work_of(event));
            last_ns += tracer_work_of(event).all_ns;
            continue;
        }
        struct path *path = &paths_of(worker)[current];
        path->cost.self_ns += event->time_ns - last_ns;
        last_ns = event->time_ns;
        if (event_opens(event)) {
            current = child_of(worker, current, event->function);
            paths_of(worker)[current].cost.calls += event->kind == EVENT_ENTER;
        } else {
            if (G_UNLIKELY(event->kind == EVENT_UNFINISHED))
                path->cost.unfinished++;
            current = path->parent;
        }
    }
    worker->current = current;
    worker->last_ns = last_ns;
}

static struct worker *worker_new(void)
{
    struct worker *worker = g_new0(struct worker, 1);
    worker->paths = g_array_set_size(g_array_new(false, true, sizeof(struct path)), 1);
    worker->children = g_hash_table_new(hash_key, NULL);
    return worker;
}

static void worker_free(struct worker *worker)
{
    g_array_unref(worker->paths);
    g_hash_table_unref(worker->children);
    g_free(worker);
}

static void absorb(struct worker *sum, struct worker *other)
{
    g_autofree uint32_t *in_sum = g_new0(uint32_t, other->paths->len);
    for (guint number = 1; number < other->paths->len; number++) {
        const struct path *path = &paths_of(other)[number];
        in_sum[number] = child_of(sum, in_sum[path->parent], path->function);
        cost_add(&paths_of(sum)[in_sum[number]].cost, &path->cost);
    }
    tracer_work_add(&sum->work, other->work);
    worker_free(other);
}

CallTree *call_tree_new(Trace *trace)
{
    struct worker *workers[MOST_WORKERS] = {worker_new()};
    guint count = worker_count();
    for (guint i = 1; i < count; i++)
        workers[i] = worker_new();
    parallel_read(trace, consume, (void **)workers);
    for (guint i = 1; i < count; i++)
        absorb(workers[0], workers[i]);

    CallTree *tree = g_new(CallTree, 1);
    *tree = (CallTree){g_array_ref(workers[0]->paths), {.work = workers[0]->work}};
    worker_free(workers[0]);
    for (uint32_t number = tree->paths->len - 1; number != ROOT_PATH; number--) {
        struct path *path = call_tree_path(tree, number);
        path->cost.total_ns += path->cost.self_ns;
        call_tree_path(tree, path->parent)->cost.total_ns += path->cost.total_ns;
        cost_add(&tree->totals.cost, &path->cost);
    }
    return tree;
}

void call_tree_free(CallTree *tree)
{
    g_array_unref(tree->paths);
    g_free(tree);
}
