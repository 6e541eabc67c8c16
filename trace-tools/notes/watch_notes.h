/* The notes of the classes locks, io and memory, decoded. */
#ifndef NOTES_WATCH_NOTES_H
#define NOTES_WATCH_NOTES_H

#include "instr_watch.h"
#include "reader/stream.h"

#define WATCH_NOTE_GROUPS                                                  \
    (INSTR_NOTE_GROUP(INSTR_NOTE_WAIT) | INSTR_NOTE_GROUP(INSTR_NOTE_IO) | \
     INSTR_NOTE_GROUP(INSTR_NOTE_ALLOCATION))

struct wait {
    enum instr_wait_kind kind;
    uint64_t object; /* with the kind, it identifies a lock within the node */
    uint64_t duration_ns;
    enum instr_wait_outcome outcome;
    bool is_unfinished;  /* it lasted to the end of the trace, and has no outcome */
    uint32_t holder_tid; /* when it began; 0 if unknown, and in a wait that has finished */
    /* The thread of the same node that ended it, and a moment inside the call that did so. */
    bool has_waker;
    uint32_t waker;
    uint64_t wake_ns;
};

struct io {
    enum instr_io_kind kind;
    uint32_t file; /* among the trace's functions */
    uint64_t duration_ns;
    uint64_t bytes;
    uint32_t error;
};

struct watch_note {
    enum instr_watch_note type;
    uint64_t time_ns; /* at the end of what has a duration */
    union {
        struct wait wait;
        struct io io;
        uint64_t bytes;
    };
};

/* False if it makes no sense. */
bool watch_note_decode(const struct node *node, const struct event *event, struct watch_note *note);

const char *wait_kind_word(enum instr_wait_kind kind);

enum {
    WAIT_OBJECT_SIZE = 32
};

/* Spells an address, or the id of a thread that is joined. */
const char *wait_object_text(char *to, enum instr_wait_kind kind, uint64_t object);

/* Its symbol, or else the same. Free it. */
char *wait_object_name(const Trace *trace, const struct node *node, enum instr_wait_kind kind,
                       uint64_t object);
/* Whether --lock lets it through. */
bool wait_is_in_focus(const Trace *trace, const struct node *node, const struct wait *wait);

/* `path` holds the open calls' functions, outermost first. */
typedef void watch_consumer(void *context, const struct thread *thread,
                            const struct watch_note *note, const uint32_t *path, size_t depth);

/*
 * Gives one thread's notes in order, each with its call path. Every wait comes once, as an
 * INSTR_NOTE_WAITED, also one that never ended; no INSTR_NOTE_WAIT is given.
 */
void watch_read(Trace *trace, const struct thread *thread, watch_consumer *consume, void *context);

#endif
