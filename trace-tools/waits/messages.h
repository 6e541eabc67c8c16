/* Point-to-point messages, each with its send and its receive. */
#ifndef WAITS_MESSAGES_H
#define WAITS_MESSAGES_H

#include "ranks.h"

struct message_end {
    const struct thread *thread; /* NULL if this end is not in the trace */
    uint32_t node;               /* its number, even then; INSTR_NO_NODE in another job */
    uint64_t time_ns;            /* of its note, INSTR_NOTE_SEND or INSTR_NOTE_RECEIVE */
    struct stay call;            /* the one that holds that note */
};

struct message {
    struct message_end from, to;
    uint32_t job; /* see ranks.h */
    int32_t tag;
    uint64_t bytes;
    uint64_t communicator;
    bool is_buffered;
    /* The calls that completed the send, that began the receive, and that first probed for it. */
    struct stay sent, posted, probed;
};

typedef void message_consumer(void *context, const struct message *message);

/*
 * Gives the messages that a timeline shows as arrows: both ends are in the trace, and in its focus.
 * They come roughly by time, and the same for any team. Memory holds those in flight.
 */
void messages_read(Trace *trace, message_consumer *consume, void *context);

/* Whether the end is in the trace, and in the nodes, threads, times and functions of the focus. */
bool message_end_is_in_focus(const Trace *trace, const CallPaths *paths,
                             const struct message_end *end);

/* For those that read the sightings themselves. It gives every message, matched or not. */
typedef struct matcher Matcher;

Matcher *matcher_new(const Trace *trace, const Ranks *ranks, message_consumer *consume,
                     void *context);
void matcher_take(Matcher *matcher, struct rank own, struct sighting *sightings, size_t count);
/* Gives those that still lack something, and frees the matcher. */
void matcher_finish(Matcher *matcher);

/* The same in one step. `paths` may be NULL. */
void messages_read_all(Trace *trace, Ranks *ranks, CallPaths *paths, message_consumer *consume,
                       void *context);

#endif
