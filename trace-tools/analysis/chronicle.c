#include "chronicle.h"

enum {
    BATCH = 64
};

/* A thread, or a node's start or end. A thread holds memory only from its first event to its last.
 */
struct source {
    uint64_t next_ns; /* of its next event, or earlier if it has not been opened */
    uint32_t order;   /* breaks ties: a node's start, then its threads, then its end */
    const struct node *node;
    const struct thread *thread;
    uint32_t node_event;
    Stream *stream;
    struct event *events;
    size_t next, count;
};

struct chronicle {
    Trace *trace;
    uint64_t since_ns;
    struct source *sources;
    struct source **heap; /* earliest first */
    size_t heap_size;
    bool first_is_taken; /* it moves on only at the next call, since a note points into it */
};

static bool precedes(const struct source *a, const struct source *b)
{
    return a->next_ns != b->next_ns ? a->next_ns < b->next_ns : a->order < b->order;
}

static void sift_down(Chronicle *chronicle, size_t index)
{
    struct source **heap = chronicle->heap, *moving = heap[index];
    for (size_t child; (child = 2 * index + 1) < chronicle->heap_size; index = child) {
        child += child + 1 < chronicle->heap_size && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], moving))
            break;
        heap[index] = heap[child];
    }
    heap[index] = moving;
}

static void add_source(GArray *sources, const struct node *node, const struct thread *thread,
                       uint32_t node_event, uint64_t time_ns)
{
    struct source source = {.next_ns = time_ns,
                            .order = sources->len,
                            .node = node,
                            .thread = thread,
                            .node_event = node_event};
    g_array_append_val(sources, source);
}

Chronicle *chronicle_new(Trace *trace, uint64_t since_ns)
{
    GArray *sources = g_array_new(false, false, sizeof(struct source));
    FOR_EACH (struct node, node, trace->nodes) {
        uint64_t start_ns = node_start_ns(node);
        add_source(sources, node, NULL, EVENT_NODE_START, start_ns);
        add_source(sources, node, NULL, EVENT_NODE_WALL_CLOCK, start_ns);
        FOR_EACH (struct thread, thread, node->threads)
            if (thread->blocks->len && thread_end_ns(thread) >= since_ns)
                add_source(sources, node, thread, 0, part_start_ns(part_whole(thread)));
        if (node->status.end)
            add_source(sources, node, NULL, EVENT_NODE_END, node->end_ns);
    }

    Chronicle *chronicle = g_new(Chronicle, 1);
    *chronicle = (Chronicle){.trace = trace,
                             .since_ns = since_ns,
                             .heap = g_new(struct source *, sources->len),
                             .heap_size = sources->len};
    chronicle->sources = (struct source *)(void *)g_array_free(sources, false);
    for (size_t i = 0; i < chronicle->heap_size; i++)
        chronicle->heap[i] = &chronicle->sources[i];
    for (size_t i = chronicle->heap_size / 2; i--;)
        sift_down(chronicle, i);
    return chronicle;
}

static void close_source(struct source *source)
{
    g_clear_pointer(&source->stream, stream_free);
    g_clear_pointer(&source->events, g_free);
}

void chronicle_free(Chronicle *chronicle)
{
    for (size_t i = 0; i < chronicle->heap_size; i++)
        close_source(chronicle->heap[i]);
    g_free(chronicle->heap);
    g_free(chronicle->sources);
    g_free(chronicle);
}

/* Moves the earliest source on to its next event, and puts it in its place. */
static void advance(Chronicle *chronicle)
{
    struct source *source = chronicle->heap[0];
    if (source->thread && ++source->next >= source->count) {
        if (!source->stream) {
            source->stream =
                stream_new(chronicle->trace, part_since(source->thread, chronicle->since_ns));
            source->events = g_new(struct event, BATCH);
        }
        source->next = 0;
        source->count = stream_read(source->stream, source->events, BATCH);
    }
    if (source->count) {
        source->next_ns = source->events[source->next].time_ns;
    } else {
        close_source(source);
        chronicle->heap[0] = chronicle->heap[--chronicle->heap_size];
    }
    sift_down(chronicle, 0);
}

bool chronicle_next(Chronicle *chronicle, struct entry *entry)
{
    const struct focus *focus = &chronicle->trace->focus;
    for (;;) {
        if (chronicle->first_is_taken)
            advance(chronicle);
        chronicle->first_is_taken = chronicle->heap_size > 0;
        if (!chronicle->heap_size)
            return false;
        const struct source *source = chronicle->heap[0];
        bool has_event = source->stream || !source->thread;
        entry->node = source->node;
        if (source->stream) {
            entry->thread = source->thread->number;
            entry->event = source->events[source->next];
        } else {
            bool ends = source->node_event == EVENT_NODE_END;
            entry->thread = ends ? source->node->status.end_thread : 0;
            entry->event = (struct event){.time_ns = source->next_ns, .kind = source->node_event};
        }
        /* A stream gives it for the sake of the chosen functions' times. */
        has_event &= !focus->has_names || !event_is_tracer_work(&entry->event);
        if (has_event && entry->event.time_ns >= MAX(chronicle->since_ns, focus->since_ns) &&
            entry->event.time_ns < focus->until_ns && event_was_recorded(&entry->event))
            return true;
    }
}

struct span {
    uint64_t start_ns;
    uint64_t events;
};

static int later_first(const void *first, const void *second)
{
    const struct span *a = first, *b = second;
    return (a->start_ns < b->start_ns) - (a->start_ns > b->start_ns);
}

/* A time after which the blocks' heads promise at least `count` events. */
static uint64_t time_before_last(const Trace *trace, uint64_t count)
{
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(struct span));
    FOR_EACH_THREAD (thread, trace) {
        for (guint i = 0; i < thread->blocks->len; i++) {
            const struct instr_events_head *head = &thread_block(thread, i)->head;
            struct span span = {node_time_ns(thread->node, head->start_ns), head->events};
            if (node_time_ns(thread->node, head->end_ns) < trace->focus.until_ns)
                g_array_append_val(spans, span);
        }
    }
    g_array_sort(spans, later_first);
    uint64_t promised = 0;
    for (guint i = 0; i < spans->len; i++) {
        const struct span *span = &g_array_index(spans, struct span, i);
        promised += span->events;
        if (promised >= count)
            return span->start_ns;
    }
    return 0;
}

static uint64_t count_entries(Trace *trace, uint64_t since_ns)
{
    g_autoptr(Chronicle) chronicle = chronicle_new(trace, since_ns);
    uint64_t count = 0;
    for (struct entry entry; chronicle_next(chronicle, &entry);)
        count++;
    return count;
}

Chronicle *chronicle_new_last(Trace *trace, uint64_t count)
{
    uint64_t since_ns = time_before_last(trace, count), available = count_entries(trace, since_ns);
    /* A damaged block does not keep its promise. */
    if (available < count && since_ns) {
        since_ns = 0;
        available = count_entries(trace, since_ns);
    }
    Chronicle *chronicle = chronicle_new(trace, since_ns);
    for (struct entry entry; available > count; available--)
        chronicle_next(chronicle, &entry);
    return chronicle;
}
