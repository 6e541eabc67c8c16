/* Reading a trace on every core, for analyses whose results add up. */
#ifndef READER_PARALLEL_H
#define READER_PARALLEL_H

#include "stream.h"

enum {
    MOST_WORKERS = 16, /* bounds the memory of analyses that keep a table for each worker */
    EVENTS_PER_PART = 1 << 19,
};

guint worker_count(void);

/* Feeds every part of the trace to `consume`, with one of worker_count() `contexts`. Each context
 * gets whole parts, one after another, in no set order. */
void parallel_read(Trace *trace, event_consumer *consume, void *const *contexts);

/* The same for parts of one's own choice. `begin_part` returns false to skip one. */
typedef bool part_consumer(void *context, struct part part);
void parallel_read_parts(Trace *trace, GArray *parts, part_consumer *begin_part,
                         event_consumer *consume, void *const *contexts);

#endif
