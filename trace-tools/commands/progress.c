#include "progress.h"

#include "output/format.h"

#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum {
    PATIENCE_US = 400000,
    STEP_US = 150000,
};

struct progress {
    const Trace *trace;
    GAsyncQueue *stop;
    GThread *thread;
};

static void *show(void *data)
{
    Progress *progress = data;
    uint64_t total = MAX(trace_count(progress->trace).events, 1);
    bool is_shown = false;
    for (; !g_async_queue_timeout_pop(progress->stop, is_shown ? STEP_US : PATIENCE_US);
         is_shown = true) {
        uint64_t read = __atomic_load_n(&progress->trace->events_read, __ATOMIC_RELAXED);
        fprintf(stderr, ERASE_LINE "instr: %s of %s events%s",
                FORMATTED(format_percent, permille(read % total, total)),
                FORMATTED(format_count, total), read >= total ? ", once more" : "");
    }
    if (is_shown)
        fputs(ERASE_LINE, stderr);
    return NULL;
}

Progress *progress_start(const Trace *trace)
{
    if (!isatty(STDERR_FILENO))
        return NULL;
    Progress *progress = g_new(Progress, 1);
    *progress = (Progress){.trace = trace, .stop = g_async_queue_new()};
    progress->thread = g_thread_new("progress", show, progress);
    return progress;
}

void progress_stop(Progress *progress)
{
    g_async_queue_push(progress->stop, progress);
    g_thread_join(progress->thread);
    g_async_queue_unref(progress->stop);
    g_free(progress);
}
