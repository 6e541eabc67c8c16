/* What a timeline shows, whatever its format: one thread after another, each in order of time. */
#ifndef EXPORT_TIMELINE_H
#define EXPORT_TIMELINE_H

#include "exporters.h"
#include "notes/message_notes.h"

#define FLUSH_SLICE "instr: flush"
#define TRACER_CATEGORY "instr"

/* Viewers join what has the same id, so an id that hosts, exec or time have reused is replaced. */
struct track {
    uint32_t pid;
    uint32_t tid;
    const char *name;
    const struct node *node;
    const struct thread *thread; /* NULL for a process */
};

typedef void track_step(void *context, const struct track *track);

/* All but begin_thread, write_calls and write_tracer_work may be NULL. */
struct timeline_writer {
    track_step *begin_process, *begin_thread, *end_thread, *end_process;
    /* Only events that open or close a call. */
    event_consumer *write_calls;
    /* Only an EVENT_FLUSH is meant to be seen. */
    void (*write_tracer_work)(void *context, const struct event *work);
    /* A counter's number is finite, and a span does not begin before time 0. */
    void (*write_fact)(void *context, uint64_t time_ns, const struct fact *fact);
    /* Closes a call that has arguments; their names differ, and one with no value is a flag.
     * Without this step, write_fact gets each argument as it comes. */
    void (*write_end)(void *context, const struct event *end, const struct fact *arguments,
                      size_t count);
    /* Takes a note on a message in place of its fact, unless it returns false. */
    bool (*write_message)(void *context, uint64_t time_ns, const struct message_note *note);
    /* An end of a message's arrow. It comes inside its call, and write_end will close that. */
    void (*write_arrow)(void *context, uint64_t time_ns, uint64_t id, bool is_tail);
    bool has_tails_before_calls; /* a tail comes just before the opening of its call instead */
};

/* Stops early if the conversion has failed. */
void timeline_write(struct conversion *conversion, const struct timeline_writer *writer,
                    void *context);

/* "region" or "loop"; NULL for a function. */
const char *slice_category(const struct function *function);

#endif
