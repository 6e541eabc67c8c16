/*
 * Steering a running node through its mapped header, from inside or outside. The probe adds
 * `requests` to the time that it reads, so a change sends every thread's next event to the slow
 * path, where the other fields are looked at.
 */
#ifndef INSTR_CONTROL_H
#define INSTR_CONTROL_H

#include "instr_format.h"

/*
 * Beside a node's file, in place of ".trc": the filter that `instr ctl` has set. It is a selection
 * file, or else globs after a mark.
 */
#define INSTR_FILTER_SUFFIX ".filter"
#define INSTR_FILTER_GLOBS "="

/* Values of `held`. */
enum {
    INSTR_HELD = 1, /* the program waits before main */
    INSTR_RELEASED = 2,
};

/* Longer than any epoch, in ticks. */
#define INSTR_ONE_REQUEST (UINT64_C(1) << 44)

static inline void instr_request(struct instr_status *status)
{
    __atomic_fetch_add(&status->requests, INSTR_ONE_REQUEST, __ATOMIC_SEQ_CST);
}

static inline bool instr_is_paused(int64_t pause_clock)
{
    return pause_clock < 0;
}

/* How long the node has been paused in all, by `now_ns`. */
static inline uint64_t instr_paused_ns(int64_t pause_clock, uint64_t now_ns)
{
    if (!instr_is_paused(pause_clock))
        return (uint64_t)pause_clock;
    return now_ns > -(uint64_t)pause_clock ? now_ns + (uint64_t)pause_clock : 0;
}

static inline void instr_set_paused(struct instr_status *status, bool paused, uint64_t now_ns)
{
    int64_t before = __atomic_load_n(&status->pause_clock, __ATOMIC_RELAXED), after;
    do {
        if (instr_is_paused(before) == paused)
            return;
        __atomic_store_n(&status->pause_changed_ns, now_ns, __ATOMIC_RELAXED);
        after = (int64_t)(instr_paused_ns(before, now_ns) - (paused ? now_ns : 0));
    } while (!__atomic_compare_exchange_n(&status->pause_clock, &before, after, false,
                                          __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
    instr_request(status);
}

enum instr_control_note {
    INSTR_NOTE_PAUSE = INSTR_CONTROL_NOTES,
    INSTR_NOTE_UNPAUSE, /* varint: how long this thread has been paused */
    INSTR_NOTE_FILTER,  /* `instr ctl` has changed the filter */
    INSTR_NOTE_STALL,   /* varint: for how long the ticker has stood still, up to now */
};

/* What `instr run --clock tick` publishes, in the file that this variable names. */
#define INSTR_TICKER_VARIABLE "INSTR_TICKER"

enum {
    INSTR_STALL_NS = 20000 /* a ticker that is silent for this long has stalled */
};

/* Each pair is the cycle counter and CLOCK_MONOTONIC. */
struct instr_ticker {
    uint64_t now[2];
    char rest_of_cache_line[112];
    uint64_t stall_began[2];
    uint64_t stall_ended[2];
    char magic[8];
    int32_t pid;
};

/* For a loop that waits. */
static inline void instr_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
}

static inline uint64_t instr_cycle_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

#endif
