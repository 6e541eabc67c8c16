#include "stacks.h"

CallTree *stacks_new(struct conversion *conversion)
{
    CallTree *tree = call_tree_new(conversion->trace);
    g_autofree uint32_t *depths = g_new0(uint32_t, tree->paths->len);
    g_autoptr(GHashTable) deepest = g_hash_table_new(NULL, NULL);
    bool shortened = false;
    for (uint32_t number = 1; number < tree->paths->len; number++) {
        struct path *path = call_tree_path(tree, number);
        if (depths[path->parent] == DEEPEST_STACK) {
            path->parent = call_tree_path(tree, path->parent)->parent;
            shortened = true;
        }
        depths[number] = depths[path->parent] + 1;
        if (depths[number] < DEEPEST_STACK)
            continue;
        path->cost.total_ns = path->cost.self_ns;
        void *key = GSIZE_TO_POINTER((uint64_t)path->parent * conversion->trace->functions->len +
                                     path->function);
        struct path *equal = g_hash_table_lookup(deepest, key);
        if (equal) {
            cost_add(&equal->cost, &path->cost);
            path->cost = (struct cost){0};
        } else {
            g_hash_table_insert(deepest, key, path);
        }
    }
    if (shortened)
        g_ptr_array_add(conversion->remarks,
                        g_strdup_printf("Stacks of more than %d calls show only the first %d and "
                                        "the last.",
                                        DEEPEST_STACK, DEEPEST_STACK - 1));
    return tree;
}

size_t stack_of(const CallTree *stacks, uint32_t path, uint32_t functions[DEEPEST_STACK])
{
    size_t depth = 0;
    for (; path != ROOT_PATH; path = call_tree_path(stacks, path)->parent)
        functions[depth++] = call_tree_path(stacks, path)->function;
    return depth;
}
