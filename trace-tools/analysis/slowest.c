/* One reading finds the calls. Then only the blocks in which they begin are read again. */
#include "slowest.h"

#include "notes/fact_text.h"
#include "reader/parallel.h"
#include "reader/team.h"

struct podium {
    GArray *calls; /* struct call; pruned when there are twice as many as are wanted */
    uint64_t wanted;
    struct call bar; /* the longest that has been pruned */
    bool is_full;
};

static int by_place_and_time(const void *first, const void *second)
{
    const struct call *a = first, *b = second;
    if (a->node != b->node || a->thread != b->thread)
        return a->node < b->node || (a->node == b->node && a->thread < b->thread) ? -1 : 1;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    return (a->function > b->function) - (a->function < b->function);
}

static int longest_first(const void *first, const void *second)
{
    const struct call *a = first, *b = second;
    if (a->duration_ns != b->duration_ns)
        return a->duration_ns > b->duration_ns ? -1 : 1;
    return by_place_and_time(a, b);
}

static void prune(struct podium *podium)
{
    if (podium->calls->len <= podium->wanted)
        return;
    g_array_sort(podium->calls, longest_first);
    podium->bar = g_array_index(podium->calls, struct call, podium->wanted);
    podium->is_full = true;
    g_array_set_size(podium->calls, (guint)podium->wanted);
}

static void consider(void *context, const struct call *call)
{
    struct podium *podium = context;
    if (podium->is_full && longest_first(call, &podium->bar) >= 0)
        return;
    g_array_append_vals(podium->calls, call, 1);
    if (podium->calls->len / 2 > podium->wanted)
        prune(podium);
}

static void consider_all(void *podium, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size / sizeof(struct call); i++)
        consider(podium, (const struct call *)bytes + i);
}

/* Reads one thread on, from one of the calls to the next. */
struct search {
    Trace *trace;
    struct part part;
    Stream *stream;
    GArray *stack;
    struct event events[256];
    size_t next, count;
};

static const struct event *peek(struct search *search)
{
    if (search->next == search->count) {
        search->next = 0;
        search->count = stream_read(search->stream, search->events, G_N_ELEMENTS(search->events));
    }
    return search->count ? &search->events[search->next] : NULL;
}

static void seek(struct search *search, const struct call *call)
{
    struct part part = part_since(call_thread(search->trace, call), call->start_ns);
    const struct event *next = search->stream ? peek(search) : NULL;
    if (next && search->part.thread == part.thread && next->time_ns < call->start_ns &&
        next->time_ns >= part_start_ns(part))
        return;
    g_clear_pointer(&search->stream, stream_free);
    search->part = part;
    search->stream = stream_new(search->trace, part);
    search->next = search->count = 0;
    g_array_set_size(search->stack, 0);
}

/* Of several that begin in the same nanosecond at the same depth, only the last has any length. */
static void describe(struct search *search, struct slow_call *slow)
{
    const struct call *call = &slow->call;
    GArray *stack = search->stack;
    seek(search, call);
    bool is_in_it = false;
    for (const struct event *event; (event = peek(search)); search->next++) {
        if (!event_is_call(event)) {
            if (is_in_it && event_is_argument(event))
                note_explain(search->trace, search->part.thread->node, event, list_fact,
                             slow->arguments);
            continue;
        }
        if (event->time_ns > call->start_ns)
            break;
        if (event_opens(event))
            g_array_append_val(stack, event->function);
        else
            g_array_set_size(stack, stack->len - 1);
        is_in_it = event->time_ns == call->start_ns && stack->len == call->depth &&
                   event->function == call->function && event_opens(event);
        if (is_in_it) {
            g_array_append_vals(g_array_set_size(slow->stack, 0), stack->data, stack->len);
            g_string_truncate(slow->arguments, 0);
        }
    }
}

static void clear_slow_call(void *data)
{
    struct slow_call *slow = data;
    g_array_unref(slow->stack);
    g_string_free(slow->arguments, true);
}

static GArray *described(Trace *trace, GArray *calls)
{
    GArray *result = g_array_new(false, false, sizeof(struct slow_call));
    g_array_set_clear_func(result, clear_slow_call);
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(uint32_t));
    struct search search = {trace, .stack = stack};
    const struct focus focus = trace->focus;
    trace->focus = WHOLE_FOCUS;
    g_array_sort(calls, by_place_and_time);
    for (guint i = 0; i < calls->len; i++) {
        struct slow_call slow = {g_array_index(calls, struct call, i),
                                 g_array_new(false, false, sizeof(uint32_t)), g_string_new(NULL)};
        describe(&search, &slow);
        g_array_append_val(result, slow);
    }
    trace->focus = focus;
    g_clear_pointer(&search.stream, stream_free);
    g_array_sort(result, longest_first);
    return result;
}

GArray *slowest_calls(Trace *trace, const bool *wanted, uint64_t count)
{
    struct podium podiums[MOST_WORKERS];
    void *contexts[MOST_WORKERS];
    for (guint i = 0; i < MOST_WORKERS; i++) {
        podiums[i] =
            (struct podium){g_array_new(false, false, sizeof(struct call)), .wanted = count};
        contexts[i] = &podiums[i];
    }
    calls_read(trace, wanted, consider, contexts);
    for (guint i = 1; i < MOST_WORKERS; i++) {
        consider_all(podiums, podiums[i].calls->data, podiums[i].calls->len * sizeof(struct call));
        g_array_unref(podiums[i].calls);
    }
    g_autoptr(GArray) calls = podiums->calls;
    prune(podiums);
    team_pool(calls->data, calls->len * sizeof(struct call), consider_all, podiums);
    prune(podiums);
    return described(trace, calls);
}
