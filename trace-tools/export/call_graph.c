#include "call_graph.h"

static int by_ends(const void *first, const void *second)
{
    const struct edge *a = first, *b = second;
    if (a->caller != b->caller)
        return a->caller < b->caller ? -1 : 1;
    return (a->callee > b->callee) - (a->callee < b->callee);
}

static guint edge_hash(const void *data)
{
    const struct edge *edge = data;
    return edge->caller * 2654435761U + edge->callee;
}

static gboolean same_ends(const void *first, const void *second)
{
    return by_ends(first, second) == 0;
}

static void add_edge(GHashTable *sums, const struct edge *edge)
{
    struct edge *sum = g_hash_table_lookup(sums, edge);
    if (sum) {
        cost_add(&sum->cost, &edge->cost);
        sum->inner_calls += edge->inner_calls;
    } else {
        g_hash_table_add(sums, g_memdup2(edge, sizeof *edge));
    }
}

static GArray *in_order(GHashTable *sums)
{
    GArray *edges = g_array_new(false, false, sizeof(struct edge));
    GHashTableIter each;
    g_hash_table_iter_init(&each, sums);
    for (void *edge; g_hash_table_iter_next(&each, &edge, NULL);)
        g_array_append_vals(edges, edge, 1);
    g_array_sort(edges, by_ends);
    return edges;
}

struct links {
    uint32_t next_child;
    uint32_t sibling;
    uint64_t inner_calls;
};

/* Without recursion, since the traced program's may have been as deep as its stack allowed. */
GArray *call_graph_edges(const Trace *trace, const CallTree *tree)
{
    g_autofree struct links *links = g_new0(struct links, tree->paths->len);
    for (uint32_t number = 1; number < tree->paths->len; number++) {
        const struct path *path = call_tree_path(tree, number);
        links[number].sibling = links[path->parent].next_child;
        links[path->parent].next_child = number;
        links[path->parent].inner_calls += path->cost.calls;
    }
    g_autoptr(GHashTable) sums = g_hash_table_new_full(edge_hash, same_ends, g_free, NULL);
    g_autofree uint32_t *times_open = g_new0(uint32_t, trace->functions->len);
    for (uint32_t current = ROOT_PATH; current != ROOT_PATH || links[current].next_child;) {
        const struct path *path = call_tree_path(tree, current);
        uint32_t child = links[current].next_child;
        if (!child) {
            times_open[path->function]--;
            current = path->parent;
            continue;
        }
        const struct path *called = call_tree_path(tree, child);
        struct edge edge = {current == ROOT_PATH ? NO_CALLER : path->function, called->function,
                            called->cost, links[child].inner_calls};
        if (times_open[called->function]++)
            edge.cost.total_ns = 0;
        add_edge(sums, &edge);
        links[current].next_child = links[child].sibling;
        current = child;
    }
    return in_order(sums);
}

GArray *call_graph_functions(const GArray *edges)
{
    g_autoptr(GHashTable) sums = g_hash_table_new_full(edge_hash, same_ends, g_free, NULL);
    for (guint i = 0; i < edges->len; i++) {
        struct edge edge = g_array_index(edges, struct edge, i);
        edge.caller = NO_CALLER;
        add_edge(sums, &edge);
    }
    return in_order(sums);
}
