/* Call paths, numbered as they are met. */
#ifndef ANALYSIS_PATH_TABLE_H
#define ANALYSIS_PATH_TABLE_H

#include "call_tree.h"

enum {
    RECENT_PATH_BITS = 14
};

typedef struct path_table {
    GArray *paths;        /* struct path */
    GHashTable *children; /* path numbers, by parent, function and role */
    /* In front of that table, which is too slow to ask for every call. */
    struct recent_path {
        uint64_t key;
        uint32_t child;
    } recent[1 << RECENT_PATH_BITS];
} PathTable;

/* It starts with ROOT_PATH. */
PathTable *path_table_new(void);
void path_table_free(PathTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PathTable, path_table_free)

static inline struct path *path_at(const PathTable *table, uint32_t number)
{
    return &g_array_index(table->paths, struct path, number);
}

static inline guint path_key_hash(const void *key)
{
    return (guint)((uint64_t)key * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

/* Numbers the paths in an order that does not depend on who met them first. No more can be added.
 */
void path_table_sort(PathTable *table);

uint32_t path_table_find(PathTable *table, uint64_t key);

/* Adds the path if it is new, which moves the others. */
static inline uint32_t path_table_child(PathTable *table, uint32_t parent, uint32_t function,
                                        enum instr_role role)
{
    /* Never 0, which an unused entry holds. */
    uint64_t key = ~((uint64_t)parent << 32 | (uint32_t)role << 30 | function);
    struct recent_path *recent =
        &table->recent[path_key_hash((void *)key) >> (32 - RECENT_PATH_BITS)];
    if (G_UNLIKELY(recent->key != key))
        *recent = (struct recent_path){key, path_table_find(table, key)};
    return recent->child;
}

#endif
