/*
 * One thread's events, in order. Whatever jumps, crashes or damage the trace has seen, every event
 * that opens a call is matched by one that closes it, properly nested, and time never goes back.
 * What lies outside the trace's focus is left out.
 */
#ifndef READER_STREAM_H
#define READER_STREAM_H

#include "blocks.h"
#include "parts.h"

/* Odd kinds below EVENT_FLUSH open a call, and even ones close the innermost. */
enum event_kind {
    EVENT_EXIT = 0,
    EVENT_ENTER = 1,   /* the only kind that counts as a call */
    EVENT_SUSPEND = 2, /* the thread has left this call's stack for another */
    EVENT_RESUME = 3,  /* it is back on that stack, or is a forked copy */
    EVENT_UNWIND = 4,  /* skipped by longjmp, pthread_exit or the like */
    /* These three were not recorded. */
    EVENT_ALREADY_OPEN = 5, /* entered before the part that is read */
    EVENT_STILL_OPEN = 6,   /* goes on after it */
    EVENT_UNFINISHED = 8,   /* still open at the last known time */
    EVENT_STAND_IN = 9,     /* the entry of a timed call of a function that is otherwise counted */
    EVENT_FLUSH = 10,       /* the tracer wrote a buffer */
    EVENT_SETUP = 11,       /* the tracer did other work */
    EVENT_NOTE = 12,        /* see notes/fact.h */
};

struct event {
    uint64_t time_ns; /* since the trace began */
    uint32_t kind;
    union {
        uint32_t function;
        struct {
            uint16_t note_type;
            uint16_t note_size;
        };
    };
    union {
        uint64_t duration_ns; /* of the tracer's work, from time_ns on */
        uint64_t stand_in;    /* see instr_totals.h */
        const uint8_t *note;  /* valid until the stream is read again */
    };
};

static inline bool event_was_recorded(const struct event *event)
{
    return event->kind < EVENT_ALREADY_OPEN || event->kind > EVENT_UNFINISHED;
}

/* Whether it opens or closes a call. Only those have a function. */
static inline bool event_is_call(const struct event *event)
{
    return event->kind < EVENT_FLUSH;
}

static inline bool event_is_tracer_work(const struct event *event)
{
    return event->kind == EVENT_FLUSH || event->kind == EVENT_SETUP;
}

static inline bool event_is_argument(const struct event *event)
{
    return event->kind == EVENT_NOTE &&
           INSTR_NOTE_GROUP(event->note_type) == INSTR_NOTE_GROUP(INSTR_ARGUMENT_NOTES);
}

static inline struct bytes event_note_bytes(const struct event *event)
{
    return (struct bytes){event->note, event->note + event->note_size};
}

/* Only for calls. */
static inline bool event_opens(const struct event *event)
{
    return event->kind & 1;
}

typedef struct stream Stream;

Stream *stream_new(Trace *trace, struct part part);
void stream_free(Stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_free)

/* Fills `events` and returns their number, which is 0 only at the end. */
size_t stream_read(Stream *stream, struct event *events, size_t room);

/* Passes all of a part's events to `consume`, in batches. */
typedef void event_consumer(void *context, const struct event *events, size_t count);
void stream_feed(Trace *trace, struct part part, event_consumer *consume, void *context);

#endif
