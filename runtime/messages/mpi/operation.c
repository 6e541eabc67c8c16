#include "operation.h"

#include "stock.h"

struct map requests, matched_messages;

static struct stock stock = EMPTY_STOCK;
static const struct operation blank;

bool operation_describe(struct operation *operation, enum instr_awaited kind, word communicator,
                        word rank, word tag)
{
    *operation = blank;
    struct communicator *in = communicator_use(communicator);
    if (!in)
        return false;
    bool any_rank = kind == INSTR_AWAITS_RECEIVE && (int)rank == abi.any_source;
    bool any_tag = kind == INSTR_AWAITS_RECEIVE && (int)tag == ANY_TAG;
    if (kind != INSTR_AWAITS_COLLECTIVE) {
        if ((!any_rank && (unsigned)rank >= (unsigned)in->peers) || (!any_tag && (int)tag < 0)) {
            communicator_release(in);
            return false;
        }
        operation->envelope.rank = any_rank ? INSTR_ANY : (int)rank;
        operation->is.peer = any_rank ? INSTR_ANY : communicator_peer(in, (int)rank);
        operation->is.tag = operation->envelope.tag = any_tag ? INSTR_ANY : (int)tag;
    }
    operation->communicator = in;
    operation->is.communicator = in->id;
    operation->is.awaited = kind;
    return true;
}

uint64_t operation_next_request(void)
{
    static uint64_t last;
    return ++last;
}

void operation_begin(struct operation *operation, bool has_request)
{
    struct instr_message *is = &operation->is;
    struct order *order = &operation->communicator->order;
    operation->is_active = true;
    operation->is_cancelled = false;
    if (is->awaited == INSTR_AWAITS_SEND) {
        is->request = has_request ? operation_next_request() : 0;
        is->sequence = is->communicator ? order_send(order, operation->envelope) : 0;
        note(INSTR_NOTE_SEND, is);
    } else {
        is->request = operation_next_request();
        operation->turn =
            is->communicator ? order_post(order, operation->envelope, is->request) : NULL;
        note(INSTR_NOTE_POST, is);
    }
}

void operation_fail(struct call *call, struct operation *operation)
{
    if (operation->is.sequence)
        order_unsend(&operation->communicator->order, operation->envelope);
    order_withdraw(operation->turn);
    operation->turn = NULL;
    operation->is_active = false;
    note_at_end(call, INSTR_NOTE_CANCELLED, &operation->is);
}

static void abandon(struct operation *operation)
{
    order_abandon(operation->turn);
    operation->turn = NULL;
}

/* Fills in what a receive or probe has found. False if that is no message. */
static bool read_status(const struct operation *operation, word status, struct envelope *from,
                        struct instr_message *is)
{
    const struct status_fields *fields = status_fields(status);
    *from = operation->lacks_status ? operation->envelope
                                    : (struct envelope){fields->source, fields->tag};
    if ((unsigned)from->rank >= (unsigned)operation->communicator->peers || from->tag < 0)
        return false;
    is->communicator = operation->is.communicator;
    is->peer = communicator_peer(operation->communicator, from->rank);
    is->tag = from->tag;
    is->request = operation->is.request;
    is->bytes = operation->lacks_status ? operation->is.bytes : status_bytes(status);
    return true;
}

void operation_note_found(struct call *call, struct operation *operation, word status)
{
    struct instr_message is;
    if (!read_status(operation, status, &operation->envelope, &is))
        return;
    /* Another thread may have taken the message since a plain probe found it. */
    bool is_sure = is.communicator && (is.request || !is_threaded);
    is.sequence = is_sure ? order_peek(&operation->communicator->order, operation->envelope) : 0;
    operation->is.peer = is.peer;
    operation->is.tag = is.tag;
    note_at_end(call, INSTR_NOTE_PROBED, &is);
}

static void end_receive(struct call *call, struct operation *operation, word status)
{
    struct envelope from;
    struct instr_message is;
    if (!read_status(operation, status, &from, &is))
        return abandon(operation);
    is.sequence = order_complete(operation->turn, from);
    operation->turn = NULL;
    note_at_end(call, INSTR_NOTE_RECEIVE, &is);
}

void operation_end(struct call *call, struct operation *operation, word status, int error)
{
    int was_cancelled = 0;
    if (unlikely(operation->is_cancelled))
        PMPI(Test_cancelled, status, &was_cancelled);
    operation->is_active = false;
    /* A receive whose buffer was too short has taken its message all the same. */
    if (unlikely(was_cancelled || (error != SUCCESS && error_class(error) != abi.truncated)))
        operation_fail(call, operation);
    else if (operation->is.awaited == INSTR_AWAITS_RECEIVE)
        end_receive(call, operation, status);
    else if (operation->is.awaited == INSTR_AWAITS_COLLECTIVE)
        note_at_end(call, INSTR_NOTE_COLLECTIVE_DONE, &operation->is);
    else if (operation->is.request)
        note_at_end(call, INSTR_NOTE_SENT, &operation->is);
}

struct operation *operation_find(const struct map *map, word handle)
{
    const uint64_t *place = map_find(map, handle);
    return place ? (struct operation *)*place : NULL;
}

void operation_free(struct operation *operation, struct map *map)
{
    if (operation->handle)
        map_take(map, operation->handle);
    abandon(operation);
    communicator_release(operation->communicator);
    stock_return(&stock, operation);
}

/* MPI gives one and the same handle to all operations that it has completed at once. */
static void displace(struct call *call, struct operation *earlier, struct map *map)
{
    earlier->handle = 0;
    if (earlier->is_claimed)
        return;
    earlier->is_cancelled = false;
    if (earlier->is_active && earlier->is.awaited != INSTR_AWAITS_RECEIVE)
        operation_end(call, earlier, 0, SUCCESS);
    operation_free(earlier, map);
}

void operation_keep(struct call *call, struct operation *operation, struct map *map, word place)
{
    struct operation *kept = stock_take(&stock, sizeof *kept);
    operation->handle = handle_at(place, 0);
    uint64_t *entry = kept && operation->handle ? map_add(map, operation->handle) : NULL;
    if (unlikely(!entry)) {
        abandon(operation);
        return communicator_release(operation->communicator);
    }
    struct operation *earlier = (struct operation *)*entry;
    *kept = *operation;
    *entry = (uint64_t)kept;
    if (earlier)
        displace(call, earlier, map);
}

int operation_started(struct call *call, struct operation *operation, int result)
{
    if (likely(result == SUCCESS)) {
        operation_keep(call, operation, &requests, *last_argument(call));
        return result;
    }
    if (operation->is_active)
        operation_fail(call, operation);
    communicator_release(operation->communicator);
    return result;
}
