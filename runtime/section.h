/*
 * The slow path's frame. Between section_open and section_close signals are blocked, the thread is
 * attached and locked, its buffer has caught up, and the time that passes is the tracer's own.
 */
#ifndef RUNTIME_SECTION_H
#define RUNTIME_SECTION_H

#include "threads.h"

struct section {
    struct thread *thread;
    struct buffer *buffer;
    uint64_t signal_mask;
};

/* False if nothing can be recorded now; the section then needs no closing. */
bool section_open(struct section *section);
/* The same for what may happen all the time, which spares asking for the thread's name. */
bool section_open_briefly(struct section *section);
void section_close(struct section *section);

/* Records that the call of the function with this key goes on here. */
void section_resume(struct buffer *buffer, uint32_t key);

/* Whether this thread, or the one that it is a forked copy of, has recorded anything. */
static inline bool thread_has_recorded(void)
{
    return this_cursor != &no_cursor;
}

/* Keeps the calling thread's open calls for a child that it is about to fork. */
void section_before_fork(void);
/* In that child. One that clone has made starts with no open calls. */
void section_after_fork(void);

#endif
