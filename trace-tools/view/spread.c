#include "spread.h"

#include "reader/parallel.h"

struct jobs {
    indexed_work *work;
    void *context;
    guint count, taken;
};

static void take_jobs(void *data, void *unused)
{
    (void)unused;
    struct jobs *jobs = data;
    for (guint index; (index = (guint)g_atomic_int_add(&jobs->taken, 1)) < jobs->count;)
        jobs->work(jobs->context, index);
}

void spread(guint count, indexed_work *work, void *context)
{
    struct jobs jobs = {work, context, count, 0};
    GThreadPool *pool = g_thread_pool_new(take_jobs, NULL, -1, false, NULL);
    for (guint i = 1; i < MIN(worker_count(), count); i++)
        g_thread_pool_push(pool, &jobs, NULL);
    take_jobs(&jobs, NULL);
    g_thread_pool_free(pool, false, true);
}
