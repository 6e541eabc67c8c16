/* A hash table of structs that each begin with a key of a few numbers. Its order is repeatable. */
#ifndef WAITS_KEYED_H
#define WAITS_KEYED_H

#include <glib.h>
#include <stdint.h>

struct key {
    uint64_t words[4];
};

#define KEY(...) ((struct key){{__VA_ARGS__}})
/* Two small numbers as one word. */
#define BOTH(high, low) ((uint64_t)(high) << 32 | (uint32_t)(low))

/* It frees its entries. Being its own key, an entry is removed by g_hash_table_remove. */
GHashTable *keyed_new(void);

static inline void *keyed_find(GHashTable *table, struct key key)
{
    return g_hash_table_lookup(table, &key);
}

/* Adds the entry, all zeros, if it is new. */
void *keyed_entry(GHashTable *table, struct key key, size_t size);
#define KEYED_ENTRY(type, table, key) ((type *)keyed_entry(table, key, sizeof(type)))

/* The entries by their keys. The array does not own them. */
GPtrArray *keyed_sorted(GHashTable *table);
/* Moves them into an array that owns them, in this order and then by their keys. */
GPtrArray *keyed_take(GHashTable *table, GCompareFunc order);

#endif
