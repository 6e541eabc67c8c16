#include "intervals.h"

#include "metric.h"
#include "path_table.h"
#include "profile.h"
#include "reader/parallel.h"
#include "reader/team.h"

struct grid grid_of(const Trace *trace, uint64_t step_ns)
{
    uint64_t start_ns = trace->focus.since_ns;
    uint64_t end_ns = MAX(MIN(trace->focus.until_ns, trace_duration_ns(trace)), start_ns + 1);
    return (struct grid){start_ns, end_ns, step_ns, (end_ns - start_ns - 1) / step_ns + 1};
}

struct sums {
    GMutex lock;
    GHashTable *places; /* 1 + the index in `slices`, by interval and function */
    GArray *slices;
};

/* One function in the present interval. */
struct tally {
    uint64_t calls, total_ns, self_ns;
    uint64_t opened_ns; /* of its outermost call, or the start of the interval */
    uint32_t open;
    bool is_listed;
};

struct frame {
    uint32_t owner; /* the function that gets its time, or the spare one */
    uint32_t level;
    bool is_shown;
};

struct worker {
    const Trace *trace;
    const struct grid *grid;
    struct sums *sums;
    struct tally *tallies; /* with a spare one at the end, for time that is nobody's */
    uint32_t *listed;      /* the functions that are open, or have something to hand in */
    size_t listed_count;
    struct frame *frames;
    size_t depth, room;
    uint64_t interval, interval_end_ns;
    uint64_t last_ns;
    uint64_t clock_ns; /* stands still while the tracer works */
};

static void add_slices(void *context, const void *bytes, size_t size)
{
    struct sums *sums = context;
    for (const struct slice *slice = bytes; size; size -= sizeof *slice, slice++) {
        void *key = (void *)((uint64_t)slice->interval << 32 | slice->function);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(sums->places, key));
        if (!place) {
            g_array_append_vals(sums->slices, slice, 1);
            g_hash_table_insert(sums->places, key, GUINT_TO_POINTER(sums->slices->len));
            continue;
        }
        struct slice *sum = &g_array_index(sums->slices, struct slice, place - 1);
        sum->calls += slice->calls;
        sum->total_ns += slice->total_ns;
        sum->self_ns += slice->self_ns;
    }
}

static void hand_in(struct worker *worker)
{
    size_t kept = 0;
    g_mutex_lock(&worker->sums->lock);
    for (size_t i = 0; i < worker->listed_count; i++) {
        uint32_t function = worker->listed[i];
        struct tally *tally = &worker->tallies[function];
        uint64_t open_ns = tally->open ? worker->clock_ns - tally->opened_ns : 0;
        struct slice slice = {(uint32_t)worker->interval, function, tally->calls,
                              tally->total_ns + open_ns, tally->self_ns};
        if ((slice.calls || slice.total_ns) && focus_has_function(&worker->trace->focus, function))
            add_slices(worker->sums, &slice, sizeof slice);
        *tally = (struct tally){
            .opened_ns = worker->clock_ns, .open = tally->open, .is_listed = tally->open};
        if (tally->open)
            worker->listed[kept++] = function;
    }
    g_mutex_unlock(&worker->sums->lock);
    worker->listed_count = kept;
}

static inline void pass_within(struct worker *worker, uint64_t time_ns, bool is_tracers)
{
    uint64_t passed_ns = is_tracers ? 0 : time_ns - worker->last_ns;
    worker->tallies[worker->frames[worker->depth].owner].self_ns += passed_ns;
    worker->clock_ns += passed_ns;
    worker->last_ns = time_ns;
}

static void cross_intervals(struct worker *worker, uint64_t time_ns, bool is_tracers)
{
    const struct grid *grid = worker->grid;
    while (time_ns >= worker->interval_end_ns) {
        pass_within(worker, worker->interval_end_ns, is_tracers);
        hand_in(worker);
        worker->interval =
            worker->listed_count ? worker->interval + 1 : grid_interval(grid, time_ns);
        worker->interval_end_ns = worker->interval + 1 < grid->count
                                      ? grid_start_ns(grid, worker->interval + 1)
                                      : UINT64_MAX;
        if (worker->interval_end_ns == UINT64_MAX)
            break;
    }
}

static inline void pass_until(struct worker *worker, uint64_t time_ns, bool is_tracers)
{
    if (G_UNLIKELY(time_ns >= worker->interval_end_ns))
        cross_intervals(worker, time_ns, is_tracers);
    pass_within(worker, time_ns, is_tracers);
}

