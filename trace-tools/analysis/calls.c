/* Parts are read in parallel. What crosses their ends is put together afterwards. */
#include "calls.h"

#include "fibers.h"
#include "reader/parallel.h"
#include "reader/team.h"

/* A stretch of a call that began before its part, or goes on after it. */
struct stretch {
    struct open_call open;
    uint64_t end_ns;
    enum event_kind closed_by;
};

struct worker {
    struct call_sink sink;
    struct call_stack stack;
    const Trace *trace;
    GArray *stretches;
    int *has_fibers; /* for each node; shared */
};

static int by_node_number(const void *key, const void *item)
{
    uint32_t a = ((const struct node *)key)->head.number;
    uint32_t b = (*(struct node *const *)item)->head.number;
    return (a > b) - (a < b);
}

static int by_thread_number(const void *key, const void *item)
{
    uint32_t a = ((const struct thread *)key)->number, b = (*(struct thread *const *)item)->number;
    return (a > b) - (a < b);
}

static uint32_t index_in(const GPtrArray *sorted, const void *item, GCompareFunc compare)
{
    void **found = bsearch(item, sorted->pdata, sorted->len, sizeof item, compare);
    return (uint32_t)(found - sorted->pdata);
}

static bool begin_part(void *context, struct part part)
{
    struct worker *worker = context;
    const struct node *node = part.thread->node;
    worker->stack.node = index_in(worker->trace->nodes, node, by_node_number);
    worker->stack.thread = index_in(node->threads, part.thread, by_thread_number);
    return team_reads(node) && node->head.mode != INSTR_MODE_PROFILE;
}

/* A call that is suspended or resumed is left to fibers.c. */
static void set_aside(struct worker *worker, const struct open_call *open,
                      const struct event *event)
{
    if (event->kind == EVENT_SUSPEND)
        g_atomic_int_set(&worker->has_fibers[open->call.node], true);
    if (open->opened_by == EVENT_ALREADY_OPEN ||
        (call_was_entered(open) && event->kind == EVENT_STILL_OPEN))
        g_array_append_vals(worker->stretches,
                            &(struct stretch){*open, event->time_ns, event->kind}, 1);
}

static void take_events(void *context, const struct event *events, size_t count)
{
    struct worker *worker = context;
    call_stack_reserve(&worker->stack, count);
    struct call_stack stack = worker->stack;
    for (const struct event *event = events; event < events + count; event++) {
        if (G_UNLIKELY(!event_is_call(event))) {
            stack.paused_ns += event_is_tracer_work(event) ? event->duration_ns : 0;
        } else if (event_opens(event)) {
            call_stack_open(&stack, &worker->sink.focus, event);
        } else {
            const struct open_call *open = call_stack_close(&stack, event);
            if (call_was_entered(open) && event->kind != EVENT_SUSPEND &&
                event->kind != EVENT_STILL_OPEN)
                call_give(&worker->sink, open);
            else
                set_aside(worker, open, event);
        }
    }
    worker->stack = stack;
}

/* So that the stretches of one call come one after another. */
static int by_place_and_time(const void *first, const void *second)
{
    const struct stretch *a = first, *b = second;
    const struct call *x = &a->open.call, *y = &b->open.call;
    const uint64_t keys[][2] = {
        {x->node, y->node},
        {x->thread, y->thread},
        {x->depth, y->depth},
        {x->start_ns, y->start_ns},
        {a->end_ns, b->end_ns},
        {a->closed_by != EVENT_STILL_OPEN, b->closed_by != EVENT_STILL_OPEN},
        {a->open.opened_by, b->open.opened_by}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static bool continues(const struct stretch *earlier, const struct stretch *later)
{
    const struct call *a = &earlier->open.call, *b = &later->open.call;
    return earlier->closed_by == EVENT_STILL_OPEN && later->open.opened_by == EVENT_ALREADY_OPEN &&
           a->node == b->node && a->thread == b->thread && a->depth == b->depth &&
           a->function == b->function && earlier->end_ns == b->start_ns;
}

static void join_stretches(GArray *stretches, const struct call_sink *sink)
{
    g_array_sort(stretches, by_place_and_time);
    for (guint i = 0; i < stretches->len;) {
        struct stretch whole = g_array_index(stretches, struct stretch, i++);
        for (; i < stretches->len; i++) {
            const struct stretch *next = &g_array_index(stretches, struct stretch, i);
            if (!continues(&whole, next))
                break;
            whole.open.call.duration_ns += next->open.call.duration_ns;
            whole.open.call.is_cut = next->open.call.is_cut;
            whole.end_ns = next->end_ns;
            whole.closed_by = next->closed_by;
        }
        if (whole.closed_by != EVENT_SUSPEND)
            call_give(sink, &whole.open);
    }
}

void calls_read(Trace *trace, const bool *wanted, call_consumer *consume, void *const *contexts)
{
    /* A stream would judge each stretch of a call by its own length. */
    const struct focus focus = trace->focus;
    trace->focus.min_duration_ns = 0;
    g_autoptr(GArray) parts = trace_parts(trace, EVENTS_PER_PART);
    for (guint i = 0; i < parts->len; i++)
        g_array_index(parts, struct part, i).keeps_every_path = true;

    g_autofree int *has_fibers = g_new0(int, trace->nodes->len);
    g_autoptr(GArray) stretches = g_array_new(false, false, sizeof(struct stretch));
    struct worker *workers[MOST_WORKERS];
    guint count = worker_count();
    for (guint i = 0; i < count; i++) {
        workers[i] = g_new(struct worker, 1);
        *workers[i] = (struct worker){{focus, wanted, consume, contexts[i]},
                                      .trace = trace,
                                      .stretches = g_array_copy(stretches),
                                      .has_fibers = has_fibers};
    }
    parallel_read_parts(trace, parts, begin_part, take_events, (void **)workers);
    for (guint i = 0; i < count; i++) {
        g_array_append_vals(stretches, workers[i]->stretches->data, workers[i]->stretches->len);
        g_array_unref(workers[i]->stretches);
        g_free(workers[i]->stack.calls);
        g_free(workers[i]);
    }

    const struct call_sink sink = {focus, wanted, consume, contexts[0]};
    join_stretches(stretches, &sink);
    for (uint32_t node = 0; node < trace->nodes->len; node++)
        if (has_fibers[node])
            fibers_read(trace, node, &sink);
    trace->focus = focus;
}
