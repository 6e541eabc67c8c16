#include "profile.h"

#include "reader/parallel.h"

struct row {
    struct cost cost;
    uint64_t open; /* how often the function is on the stack */
};

/* Times here are on a clock that stands still while the tracer works. */
struct frame {
    uint64_t start_ns;
    uint64_t callees_ns;
};

struct worker {
    struct row *rows;
    struct frame *frames; /* the first stands for being outside every call */
    size_t depth, capacity;
    struct tracer_work work;
};

static inline void open_frame(struct frame *frame, struct row *row, uint64_t now_ns)
{
    *frame = (struct frame){now_ns, 0};
    row->open++;
}

static inline void close_frame(struct frame *frame, struct row *row, uint64_t now_ns)
{
    uint64_t spent_ns = now_ns - frame->start_ns;
    frame[-1].callees_ns += spent_ns;
    row->cost.self_ns += spent_ns - frame->callees_ns;
    if (--row->open == 0)
        row->cost.total_ns += spent_ns;
}

static void consume(void *context, const struct event *events, size_t count)
{
    struct worker *worker = context;
    if (worker->depth + count >= worker->capacity) {
        worker->capacity = 2 * (worker->depth + count) + 1;
        worker->frames = g_renew(struct frame, worker->frames, worker->capacity);
        worker->frames[0] = (struct frame){0, 0};
    }
    struct row *rows = worker->rows;
    struct frame *top = worker->frames + worker->depth;
    uint64_t paused_ns = worker->work.all_ns;
    for (const struct event *event = events, *end = events + count; event < end; event++) {
        uint64_t now_ns = event->time_ns - paused_ns;
        if (event->kind == EVENT_ENTER) {
            rows[event->function].cost.calls++;
            open_frame(++top, &rows[event->function], now_ns);
        } else if (G_LIKELY(event->kind == EVENT_EXIT)) {
            close_frame(top--, &rows[event->function], now_ns);
        } else if (!event_is_call(event)) {
            tracer_work_add(&worker->work, tracer_work_of(event));
            paused_ns = worker->work.all_ns;
        } else if (event_opens(event)) {
            open_frame(++top, &rows[event->function], now_ns);
        } else {
            rows[event->function].cost.unfinished += event->kind == EVENT_UNFINISHED;
            close_frame(top--, &rows[event->function], now_ns);
        }
    }
    worker->depth = (size_t)(top - worker->frames);
}

Profile *profile_new(Trace *trace)
{
    /* Spare rows keep two workers' tables off one cache line. */
    guint function_count = trace->functions->len, spare = 4;
    struct worker *workers[MOST_WORKERS];
    guint count = worker_count();
    for (guint i = 0; i < count; i++) {
        workers[i] = g_new0(struct worker, 1);
        workers[i]->rows = g_new0(struct row, function_count + spare);
    }
    parallel_read(trace, consume, (void **)workers);

    Profile *profile = g_new0(Profile, 1);
    profile->costs = g_new0(struct cost, function_count);
    for (guint i = 0; i < count; i++) {
        for (guint function = 0; function < function_count; function++) {
            cost_add(&profile->costs[function], &workers[i]->rows[function].cost);
            cost_add(&profile->totals.cost, &workers[i]->rows[function].cost);
        }
        tracer_work_add(&profile->totals.work, workers[i]->work);
        g_free(workers[i]->rows);
        g_free(workers[i]->frames);
        g_free(workers[i]);
    }
    return profile;
}

void profile_free(Profile *profile)
{
    g_free(profile->costs);
    g_free(profile);
}
