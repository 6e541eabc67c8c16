/* Waits, I/O and allocations, added up by lock, file, function and node. */
#ifndef ANNEXES_WATCH_SUMS_H
#define ANNEXES_WATCH_SUMS_H

#include "notes/watch_notes.h"

/* Each goes to the innermost open call, or to FUNCTION_UNKNOWN if there is none. */
enum function_sum {
    SUM_WAITS,
    SUM_WAIT_NS,
    SUM_IO_NS,
    SUM_READ_BYTES,
    SUM_WRITTEN_BYTES,
    SUM_ALLOCATIONS,
    SUM_ALLOCATED_BYTES,
    SUM_LARGEST_ALLOCATION,
    FUNCTION_SUMS
};

/* One function's waits for one lock. */
struct lock_sum {
    struct lock_key {
        uint64_t node, kind, object, function;
        uint64_t waker; /* 1 + its number, in the sums of one waker's share; otherwise 0 */
    } key;
    char *name;
    uint64_t waits, wait_ns, longest_ns, timeouts, unfinished;
    const struct lock_sum *largest_share; /* or NULL */
};

struct blocked_thread {
    const struct thread *thread;
    const struct thread *holder; /* or NULL */
    struct wait wait;
    const char *name; /* of the lock */
    uint32_t function;
};

struct file_sum {
    uint32_t file;
    uint64_t all_ns, errors;
    struct {
        uint64_t calls, ns, bytes;
    } of[INSTR_IO_KINDS];
};

struct heap_sum {
    const struct node *node;
    uint64_t peak_bytes, peak_ns, last_bytes, last_ns;
    uint32_t peak_function;
};

/* The lists hold the largest first, or else go by node and thread. */
struct watch_sums {
    const Trace *trace;
    uint64_t *of_function[FUNCTION_SUMS];
    GPtrArray *locks, *blocked, *files, *heaps;
    GHashTable *lock_index, *file_index; /* these own the sums */
};

struct watch_sums *watch_sums_new(Trace *trace);
void watch_sums_free(struct watch_sums *sums);

/* For sorting with the largest first. */
static inline int descending(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

#endif
