/*
 * The notes of the event classes locks, io and memory. Each is a row of varints, listed here in
 * order, and can be understood alone. A reader ignores any that follow those it knows.
 */
#ifndef INSTR_WATCH_H
#define INSTR_WATCH_H

#include "instr_format.h"

enum instr_watch_note {
    /* The thread is about to block: instr_wait_kind; the object; the kernel's id of the thread that
     * holds it, or 0. The object is an address, or for a join the kernel's id of the thread. */
    INSTR_NOTE_WAIT = INSTR_WATCH_NOTES,
    /* It goes on: kind; object; nanoseconds waited; instr_wait_outcome; 1 + the number of the
     * thread that ended the wait, or 0; how many nanoseconds ago that thread did so. */
    INSTR_NOTE_WAITED,
    /* The thread releases an object for which another waits: kind; object. */
    INSTR_NOTE_WAKE,

    /* A call has returned: instr_io_kind; the id of the file's name; nanoseconds taken; bytes
     * moved; errno, or 0. */
    INSTR_NOTE_IO = INSTR_WATCH_NOTES + 8,

    /* Bytes asked for. It has the time of the event before. */
    INSTR_NOTE_ALLOCATION = INSTR_WATCH_NOTES + 16,
    /* Bytes that the node has asked for and not freed. Written at each new peak, at the end, and
     * when they differ from the last such note by more than one part in INSTR_HEAP_RESOLUTION. */
    INSTR_NOTE_HEAP,
};

enum {
    INSTR_HEAP_RESOLUTION = 256
};

enum instr_wait_kind {
    INSTR_WAIT_MUTEX,
    INSTR_WAIT_RWLOCK,
    INSTR_WAIT_CONDITION,
    INSTR_WAIT_BARRIER,
    INSTR_WAIT_SEMAPHORE,
    INSTR_WAIT_JOIN,
    INSTR_WAIT_KINDS
};

enum instr_wait_outcome {
    INSTR_WAIT_SUCCEEDED,
    INSTR_WAIT_TIMED_OUT,
    INSTR_WAIT_FAILED,    /* also by a signal */
    INSTR_WAIT_ABANDONED, /* by cancellation, or a jump out of a signal handler */
    INSTR_WAIT_OUTCOMES
};

enum instr_io_kind {
    INSTR_IO_READ,
    INSTR_IO_WRITE,
    INSTR_IO_SYNC,
    INSTR_IO_OPEN,
    INSTR_IO_KINDS
};

#endif
