/*
 * Turns the cycle counter into CLOCK_MONOTONIC. Time is cut into epochs, each with an anchor and a
 * rate, and all threads use the same ones, so that their events keep the counter's order.
 */
#ifndef RUNTIME_CLOCK_H
#define RUNTIME_CLOCK_H

#include "instr_control.h"

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

struct epoch {
    uint64_t ticks;
    uint64_t ns;
    uint64_t scale; /* nanoseconds per tick, times 2^32 */
    uint64_t span;  /* in ticks; short enough for the nanoseconds to fit 32 bits */
};

/* Where the counter cannot be trusted, ticks are the nanoseconds of clock_gettime. */
extern bool clock_is_system;

void clock_start(bool use_system_clock);
void clock_after_fork(void);
uint64_t clock_ns(clockid_t clock);

static inline uint64_t clock_counter(void)
{
    return instr_cycle_counter();
}

static inline uint64_t clock_ticks(void)
{
    return clock_is_system ? clock_ns(CLOCK_MONOTONIC) : clock_counter();
}

static inline uint64_t epoch_duration_ns(const struct epoch *epoch, uint64_t ticks)
{
    return (uint64_t)((unsigned __int128)ticks * epoch->scale >> 32);
}

/* The epoch that holds the present. Signals must be blocked. */
struct epoch clock_epoch(void);

/* A reading of both clocks at one moment. */
struct clock_sample {
    uint64_t ticks;
    uint64_t ns;
};

/* The epoch that starts at `now`, given the one before (all zero if none) and its sample. */
struct epoch epoch_following(const struct epoch *last, struct clock_sample then,
                             struct clock_sample now);

#endif
