/* A hash table from numbers other than 0 to numbers. It is empty when zero. */
#ifndef RUNTIME_MESSAGES_MPI_MAP_H
#define RUNTIME_MESSAGES_MPI_MAP_H

#include <stddef.h>
#include <stdint.h>

struct map {
    struct map_entry {
        uint64_t key, value;
    } * entries;
    size_t room, count;
};

/* Where the key's value is, until the map next changes; or NULL. */
uint64_t *map_find(const struct map *map, uint64_t key);
/* The same, with a value of 0 for a new key. NULL if there is no memory. */
uint64_t *map_add(struct map *map, uint64_t key);
/* Removes the key, and returns its value or 0. */
uint64_t map_take(struct map *map, uint64_t key);
void map_clear(struct map *map);

#endif
