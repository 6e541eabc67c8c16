#include "each_thread.h"

#include "reader/parallel.h"
#include "reader/team.h"

struct visits {
    const GPtrArray *threads;
    thread_visitor *visit;
    void *context;
    guint taken;
};

static void take_threads(void *data, void *unused)
{
    (void)unused;
    struct visits *visits = data;
    for (guint i; (i = (guint)g_atomic_int_add(&visits->taken, 1)) < visits->threads->len;) {
        const struct thread *thread = visits->threads->pdata[i];
        if (team_reads(thread->node))
            visits->visit(visits->context, thread);
    }
}

void each_thread(const Trace *trace, thread_visitor *visit, void *context)
{
    struct visits visits = {trace->every_thread, visit, context, 0};
    GThreadPool *pool = g_thread_pool_new(take_threads, NULL, -1, false, NULL);
    for (guint i = 1; i < MIN(worker_count(), visits.threads->len); i++)
        g_thread_pool_push(pool, &visits, NULL);
    take_threads(&visits, NULL);
    g_thread_pool_free(pool, false, true);
}
