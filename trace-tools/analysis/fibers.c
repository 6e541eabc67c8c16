/*
 * A trace names a suspended stack only by its functions. Of those that wait with the same ones, the
 * longest waiting is taken to resume, and one that the same thread has suspended before any other.
 * Fibers move between threads, so each thread is read up to its next resumption in turn.
 */
#include "fibers.h"

#include "instr_control.h"

enum {
    BATCH = 128,
    MOST_CANDIDATES = 64, /* in the search for one of the same thread */
};

struct parked {
    uint64_t since_ns;
    uint32_t thread;
    bool has_twin;
    size_t depth;
    struct open_call calls[];
};

struct reader {
    Stream *stream;
    struct event events[BATCH];
    size_t next, count;
    struct call_stack stack;
    size_t suspended;      /* calls above the stack's top that have not been parked yet */
    size_t resumed;        /* calls at its top that have not been given their past yet */
    size_t with_past;      /* calls at its bottom that have */
    uint64_t switched_ns;  /* when either began */
    struct parked *paused; /* what was open when recording was paused */
};

struct fibers {
    const struct call_sink *sink;
    GHashTable *waiting; /* GQueue of struct parked, oldest first, by a hash of the functions */
};

static void *stack_key(const struct open_call *calls, size_t depth)
{
    uint64_t hash = depth;
    for (size_t i = 0; i < depth; i++)
        hash = ((hash ^ hash >> 29) + calls[i].call.function) * UINT64_C(0x9E3779B97F4A7C15);
    return (void *)hash;
}

/* Those from `first` on were never seen again. */
static void give_up(const struct fibers *fibers, struct parked *parked, size_t first)
{
    for (size_t i = first; parked && i < parked->depth; i++)
        call_give(fibers->sink, &parked->calls[i]);
    g_free(parked);
}

static void park(struct fibers *fibers, struct reader *reader, bool is_pause)
{
    size_t depth = reader->suspended, size = depth * sizeof(struct open_call);
    struct parked *parked = g_malloc(sizeof *parked + size);
    *parked = (struct parked){reader->switched_ns, reader->stack.thread, .depth = depth};
    memcpy(parked->calls, &reader->stack.calls[reader->stack.depth + 1], size);
    reader->suspended = 0;
    if (is_pause) {
        give_up(fibers, reader->paused, 0);
        reader->paused = parked;
        return;
    }
    void *key = stack_key(parked->calls, depth);
    GQueue *queue = g_hash_table_lookup(fibers->waiting, key);
    if (!queue)
        g_hash_table_insert(fibers->waiting, key, queue = g_queue_new());
    GList *before = queue->tail;
    while (before && ((struct parked *)before->data)->since_ns > parked->since_ns)
        before = before->prev;
    g_queue_insert_after(queue, before, parked);
}

static struct parked *take_waiting(struct fibers *fibers, const struct reader *reader, void *key)
{
    GQueue *queue = g_hash_table_lookup(fibers->waiting, key);
    GList *found[2][2] = {{NULL}}; /* the first two of other threads, and of this one */
    GList *link = queue ? queue->head : NULL;
    for (int tried = 0; link && !found[1][1] && tried < MOST_CANDIDATES; tried++) {
        const struct parked *parked = link->data;
        if (parked->since_ns > reader->switched_ns)
            break;
        GList **pair = found[parked->thread == reader->stack.thread];
        if (!pair[1])
            pair[pair[0] != NULL] = link;
        link = link->next;
    }
    GList **best = found[found[1][0] != NULL];
    if (!best[0])
        return NULL;
    struct parked *parked = best[0]->data;
    if (best[1])
        parked->has_twin = ((struct parked *)best[1]->data)->has_twin = true;
    g_queue_delete_link(queue, best[0]);
    return parked;
}

/* After a pause, only the calls that both stacks begin with have gone on. */
static void unpark(struct fibers *fibers, struct reader *reader)
{
    size_t depth = reader->resumed, same = 0;
    struct open_call *calls = &reader->stack.calls[reader->stack.depth + 1 - depth];
    struct parked *parked = reader->paused ? g_steal_pointer(&reader->paused)
                                           : take_waiting(fibers, reader, stack_key(calls, depth));
    for (; parked && same < MIN(depth, parked->depth) &&
           parked->calls[same].call.function == calls[same].call.function;
         same++) {
        uint64_t running_ns = calls[same].call.duration_ns;
        calls[same] = parked->calls[same];
        calls[same].call.duration_ns += running_ns;
        calls[same].call.is_guess |= parked->has_twin;
    }
    give_up(fibers, parked, same);
    reader->resumed = 0;
    reader->with_past = reader->stack.depth;
}

