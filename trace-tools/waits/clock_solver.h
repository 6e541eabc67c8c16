/* Corrects clocks so that what is known to have come first does. It knows nothing of traces. */
#ifndef WAITS_CLOCK_SOLVER_H
#define WAITS_CLOCK_SOLVER_H

#include "reader/clock_map.h"

/* One moment came before another. Each is on its own clock. */
struct precedence {
    uint32_t clocks[2];
    int64_t times_ns[2];
};

struct solved_clock {
    /* The caller fills in these three. Kin were taken for one clock, and stay one where they can.
     */
    uint32_t kin;
    int64_t start_ns, end_ns;

    uint32_t leader; /* itself, or the one of its kin that it is, which holds the rest for both */
    uint64_t offset_ns;
    struct clock_map *map; /* for the caller to release */
    double doubt_ns;       /* may be infinite */
};

/* The first clock stays as it is. Every precedence holds afterwards, unless they form a circle. */
void clocks_solve(struct solved_clock *clocks, uint32_t count, GArray *precedences);

#endif
