#include "sighting.h"

#include "instr_control.h"
#include "reader/decoder.h"

enum {
    BATCH = 128
};

/* A sighting whose stay is not over. */
struct held {
    struct sighting sighting;
    size_t depth;
};

struct lookout {
    Trace *trace;
    const struct thread *thread;
    uint32_t groups;
    CallPaths *paths;
    Decoder *decoder;
    CallStack stack;
    GArray *held; /* the deepest last */
    GArray *found;
    /* Where a filter or a budget has dropped the calls of MPI, the notes alone bound a stay. */
    uint64_t blocked_since_ns, blocked_request;
    size_t next, count;
    struct event events[BATCH];
};

Lookout *lookout_new(Trace *trace, struct part part, uint32_t groups, CallPaths *paths)
{
    Lookout *lookout = g_new(Lookout, 1);
    *lookout = (Lookout){.trace = trace,
                         .thread = part.thread,
                         .groups = groups,
                         .paths = paths,
                         .decoder = decoder_new(trace, part),
                         .held = g_array_new(false, false, sizeof(struct held))};
    return lookout;
}

void lookout_free(Lookout *lookout)
{
    decoder_free(lookout->decoder);
    call_stack_clear(&lookout->stack);
    g_array_unref(lookout->held);
    g_free(lookout);
}

static struct sighting sight(Lookout *lookout, const struct event *note, uint64_t group)
{
    return (struct sighting){
        .type = note->note_type,
        .time_ns = note->time_ns,
        .stay = {.begin_ns = note->time_ns,
                 .end_ns = note->time_ns,
                 .path = lookout->paths ? call_stack_key(&lookout->stack, lookout->paths) : 0,
                 .thread = lookout->thread->index,
                 .parts = 1,
                 .end = STAY_ENDED},
        .group = group};
}

static void hold(Lookout *lookout, const struct sighting *sighting)
{
    struct held held = {*sighting, lookout->stack.depth};
    g_array_append_val(lookout->held, held);
}

/* The last that is held, if it is of this type and in the innermost call. */
static struct sighting *held_here(const Lookout *lookout, uint32_t type, size_t depth)
{
    if (!lookout->held->len)
        return NULL;
    struct held *last = &g_array_index(lookout->held, struct held, lookout->held->len - 1);
    return last->depth == depth && last->sighting.type == type ? &last->sighting : NULL;
}

static void drop_held(Lookout *lookout)
{
    g_array_set_size(lookout->held, lookout->held->len - 1);
}

static bool completes(const struct sighting *sighting)
{
    if (sighting->type == INSTR_NOTE_SEND || sighting->type == INSTR_NOTE_COLLECTIVE)
        return !sighting->request;
    return sighting->type >= INSTR_NOTE_SENT && sighting->type <= INSTR_NOTE_COLLECTIVE_DONE;
}

static bool is_in_mpi(const Lookout *lookout)
{
    const struct open_call *call = &lookout->stack.frames[lookout->stack.depth];
    return function_is_mpi(trace_function(lookout->trace, call->function));
}

