#include "keyed.h"

#include <string.h>

static guint key_hash(const void *data)
{
    const struct key *key = data;
    uint64_t hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(key->words); i++)
        hash = (hash ^ hash >> 32 ^ key->words[i]) * UINT64_C(0x9E3779B97F4A7C15);
    return (guint)(hash >> 32);
}

static gboolean key_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct key)) == 0;
}

GHashTable *keyed_new(void)
{
    return g_hash_table_new_full(key_hash, key_equal, g_free, NULL);
}

void *keyed_entry(GHashTable *table, struct key key, size_t size)
{
    struct key *entry = keyed_find(table, key);
    if (!entry) {
        entry = g_malloc0(size);
        *entry = key;
        g_hash_table_add(table, entry);
    }
    return entry;
}

static int lower_key(const void *first, const void *second)
{
    const struct key *a = *(struct key **)first, *b = *(struct key **)second;
    for (size_t i = 0; i < G_N_ELEMENTS(a->words); i++)
        if (a->words[i] != b->words[i])
            return a->words[i] < b->words[i] ? -1 : 1;
    return 0;
}

GPtrArray *keyed_sorted(GHashTable *table)
{
    GPtrArray *entries = g_ptr_array_sized_new(g_hash_table_size(table));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, table);
    for (void *entry; g_hash_table_iter_next(&iterator, &entry, NULL);)
        g_ptr_array_add(entries, entry);
    g_ptr_array_sort(entries, lower_key);
    return entries;
}

GPtrArray *keyed_take(GHashTable *table, GCompareFunc order)
{
    GPtrArray *entries = keyed_sorted(table);
    g_hash_table_steal_all(table);
    g_ptr_array_set_free_func(entries, g_free);
    g_ptr_array_sort(entries, order);
    return entries;
}
