#include "profile.h"

#include "overhead.h"
#include "reader/parallel.h"
#include "reader/team.h"

/* Nanoseconds on a clock that stands still while the tracer works, and events. */
typedef uint64_t span __attribute__((vector_size(16)));

struct row {
    span self, total;
    uint64_t calls, unfinished;
    uint64_t open; /* how often the function is on the stack */
    uint64_t unused;
};

struct frame {
    span start;
    span callees;
};

struct worker {
    struct row *rows;
    struct frame *frames; /* the first stands for being outside every call */
    size_t depth, capacity;
    uint64_t events;
    struct tracer_work work;
};

static inline void open_frame(struct frame *frame, struct row *row, span now)
{
    *frame = (struct frame){now, {0, 0}};
    row->open++;
}

static inline void close_frame(struct frame *frame, struct row *row, span now)
{
    span spent = now - frame->start;
    frame[-1].callees += spent;
    row->self += spent - frame->callees;
    if (--row->open == 0)
        row->total += spent;
}

static void consume(void *context, const struct event *events, size_t count)
{
    struct worker *worker = context;
    if (worker->depth + count >= worker->capacity) {
        worker->capacity = 2 * (worker->depth + count) + 1;
        worker->frames = g_renew(struct frame, worker->frames, worker->capacity);
        worker->frames[0] = (struct frame){{0, 0}, {0, 0}};
    }
    struct row *rows = worker->rows;
    struct frame *top = worker->frames + worker->depth;
    uint64_t paused_ns = worker->work.all_ns, probes = worker->events;
    for (const struct event *event = events, *end = events + count; event < end; event++) {
        span now = {event->time_ns - paused_ns, ++probes};
        if (event->kind == EVENT_ENTER) {
            rows[event->function].calls++;
            open_frame(++top, &rows[event->function], now);
        } else if (G_LIKELY(event->kind == EVENT_EXIT)) {
            close_frame(top--, &rows[event->function], now);
        } else if (!event_is_call(event)) {
            tracer_work_add(&worker->work, tracer_work_of(event));
            paused_ns = worker->work.all_ns;
            probes--;
        } else if (event_opens(event)) {
            open_frame(++top, &rows[event->function], now);
        } else {
            rows[event->function].unfinished += event->kind == EVENT_UNFINISHED;
            close_frame(top--, &rows[event->function], now);
        }
    }
    worker->events = probes;
    worker->depth = (size_t)(top - worker->frames);
}

static struct cost cost_of(const struct row *row, uint64_t event_ps)
{
    return (struct cost){.calls = row->calls,
                         .total_ns = row->total[0],
                         .self_ns = row->self[0],
                         .unfinished = row->unfinished,
                         .total_overhead_ns = ns_of(row->total[1], event_ps),
                         .self_overhead_ns = ns_of(row->self[1], event_ps)};
}

static void add_rows(void *context, const void *bytes, size_t size)
{
    struct worker *sum = context;
    const struct row *rows = bytes;
    size_t count = size / sizeof *rows - 1;
    for (size_t i = 0; i < count; i++) {
        sum->rows[i].self += rows[i].self;
        sum->rows[i].total += rows[i].total;
        sum->rows[i].calls += rows[i].calls;
        sum->rows[i].unfinished += rows[i].unfinished;
    }
    struct tracer_work work;
    memcpy(&work, &rows[count], sizeof work);
    tracer_work_add(&sum->work, work);
}

/* Twice as fast as by way of the tree. */
static Profile *profile_of_events(Trace *trace)
{
    /* Spare rows keep two workers' tables off one cache line. */
    guint function_count = trace->functions->len, spare = 4;
    struct worker *workers[MOST_WORKERS];
    guint count = worker_count();
    for (guint i = 0; i < count; i++) {
        workers[i] = g_new0(struct worker, 1);
        workers[i]->rows = g_new0(struct row, function_count + spare);
    }
    g_autoptr(GArray) parts = trace_unfolded_parts(trace, NULL, EVENTS_PER_PART);
    parallel_read_parts(trace, parts, team_reads_part, consume, (void **)workers);

    /* One more row holds the tracer's work, to go to the rest of the team. */
    struct worker *sum = workers[0];
    size_t size = (function_count + 1) * sizeof *sum->rows;
    for (guint i = 0; i < count; i++)
        memcpy(&workers[i]->rows[function_count], &workers[i]->work, sizeof sum->work);
    for (guint i = 1; i < count; i++)
        add_rows(sum, workers[i]->rows, size);
    memcpy(&sum->rows[function_count], &sum->work, sizeof sum->work);
    team_pool(sum->rows, size, add_rows, sum);

    Profile *profile = g_new(Profile, 1);
    *profile = (Profile){g_new0(struct cost, function_count), {.work = sum->work}};
    for (guint function = 0; function < function_count; function++) {
        struct cost cost = cost_of(&sum->rows[function], trace->event_cost_ps);
        if (focus_has_function(&trace->focus, function))
            profile->costs[function] = cost;
        cost_add(&profile->totals.cost, &cost);
    }
    for (guint i = 0; i < count; i++) {
        g_free(workers[i]->rows);
        g_free(workers[i]->frames);
        g_free(workers[i]);
    }
    return profile;
}

/* Depth first, to know which paths lie inside another of the same function. */
Profile *profile_of_tree(const Trace *trace, const CallTree *tree)
{
    guint count = tree->paths->len;
    g_autofree uint32_t *next_child = g_new0(uint32_t, count), *sibling = g_new0(uint32_t, count);
    for (uint32_t number = count - 1; number != ROOT_PATH; number--) {
        sibling[number] = next_child[call_tree_path(tree, number)->parent];
        next_child[call_tree_path(tree, number)->parent] = number;
    }
    Profile *profile = g_new(Profile, 1);
    *profile = (Profile){g_new0(struct cost, trace->functions->len), tree->totals};
    g_autofree uint32_t *open = g_new0(uint32_t, trace->functions->len);
    for (uint32_t current = ROOT_PATH; current != ROOT_PATH || next_child[current];) {
        uint32_t child = next_child[current];
        const struct path *path = call_tree_path(tree, child ? child : current);
        if (child) {
            next_child[current] = sibling[child];
            open[path->function]++;
            current = child;
            continue;
        }
        struct cost cost = path->cost;
        if (--open[path->function])
            cost.total_ns = cost.total_overhead_ns = 0;
        cost.is_estimate =
            cost.has_stand_ins || trace_function(trace, path->function)->counted_calls;
        if (focus_has_function(&trace->focus, path->function))
            cost_add(&profile->costs[path->function], &cost);
        current = path->parent;
    }
    return profile;
}

Profile *profile_new(Trace *trace)
{
    if (!trace->has_budget && !trace->has_folds && !focus_reshapes_paths(&trace->focus))
        return profile_of_events(trace);
    g_autoptr(CallTree) tree = call_tree_new(trace);
    return profile_of_tree(trace, tree);
}

void profile_free(Profile *profile)
{
    g_free(profile->costs);
    g_free(profile);
}
