/*
 * The runtime's state for each thread. A thread keeps its state until it is truly dead, since
 * destructors run to its last moment; then the next new thread takes it over.
 */
#ifndef RUNTIME_THREADS_H
#define RUNTIME_THREADS_H

#include "buffer.h"
#include "lock.h"
#include "selective.h"
#include "signals.h"

struct thread {
    struct lock lock;
    struct cursor *cursor;
    struct thread *next;
    struct thread *next_exiting;
    bool exiting;
    bool has_own_name; /* from instr_thread_name, so the kernel's is not asked for */
    /* The keys of the calls on the thread's own stack, from when it last left for a fiber's. */
    struct id_array home_calls;
    uint32_t home_depth;
    struct selective selective;
    struct buffer buffer;
    /* Last, so that a handler that overflows it meets memory that is rarely in use. */
    char signal_stack[SIGNAL_STACK_SIZE];
};

/* `on_exit` runs in each recording thread as it exits. */
bool threads_start(void (*on_exit)(void *thread));
void threads_after_fork(void);

/* The rest need signals to be blocked. */

/* Gives the calling thread its state, locked. NULL if the recording has stopped. */
struct thread *threads_attach(uint64_t began_ticks);
void threads_note_exiting(struct thread *thread);
/* `ending`: this is the last chance to learn their names. */
void threads_flush_all(bool ending);
struct gate_survey threads_open_quiet_gates(void);
/* If a ring or a gate holds this address, puts private memory in its place. For a stopped
 * recording. */
bool threads_replace_ring_at(const void *address);

#endif
