/* The event classes that watch libc: locks, io and memory. Nothing here runs unless asked for. */
#ifndef RUNTIME_WATCH_WATCH_H
#define RUNTIME_WATCH_WATCH_H

#include "instr_watch.h"
#include "note.h"
#include "sys.h"

void locks_start(void);
void io_start(void);
void allocations_start(void);

/* The present, on the clock of the node's events. */
uint64_t watch_now_ns(void);

enum {
    WATCH_MOST_NUMBERS = 6
};

void watch_record(enum instr_watch_note type, const uint64_t *numbers, size_t count);
#define WATCH_RECORD(type, ...) \
    watch_record(type, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__})))

/* Spreads a number over all bits, of which the highest are the best. */
static inline uint64_t watch_hash(uint64_t number)
{
    return number * UINT64_C(0x9E3779B97F4A7C15);
}

#endif
