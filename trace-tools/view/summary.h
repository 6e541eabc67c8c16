/* A record for every chunk of the trace, built in one pass or taken from the cache. */
#ifndef VIEW_SUMMARY_H
#define VIEW_SUMMARY_H

#include "record.h"

/* One thread. The page knows it by its place among the summary's tracks. */
struct track {
    const struct thread *thread;
    struct chunk *chunks, *end;
};

typedef struct summary {
    Trace *trace;
    char *cache_key;
    Labels *labels;
    struct track *tracks;
    guint track_count;
    guint *first_tracks; /* for each node, and one more */
    GArray *chunks;
    GPtrArray *pieces; /* the records, and then the labels */
    bool is_to_be_cached;
} Summary;

Summary *summary_new(Trace *trace);
/* Apart, so that the first picture need not wait for it. */
void summary_cache(const Summary *summary);
void summary_free(Summary *summary);

/* The first whose events reach up to that time, or the track's end. */
const struct chunk *track_chunk_at(const struct track *track, uint64_t time_ns);

uint32_t track_depth(const struct track *track);

/* chunk_reader_open, with the stack that the chunk's record has. */
void summary_open_chunk(const Summary *summary, const struct chunk *chunk, ChunkReader *reader,
                        struct stack *stack);

#endif