static void read_message_note(Lookout *lookout, const struct event *event)
{
    struct message_note note;
    if (!message_note_read(event, &note))
        return;
    const struct instr_message *is = &note.is;
    struct sighting sighting = sight(lookout, event, is->communicator);
    sighting.size = (uint32_t)is->size;
    if (note.type == INSTR_NOTE_COMMUNICATOR_NAME) {
        size_t length = MIN((size_t)(note.name.end - note.name.next), SIGHTED_NAME_SIZE - 1);
        *(char *)mempcpy(sighting.name, note.name.next, length) = '\0';
    } else if (note.type == INSTR_NOTE_CLOCK) {
        sighting.clock =
            (typeof(sighting.clock)){(int32_t)is->peer, is->before_ns, is->peer_ns, is->after_ns};
    } else {
        sighting.peer = (int32_t)is->peer;
        sighting.tag = (int32_t)is->tag;
        sighting.request = is->request;
        sighting.sequence = is->sequence | is->instance;
        sighting.bytes = is->bytes;
        sighting.received_bytes = is->received_bytes;
        sighting.flags = (uint16_t)is->flags;
        sighting.operation = (uint16_t)is->operation;
        sighting.awaited = (uint16_t)is->awaited;
    }

    if (is_in_mpi(lookout)) {
        sighting.stay.begin_ns = lookout->stack.frames[lookout->stack.depth].begin_ns;
        return hold(lookout, &sighting);
    }
    if (note.type < INSTR_NOTE_SENT)
        sighting.stay.end = STAY_CUT;
    else if (lookout->blocked_since_ns &&
             (!lookout->blocked_request || lookout->blocked_request == is->request))
        sighting.stay.begin_ns = lookout->blocked_since_ns;
    bool blocks = note.type == INSTR_NOTE_POST || note.type == INSTR_NOTE_AWAIT;
    lookout->blocked_since_ns = blocks ? event->time_ns : 0;
    lookout->blocked_request = note.type == INSTR_NOTE_POST ? is->request : 0;
    if (note.type != INSTR_NOTE_AWAIT)
        g_array_append_val(lookout->found, sighting);
}

static void read_openmp_note(Lookout *lookout, const struct event *event)
{
    struct openmp_note note;
    if (!openmp_note_decode(lookout->thread->node, event, &note) || !note.team)
        return;
    struct sighting sighting = sight(lookout, event, note.team), *arrival;
    sighting.size = note.size;
    if (note.type == INSTR_NOTE_BARRIER_ARRIVE) {
        sighting.barrier = (typeof(sighting.barrier)){note.barrier, 0, event->time_ns};
        hold(lookout, &sighting);
    } else if (note.type != INSTR_NOTE_BARRIER_LEAVE) {
        g_array_append_val(lookout->found, sighting);
    } else if ((arrival = held_here(lookout, INSTR_NOTE_BARRIER_ARRIVE, lookout->stack.depth)) &&
               arrival->group == note.team && arrival->barrier.number == note.barrier) {
        arrival->stay.end_ns = event->time_ns;
        g_array_append_val(lookout->found, *arrival);
        drop_held(lookout);
    }
}

static void forget_lock_wait(Lookout *lookout)
{
    if (held_here(lookout, INSTR_NOTE_WAITED, lookout->stack.depth))
        drop_held(lookout);
}

/* MPI's own locks are left out, or a wait for a message would count twice. */
static void read_lock_note(Lookout *lookout, const struct event *event)
{
    struct watch_note note;
    if (is_in_mpi(lookout) || !watch_note_decode(lookout->thread->node, event, &note))
        return;
    const struct wait *wait = &note.wait;
    struct sighting sighting = sight(lookout, event, wait->object);
    if (note.type == INSTR_NOTE_WAKE)
        return (void)g_array_append_val(lookout->found, sighting);
    forget_lock_wait(lookout);
    sighting.type = INSTR_NOTE_WAITED;
    sighting.lock = (typeof(sighting.lock)){wait->kind, wait->has_waker ? wait->waker + 1 : 0,
                                            wait->holder_tid, wait->wake_ns};
    if (note.type == INSTR_NOTE_WAIT)
        return hold(lookout, &sighting);
    sighting.stay.begin_ns -= MIN(wait->duration_ns, event->time_ns);
    g_array_append_val(lookout->found, sighting);
}

static void read_note(Lookout *lookout, const struct event *event)
{
    uint32_t group = INSTR_NOTE_GROUP(event->note_type) & lookout->groups;
    if (group & MESSAGE_NOTE_GROUPS)
        read_message_note(lookout, event);
    else if (group & OPENMP_NOTE_GROUPS)
        read_openmp_note(lookout, event);
    else if (group)
        read_lock_note(lookout, event);
    else if (event->note_type == INSTR_NOTE_PAUSE)
        forget_lock_wait(lookout);
}

