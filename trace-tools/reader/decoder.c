#include "decoder.h"

#include "instr_control.h"

#include <inttypes.h>

struct decoder {
    Trace *trace;
    const struct thread *thread;
    size_t next_block;
    size_t end_block;
    BlockReader reader;
    struct bytes body;
    uint64_t position; /* where the next block must start to follow on */
    bool follows_on;
    uint64_t time_ns; /* see move_on_to */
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

Decoder *decoder_new(Trace *trace, struct part part)
{
    Decoder *decoder = g_new(Decoder, 1);
    *decoder = (Decoder){.trace = trace,
                         .thread = part.thread,
                         .next_block = part.first_block,
                         .end_block = part.end_block};
    return decoder;
}

void decoder_free(Decoder *decoder)
{
    block_reader_clear(&decoder->reader);
    g_free(decoder->stack);
    g_free(decoder);
}

static struct event open_call(Decoder *decoder, enum event_kind kind, uint64_t id)
{
    uint32_t function = decoder->stack[++decoder->depth] = node_function(decoder->thread->node, id);
    uint64_t stand_in = kind == EVENT_ENTER ? decoder->stand_in : 0;
    decoder->stand_in = 0;
    return (struct event){.time_ns = decoder->time_ns,
                          .kind = stand_in ? EVENT_STAND_IN : kind,
                          .function = function,
                          .stand_in = stand_in};
}

static struct event close_call(Decoder *decoder)
{
    decoder->closings--;
    return (struct event){.time_ns = decoder->time_ns,
                          .kind = decoder->closing_kind,
                          .function = decoder->stack[decoder->depth--]};
}

/* False if fewer calls than that are open. */
static bool close_down_to(Decoder *decoder, uint64_t depth, enum event_kind kind)
{
    if (depth > decoder->hidden + decoder->depth)
        return false;
    decoder->closings = MIN(decoder->depth, decoder->hidden + decoder->depth - depth);
    decoder->hidden = MIN(decoder->hidden, depth);
    decoder->closing_kind = kind;
    return true;
}

/* The block passed its checksum, so it was written wrongly or on purpose. */
static void abandon_block(Decoder *decoder)
{
    const struct thread *thread = decoder->thread;
    trace_add_problem(
        decoder->trace,
        "%s: the block at byte %" PRIu64 " makes no sense; events of thread %" PRIu32 " are lost",
        thread->node->path, thread_block(thread, decoder->next_block - 1)->offset, thread->number);
    decoder->body.next = decoder->body.end;
    decoder->frames_to_open = 0;
    decoder->stand_in = 0;
    decoder->follows_on = false;
}

static enum event_kind closing_at_gap(const struct node *node)
{
    return node_drops_events(node) ? EVENT_STILL_OPEN : EVENT_UNFINISHED;
}

/* A thread that has been in one call since before a pause has not recorded it. */
static uint64_t end_of_recording_ns(const struct node *node)
{
    uint64_t end_ns = node_own_ns(node, node->end_ns);
    return instr_is_paused(node->status.pause_clock) ? MIN(end_ns, node->status.pause_changed_ns)
                                                     : end_ns;
}

/* A node with a clock map is decoded in its own time, and any other in the trace's at once. */
static void move_on_to(Decoder *decoder, uint64_t own_ns)
{
    const struct node *node = decoder->thread->node;
    decoder->time_ns = MAX(decoder->time_ns, node->clock_map ? own_ns : node_time_ns(node, own_ns));
}

static void map_times(const struct node *node, struct event *event, const struct event *end)
{
    for (; event < end; event++) {
        uint64_t time_ns = node_time_ns(node, event->time_ns);
        if (event_is_tracer_work(event))
            event->duration_ns = node_time_ns(node, event->time_ns + event->duration_ns) - time_ns;
        event->time_ns = time_ns;
    }
}

/* Reads the next block that is sound. If it does not follow on, the open calls end first. */
static void load_block(Decoder *decoder)
{
    const struct thread *thread = decoder->thread;
    while (decoder->next_block < decoder->end_block) {
        const struct block_ref *block = thread_block(thread, decoder->next_block++);
        if (!block_read_events(&decoder->reader, decoder->trace, thread, block, &decoder->body)) {
            decoder->follows_on = false;
            continue;
        }
        decoder->follows_on &= block->head.first_position == decoder->position &&
                               block->head.depth == decoder->hidden + decoder->depth;
        if (!decoder->follows_on)
            close_down_to(decoder, 0, closing_at_gap(thread->node));
        decoder->starting = &block->head;
        return;
    }
    decoder->ended = true;
    decoder->body = (struct bytes){0};
    bool is_last = decoder->end_block == thread->blocks->len;
    if (is_last && decoder->follows_on && !thread->node->tail_lost)
        move_on_to(decoder, end_of_recording_ns(thread->node));
    close_down_to(decoder, 0,
                  is_last || !decoder->follows_on ? EVENT_UNFINISHED : EVENT_STILL_OPEN);
}

static void start_block(Decoder *decoder)
{
    const struct instr_events_head *head = g_steal_pointer(&decoder->starting);
    move_on_to(decoder, head->start_ns);
    decoder->position = head->end_position;
    if (!decoder->follows_on) {
        decoder->follows_on = true;
        decoder->last_event_ns = decoder->time_ns;
        decoder->hidden = head->depth - head->frames;
        decoder->frames_to_open = head->frames;
        return;
    }
    uint64_t id;
    for (uint32_t i = 0; i < head->frames; i++)
        if (!bytes_read_varint(&decoder->body, &id))
            return abandon_block(decoder);
}

/*
 * A run of plain entries and exits, which are nearly all events. Branches beat arithmetic here:
 * programs repeat themselves, and a predicted length lets the next event be read at once.
 */
static struct event *read_calls(Decoder *decoder, struct event *event, const struct event *limit)
{
    const GArray *functions = decoder->thread->node->functions;
    const uint32_t *function_of_id = (const uint32_t *)(void *)functions->data;
    const size_t known_ids = functions->len;
    const uint8_t *next = decoder->body.next;
    uint32_t *bottom = decoder->stack, *top = bottom + decoder->depth;
    uint64_t time_ns = decoder->time_ns;

