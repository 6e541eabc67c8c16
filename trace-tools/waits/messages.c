#include "messages.h"

#include "keyed.h"
#include "rounds.h"

enum {
    MOST_HELD = 1 << 16 /* behind one send, since a freed request is never seen to complete */
};

/* A message of which something is still to come. */
struct flight {
    struct key key;
    struct message message;
    int32_t sender, receiver;
    uint64_t send_request, received_bytes;
    /* How far it is behind a send that may yet be cancelled, which would renumber it; or 0. */
    uint32_t held;
    bool holds_next;
};

/* A send that has moved up, and whose later notes still have its old sequence. */
struct moved_send {
    struct key key;
    uint64_t sequence;
};

/* A receive that has begun, or has ended and waits to be told its sequence. */
struct request {
    struct key key;
    struct stay posted;
    struct sighting receive;
};

struct matcher {
    const Trace *trace;
    const Ranks *ranks;
    message_consumer *consume;
    void *context;
    GHashTable *flights, *requests, *moved_sends;
};

Matcher *matcher_new(const Trace *trace, const Ranks *ranks, message_consumer *consume,
                     void *context)
{
    Matcher *matcher = g_new(Matcher, 1);
    *matcher = (Matcher){trace, ranks, consume, context, keyed_new(), keyed_new(), keyed_new()};
    return matcher;
}

static struct flight *find_flight(Matcher *matcher, struct rank own,
                                  const struct sighting *sighting)
{
    bool receives = sighting->type == INSTR_NOTE_RECEIVE || sighting->type == INSTR_NOTE_PROBED;
    int32_t sender = receives ? sighting->peer : (int32_t)own.rank;
    int32_t receiver = receives ? (int32_t)own.rank : sighting->peer;
    struct key key = KEY(sighting->sequence, BOTH(sender, receiver), BOTH(own.job, sighting->tag),
                         sighting->group);
    struct flight *flight = KEYED_ENTRY(struct flight, matcher->flights, key);
    flight->sender = sender;
    flight->receiver = receiver;
    flight->message.job = own.job;
    flight->message.tag = sighting->tag;
    flight->message.communicator = sighting->group;
    return flight;
}

static void give(Matcher *matcher, struct flight *flight)
{
    struct message *message = &flight->message;
    if (!message->from.thread) {
        message->from.node = ranks_node_number(matcher->ranks, message->job, flight->sender);
        message->bytes = flight->received_bytes;
    }
    if (!message->to.thread)
        message->to.node = ranks_node_number(matcher->ranks, message->job, flight->receiver);
    if (message->from.thread || message->to.thread)
        matcher->consume(matcher->context, message);
}

/* The one so much later on the same channel, if its send is known. */
static struct flight *neighbour(const Matcher *matcher, const struct flight *flight, int distance)
{
    struct key key = flight->key;
    key.words[0] += (uint64_t)distance;
    struct flight *found = key.words[0] ? keyed_find(matcher->flights, key) : NULL;
    return found && found->message.from.thread ? found : NULL;
}

static bool send_is_settled(const struct flight *flight)
{
    return flight->message.from.thread && flight->message.sent.end && !flight->held;
}

/* Also those that it has held. One with no sequence will never be more whole than it is. */
static void land_if_whole(Matcher *matcher, struct flight *flight)
{
    while (flight && (!flight->key.words[0] || send_is_settled(flight))) {
        struct flight *next = flight->holds_next ? neighbour(matcher, flight, 1) : NULL;
        flight->holds_next = false;
        if (!flight->key.words[0] || flight->message.to.thread) {
            give(matcher, flight);
            g_hash_table_remove(matcher->flights, flight);
        }
        if ((flight = next))
            flight->held = 0;
    }
}

static struct message_end end_of(const Matcher *matcher, const struct sighting *sighting)
{
    const struct thread *thread = trace_thread(matcher->trace, sighting->stay.thread);
    return (struct message_end){thread, thread->node->head.number, sighting->time_ns,
                                sighting->stay};
}

static struct key request_key(struct rank own, const struct sighting *sighting)
{
    return KEY(own.job, own.rank, sighting->request);
}

