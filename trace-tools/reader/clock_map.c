#include "clock_map.h"

struct clock_map *clock_map_new(uint64_t anchor_ns, int64_t drift)
{
    struct clock_map *map = g_rc_box_new(struct clock_map);
    *map = (struct clock_map){anchor_ns, CLAMP(drift, -MOST_CLOCK_DRIFT, MOST_CLOCK_DRIFT),
                              g_array_new(false, false, sizeof(struct clock_step))};
    return map;
}

static void clock_map_clear(void *map)
{
    g_array_unref(((struct clock_map *)map)->steps);
}

void clock_map_release(struct clock_map *map)
{
    g_rc_box_release_full(map, clock_map_clear);
}

static uint64_t ahead_ns(const GArray *steps, uint64_t own_ns)
{
    guint low = 0, high = steps->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if ((int64_t)(own_ns - g_array_index(steps, struct clock_step, middle).own_ns) >= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? g_array_index(steps, struct clock_step, low - 1).ahead_ns : 0;
}

uint64_t clock_map_apply(const struct clock_map *map, uint64_t own_ns)
{
    __int128 drifted = (__int128)(int64_t)(own_ns - map->anchor_ns) * map->drift;
    return own_ns + (uint64_t)(drifted >> CLOCK_DRIFT_BITS) + ahead_ns(map->steps, own_ns);
}

static bool reaches(const struct clock_map *map, uint64_t own_ns, uint64_t mapped_ns)
{
    return (int64_t)(clock_map_apply(map, own_ns) - mapped_ns) >= 0;
}

/* A close guess, and a search round it. */
uint64_t clock_map_undo(const struct clock_map *map, uint64_t mapped_ns)
{
    uint64_t guess = mapped_ns, reach = 1;
    for (int i = 0; i < 3; i++)
        guess += mapped_ns - clock_map_apply(map, guess);
    while (reach < UINT64_C(1) << 60 &&
           (reaches(map, guess - reach, mapped_ns) || !reaches(map, guess + reach, mapped_ns)))
        reach *= 2;
    uint64_t before = guess - reach;
    for (; reach; reach /= 2)
        if (!reaches(map, before + reach, mapped_ns))
            before += reach;
    return before + 1;
}