    /* As many as surely lie within the body. */
    size_t count =
        MIN((size_t)(limit - event), (size_t)(decoder->body.end - next) / sizeof(uint32_t));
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
    decoder->body.next = next;
    decoder->depth = (size_t)(top - bottom);
    decoder->time_ns = time_ns;
    if (event > first)
        decoder->last_event_ns = time_ns;
    return event;
}

/* The record is stamped when the work ends. */
static struct event tracer_work(const Decoder *decoder, enum event_kind kind, uint64_t duration_ns)
{
    duration_ns = MIN(duration_ns, decoder->time_ns - decoder->last_event_ns);
    return (struct event){
        .time_ns = decoder->time_ns - duration_ns, .kind = kind, .duration_ns = duration_ns};
}

/* Adds at most one event. False if the record makes no sense. */
static bool read_record(Decoder *decoder, uint32_t code, struct event **event)
{
    uint64_t value;
    if (!bytes_read_varint(&decoder->body, &value))
        return false;
    switch (code) {
    case INSTR_RECORD_GAP:
        if (value > INT64_MAX - MIN(decoder->time_ns, INT64_MAX))
            return false;
        decoder->time_ns += value;
        return true;
    case INSTR_RECORD_ENTER:
    case INSTR_RECORD_RESUME:
        *(*event)++ =
            open_call(decoder, code == INSTR_RECORD_ENTER ? EVENT_ENTER : EVENT_RESUME, value);
        break;
    case INSTR_RECORD_STAND_IN:
        decoder->stand_in = value;
        return decoder->trace->has_budget && (instr_stand_in_role(value) == INSTR_ROLE_STAND_IN ||
                                              instr_stand_in_role(value) == INSTR_ROLE_NESTED);
    case INSTR_RECORD_UNWIND:
        return close_down_to(decoder, value, EVENT_UNWIND);
    case INSTR_RECORD_SUSPEND:
        return close_down_to(decoder, value, EVENT_SUSPEND);
    case INSTR_RECORD_FLUSH:
    case INSTR_RECORD_SETUP:
        *(*event)++ =
            tracer_work(decoder, code == INSTR_RECORD_FLUSH ? EVENT_FLUSH : EVENT_SETUP, value);
        break;
    default:
        if (code < INSTR_FIRST_NOTE) /* from a later release */
            break;
        if (value > (uint64_t)(decoder->body.end - decoder->body.next))
            return false;
        if (code < INSTR_END_OF_NOTES && value <= INSTR_MAX_NOTE)
            *(*event)++ = (struct event){.time_ns = decoder->time_ns,
                                         .kind = EVENT_NOTE,
                                         .note_type = (uint16_t)code,
                                         .note_size = (uint16_t)value,
                                         .note = decoder->body.next};
        decoder->body.next += value;
    }
    return true;
}

static bool read_any(Decoder *decoder, struct event **event)
{
    const uint8_t *next = decoder->body.next;
    size_t wide = *next & INSTR_PACKED_WIDE, coded = *next & INSTR_PACKED_CODED;
    if (1 + wide + coded > (size_t)(decoder->body.end - next))
        return false;
    decoder->body.next += 1 + wide + coded;
    decoder->time_ns += (wide ? *(const instr_u16 *)next : *next) >> INSTR_PACKED_FLAG_BITS;
    if (!coded)
        return close_down_to(decoder, decoder->hidden + decoder->depth - 1, EVENT_EXIT);
    uint32_t code = *(const instr_u16 *)(next + 1 + wide);
    if (code < INSTR_FIRST_ID)
        return read_record(decoder, code, event);
    *(*event)++ = open_call(decoder, EVENT_ENTER, code);
    return true;
}

/* Does the next thing that read_calls cannot, and adds at most one event. */
static struct event *step(Decoder *decoder, struct event *event)
{
    const struct event *before = event;
    uint64_t id;
    if (decoder->closings) {
        *event++ = close_call(decoder);
    } else if (decoder->starting) {
        start_block(decoder);
    } else if (decoder->frames_to_open) {
        decoder->frames_to_open--;
        if (bytes_read_varint(&decoder->body, &id))
            *event++ = open_call(decoder, EVENT_ALREADY_OPEN, id);
        else
            abandon_block(decoder);
    } else if (decoder->body.next == decoder->body.end) {
        load_block(decoder);
    } else if (!read_any(decoder, &event)) {
        abandon_block(decoder);
    }
    if (event > before)
        decoder->last_event_ns = decoder->time_ns;
    return event;
}

size_t decoder_read(Decoder *decoder, struct event *events, size_t room)
{
    if (decoder->depth + room + 2 > decoder->capacity) {
        decoder->capacity = 2 * decoder->depth + room + 2;
        decoder->stack = g_renew(uint32_t, decoder->stack, decoder->capacity);
    }
    struct event *event = events, *limit = events + room;
    while (event < limit && (decoder->closings || !decoder->ended)) {
        if (!decoder->closings && !decoder->starting && !decoder->frames_to_open &&
            !decoder->stand_in)
            event = read_calls(decoder, event, limit);
        /* Notes point into the body, which the next block replaces. */
        if (event > events && decoder->body.next == decoder->body.end)
            break;
        if (event < limit)
            event = step(decoder, event);
    }
    if (decoder->thread->node->clock_map)
        map_times(decoder->thread->node, events, event);
    return (size_t)(event - events);
}
