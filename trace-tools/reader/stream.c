#include "stream.h"

#include "instr_control.h"

#include <inttypes.h>

enum {
    BATCH = 512
};

struct stream {
    Trace *trace;
    const struct thread *thread;
    size_t next_block;
    size_t end_block;
    BlockReader reader;
    struct bytes body;
    uint64_t position; /* where the next block must start to follow on */
    bool follows_on;
    uint64_t time_ns;
    uint64_t last_event_ns;

    /* stack[1] is the outermost call and stack[depth] the innermost. Below them there may be
     * `hidden` more, whose entries were lost; they give no events. */
    uint32_t *stack;
    size_t capacity;
    size_t depth;
    uint64_t hidden;

    /* What is still to be given out before the body is read further. */
    size_t closings;
    enum event_kind closing_kind;
    const struct instr_events_head *starting;
    uint32_t frames_to_open;
    uint64_t stand_in; /* for the next entry */
    bool ended;
};

Stream *stream_new(Trace *trace, struct part part)
{
    Stream *stream = g_new(Stream, 1);
    *stream = (Stream){.trace = trace,
                       .thread = part.thread,
                       .next_block = part.first_block,
                       .end_block = part.end_block};
    return stream;
}

void stream_free(Stream *stream)
{
    block_reader_clear(&stream->reader);
    g_free(stream->stack);
    g_free(stream);
}

static struct event open_call(Stream *stream, enum event_kind kind, uint64_t id)
{
    uint32_t function = stream->stack[++stream->depth] = node_function(stream->thread->node, id);
    uint64_t stand_in = kind == EVENT_ENTER ? stream->stand_in : 0;
    stream->stand_in = 0;
    return (struct event){.time_ns = stream->time_ns,
                          .kind = stand_in ? EVENT_STAND_IN : kind,
                          .function = function,
                          .stand_in = stand_in};
}

static struct event close_call(Stream *stream)
{
    stream->closings--;
    return (struct event){.time_ns = stream->time_ns,
                          .kind = stream->closing_kind,
                          .function = stream->stack[stream->depth--]};
}

/* False if fewer calls than that are open. */
static bool close_down_to(Stream *stream, uint64_t depth, enum event_kind kind)
{
    if (depth > stream->hidden + stream->depth)
        return false;
    stream->closings = MIN(stream->depth, stream->hidden + stream->depth - depth);
    stream->hidden = MIN(stream->hidden, depth);
    stream->closing_kind = kind;
    return true;
}

/* The block passed its checksum, so it was written wrongly or on purpose. */
static void abandon_block(Stream *stream)
{
    const struct thread *thread = stream->thread;
    trace_add_problem(
        stream->trace,
        "%s: the block at byte %" PRIu64 " makes no sense; events of thread %" PRIu32 " are lost",
        thread->node->path, thread_block(thread, stream->next_block - 1)->offset, thread->number);
    stream->body.next = stream->body.end;
    stream->frames_to_open = 0;
    stream->stand_in = 0;
    stream->follows_on = false;
}

static enum event_kind closing_at_gap(const struct node *node)
{
    return node_drops_events(node) ? EVENT_STILL_OPEN : EVENT_UNFINISHED;
}

/* A thread that has been in one call since before a pause has not recorded it. */
static uint64_t end_of_recording_ns(const struct node *node)
{
    if (!instr_is_paused(node->status.pause_clock))
        return node->end_ns;
    return MIN(node->end_ns, node->status.pause_changed_ns + node->shift_ns);
}

