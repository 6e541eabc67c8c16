/*
 * The processes that read a trace together: one for `instr`, and every rank for `instr-mpi`. All of
 * them know the whole trace and run the same command, but each reads only its own nodes' events.
 * Only the first one's output is kept.
 */
#ifndef READER_TEAM_H
#define READER_TEAM_H

#include "parts.h"

extern struct team {
    uint32_t member;
    uint32_t size;
    /* Every member's bytes (GBytes), in their order. NULL if there is only one member. */
    GPtrArray *(*exchange)(const void *bytes, size_t size);
} team;

/* Gives each node to a member, so that each has about as many events. */
void team_share_out(Trace *trace);

static inline bool team_reads(const struct node *node)
{
    return node->reader == team.member;
}

/* The same, for parallel_read_parts. */
static inline bool team_reads_part(void *context, struct part part)
{
    (void)context;
    return team_reads(part.thread->node);
}

/*
 * Every member calls this at the same point, with what it has found in its own nodes. `take` gets
 * the findings of each of the others. They are aligned, and hold no pointers.
 */
typedef void finding_consumer(void *context, const void *bytes, size_t size);
void team_pool(const void *bytes, size_t size, finding_consumer *take, void *context);

/* False if the members have not opened the same trace, as while it is still being written. */
bool team_agrees(const Trace *trace);
/* Gives each the damage that the others have met. */
void team_pool_problems(Trace *trace);

#endif
