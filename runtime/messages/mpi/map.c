#include "map.h"

#include "memory.h"
#include "sys.h"

enum {
    FIRST_ROOM = 256
};

static size_t home_of(const struct map *map, uint64_t key)
{
    return key * UINT64_C(0x9E3779B97F4A7C15) >> (__builtin_clzl(map->room) + 1);
}

/* The key's entry, or the empty one that it would take. */
static struct map_entry *entry_of(const struct map *map, uint64_t key)
{
    size_t at = home_of(map, key);
    while (map->entries[at].key && map->entries[at].key != key)
        at = (at + 1) & (map->room - 1);
    return &map->entries[at];
}

uint64_t *map_find(const struct map *map, uint64_t key)
{
    struct map_entry *entry = map->count ? entry_of(map, key) : NULL;
    return entry && entry->key ? &entry->value : NULL;
}

static bool grow(struct map *map)
{
    struct map larger = {.room = map->room ? 2 * map->room : FIRST_ROOM, .count = map->count};
    larger.entries = memory_map(larger.room * sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->room; i++)
        if (map->entries[i].key)
            *entry_of(&larger, map->entries[i].key) = map->entries[i];
    map_clear(map);
    *map = larger;
    return true;
}

uint64_t *map_add(struct map *map, uint64_t key)
{
    if (unlikely(2 * map->count >= map->room) && !grow(map))
        return NULL;
    struct map_entry *entry = entry_of(map, key);
    if (!entry->key) {
        *entry = (struct map_entry){key, 0};
        map->count++;
    }
    return &entry->value;
}

uint64_t map_take(struct map *map, uint64_t key)
{
    struct map_entry *entry = map->count ? entry_of(map, key) : NULL;
    if (!entry || !entry->key)
        return 0;
    uint64_t value = entry->value;
    /* Entries that had to go past this one move up. */
    size_t mask = map->room - 1, hole = (size_t)(entry - map->entries);
    for (size_t at = (hole + 1) & mask; map->entries[at].key; at = (at + 1) & mask) {
        if (((at - home_of(map, map->entries[at].key)) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].key = 0;
    map->count--;
    return value;
}

void map_clear(struct map *map)
{
    if (map->entries)
        sys(SYS_munmap, map->entries, map->room * sizeof *map->entries);
    *map = (struct map){0};
}
