/*
 * One thread's events, in order. Whatever jumps, crashes or damage the trace has seen, every event
 * that opens a call is matched by one that closes it, properly nested, and time never goes back.
 */
#ifndef READER_STREAM_H
#define READER_STREAM_H

#include "blocks.h"

/* Odd kinds below EVENT_FLUSH open a call, and even ones close the innermost. */
enum event_kind {
    EVENT_EXIT = 0,
    EVENT_ENTER = 1,        /* the only kind that counts as a call */
    EVENT_SUSPEND = 2,      /* the thread has left this call's stack for another */
    EVENT_RESUME = 3,       /* it is back on that stack, or is a forked copy */
    EVENT_UNFINISHED = 4,   /* not recorded: still open at the last known time */
    EVENT_ALREADY_OPEN = 5, /* not recorded: entered before the part that is read */
    EVENT_UNWIND = 6,       /* skipped by longjmp, pthread_exit or the like */
    EVENT_FLUSH = 8,        /* the tracer wrote a buffer */
    EVENT_SETUP = 9,        /* the tracer did other work */
};

struct event {
    uint64_t time_ns; /* since the trace began */
    union {
        struct {
            uint32_t function;
            uint32_t innermost; /* the function that runs after this event, or FUNCTION_NONE */
        };
        uint64_t duration_ns; /* of the tracer's work, which starts at time_ns */
    };
    uint32_t kind;
};

static inline bool event_is_tracer_work(const struct event *event)
{
    return event->kind >= EVENT_FLUSH;
}

/* Not for the tracer's work. */
static inline bool event_opens(const struct event *event)
{
    return event->kind & 1;
}

typedef struct stream Stream;

/* Starts early enough to give every event from `since_ns` on, with its whole stack. */
Stream *stream_new(Trace *trace, const struct thread *thread, uint64_t since_ns);
void stream_free(Stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_free)

/* Fills `events` and returns their number, which is 0 only at the end. */
size_t stream_read(Stream *stream, struct event *events, size_t room);

/* Passes all of a thread's events from `since_ns` on, as above, to `consume` in batches. */
typedef void event_consumer(void *context, const struct event *events, size_t count);
void stream_feed(Trace *trace, const struct thread *thread, uint64_t since_ns,
                 event_consumer *consume, void *context);

#endif
