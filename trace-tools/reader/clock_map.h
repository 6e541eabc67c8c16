/* What a host's clock needs beyond a fixed shift to tell the trace's time. It keeps all order. */
#ifndef READER_CLOCK_MAP_H
#define READER_CLOCK_MAP_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* From `own_ns` on, the clock is put forward by `ahead_ns` in all. Both only grow. */
struct clock_step {
    uint64_t own_ns;
    uint64_t ahead_ns;
};

struct clock_map {
    uint64_t anchor_ns; /* the clock's own time at which the drift has come to nothing */
    int64_t drift;      /* added for each nanosecond, in units of 2^-CLOCK_DRIFT_BITS */
    GArray *steps;
};

enum {
    CLOCK_DRIFT_BITS = 48
};

/* An eighth, which no clock is off by. */
#define MOST_CLOCK_DRIFT (INT64_C(1) << (CLOCK_DRIFT_BITS - 3))

/* Counted by reference, since the nodes of a host share one. */
struct clock_map *clock_map_new(uint64_t anchor_ns, int64_t drift);
void clock_map_release(struct clock_map *map);

/* Times wrap round, so that a correction may be negative. */
uint64_t clock_map_apply(const struct clock_map *map, uint64_t own_ns);
/* The first own time that is mapped to `mapped_ns` or later. */
uint64_t clock_map_undo(const struct clock_map *map, uint64_t mapped_ns);

#endif
