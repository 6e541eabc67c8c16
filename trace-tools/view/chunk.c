#include "chunk.h"

enum {
    LEAST_EVENTS = 24 << 10,
    /* Opening a chunk costs an event for each open call, so deep ones are made longer. */
    EVENTS_PER_OPEN_CALL = 4,
    DEEPEST_PRELUDE = 1 << 26,
};

static const struct instr_events_head *head_of(const struct thread *thread, size_t block)
{
    return &thread_block(thread, block)->head;
}

static bool block_follows_on(const struct thread *thread, size_t block)
{
    return block > 0 && block < thread->blocks->len &&
           head_of(thread, block)->first_position == head_of(thread, block - 1)->end_position;
}

void chunks_of_thread(GArray *chunks, const struct thread *thread)
{
    for (size_t first = 0, end = 0; first < thread->blocks->len; first = end) {
        uint64_t events = 0;
        do
            events += head_of(thread, end++)->events;
        while (block_follows_on(thread, end) &&
               events <
                   LEAST_EVENTS + (uint64_t)head_of(thread, end)->depth * EVENTS_PER_OPEN_CALL);
        struct part part = {thread, first, .end_block = end};
        struct chunk chunk = {
            .part = part,
            .start_ns = part_start_ns(part),
            .last_ns = node_time_ns(thread->node, head_of(thread, end - 1)->end_ns),
            .events = events,
            .follows_on = block_follows_on(thread, first),
            .is_continued = block_follows_on(thread, end),
        };
        chunk.last_ns = MAX(chunk.last_ns, chunk.start_ns);
        g_array_append_val(chunks, chunk);
    }
}

bool chunk_names_its_stack(const struct chunk *chunk)
{
    const struct instr_events_head *head = head_of(chunk->part.thread, chunk->part.first_block);
    return !chunk->follows_on || head->frames == head->depth;
}

/*
 * A block names only its innermost open calls, and a decoder is silent when the others return. So
 * we read a copy of the thread that begins with a block of our own, which opens them all.
 */
static struct part with_prelude(struct thread *copy, struct part part, uint32_t depth)
{
    struct block_ref prelude = {.head = *head_of(part.thread, part.first_block)};
    prelude.head.end_position = prelude.head.first_position;
    prelude.head.frames = MIN(MIN(depth, prelude.head.depth), DEEPEST_PRELUDE);
    g_autofree uint8_t *unknown_ids = g_malloc0(prelude.head.frames + 1);
    prelude.recovered =
        block_of_body((struct bytes){unknown_ids, unknown_ids + prelude.head.frames});

    guint count = (guint)(part.end_block - part.first_block);
    bool is_last = part.end_block == part.thread->blocks->len;
    *copy = *part.thread;
    copy->blocks = g_array_new(false, false, sizeof prelude);
    g_array_append_val(copy->blocks, prelude);
    g_array_append_vals(copy->blocks, thread_block(part.thread, part.first_block),
                        count + !is_last);
    return (struct part){copy, 0, .end_block = 1 + count};
}

static bool refill(ChunkReader *reader)
{
    reader->next = 0;
    reader->count = reader->ended ? 0 : decoder_read(reader->decoder, reader->events, CHUNK_BATCH);
    while (reader->count && reader->chunk->is_continued &&
           reader->events[reader->count - 1].kind == EVENT_STILL_OPEN) {
        reader->count--;
        reader->ended = true;
    }
    return reader->count > 0;
}

void chunk_reader_open(ChunkReader *reader, Trace *trace, const struct chunk *chunk,
                       struct stack *stack)
{
    bool is_named = chunk_names_its_stack(chunk);
    reader->chunk = chunk;
    reader->with_prelude.blocks = NULL;
    reader->next = reader->count = reader->ended = 0;
    reader->decoder = decoder_new(
        trace,
        is_named ? chunk->part : with_prelude(&reader->with_prelude, chunk->part, stack->depth));
    stack->depth = 0;
    while (chunk->follows_on && (reader->next < reader->count || refill(reader)) &&
           reader->events[reader->next].kind == EVENT_ALREADY_OPEN) {
        if (is_named)
            stack_follow(stack, &reader->events[reader->next]);
        else
            stack->depth++;
        reader->next++;
    }
}

size_t chunk_read(ChunkReader *reader, const struct event **events)
{
    if (reader->next == reader->count)
        refill(reader);
    *events = reader->events + reader->next;
    size_t count = reader->count - reader->next;
    reader->next = reader->count;
    return count;
}

void chunk_reader_close(ChunkReader *reader)
{
    decoder_free(reader->decoder);
    if (reader->with_prelude.blocks) {
        g_free(thread_block(&reader->with_prelude, 0)->recovered);
        g_array_unref(reader->with_prelude.blocks);
    }
}