static void take_send(Matcher *matcher, struct rank own, const struct sighting *sighting)
{
    struct flight *flight = find_flight(matcher, own, sighting);
    flight->message.from = end_of(matcher, sighting);
    flight->message.bytes = sighting->bytes;
    flight->message.is_buffered = sighting->flags & INSTR_SEND_BUFFERED;
    flight->send_request = sighting->request;
    if (!sighting->request)
        flight->message.sent = sighting->stay;
    struct flight *before = neighbour(matcher, flight, -1);
    if (before && !send_is_settled(before) && before->held < MOST_HELD) {
        before->holds_next = true;
        flight->held = before->held + 1;
    }
    land_if_whole(matcher, flight);
}

/* For the note that completes or cancels it. */
static struct flight *find_ending_send(Matcher *matcher, struct rank own, struct sighting *sighting)
{
    struct moved_send *moved = g_hash_table_size(matcher->moved_sends)
                                   ? keyed_find(matcher->moved_sends, request_key(own, sighting))
                                   : NULL;
    if (moved) {
        sighting->sequence = moved->sequence;
        g_hash_table_remove(matcher->moved_sends, moved);
    }
    return find_flight(matcher, own, sighting);
}

static void take_sent(Matcher *matcher, struct rank own, struct sighting *sighting)
{
    struct flight *flight = find_ending_send(matcher, own, sighting);
    flight->message.sent = sighting->stay;
    land_if_whole(matcher, flight);
}

static void add_receive(Matcher *matcher, struct rank own, const struct sighting *sighting,
                        struct stay posted)
{
    struct flight *flight = find_flight(matcher, own, sighting);
    flight->message.to = end_of(matcher, sighting);
    flight->message.posted = posted;
    flight->received_bytes = sighting->bytes;
    land_if_whole(matcher, flight);
}

static void take_receive(Matcher *matcher, struct rank own, const struct sighting *sighting)
{
    struct request *request =
        KEYED_ENTRY(struct request, matcher->requests, request_key(own, sighting));
    if (sighting->type == INSTR_NOTE_POST) {
        request->posted = sighting->stay;
        return;
    }
    uint64_t sequence = sighting->sequence ? sighting->sequence : request->receive.sequence;
    if (sighting->type == INSTR_NOTE_RECEIVE)
        request->receive = *sighting;
    request->receive.sequence = sequence;
    if (!request->receive.type || (!sequence && sighting->request && sighting->group))
        return;
    add_receive(matcher, own, &request->receive, request->posted);
    g_hash_table_remove(matcher->requests, request);
}

static void take_probe(Matcher *matcher, struct rank own, const struct sighting *sighting)
{
    struct message *message = &find_flight(matcher, own, sighting)->message;
    if (!message->probed.end)
        message->probed = sighting->stay;
}

static void copy_send(struct flight *to, const struct flight *from)
{
    to->message.from = from->message.from;
    to->message.bytes = from->message.bytes;
    to->message.is_buffered = from->message.is_buffered;
    to->message.sent = from->message.sent;
    to->send_request = from->send_request;
}

/* The sends that have followed a cancelled one each move up by one. */
static void take_cancellation(Matcher *matcher, struct rank own, struct sighting *sighting)
{
    struct key key = request_key(own, sighting);
    g_hash_table_remove(matcher->requests, &key);
    if (!sighting->sequence)
        return;
    struct flight *first = find_ending_send(matcher, own, sighting), *last = first;
    if (first->message.from.thread && first->send_request != sighting->request)
        return;
    for (struct flight *next; (next = neighbour(matcher, last, 1)); last = next) {
        copy_send(last, next);
        if (!last->message.sent.end)
            KEYED_ENTRY(struct moved_send, matcher->moved_sends,
                        KEY(own.job, own.rank, last->send_request))
                ->sequence = last->key.words[0];
    }
    copy_send(last, &(struct flight){0});
    last->held = 0;
    land_if_whole(matcher, first);
}

/* A blocking send that has failed must not land before the note that says so. */
static bool fails_in_its_call(const struct sighting *send, const struct sighting *end)
{
    for (const struct sighting *later = send + 1;
         !send->request && later < end && later->stay.thread == send->stay.thread &&
         later->stay.begin_ns == send->stay.begin_ns;
         later++)
        if (later->type == INSTR_NOTE_CANCELLED && later->sequence)
            return true;
    return false;
}

