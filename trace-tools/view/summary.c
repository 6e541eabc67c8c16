#include "summary.h"

#include "cache.h"
#include "spread.h"

#define CACHED_AS "summary"

enum {
    MOST_BYTES = 200 << 20 /* but for level 0, which is always kept */
};

static struct chunk *chunk_number(const Summary *summary, guint number)
{
    return (struct chunk *)(void *)summary->chunks->data + number;
}

static void lay_out(Summary *summary)
{
    const GPtrArray *nodes = summary->trace->nodes;
    summary->chunks = g_array_sized_new(false, false, sizeof(struct chunk), 1);
    FOR_EACH_THREAD (thread, summary->trace)
        chunks_of_thread(summary->chunks, thread);
    summary->tracks = g_new(struct track, trace_count(summary->trace).threads);
    summary->first_tracks = g_new0(guint, nodes->len + 1);
    struct chunk *next = chunk_number(summary, 0), *end = next + summary->chunks->len;
    for (guint i = 0; i < nodes->len; i++) {
        FOR_EACH (struct thread, thread, ((struct node *)nodes->pdata[i])->threads) {
            struct chunk *first = next;
            while (next < end && next->part.thread == thread)
                next++;
            summary->tracks[summary->track_count++] = (struct track){thread, first, next};
        }
        summary->first_tracks[i + 1] = summary->track_count;
    }
}

/* A chunk that does not name its stack is built after the one before it, by the same worker. */
static void build_from(void *context, guint number)
{
    Summary *summary = context;
    guint count = summary->chunks->len;
    if (!chunk_names_its_stack(chunk_number(summary, number)))
        return;
    struct stack stack = {0};
    do
        summary->pieces->pdata[number] =
            record_build(summary->trace, summary->labels, chunk_number(summary, number), &stack,
                         MOST_BYTES / count);
    while (++number < count && !chunk_names_its_stack(chunk_number(summary, number)));
}

static bool attach_records(Summary *summary)
{
    if (!summary->pieces || summary->pieces->len != summary->chunks->len + 1)
        return false;
    for (guint i = 0; i < summary->chunks->len; i++)
        if (!(chunk_number(summary, i)->record = record_check(summary->pieces->pdata[i])))
            return false;
    return true;
}

Summary *summary_new(Trace *trace)
{
    Summary *summary = g_new(Summary, 1);
    *summary = (Summary){trace, cache_key(trace), .labels = labels_new()};
    lay_out(summary);
    summary->pieces = cache_load(summary->cache_key, CACHED_AS);
    if (attach_records(summary)) {
        labels_load(summary->labels, summary->pieces->pdata[summary->chunks->len]);
        return summary;
    }
    g_clear_pointer(&summary->pieces, g_ptr_array_unref);
    summary->pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_set_size(summary->pieces, (int)summary->chunks->len);
    guint known_problems = trace->problems->len;
    spread(summary->chunks->len, build_from, summary);
    g_ptr_array_add(summary->pieces, labels_save(summary->labels));
    attach_records(summary);
    /* Damage that only reading finds must be found, and told, every time. */
    summary->is_to_be_cached = trace->problems->len == known_problems;
    return summary;
}

void summary_cache(const Summary *summary)
{
    if (summary->is_to_be_cached)
        cache_store(summary->cache_key, CACHED_AS, summary->pieces);
}

void summary_free(Summary *summary)
{
    g_free(summary->cache_key);
    labels_free(summary->labels);
    g_free(summary->tracks);
    g_free(summary->first_tracks);
    g_array_unref(summary->chunks);
    g_ptr_array_unref(summary->pieces);
    g_free(summary);
}

const struct chunk *track_chunk_at(const struct track *track, uint64_t time_ns)
{
    const struct chunk *low = track->chunks, *high = track->end;
    while (low < high) {
        const struct chunk *middle = low + (high - low) / 2;
        if (middle->record->end_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t track_depth(const struct track *track)
{
    uint32_t depth = 0;
    for (const struct chunk *chunk = track->chunks; chunk < track->end; chunk++)
        depth = MAX(depth, chunk->record->highest);
    return depth;
}

void summary_open_chunk(const Summary *summary, const struct chunk *chunk, ChunkReader *reader,
                        struct stack *stack)
{
    record_stack(chunk->record, summary->trace, stack);
    chunk_reader_open(reader, summary->trace, chunk, stack);
}
