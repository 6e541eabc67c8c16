/*
 * All that the probe's fast path needs, and that path itself. It takes no lock, and a signal
 * handler may run, record and even drain between any two of its instructions.
 *
 * An event is committed by one compare-and-exchange on its slot, which succeeds only if the slot
 * still holds the stamp that `state` predicts. `state` is a cache of what the ring implies: if a
 * handler has made it stale, the exchange fails and the slow path works it out again.
 */
#ifndef RUNTIME_CURSOR_H
#define RUNTIME_CURSOR_H

#include "clock.h"
#include "node.h"
#include "sys.h"

/* In memory that a fork wipes. With no span and no room, every probe takes the slow path. */
struct cursor {
    volatile uint64_t state; /* the next slot's stamp in the high half, the depth in the low */
    volatile uint64_t mask;
    uint64_t *volatile slots;
    volatile uint64_t origin; /* the epoch's ticks, and `requests` */
    volatile uint64_t scale;
    /* The epoch's span is in one of these, which chooses the probe's path. */
    volatile uint64_t counter_span;
    volatile uint64_t tick_span;
    volatile uint64_t general_span;
    volatile uint64_t requests; /* the node's, as far as this thread has followed them */
    /* While the ticker shows this, with `requests` added, an event has that as its high half. */
    volatile uint64_t tick_seen;
    volatile uint64_t tick_time;
    struct thread *thread;

    /* During a pause the probe keeps nothing but the stack. */
    uint32_t *volatile paused_stack;
    volatile uint32_t paused_depth;
    volatile uint32_t paused_room;

    volatile uint64_t tick_checked; /* when the ticker was last seen to be on time */
};

/* This thread's; before its first event, no_cursor. */
extern THREAD_LOCAL struct cursor *volatile this_cursor;
extern struct cursor no_cursor;

static inline void cursor_disable(struct cursor *cursor)
{
    cursor->counter_span = 0;
    cursor->tick_span = 0;
    cursor->tick_seen = 0;
    cursor->general_span = 0;
    cursor->paused_room = 0;
}

static inline uint64_t cursor_span(const struct cursor *cursor)
{
    return cursor->counter_span | cursor->tick_span | cursor->general_span;
}

static inline uint64_t node_requests(void)
{
    return __atomic_load_n(&node_status->requests, __ATOMIC_RELAXED);
}

static inline bool cursor_is_armed(const struct cursor *cursor)
{
    return cursor_span(cursor) && cursor->requests == node_requests();
}

static inline bool cursor_is_paused(const struct cursor *cursor)
{
    return cursor->paused_room && cursor->requests == node_requests();
}

/* The ticks since the epoch, or more than any span if there is a new request. */
static inline uint64_t cursor_elapsed(const struct cursor *cursor, uint64_t now_ticks)
{
    return now_ticks - (cursor->origin - node_requests());
}

/* Those ticks by the real clock. False if they are beyond the span. */
static inline bool cursor_read_clock(const struct cursor *cursor, uint64_t *elapsed)
{
    uint64_t span = cursor_span(cursor);
    return span && (*elapsed = cursor_elapsed(cursor, clock_ticks())) < span;
}

/* Those ticks as the high half of a slot. */
static inline uint64_t cursor_time(const struct cursor *cursor, uint64_t elapsed)
{
    return elapsed * cursor->scale & ~(uint64_t)UINT32_MAX;
}

#define ONE_STAMP (UINT64_C(1) << 32)

static inline uint32_t state_depth(uint64_t state)
{
    return (uint32_t)state;
}

/* Rings only grow, so reading the mask first keeps the slot inside the ring that is read next. */
static inline uint64_t *cursor_slot(const struct cursor *cursor, uint64_t state)
{
    uint64_t index = state >> 32 & cursor->mask;
    return (uint64_t *)((uintptr_t)cursor->slots + index * sizeof(uint64_t));
}

/* Atomic against this thread's signal handlers, which is all that is needed, and so not locked. */
static inline bool exchange_slot(uint64_t *slot, uint64_t expected, uint64_t word)
{
#if defined(__x86_64__)
    bool exchanged;
    __asm__ volatile("cmpxchgq %3, %1"
                     : "=@ccz"(exchanged), "+m"(*slot), "+a"(expected)
                     : "r"(word));
    return exchanged;
#else
    return __atomic_compare_exchange_n(slot, &expected, word, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED);
#endif
}

/* The first eight of `size` bytes, or fewer, as a number. Nothing past them is read. */
static inline uint64_t leading_bytes(const uint8_t *bytes, size_t size)
{
    if (size >= sizeof(uint64_t))
        return *(const instr_u64 *)bytes;
    if (size >= sizeof(uint32_t)) {
        uint32_t first, last;
        __builtin_memcpy(&first, bytes, sizeof first);
        __builtin_memcpy(&last, bytes + size - sizeof last, sizeof last);
        return first | (uint64_t)last << 8 * (size - sizeof last);
    }
    uint64_t number = 0;
    while (size--)
        number = number << 8 | bytes[size];
    return number;
}

static inline uint64_t note_bytes_slot(const uint8_t *bytes, size_t size, size_t index)
{
    size_t offset = index * INSTR_BYTES_PER_SLOT;
    return instr_bytes_slot(leading_bytes(bytes + offset, size - offset));
}

/*
 * Read `state`, `slot`, the span and `elapsed` (ticks since the epoch, within the span) in that
 * order. Then whatever a handler does in between, even a fork, either fails the test of the span
 * or leaves a slot that no longer holds the stamp.
 */
static inline bool cursor_commit(struct cursor *cursor, uint64_t state, uint64_t *slot,
                                 uint64_t word, int64_t depth_change)
{
    if (unlikely(!exchange_slot(slot, state | INSTR_SLOT_EMPTY, word)))
        return false;
    cursor->state = state + ONE_STAMP + (uint64_t)depth_change;
    return true;
}

#endif