/* What a call that never ended was waiting for; a receive rather than a send. */
static void add_stuck(Lookout *lookout, const struct held *first, const struct held *end)
{
    struct sighting stuck = {0};
    for (; first < end && (!stuck.type || stuck.awaited != INSTR_AWAITS_RECEIVE); first++) {
        uint32_t type = first->sighting.type;
        if (type != INSTR_NOTE_AWAIT && type != INSTR_NOTE_POST && type != INSTR_NOTE_SEND)
            continue;
        stuck = first->sighting;
        stuck.type = INSTR_NOTE_AWAIT;
        if (type != INSTR_NOTE_AWAIT)
            stuck.awaited = type == INSTR_NOTE_POST ? INSTR_AWAITS_RECEIVE : INSTR_AWAITS_SEND;
    }
    if (stuck.type)
        g_array_append_val(lookout->found, stuck);
}

/* Ends the stays in the innermost call. */
static void end_stays(Lookout *lookout, uint64_t end_ns, enum stay_end how)
{
    struct held *all = (struct held *)(void *)lookout->held->data;
    struct held *end = all + lookout->held->len, *first = end;
    uint32_t parts = 0;
    while (first > all && first[-1].depth == lookout->stack.depth)
        parts += completes(&(--first)->sighting);
    for (struct held *held = first; held < end; held++) {
        struct sighting *sighting = &held->sighting;
        bool ends_by_note =
            sighting->type == INSTR_NOTE_WAITED || sighting->type == INSTR_NOTE_BARRIER_ARRIVE;
        bool lacks_end = ends_by_note && how != STAY_UNFINISHED;
        sighting->stay.end_ns = lacks_end ? sighting->time_ns : end_ns;
        sighting->stay.end = lacks_end ? STAY_CUT : how;
        sighting->stay.parts = ends_by_note ? 1 : parts;
        if (sighting->type != INSTR_NOTE_AWAIT)
            g_array_append_val(lookout->found, *sighting);
    }
    if (how == STAY_UNFINISHED)
        add_stuck(lookout, first, end);
    g_array_set_size(lookout->held, (guint)(first - all));
}

static void close_call(Lookout *lookout, const struct event *event)
{
    bool is_last = event->kind == EVENT_UNFINISHED && !lookout->thread->node->tail_lost &&
                   event->time_ns >= thread_end_ns(lookout->thread);
    end_stays(lookout, event->time_ns,
              event->kind == EVENT_EXIT ? STAY_ENDED
              : is_last                 ? STAY_UNFINISHED
                                        : STAY_CUT);
    size_t depth = lookout->stack.depth;
    struct sighting *arrival = held_here(lookout, INSTR_NOTE_BARRIER_ARRIVE, depth - 1);
    if (arrival) {
        arrival->barrier.busy_ns += event->time_ns - lookout->stack.frames[depth].begin_ns;
        arrival->barrier.ready_ns = event->time_ns;
    }
}

bool lookout_read(Lookout *lookout, uint64_t until_ns, GArray *sightings)
{
    lookout->found = sightings;
    for (;;) {
        for (; lookout->next < lookout->count; lookout->next++) {
            const struct event *event = &lookout->events[lookout->next];
            if (event->time_ns > until_ns)
                return true;
            if (event_is_call(event)) {
                if (lookout->held->len && !event_opens(event))
                    close_call(lookout, event);
                call_stack_follow(&lookout->stack, event);
                lookout->blocked_since_ns = 0;
            } else if (event->kind == EVENT_NOTE) {
                read_note(lookout, event);
            }
        }
        lookout->next = 0;
        lookout->count = decoder_read(lookout->decoder, lookout->events, BATCH);
        if (!lookout->count)
            break;
        call_stack_reserve(&lookout->stack, lookout->count);
    }
    const struct node *node = lookout->thread->node;
    if (lookout->held->len && !node->tail_lost)
        end_stays(lookout, node->end_ns, STAY_UNFINISHED);
    return false;
}
