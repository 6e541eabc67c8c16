#include "deflater.h"

#include "reader/parallel.h"

#include <zlib.h>

enum {
    CHUNK_SIZE = 256 << 10,
    JOBS_PER_WORKER = 3,
};

struct deflate_job {
    uint8_t *plain;
    uint8_t *packed;
    size_t capacity;
    size_t plain_size; /* 0 unless it is under way */
    uLongf packed_size;
    GAsyncQueue *done;
};

static void deflate_chunk(void *data, void *unused)
{
    (void)unused;
    struct deflate_job *job = data;
    job->packed_size = compressBound(job->capacity);
    if (compress2(job->packed, &job->packed_size, job->plain, job->plain_size, Z_BEST_SPEED))
        g_error("out of memory");
    g_async_queue_push(job->done, job);
}

Deflater deflater_begin(chunk_consumer *consume, void *context)
{
    guint workers = worker_count();
    Deflater deflater = {
        .job_count = workers * JOBS_PER_WORKER, .consume = consume, .context = context};
    deflater.pool = g_thread_pool_new(deflate_chunk, NULL, (int)workers, false, NULL);
    deflater.jobs = g_new0(struct deflate_job, deflater.job_count);
    for (size_t i = 0; i < deflater.job_count; i++)
        deflater.jobs[i].done = g_async_queue_new();
    return deflater;
}

/* Starts the present job, and finishes the oldest, which takes its place. */
static struct deflate_job *advance(Deflater *deflater)
{
    struct deflate_job *job = &deflater->jobs[deflater->current];
    if (deflater->next && (job->plain_size = (size_t)(deflater->next - job->plain)))
        g_thread_pool_push(deflater->pool, job, NULL);
    deflater->next = deflater->limit = NULL;
    deflater->current = (deflater->current + 1) % deflater->job_count;
    job = &deflater->jobs[deflater->current];
    if (job->plain_size) {
        g_async_queue_pop(job->done);
        deflater->consume(deflater->context, job->packed, job->packed_size);
        job->plain_size = 0;
    }
    return job;
}

void deflater_make_room(Deflater *deflater, size_t size)
{
    struct deflate_job *job = advance(deflater);
    size = MAX(size, CHUNK_SIZE);
    if (job->capacity < size) {
        job->capacity = size;
        job->plain = g_realloc(job->plain, size);
        job->packed = g_realloc(job->packed, compressBound(size));
    }
    deflater->next = job->plain;
    deflater->limit = job->plain + size;
}

void deflater_end(Deflater *deflater)
{
    for (size_t i = 0; i < deflater->job_count; i++) {
        struct deflate_job *job = advance(deflater);
        g_free(job->plain);
        g_free(job->packed);
        g_async_queue_unref(job->done);
    }
    g_thread_pool_free(deflater->pool, false, true);
    g_free(deflater->jobs);
}
