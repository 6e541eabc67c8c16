#include "tree_focus.h"

#include "path_table.h"

void tree_reshape(CallTree *tree, const struct focus *focus)
{
    g_autoptr(PathTable) table = path_table_new();
    g_autofree uint32_t *in_table = g_new0(uint32_t, tree->paths->len);
    g_autofree uint32_t *levels = g_new0(uint32_t, tree->paths->len);
    for (uint32_t number = 1; number < tree->paths->len; number++) {
        const struct path *path = call_tree_path(tree, number);
        struct cost cost = path->cost;
        levels[number] = focus_level(focus, levels[path->parent], path->function);
        in_table[number] = in_table[path->parent];
        if (focus_has_level(focus, levels[number]))
            in_table[number] =
                path_table_child(table, in_table[number], path->function, INSTR_ROLE_EXACT);
        else
            cost =
                (struct cost){.self_ns = cost.self_ns, .self_overhead_ns = cost.self_overhead_ns};
        cost_add(&path_at(table, in_table[number])->cost, &cost);
    }
    g_array_unref(tree->paths);
    tree->paths = g_array_ref(table->paths);
}

void tree_keep_named(CallTree *tree, const struct focus *focus)
{
    g_autofree uint64_t *named_ns = g_new0(uint64_t, tree->paths->len);
    g_autofree uint32_t *kept_as = g_new0(uint32_t, tree->paths->len);
    for (uint32_t number = tree->paths->len - 1; number != ROOT_PATH; number--) {
        struct path *path = call_tree_path(tree, number);
        if (focus_has_function(focus, path->function))
            kept_as[number] = true;
        else
            path->cost = (struct cost){.total_ns = named_ns[number]};
        named_ns[path->parent] += path->cost.total_ns;
        kept_as[path->parent] |= kept_as[number];
    }
    uint32_t count = 1;
    kept_as[ROOT_PATH] = ROOT_PATH;
    for (uint32_t number = 1; number < tree->paths->len; number++) {
        if (!kept_as[number])
            continue;
        struct path path = *call_tree_path(tree, number);
        path.parent = kept_as[path.parent];
        *call_tree_path(tree, kept_as[number] = count++) = path;
    }
    g_array_set_size(tree->paths, count);
}
