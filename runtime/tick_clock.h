/*
 * INSTR_CLOCK=tick: the probe reads a word that another process keeps up to date. A thread does so
 * only while its events are dense, and compares the word with the real clock now and then.
 */
#ifndef RUNTIME_TICK_CLOCK_H
#define RUNTIME_TICK_CLOCK_H

#include "cursor.h"

struct buffer;

enum {
    EVENTS_PER_TICK_CHECK = 256
};

/* In the clock's ticks. Without a ticker, a value that no cursor has seen. */
extern const volatile uint64_t *tick_now __attribute__((visibility("hidden")));

/* A thread's, in its buffer. */
struct tick_use {
    bool is_dense; /* its last lap was */
    bool in_use;
    uint64_t lap_began;
    uint64_t stall_noted; /* when the last stall that it has marked began */
};

void tick_clock_start(void);
bool tick_clock_is_on(void);

static inline bool tick_is_due_for_check(uint64_t state)
{
    return !(state & (EVENTS_PER_TICK_CHECK - 1) * ONE_STAMP);
}

/* Gives the high half of a slot for the ticker's present time, and has the probe go on with it.
 * False if a section must look into it. */
bool tick_follow(struct cursor *cursor, uint64_t state, uint64_t *time);

/* In a section: when it opens, and when a lap of so many slots is full. */
void tick_review(struct buffer *buffer, struct cursor *cursor);
void tick_end_lap(struct buffer *buffer, size_t slots);

#endif