/* As nearly all blocking receives do, which then need no entry among the requests. */
static bool ends_at_once(const struct sighting *post, const struct sighting *end)
{
    return post + 1 < end && post[1].type == INSTR_NOTE_RECEIVE &&
           post[1].request == post->request && post[1].sequence;
}

void matcher_take(Matcher *matcher, struct rank own, struct sighting *sightings, size_t count)
{
    for (struct sighting *sighting = sightings; sighting < sightings + count; sighting++) {
        uint32_t type = sighting->type;
        if (type == INSTR_NOTE_POST && ends_at_once(sighting, sightings + count)) {
            add_receive(matcher, own, sighting + 1, sighting->stay);
            sighting++;
            continue;
        }
        if (type == INSTR_NOTE_SEND && !fails_in_its_call(sighting, sightings + count))
            take_send(matcher, own, sighting);
        else if (type == INSTR_NOTE_SENT)
            take_sent(matcher, own, sighting);
        else if (type == INSTR_NOTE_POST || type == INSTR_NOTE_RECEIVE ||
                 type == INSTR_NOTE_SEQUENCE)
            take_receive(matcher, own, sighting);
        else if (type == INSTR_NOTE_PROBED && sighting->sequence)
            take_probe(matcher, own, sighting);
        else if (type == INSTR_NOTE_CANCELLED)
            take_cancellation(matcher, own, sighting);
    }
}

void matcher_finish(Matcher *matcher)
{
    g_autoptr(GPtrArray) requests = keyed_sorted(matcher->requests);
    FOR_EACH (struct request, request, requests) {
        struct rank own = {(uint32_t)request->key.words[0], (uint32_t)request->key.words[1]};
        if (request->receive.type)
            add_receive(matcher, own, &request->receive, request->posted);
    }
    g_autoptr(GPtrArray) flights = keyed_sorted(matcher->flights);
    FOR_EACH (struct flight, flight, flights)
        give(matcher, flight);
    g_hash_table_unref(matcher->flights);
    g_hash_table_unref(matcher->requests);
    g_hash_table_unref(matcher->moved_sends);
    g_free(matcher);
}

struct matching {
    Ranks *ranks;
    Matcher *matcher;
};

static void match(void *context, struct sighting *sightings, size_t count)
{
    const struct matching *matching = context;
    matcher_take(matching->matcher, ranks_take(matching->ranks, sightings, count), sightings,
                 count);
}

void messages_read_all(Trace *trace, Ranks *ranks, CallPaths *paths, message_consumer *consume,
                       void *context)
{
    struct matching matching = {ranks, matcher_new(trace, ranks, consume, context)};
    rounds_read(trace, MESSAGE_NOTE_GROUPS, paths, match, &matching);
    matcher_finish(matching.matcher);
}

bool message_end_is_in_focus(const Trace *trace, const CallPaths *paths,
                             const struct message_end *end)
{
    const struct focus *focus = &trace->focus;
    return end->thread && !end->thread->is_set_aside && end->time_ns >= focus->since_ns &&
           end->time_ns < focus->until_ns &&
           end->call.end_ns - end->call.begin_ns >= focus->min_duration_ns &&
           call_paths_find(paths, end->call.path)->is_in_focus;
}

struct arrows {
    const Trace *trace;
    const CallPaths *paths;
    message_consumer *consume;
    void *context;
};

static void give_if_shown(void *context, const struct message *message)
{
    const struct arrows *arrows = context;
    if (ranges_have(arrows->trace->focus.tags, (uint32_t)message->tag) &&
        message_end_is_in_focus(arrows->trace, arrows->paths, &message->from) &&
        message_end_is_in_focus(arrows->trace, arrows->paths, &message->to))
        arrows->consume(arrows->context, message);
}

void messages_read(Trace *trace, message_consumer *consume, void *context)
{
    if (!(trace->note_groups & MESSAGE_NOTE_GROUPS))
        return;
    g_autoptr(Ranks) ranks = ranks_new(trace);
    g_autoptr(CallPaths) paths = call_paths_new(trace);
    messages_read_all(trace, ranks, paths, give_if_shown,
                      &(struct arrows){trace, paths, consume, context});
}
