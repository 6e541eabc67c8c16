#include "parallel.h"

#include <sched.h>

struct work {
    Trace *trace;
    part_consumer *begin_part;
    event_consumer *consume;
    GArray *parts;
    guint taken;
};

static void read_parts(void *context, void *data)
{
    struct work *work = data;
    for (guint i; (i = (guint)g_atomic_int_add(&work->taken, 1)) < work->parts->len;) {
        struct part part = g_array_index(work->parts, struct part, i);
        if (!work->begin_part || work->begin_part(context, part))
            stream_feed(work->trace, part, work->consume, context);
    }
}

/* Those that a batch system or taskset has left us, which GLib does not look at. */
guint worker_count(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return MOST_WORKERS;
    return (guint)MIN(CPU_COUNT(&allowed), MOST_WORKERS);
}

void parallel_read(Trace *trace, event_consumer *consume, void *const *contexts)
{
    g_autoptr(GArray) parts = trace_parts(trace, EVENTS_PER_PART);
    parallel_read_parts(trace, parts, NULL, consume, contexts);
}

void parallel_read_parts(Trace *trace, GArray *parts, part_consumer *begin_part,
                         event_consumer *consume, void *const *contexts)
{
    struct work work = {trace, begin_part, consume, parts, 0};
    GThreadPool *pool = g_thread_pool_new(read_parts, &work, -1, false, NULL);
    for (guint i = 1; i < MIN(worker_count(), parts->len); i++)
        g_thread_pool_push(pool, contexts[i], NULL);
    read_parts(contexts[0], &work);
    g_thread_pool_free(pool, false, true);
}
