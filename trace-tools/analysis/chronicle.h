/* Every recorded event of every thread and node, in the order of time. */
#ifndef ANALYSIS_CHRONICLE_H
#define ANALYSIS_CHRONICLE_H

#include "reader/stream.h"

/* Further values of event.kind, for what happens to a node as a whole. */
enum {
    EVENT_NODE_START = 64,
    EVENT_NODE_WALL_CLOCK,
    EVENT_NODE_END,
};

struct entry {
    const struct node *node;
    uint32_t thread;
    struct event event;
};

typedef struct chronicle Chronicle;

Chronicle *chronicle_new(Trace *trace, uint64_t since_ns);
void chronicle_free(Chronicle *chronicle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chronicle, chronicle_free)

/* False at the end. */
bool chronicle_next(Chronicle *chronicle, struct entry *entry);

/* One that gives only the last `count` entries, and reads little more than those. */
Chronicle *chronicle_new_last(Trace *trace, uint64_t count);

#endif
