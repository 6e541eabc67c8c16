#include "flow.h"

#include "pairing.h"
#include "reader/parallel.h"

struct reader {
    Stream *stream;
    struct event events[512];
    size_t next, count;
    uint64_t last_ns;
};

struct comparison {
    Trace *traces[2];
    const uint32_t *partners;
};

static inline const struct event *next_call_event(struct reader *reader)
{
    for (;;) {
        if (G_UNLIKELY(reader->next == reader->count)) {
            reader->last_ns = reader->count ? reader->events[reader->count - 1].time_ns : 0;
            reader->next = 0;
            reader->count = reader->stream ? stream_read(reader->stream, reader->events,
                                                         G_N_ELEMENTS(reader->events))
                                           : 0;
            if (!reader->count)
                return NULL;
        }
        const struct event *event = &reader->events[reader->next++];
        if (event_is_call(event))
            return event;
    }
}

/* Leaves `stack` NULL if the two are the same throughout. */
static void compare_threads(void *item, void *context)
{
    struct parting *parting = item;
    const struct comparison *comparison = context;
    struct reader readers[2] = {0};
    for (size_t i = 0; i < 2; i++)
        if (parting->turns[i].thread)
            readers[i].stream =
                stream_new(comparison->traces[i], part_whole(parting->turns[i].thread));
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(uint32_t));
    const struct event *next[2];
    uint64_t calls = 0;
    guint depth = 0;
    for (;;) {
        next[0] = next_call_event(&readers[0]);
        next[1] = next_call_event(&readers[1]);
        if (!next[0] || !next[1] || next[0]->kind != next[1]->kind ||
            comparison->partners[next[0]->function] != next[1]->function)
            break;
        calls += next[0]->kind == EVENT_ENTER;
        if (!event_opens(next[0]))
            depth--;
        else if (depth++ < stack->len)
            g_array_index(stack, uint32_t, depth - 1) = next[0]->function;
        else
            g_array_append_val(stack, next[0]->function);
    }
    parting->same_calls = calls;
    if (next[0] || next[1])
        parting->stack = g_array_ref(g_array_set_size(stack, depth));
    for (size_t i = 0; i < 2; i++) {
        parting->turns[i].has_ended = !next[i];
        parting->turns[i].event =
            next[i] ? *next[i] : (struct event){.time_ns = readers[i].last_ns};
        g_clear_pointer(&readers[i].stream, stream_free);
    }
}

static uint32_t first_function(Trace *trace, const struct thread *thread)
{
    struct reader reader = {.stream = stream_new(trace, part_whole(thread))};
    const struct event *event = next_call_event(&reader);
    stream_free(reader.stream);
    return event ? event->function : UNPAIRED;
}

static void add_pair(GArray *pairs, const struct thread *first, const struct thread *second)
{
    g_array_append_vals(pairs, &(struct parting){.turns = {{.thread = first}, {.thread = second}}},
                        1);
}

/* Threads get their numbers in a race, so those that start in the same function go together first.
 */
static void pair_threads(GArray *pairs, const struct comparison *comparison, const GPtrArray *ours,
                         const GPtrArray *theirs)
{
    g_autoptr(GHashTable) by_start =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_queue_free);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    FOR_EACH (struct thread, thread, theirs) {
        void *start = GUINT_TO_POINTER(first_function(comparison->traces[1], thread));
        if (!g_hash_table_contains(by_start, start))
            g_hash_table_insert(by_start, start, g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(by_start, start), thread);
    }
    GQueue left = G_QUEUE_INIT;
    FOR_EACH (struct thread, thread, ours) {
        uint32_t start = first_function(comparison->traces[0], thread);
        GQueue *alike = g_hash_table_lookup(
            by_start, GUINT_TO_POINTER(start == UNPAIRED ? start : comparison->partners[start]));
        struct thread *partner = alike ? g_queue_pop_head(alike) : NULL;
        if (partner && g_hash_table_add(taken, partner))
            add_pair(pairs, thread, partner);
        else
            g_queue_push_tail(&left, thread);
    }
    FOR_EACH (struct thread, thread, theirs)
        if (!g_hash_table_contains(taken, thread))
            add_pair(pairs, g_queue_pop_head(&left), thread);
    while (left.length)
        add_pair(pairs, g_queue_pop_head(&left), NULL);
}

static uint64_t parting_ns(const struct parting *parting)
{
    return parting->turns[!parting->turns[0].thread].event.time_ns;
}

static int earliest_first(const void *first, const void *second)
{
    return (parting_ns(first) > parting_ns(second)) - (parting_ns(first) < parting_ns(second));
}

static void clear_parting(void *parting)
{
    g_array_unref(((struct parting *)parting)->stack);
}

GArray *flow_partings(Trace *first, Trace *second)
{
    g_autofree uint32_t *partners = pair_functions(first, second);
    struct comparison comparison = {{first, second}, partners};
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(struct parting));
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    for (guint i = 0; i < MAX(first->nodes->len, second->nodes->len); i++)
        pair_threads(
            pairs, &comparison,
            i < first->nodes->len ? ((struct node *)first->nodes->pdata[i])->threads : none,
            i < second->nodes->len ? ((struct node *)second->nodes->pdata[i])->threads : none);
    GThreadPool *pool =
        g_thread_pool_new(compare_threads, &comparison, (int)worker_count(), false, NULL);
    for (guint i = 0; i < pairs->len; i++)
        g_thread_pool_push(pool, &g_array_index(pairs, struct parting, i), NULL);
    g_thread_pool_free(pool, false, true);

    GArray *partings = g_array_new(false, false, sizeof(struct parting));
    g_array_set_clear_func(partings, clear_parting);
    for (guint i = 0; i < pairs->len; i++)
        if (g_array_index(pairs, struct parting, i).stack)
            g_array_append_val(partings, g_array_index(pairs, struct parting, i));
    g_array_sort(partings, earliest_first);
    return partings;
}