/* Reads the next block that is sound. If it does not follow on, the open calls end first. */
static void load_block(Stream *stream)
{
    const struct thread *thread = stream->thread;
    while (stream->next_block < stream->end_block) {
        const struct block_ref *block = thread_block(thread, stream->next_block++);
        if (!block_read_events(&stream->reader, stream->trace, thread, block, &stream->body)) {
            stream->follows_on = false;
            continue;
        }
        stream->follows_on &= block->head.first_position == stream->position &&
                              block->head.depth == stream->hidden + stream->depth;
        if (!stream->follows_on)
            close_down_to(stream, 0, closing_at_gap(thread->node));
        stream->starting = &block->head;
        return;
    }
    stream->ended = true;
    stream->body = (struct bytes){0};
    bool is_last = stream->end_block == thread->blocks->len;
    if (is_last && stream->follows_on && !thread->node->tail_lost)
        stream->time_ns = MAX(stream->time_ns, end_of_recording_ns(thread->node));
    close_down_to(stream, 0, is_last || !stream->follows_on ? EVENT_UNFINISHED : EVENT_STILL_OPEN);
}

static void start_block(Stream *stream)
{
    const struct instr_events_head *head = g_steal_pointer(&stream->starting);
    stream->time_ns = MAX(stream->time_ns, head->start_ns + stream->thread->node->shift_ns);
    stream->position = head->end_position;
    if (!stream->follows_on) {
        stream->follows_on = true;
        stream->last_event_ns = stream->time_ns;
        stream->hidden = head->depth - head->frames;
        stream->frames_to_open = head->frames;
        return;
    }
    uint64_t id;
    for (uint32_t i = 0; i < head->frames; i++)
        if (!bytes_read_varint(&stream->body, &id))
            return abandon_block(stream);
}

/*
 * A run of plain entries and exits, which are nearly all events. Branches beat arithmetic here:
 * programs repeat themselves, and a predicted length lets the next event be read at once.
 */
static struct event *read_calls(Stream *stream, struct event *event, const struct event *limit)
{
    const GArray *functions = stream->thread->node->functions;
    const uint32_t *function_of_id = (const uint32_t *)(void *)functions->data;
    const size_t known_ids = functions->len;
    const uint8_t *next = stream->body.next;
    uint32_t *bottom = stream->stack, *top = bottom + stream->depth;
    uint64_t time_ns = stream->time_ns;

    /* As many as surely lie within the body. */
    size_t count =
        MIN((size_t)(limit - event), (size_t)(stream->body.end - next) / sizeof(uint32_t));
    const struct event *first = event;
    for (limit = event + count; event < limit; event++) {
        uint64_t packed = *next;
        const uint8_t *rest = next + 1;
        if (G_UNLIKELY(packed & INSTR_PACKED_WIDE))
            packed |= (uint64_t)*rest++ << 8;
        if (packed & INSTR_PACKED_CODED) {
            size_t index = (size_t) * (const instr_u16 *)rest - INSTR_FIRST_ID;
            if (G_UNLIKELY(index >= known_ids))
                break;
            next = rest + sizeof(uint16_t);
            event->function = *++top = function_of_id[index];
            event->kind = EVENT_ENTER;
        } else {
            if (G_UNLIKELY(top == bottom))
                break;
            next = rest;
            event->function = *top--;
            event->kind = EVENT_EXIT;
        }
        event->time_ns = time_ns += packed >> INSTR_PACKED_FLAG_BITS;
    }
    stream->body.next = next;
    stream->depth = (size_t)(top - bottom);
    stream->time_ns = time_ns;
    if (event > first)
        stream->last_event_ns = time_ns;
    return event;
}

/* The record is stamped when the work ends. */
static struct event tracer_work(const Stream *stream, enum event_kind kind, uint64_t duration_ns)
{
    duration_ns = MIN(duration_ns, stream->time_ns - stream->last_event_ns);
    return (struct event){
        .time_ns = stream->time_ns - duration_ns, .kind = kind, .duration_ns = duration_ns};
}

