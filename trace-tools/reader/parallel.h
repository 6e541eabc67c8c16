/* Reading a trace on every core, for analyses whose results add up. */
#ifndef READER_PARALLEL_H
#define READER_PARALLEL_H

#include "stream.h"

/* Bounds the memory of analyses that keep a table for each worker. */
enum {
    MOST_WORKERS = 16
};

guint worker_count(void);

/* Feeds every part of the trace to `consume`, with one of worker_count() `contexts`. Each context
 * gets whole parts, one after another, in no set order. */
void parallel_read(Trace *trace, event_consumer *consume, void *const *contexts);

#endif
