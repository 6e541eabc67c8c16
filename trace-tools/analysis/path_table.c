#include "path_table.h"

#include <stdlib.h>

_Static_assert(sizeof(void *) == sizeof(uint64_t), "a parent and a function make one hash key");

PathTable *path_table_new(void)
{
    PathTable *table = g_new0(PathTable, 1);
    table->paths = g_array_set_size(g_array_new(false, true, sizeof(struct path)), 1);
    table->children = g_hash_table_new(path_key_hash, NULL);
    return table;
}

void path_table_free(PathTable *table)
{
    g_array_unref(table->paths);
    g_hash_table_unref(table->children);
    g_free(table);
}

uint32_t path_table_find(PathTable *table, uint64_t key)
{
    uint32_t child = GPOINTER_TO_UINT(g_hash_table_lookup(table->children, (void *)key));
    if (child)
        return child;
    child = table->paths->len;
    struct path path = {.parent = (uint32_t)(~key >> 32),
                        .function = ~key & ((1U << 30) - 1),
                        .role = (uint32_t)~key >> 30};
    path.anchor = path.role ? path_at(table, path.parent)->anchor : child;
    g_array_append_val(table->paths, path);
    g_hash_table_insert(table->children, (void *)key, GUINT_TO_POINTER(child));
    return child;
}

static int by_parent_and_name(const void *first, const void *second, void *table)
{
    const struct path *a = path_at(table, *(const uint32_t *)first);
    const struct path *b = path_at(table, *(const uint32_t *)second);
    const uint32_t x[] = {a->parent, a->function, a->role}, y[] = {b->parent, b->function, b->role};
    size_t i = x[0] != y[0] ? 0 : x[1] != y[1] ? 1 : 2;
    return (x[i] > y[i]) - (x[i] < y[i]);
}

/* Level by level. */
void path_table_sort(PathTable *table)
{
    uint32_t count = table->paths->len;
    g_autofree uint32_t *order = g_new(uint32_t, count), *first_child = g_new0(uint32_t, count);
    g_autofree uint32_t *old = g_new0(uint32_t, count), *renamed = g_new0(uint32_t, count);
    for (uint32_t number = 0; number < count; number++)
        order[number] = number;
    qsort_r(order + 1, count - 1, sizeof *order, by_parent_and_name, table);
    for (uint32_t at = count - 1; at > 0; at--)
        first_child[path_at(table, order[at])->parent] = at;

    GArray *sorted = g_array_sized_new(false, true, sizeof(struct path), count);
    g_array_append_vals(sorted, path_at(table, ROOT_PATH), 1);
    for (uint32_t parent = 0; parent < sorted->len; parent++) {
        for (uint32_t at = first_child[old[parent]];
             at && at < count && path_at(table, order[at])->parent == old[parent]; at++) {
            struct path path = *path_at(table, order[at]);
            old[sorted->len] = order[at];
            renamed[order[at]] = sorted->len;
            path.parent = parent;
            path.anchor = renamed[path.anchor];
            g_array_append_val(sorted, path);
        }
    }
    g_array_unref(table->paths);
    table->paths = sorted;
}
