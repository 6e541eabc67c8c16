#include "path_table.h"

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
