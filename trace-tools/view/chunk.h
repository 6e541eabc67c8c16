/* A chunk is a stretch of one thread's blocks, usually one: the least that the viewer decodes. */
#ifndef VIEW_CHUNK_H
#define VIEW_CHUNK_H

#include "reader/decoder.h"

enum {
    MOST_ROWS = 500, /* deeper calls are counted and found, but not drawn */
    CHUNK_BATCH = 512,
};

struct stack {
    uint32_t depth;
    uint32_t functions[MOST_ROWS + 1]; /* the last takes all that are deeper */
};

struct chunk {
    struct part part;
    uint64_t start_ns, last_ns; /* calls that never return end later than last_ns */
    uint64_t events;
    bool follows_on, is_continued; /* it takes open calls over, and hands them on */
    const struct record *record;   /* see summary.h */
};

/* Appends the thread's (struct chunk). They cover its blocks, in order. */
void chunks_of_thread(GArray *chunks, const struct thread *thread);

/* Whether it can be read without being told the stack at its start. */
bool chunk_names_its_stack(const struct chunk *chunk);

/* Unlike a decoder, it gives no events for the calls that are handed from chunk to chunk. */
typedef struct chunk_reader {
    Decoder *decoder;
    const struct chunk *chunk;
    struct thread with_prelude;
    size_t next, count;
    bool ended;
    struct event events[CHUNK_BATCH];
} ChunkReader;

/* Sets `stack` to that at the start. Unless the chunk names it, it must be that already. */
void chunk_reader_open(ChunkReader *reader, Trace *trace, const struct chunk *chunk,
                       struct stack *stack);
void chunk_reader_close(ChunkReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ChunkReader, chunk_reader_close)

/* Returns how many `events` there are, which is 0 only at the end. */
size_t chunk_read(ChunkReader *reader, const struct event **events);

/* Takes in an event that opens or closes a call, and returns the call's row. */
static inline uint32_t stack_follow(struct stack *stack, const struct event *event)
{
    if (!event_opens(event))
        return stack->depth -= stack->depth > 0;
    stack->functions[MIN(stack->depth, MOST_ROWS)] = event->function;
    return stack->depth++;
}

#endif
