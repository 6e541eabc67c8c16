/* Compresses on every core: what is written is cut into chunks, each a zlib stream of its own. */
#ifndef EXPORT_DEFLATER_H
#define EXPORT_DEFLATER_H

#include <glib.h>
#include <stdint.h>

/* Gets the chunks in order, on the thread that writes. */
typedef void chunk_consumer(void *context, const uint8_t *chunk, size_t size);

typedef struct deflater {
    uint8_t *next;
    uint8_t *limit;
    struct deflate_job *jobs;
    size_t job_count;
    size_t current;
    GThreadPool *pool;
    chunk_consumer *consume;
    void *context;
} Deflater;

Deflater deflater_begin(chunk_consumer *consume, void *context);
void deflater_end(Deflater *deflater);

void deflater_make_room(Deflater *deflater, size_t size);

/* Where the next `size` bytes may go, all in one chunk. Set deflater->next to their end. */
static inline uint8_t *deflater_reserve(Deflater *deflater, size_t size)
{
    if (G_UNLIKELY((size_t)(deflater->limit - deflater->next) < size))
        deflater_make_room(deflater, size);
    return deflater->next;
}

#endif