/* A call that is too deep to show leaves its time to the one that shows, as in `report`. */
static inline void open_call(struct worker *worker, const struct event *event)
{
    const struct focus *focus = &worker->trace->focus;
    struct frame *frame = &worker->frames[++worker->depth];
    uint32_t level = focus_level(focus, frame[-1].level, event->function);
    bool is_shown = focus_has_level(focus, level);
    *frame = (struct frame){is_shown ? event->function : frame[-1].owner, level, is_shown};
    if (!is_shown)
        return;
    struct tally *tally = &worker->tallies[event->function];
    if (!tally->is_listed)
        worker->listed[worker->listed_count++] = event->function;
    tally->is_listed = true;
    tally->calls += event->kind == EVENT_ENTER;
    if (!tally->open++)
        tally->opened_ns = worker->clock_ns;
}

static void take_events(void *context, const struct event *events, size_t count)
{
    struct worker *worker = context;
    if (worker->depth + count >= worker->room) {
        worker->room = 2 * (worker->depth + count) + 1;
        worker->frames = g_renew(struct frame, worker->frames, worker->room);
        worker->frames[0] = (struct frame){.owner = worker->trace->functions->len};
    }
    for (const struct event *event = events; event < events + count; event++) {
        pass_until(worker, event->time_ns, false);
        if (G_UNLIKELY(!event_is_call(event))) {
            pass_until(worker, event->time_ns + tracer_work_of(event).all_ns, true);
        } else if (event_opens(event)) {
            open_call(worker, event);
        } else if (worker->frames[worker->depth--].is_shown) {
            struct tally *tally = &worker->tallies[event->function];
            if (!--tally->open)
                tally->total_ns += worker->clock_ns - tally->opened_ns;
        }
    }
}

static bool begin_part(void *context, struct part part)
{
    struct worker *worker = context;
    hand_in(worker);
    worker->interval_end_ns = 0;
    return team_reads(part.thread->node);
}

static void slice_events(Trace *trace, const struct grid *grid, GArray *slices)
{
    g_autoptr(GHashTable) places = g_hash_table_new(path_key_hash, NULL);
    struct sums sums = {.places = places, .slices = slices};
    struct worker *workers[MOST_WORKERS];
    guint count = worker_count();
    for (guint i = 0; i < count; i++) {
        workers[i] = g_new(struct worker, 1);
        *workers[i] =
            (struct worker){trace, grid, &sums, g_new0(struct tally, trace->functions->len + 1),
                            .listed = g_new(uint32_t, trace->functions->len)};
    }
    g_autoptr(GArray) parts = trace_parts(trace, EVENTS_PER_PART);
    for (guint i = 0; i < parts->len; i++)
        g_array_index(parts, struct part, i).keeps_every_path = true;
    parallel_read_parts(trace, parts, begin_part, take_events, (void **)workers);
    for (guint i = 0; i < count; i++) {
        hand_in(workers[i]);
        g_free(workers[i]->tallies);
        g_free(workers[i]->listed);
        g_free(workers[i]->frames);
        g_free(workers[i]);
    }
    g_mutex_clear(&sums.lock);
    team_pool(slices->data, slices->len * sizeof(struct slice), add_slices, &sums);
}

/* Estimates need a whole tree. That reads some blocks again, but a budget keeps them few. */
static void slice_estimates(Trace *trace, const struct grid *grid, GArray *slices)
{
    const struct focus whole = trace->focus;
    for (uint32_t interval = 0; interval < grid->count; interval++) {
        trace->focus.since_ns = grid_start_ns(grid, interval);
        trace->focus.until_ns =
            interval + 1 < grid->count ? grid_start_ns(grid, interval + 1) : whole.until_ns;
        g_autoptr(Profile) profile = profile_new(trace);
        for (guint function = 0; function < trace->functions->len; function++) {
            const struct cost *cost = &profile->costs[function];
            struct slice slice = {interval, function, cost->calls, cost->total_ns, cost->self_ns};
            if (!cost_is_empty(cost))
                g_array_append_val(slices, slice);
        }
    }
    trace->focus = whole;
}

GArray *slices_new(Trace *trace, const struct grid *grid)
{
    GArray *slices = g_array_new(false, false, sizeof(struct slice));
    (trace->has_budget ? slice_estimates : slice_events)(trace, grid, slices);
    return slices;
}
