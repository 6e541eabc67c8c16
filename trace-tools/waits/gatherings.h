/* Collectives and OpenMP barriers, each with all of its members. */
#ifndef WAITS_GATHERINGS_H
#define WAITS_GATHERINGS_H

#include "ranks.h"

enum gathering_kind {
    GATHERING_COLLECTIVE,
    GATHERING_BARRIER,
    GATHERING_INIT,
    GATHERING_FINALIZE,
};

struct attendance {
    struct stay arrival;
    struct stay stay;  /* where it waits for the others: the same, unless it does not block */
    uint64_t note_ns;  /* surely before the others could know of it */
    uint64_t ready_ns; /* from when it holds up no one */
    uint64_t busy_ns;  /* of its stay, with other work */
    uint64_t request;  /* if it does not block */
    uint32_t rank;
    bool gives, gets; /* data, or at a barrier the word to go on */
    bool is_root;
};

struct gathering {
    enum gathering_kind kind;
    enum instr_pattern pattern;
    uint32_t job;
    uint64_t group; /* a communicator or a team */
    uint32_t size;  /* there are fewer members if the others are not in the trace */
    GArray *members;
};

/* It may reorder the members. */
typedef void gathering_consumer(void *context, const struct gathering *gathering);

typedef struct gatherer Gatherer;

Gatherer *gatherer_new(const Trace *trace, gathering_consumer *consume, void *context);
void gatherer_take(Gatherer *gatherer, struct rank own, const struct sighting *sightings,
                   size_t count);
/* Gives those that still lack something, and frees the gatherer. */
void gatherer_finish(Gatherer *gatherer);

static inline struct attendance *gathering_member(const struct gathering *gathering, guint index)
{
    return &g_array_index(gathering->members, struct attendance, index);
}

#endif