/* Adds at most one event. False if the record makes no sense. */
static bool read_record(Stream *stream, uint32_t code, struct event **event)
{
    uint64_t value;
    if (!bytes_read_varint(&stream->body, &value))
        return false;
    switch (code) {
    case INSTR_RECORD_GAP:
        if (value > INT64_MAX - MIN(stream->time_ns, INT64_MAX))
            return false;
        stream->time_ns += value;
        return true;
    case INSTR_RECORD_ENTER:
    case INSTR_RECORD_RESUME:
        *(*event)++ =
            open_call(stream, code == INSTR_RECORD_ENTER ? EVENT_ENTER : EVENT_RESUME, value);
        break;
    case INSTR_RECORD_STAND_IN:
        stream->stand_in = value;
        return instr_stand_in_role(value) == INSTR_ROLE_STAND_IN ||
               instr_stand_in_role(value) == INSTR_ROLE_NESTED;
    case INSTR_RECORD_UNWIND:
        return close_down_to(stream, value, EVENT_UNWIND);
    case INSTR_RECORD_SUSPEND:
        return close_down_to(stream, value, EVENT_SUSPEND);
    case INSTR_RECORD_FLUSH:
    case INSTR_RECORD_SETUP:
        *(*event)++ =
            tracer_work(stream, code == INSTR_RECORD_FLUSH ? EVENT_FLUSH : EVENT_SETUP, value);
        break;
    default:
        if (code < INSTR_FIRST_NOTE) /* from a later release */
            break;
        if (value > (uint64_t)(stream->body.end - stream->body.next))
            return false;
        if (code < INSTR_END_OF_NOTES && value <= INSTR_MAX_NOTE)
            *(*event)++ = (struct event){.time_ns = stream->time_ns,
                                         .kind = EVENT_NOTE,
                                         .note_type = (uint16_t)code,
                                         .note_size = (uint16_t)value,
                                         .note = stream->body.next};
        stream->body.next += value;
    }
    return true;
}

static bool read_any(Stream *stream, struct event **event)
{
    const uint8_t *next = stream->body.next;
    size_t wide = *next & INSTR_PACKED_WIDE, coded = *next & INSTR_PACKED_CODED;
    if (1 + wide + coded > (size_t)(stream->body.end - next))
        return false;
    stream->body.next += 1 + wide + coded;
    stream->time_ns += (wide ? *(const instr_u16 *)next : *next) >> INSTR_PACKED_FLAG_BITS;
    if (!coded)
        return close_down_to(stream, stream->hidden + stream->depth - 1, EVENT_EXIT);
    uint32_t code = *(const instr_u16 *)(next + 1 + wide);
    if (code < INSTR_FIRST_ID)
        return read_record(stream, code, event);
    *(*event)++ = open_call(stream, EVENT_ENTER, code);
    return true;
}

/* Does the next thing that read_calls cannot, and adds at most one event. */
static struct event *step(Stream *stream, struct event *event)
{
    const struct event *before = event;
    uint64_t id;
    if (stream->closings) {
        *event++ = close_call(stream);
    } else if (stream->starting) {
        start_block(stream);
    } else if (stream->frames_to_open) {
        stream->frames_to_open--;
        if (bytes_read_varint(&stream->body, &id))
            *event++ = open_call(stream, EVENT_ALREADY_OPEN, id);
        else
            abandon_block(stream);
    } else if (stream->body.next == stream->body.end) {
        load_block(stream);
    } else if (!read_any(stream, &event)) {
        abandon_block(stream);
    }
    if (event > before)
        stream->last_event_ns = stream->time_ns;
    return event;
}

size_t stream_read(Stream *stream, struct event *events, size_t room)
{
    if (stream->depth + room + 2 > stream->capacity) {
        stream->capacity = 2 * stream->depth + room + 2;
        stream->stack = g_renew(uint32_t, stream->stack, stream->capacity);
    }
    struct event *event = events, *limit = events + room;
    while (event < limit && (stream->closings || !stream->ended)) {
        if (!stream->closings && !stream->starting && !stream->frames_to_open && !stream->stand_in)
            event = read_calls(stream, event, limit);
        /* Notes point into the body, which the next block replaces. */
        if (event > events && stream->body.next == stream->body.end)
            break;
        if (event < limit)
            event = step(stream, event);
    }
    return (size_t)(event - events);
}

void stream_feed(Trace *trace, struct part part, event_consumer *consume, void *context)
{
    g_autoptr(Stream) stream = stream_new(trace, part);
    struct event events[BATCH];
    for (size_t count; (count = stream_read(stream, events, BATCH));)
        consume(context, events, count);
}
