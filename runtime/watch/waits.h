/*
 * Recording a wait, and who ended it. A thread that is about to block posts the object in a table.
 * One that releases an object looks there, and only if it is posted leaves its number and the time.
 */
#ifndef RUNTIME_WATCH_WAITS_H
#define RUNTIME_WATCH_WAITS_H

#include "watch.h"

#include <pthread.h>

struct wait {
    enum instr_wait_kind kind;
    uintptr_t object;
    uint64_t began_ns;
    struct post *post; /* NULL if the table had no room */
    uint32_t round, earlier_version;
    struct _pthread_cleanup_buffer cleanup;
};

/* False if there is no memory. */
bool waits_start(void);
/* Otherwise none of the rest may be called. */
bool waits_are_watched(void);
void waits_thread_ends(void);

/* Posts the object. Then comes either of the next two. `wait` must be in the caller's frame. */
void wait_prepare(struct wait *wait, enum instr_wait_kind kind, uintptr_t object);
void wait_call_off(const struct wait *wait);
/* The wait is ended too if the thread is cancelled or jumps out. */
void wait_begin(struct wait *wait, int holder_tid);
void wait_end(struct wait *wait, enum instr_wait_outcome outcome);

/* Just before the object is released. */
void waits_wake(enum instr_wait_kind kind, uintptr_t object);

#endif
