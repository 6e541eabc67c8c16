/* How a timeline shows nodes and threads, whatever its format. */
#ifndef EXPORT_TRACKS_H
#define EXPORT_TRACKS_H

#include "output/output.h"
#include "reader/stream.h"

#define FLUSH_SLICE "instr: flush"
#define FLUSH_CATEGORY "instr"

/* Viewers join what has the same id, so an id that hosts, exec or time have reused is replaced. */
struct track {
    uint32_t pid;
    uint32_t tid;
    const char *name;
};

struct timeline_writer {
    void (*begin_process)(void *context, const struct track *process);
    void (*begin_thread)(void *context, const struct track *thread);
    event_consumer *write_events;
};

/* Stops early if the output has failed. */
void timeline_write(Trace *trace, const Output *output, const struct timeline_writer *writer,
                    void *context);

/* The name of the flag on a slice that did not end by returning, or NULL. */
const char *closing_flag(const struct event *event);

#endif