static void take(struct fibers *fibers, struct reader *reader, const struct event *event)
{
    struct call_stack *stack = &reader->stack;
    bool is_pause = event->kind == EVENT_NOTE && event->note_type == INSTR_NOTE_PAUSE;
    if (!event_is_call(event) && !is_pause) {
        stack->paused_ns += event_is_tracer_work(event) ? event->duration_ns : 0;
        return;
    }
    if (reader->suspended && event->kind != EVENT_SUSPEND)
        park(fibers, reader, is_pause);
    if (reader->resumed && event->kind != EVENT_RESUME)
        unpark(fibers, reader);
    if (is_pause)
        return;
    if (event->kind == EVENT_SUSPEND || event->kind == EVENT_RESUME)
        reader->switched_ns = event->time_ns;
    if (event_opens(event)) {
        reader->resumed += event->kind == EVENT_RESUME;
        return call_stack_open(stack, &fibers->sink->focus, event);
    }
    const struct open_call *open = call_stack_close(stack, event);
    if (event->kind == EVENT_SUSPEND)
        reader->suspended++;
    else if (stack->depth < reader->with_past)
        call_give(fibers->sink, open);
    reader->with_past = MIN(reader->with_past, stack->depth);
}

/* Stops once the next stack has begun to resume. False at the thread's end. */
static bool read_on(struct fibers *fibers, struct reader *reader)
{
    for (;;) {
        if (reader->next == reader->count) {
            reader->next = 0;
            reader->count = stream_read(reader->stream, reader->events, BATCH);
            call_stack_reserve(&reader->stack, reader->suspended + reader->count);
        }
        if (!reader->count)
            return false;
        const struct event *event = &reader->events[reader->next++];
        take(fibers, reader, event);
        if (event->kind == EVENT_RESUME && reader->resumed == 1)
            return true;
    }
}

static int earliest_first(const void *first, const void *second, void *unused)
{
    (void)unused;
    const struct reader *a = first, *b = second;
    if (a->switched_ns != b->switched_ns)
        return a->switched_ns < b->switched_ns ? -1 : 1;
    return (a->stack.thread > b->stack.thread) - (a->stack.thread < b->stack.thread);
}

static void advance(struct fibers *fibers, struct reader *reader, GSequence *readers)
{
    while (read_on(fibers, reader)) {
        if (!g_sequence_is_empty(readers)) {
            g_sequence_insert_sorted(readers, reader, earliest_first, NULL);
            return;
        }
    }
    if (reader->suspended)
        park(fibers, reader, false);
    give_up(fibers, reader->paused, 0);
    stream_free(reader->stream);
    g_free(reader->stack.calls);
    g_free(reader);
}

void fibers_read(Trace *trace, uint32_t node, const struct call_sink *sink)
{
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_queue_free);
    g_autoptr(GSequence) readers = g_sequence_new(NULL);
    struct fibers fibers = {sink, waiting};
    const GPtrArray *threads = ((struct node *)trace->nodes->pdata[node])->threads;
    for (uint32_t i = 0; i < threads->len; i++) {
        struct part part = part_whole(threads->pdata[i]);
        part.keeps_every_path = true;
        struct reader *reader = g_new0(struct reader, 1);
        reader->stream = stream_new(trace, part);
        reader->stack = (struct call_stack){.node = node, .thread = i};
        reader->switched_ns = part.end_block ? part_start_ns(part) : 0;
        g_sequence_insert_sorted(readers, reader, earliest_first, NULL);
    }
    while (!g_sequence_is_empty(readers)) {
        struct reader *reader = g_sequence_get(g_sequence_get_begin_iter(readers));
        g_sequence_remove(g_sequence_get_begin_iter(readers));
        advance(&fibers, reader, readers);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, waiting);
    for (void *queue; g_hash_table_iter_next(&each, NULL, &queue);)
        while (!g_queue_is_empty(queue))
            give_up(&fibers, g_queue_pop_head(queue), 0);
}
