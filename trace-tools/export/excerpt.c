#include "excerpt.h"

#include "instr_ring.h"
#include "notes/message_notes.h"
#include "notes/watch_notes.h"

enum {
    BLOCK_BYTES = 64 << 10,
    SPARE_BYTES = INSTR_MAX_NOTE + 2 * INSTR_MAX_PACKED_SLOT,
};

struct excerpt {
    const Trace *trace;
    const uint32_t *ids;
    const struct node *node;
    uint64_t end_ns; /* a call that is unfinished before this has met damage */
    block_consumer *consume;
    void *context;
    GArray *stack;
    struct instr_events_head head;
    struct instr_packer packer;
    uint8_t body[BLOCK_BYTES + SPARE_BYTES];
};

void excerpt_fill_ids(const struct node *node, uint32_t *ids)
{
    for (guint i = 0; i < node->functions->len; i++)
        ids[g_array_index(node->functions, uint32_t, i)] = INSTR_FIRST_ID + i;
    ids[FUNCTION_UNKNOWN] = 0;
}

static void begin_block(struct excerpt *excerpt)
{
    struct instr_events_head *head = &excerpt->head;
    struct instr_packer *packer = &excerpt->packer;
    head->first_position = head->end_position;
    head->start_ns = packer->time_ns;
    head->depth = excerpt->stack->len;
    head->frames = instr_frames_named(head->depth);
    *packer = (struct instr_packer){.out = excerpt->body, .time_ns = packer->time_ns};
    for (uint32_t i = head->depth - head->frames; i < head->depth; i++)
        packer->out = instr_put_varint(packer->out, g_array_index(excerpt->stack, uint32_t, i));
}

static void end_block(struct excerpt *excerpt)
{
    struct instr_events_head *head = &excerpt->head;
    head->events = excerpt->packer.events;
    head->end_position += head->events;
    head->end_ns = excerpt->packer.time_ns;
    head->note_groups = (uint16_t)excerpt->packer.note_groups;
    excerpt->consume(excerpt->context, head, (struct bytes){excerpt->body, excerpt->packer.out});
    begin_block(excerpt);
}

static void pack_plain(struct instr_packer *packer, uint64_t time_ns, uint32_t id)
{
    uint64_t delta = instr_pack_move(packer, time_ns);
    packer->out = instr_pack_event(packer->out, delta, id != 0, id);
    packer->events++;
}

static void pack_opening(struct excerpt *excerpt, const struct event *event, uint64_t time_ns)
{
    struct instr_packer *packer = &excerpt->packer;
    uint32_t id = excerpt->ids[event->function];
    g_array_append_val(excerpt->stack, id);
    if (event->kind == EVENT_STAND_IN)
        instr_pack_record(packer, 0, INSTR_RECORD_STAND_IN, event->stand_in);
    if (event->kind == EVENT_RESUME || event->kind == EVENT_ALREADY_OPEN)
        instr_pack_record_at(packer, time_ns, INSTR_RECORD_RESUME, id);
    else if (id && id <= UINT16_MAX)
        pack_plain(packer, time_ns, id);
    else
        instr_pack_record_at(packer, time_ns, INSTR_RECORD_ENTER, id);
}

static void pack_closing(struct excerpt *excerpt, const struct event *event, uint64_t time_ns)
{
    if (event->kind == EVENT_UNFINISHED && event->time_ns >= excerpt->end_ns)
        return;
    guint depth = g_array_set_size(excerpt->stack, excerpt->stack->len - 1)->len;
    if (event->kind == EVENT_EXIT)
        pack_plain(&excerpt->packer, time_ns, 0);
    else
        instr_pack_record_at(
            &excerpt->packer, time_ns,
            event->kind == EVENT_UNWIND ? INSTR_RECORD_UNWIND : INSTR_RECORD_SUSPEND, depth);
}

static bool is_in_focus(const struct excerpt *excerpt, const struct event *event)
{
    const Trace *trace = excerpt->trace;
    struct message_note message;
    struct watch_note watched;
    if (trace->focus.tags && message_note_read(event, &message))
        return message_note_is_in_focus(trace, &message);
    return !trace->focus.locks ||
           INSTR_NOTE_GROUP(event->note_type) != INSTR_NOTE_GROUP(INSTR_NOTE_WAIT) ||
           !watch_note_decode(excerpt->node, event, &watched) ||
           wait_is_in_focus(trace, excerpt->node, &watched.wait);
}

static void pack_events(void *context, const struct event *events, size_t count)
{
    struct excerpt *excerpt = context;
    struct instr_packer *packer = &excerpt->packer;
    for (const struct event *event = events; event < events + count; event++) {
        uint64_t time_ns = node_own_ns(excerpt->node, event->time_ns);
        if (packer->out > excerpt->body + BLOCK_BYTES)
            end_block(excerpt);
        if (event_is_call(event)) {
            (event_opens(event) ? pack_opening : pack_closing)(excerpt, event, time_ns);
        } else if (event->kind == EVENT_NOTE) {
            if (!is_in_focus(excerpt, event))
                continue;
            instr_pack_record_at(packer, time_ns, event->note_type, event->note_size);
            packer->out = mempcpy(packer->out, event->note, event->note_size);
            packer->note_groups |= INSTR_NOTE_GROUP(event->note_type);
        } else {
            uint64_t end_ns = node_own_ns(excerpt->node, event->time_ns + event->duration_ns);
            instr_pack_record_at(packer, end_ns,
                                 event->kind == EVENT_FLUSH ? INSTR_RECORD_FLUSH
                                                            : INSTR_RECORD_SETUP,
                                 end_ns - time_ns);
        }
    }
}

void excerpt_thread(Trace *trace, const struct thread *thread, const uint32_t *ids,
                    block_consumer *consume, void *context)
{
    if (!thread->blocks->len)
        return;
    const struct instr_events_head *last = &thread_block(thread, thread->blocks->len - 1)->head;
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(uint32_t));
    g_autofree struct excerpt *excerpt = g_new(struct excerpt, 1);
    *excerpt = (struct excerpt){.trace = trace,
                                .ids = ids,
                                .node = thread->node,
                                .end_ns = thread_end_ns(thread),
                                .consume = consume,
                                .context = context,
                                .stack = stack,
                                .head = {.thread = last->thread, .tid = last->tid},
                                .packer.time_ns = thread_block(thread, 0)->head.start_ns};
    memcpy(excerpt->head.thread_name, last->thread_name, sizeof last->thread_name);
    begin_block(excerpt);
    stream_feed(trace, part_whole(thread), pack_events, excerpt);
    if (excerpt->packer.events)
        end_block(excerpt);
}
