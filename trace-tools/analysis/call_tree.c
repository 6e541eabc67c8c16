#include "call_tree.h"

enum {
    RECENT_BITS = 14
};

_Static_assert(sizeof(void *) == sizeof(uint64_t), "a parent and a function make one hash key");

struct builder {
    CallTree *tree;
    GHashTable *children; /* path numbers, by parent and function */
    /* In front of that table, which is too slow to ask for every call. */
    struct recent {
        uint64_t key;
        uint32_t child;
    } recent[1 << RECENT_BITS];
    uint32_t current;
    uint64_t last_ns;
};

static guint hash_key(const void *key)
{
    return (guint)((uint64_t)key * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

static uint32_t child_of(struct builder *builder, uint32_t parent, uint32_t function)
{
    uint64_t key = (uint64_t)parent << 32 | function;
    struct recent *recent = &builder->recent[hash_key((void *)key) >> (32 - RECENT_BITS)];
    if (G_LIKELY(recent->key == key))
        return recent->child;

    uint32_t child = GPOINTER_TO_UINT(g_hash_table_lookup(builder->children, (void *)key));
    if (!child) {
        struct path path = {.parent = parent, .function = function};
        child = builder->tree->paths->len;
        g_array_append_val(builder->tree->paths, path);
        g_hash_table_insert(builder->children, (void *)key, GUINT_TO_POINTER(child));
    }
    *recent = (struct recent){key, child};
    return child;
}

static void consume(void *context, const struct event *events, size_t count)
{
    struct builder *builder = context;
    CallTree *tree = builder->tree;
    uint32_t current = builder->current;
    uint64_t last_ns = builder->last_ns;
    for (const struct event *event = events; event < events + count; event++) {
        if (G_UNLIKELY(event_is_tracer_work(event))) {
            totals_add_tracer_work(&tree->totals, event);
            continue;
        }
        uint64_t now_ns = program_time_ns(&tree->totals, event);
        struct path *path = call_tree_path(tree, current);
        path->cost.self_ns += now_ns - last_ns;
        last_ns = now_ns;
        if (event_opens(event)) {
            current = child_of(builder, current, event->function);
            call_tree_path(tree, current)->cost.calls += event->kind == EVENT_ENTER;
        } else {
            path->cost.unfinished += event->kind == EVENT_UNFINISHED;
            current = path->parent;
        }
    }
    builder->current = current;
    builder->last_ns = last_ns;
}

CallTree *call_tree_new(Trace *trace)
{
    CallTree *tree = g_new0(CallTree, 1);
    tree->paths = g_array_new(false, true, sizeof(struct path));
    g_array_set_size(tree->paths, 1);

    g_autofree struct builder *builder = g_new0(struct builder, 1);
    g_autoptr(GHashTable) children = g_hash_table_new(hash_key, NULL);
    builder->tree = tree;
    builder->children = children;
    FOR_EACH_THREAD (thread, trace)
        stream_feed(trace, thread, 0, consume, builder);

    for (uint32_t number = tree->paths->len - 1; number != ROOT_PATH; number--) {
        struct path *path = call_tree_path(tree, number);
        path->cost.total_ns += path->cost.self_ns;
        call_tree_path(tree, path->parent)->cost.total_ns += path->cost.total_ns;
        totals_add_cost(&tree->totals, &path->cost);
    }
    return tree;
}

void call_tree_free(CallTree *tree)
{
    g_array_unref(tree->paths);
    g_free(tree);
}
