/*
 * Sends, receives and probes. Among threads, only the lock can tell in which order MPI sees them,
 * and it cannot be held while a call blocks. So there a blocking call is made as its immediate form
 * and a wait, which means the same.
 */
#include "memory.h"
#include "operation.h"

#include <limits.h>

enum {
    BUFFER,
    COUNT,
    TYPE,
    RANK,
    TAG,
    COMMUNICATOR,
};

static int wait_for(word *request, word status)
{
    calls_unlock();
    int result = PMPI(Wait, request, status);
    calls_lock();
    return result;
}

/* Whether a receive must stay as it is, because a wait would give its error to another handler. */
static bool stays_blocking(const struct operation *operation, word communicator)
{
    if (!operation->is_active || operation->is.awaited != INSTR_AWAITS_RECEIVE ||
        !abi.waits_fail_in_world || handle_of(communicator) == abi.world)
        return false;
    word own = 0, of_world = 0;
    PMPI(Comm_get_errhandler, communicator, &own);
    PMPI(Comm_get_errhandler, abi.world, &of_world);
    bool differs = own != of_world;
    PMPI(Errhandler_free, &own);
    PMPI(Errhandler_free, &of_world);
    if (differs)
        order_loosen(operation->turn);
    return differs;
}

static int block(struct call *call, const struct operation *operation, word status)
{
    if (likely(!is_threaded) || stays_blocking(operation, call->arguments[COMMUNICATOR]))
        return forward(call);
    const word *a = call->arguments;
    word request = 0;
    int result =
        real[call->function + ROWS_TO_IMMEDIATE](a[0], a[1], a[2], a[3], a[4], a[5], &request);
    return result == SUCCESS ? wait_for(&request, status) : result;
}

static int transfer(struct call *call, struct operation *operation)
{
    operation->is_persistent = call->traits & PERSISTENT;
    if (!operation->is_persistent)
        operation_begin(operation, call->traits & IMMEDIATE);
    if (call->traits & (IMMEDIATE | PERSISTENT))
        return operation_started(call, operation, forward_in_order(call));
    struct status spare;
    word status =
        operation->is.awaited == INSTR_AWAITS_RECEIVE ? ensure_status(call, &spare) : abi.no_status;
    int result = block(call, operation, status);
    operation_end(call, operation, status, result);
    communicator_release(operation->communicator);
    return result;
}

static bool describe_send(const struct call *call, struct operation *send, word communicator)
{
    const word *a = call->arguments;
    if (!operation_describe(send, INSTR_AWAITS_SEND, communicator, a[RANK], a[TAG]))
        return false;
    send->is.bytes = bytes_of(count_of(call, a[COUNT]), a[TYPE]);
    send->is.flags = call->traits & (SYNCHRONOUS | BUFFERED);
    return true;
}

HOT_HANDLER int handle_send(struct call *call)
{
    struct operation send;
    return describe_send(call, &send, call->arguments[COMMUNICATOR]) ? transfer(call, &send)
                                                                     : forward(call);
}

HOT_HANDLER int handle_receive(struct call *call)
{
    const word *a = call->arguments;
    struct operation receive;
    return operation_describe(&receive, INSTR_AWAITS_RECEIVE, a[COMMUNICATOR], a[RANK], a[TAG])
               ? transfer(call, &receive)
               : forward(call);
}

/* The receiving half of an exchange. */
struct inward {
    word arguments[COMMUNICATOR + 1];
    word status;
    bool is_large, stays_blocking;
};

static int receive_half(const struct inward *in, enum function_number function, word last)
{
    const word *a = in->arguments;
    return real[function + in->is_large](a[0], a[1], a[2], a[3], a[4], a[5], last);
}

static int exchange_in_halves(const word *out, const struct inward *in)
{
    word sending = 0, receiving = 0;
    int result = in->stays_blocking ? SUCCESS : receive_half(in, FUNCTION_Irecv, (word)&receiving);
    if (result != SUCCESS)
        return result;
    result = real[FUNCTION_Isend + in->is_large](out[BUFFER], out[COUNT], out[TYPE], out[RANK],
                                                 out[TAG], in->arguments[COMMUNICATOR], &sending);
    if (result != SUCCESS) {
        if (receiving) {
            PMPI(Cancel, &receiving);
            wait_for(&receiving, in->status);
        }
        return result;
    }
    calls_unlock();
    result = receiving ? PMPI(Wait, &receiving, in->status)
                       : receive_half(in, FUNCTION_Recv, in->status);
    calls_lock();
    int sent = wait_for(&sending, abi.no_status);
    return result == SUCCESS ? sent : result;
}

/* Sends a packed copy, as MPI itself does. False, with nothing done, if that cannot be made. */
static bool replace_in_halves(const struct call *call, const struct inward *in, int *result)
{
    const word *a = call->arguments;
    bool is_large = in->is_large;
    word communicator = in->arguments[COMMUNICATOR];
    uint64_t bytes = bytes_of(count_of(call, a[COUNT]), a[TYPE]), room = 0, size = 0;
    if (!bytes) {
        *result = exchange_in_halves(a, in);
        return true;
    }
    if (!is_large && bytes > INT_MAX)
        return false;
    real[FUNCTION_Pack_size + is_large](a[COUNT], a[TYPE], communicator, &room);
    void *copy = memory_map(room);
    if (!copy)
        return false;
    *result = real[FUNCTION_Pack + is_large](a[BUFFER], a[COUNT], a[TYPE], copy, room, &size,
                                             communicator);
    if (*result == SUCCESS)
        *result = exchange_in_halves((word[]){(word)copy, size, abi.packed, a[RANK], a[TAG]}, in);
    sys(SYS_munmap, copy, room);
    return true;
}

static int exchange(struct call *call, const struct inward *in)
{
    int result;
    if (!(call->traits & IN_ONE_BUFFER))
        return is_threaded ? exchange_in_halves(call->arguments, in) : forward(call);
    if (is_threaded && replace_in_halves(call, in, &result))
        return result;
    /* Open MPI may make it a call of PMPI_Sendrecv. */
    ignores_calls = true;
    result = forward(call);
    ignores_calls = false;
    return result;
}

HOT_HANDLER int handle_exchange(struct call *call)
{
    const word *a = call->arguments, *last = last_argument(call);
    const word *data = call->traits & IN_ONE_BUFFER ? a : a + TAG + 1;
    struct inward inward = {{data[BUFFER], data[COUNT], data[TYPE], last[-3], last[-2], last[-1]},
                            .is_large = call->traits & LARGE};
    const word *in = inward.arguments;
    struct operation send, receive;
    bool sends = describe_send(call, &send, in[COMMUNICATOR]);
    bool receives =
        operation_describe(&receive, INSTR_AWAITS_RECEIVE, in[COMMUNICATOR], in[RANK], in[TAG]);
    if (!sends && !receives)
        return forward(call);
    if (sends)
        operation_begin(&send, false);
    if (receives)
        operation_begin(&receive, true);

    struct status spare;
    if (!(call->traits & IMMEDIATE)) {
        inward.status = ensure_status(call, &spare);
        inward.stays_blocking = is_threaded && stays_blocking(&receive, in[COMMUNICATOR]);
    }
    int result = call->traits & IMMEDIATE ? forward_in_order(call) : exchange(call, &inward);
    if (sends)
        operation_end(call, &send, 0, result);
    communicator_release(send.communicator);
    if (receives && call->traits & IMMEDIATE) {
        receive.lacks_status = true; /* MPICH fills none in */
        receive.is.bytes = bytes_of(count_of(call, in[COUNT]), in[TYPE]);
        return operation_started(call, &receive, result);
    }
    if (receives)
        operation_end(call, &receive, inward.status, result);
    communicator_release(receive.communicator);
    return result;
}

/* A probe's arguments are the source, the tag, the communicator and, if immediate, the flag. */
static bool describe_probe(const struct call *call, struct operation *probe)
{
    const word *a = call->arguments;
    return operation_describe(probe, INSTR_AWAITS_RECEIVE, a[2], a[0], a[1]);
}

static bool has_found(const struct call *call, int result)
{
    return result == SUCCESS && (!(call->traits & IMMEDIATE) || *(int *)call->arguments[3]);
}

int handle_probe(struct call *call)
{
    struct operation probe;
    if (!describe_probe(call, &probe))
        return forward(call);
    if (!(call->traits & IMMEDIATE))
        note(INSTR_NOTE_AWAIT, &probe.is);
    struct status spare;
    word status = ensure_status(call, &spare);
    int result = forward(call);
    if (has_found(call, result))
        operation_note_found(call, &probe, status);
    communicator_release(probe.communicator);
    return result;
}

static int match(struct call *call)
{
    if (!is_threaded || call->traits & IMMEDIATE)
        return forward_in_order(call);
    const word *a = call->arguments;
    int is_found = 0, result;
    while ((result = PMPI(Improbe, a[0], a[1], a[2], &is_found, a[3], a[4])) == SUCCESS &&
           !is_found) {
        calls_unlock();
        sys(SYS_sched_yield);
        calls_lock();
    }
    return result;
}

/* It takes its message at the moment when it finds it, as a receive that is posted then would. */
int handle_matched_probe(struct call *call)
{
    struct operation probe;
    if (!describe_probe(call, &probe))
        return forward(call);
    if (!(call->traits & IMMEDIATE)) {
        probe.is.request = operation_next_request();
        note(INSTR_NOTE_POST, &probe.is);
    }
    struct status spare;
    word status = ensure_status(call, &spare);
    int result = match(call);
    if (!has_found(call, result)) {
        communicator_release(probe.communicator);
        return result;
    }
    if (call->traits & IMMEDIATE) {
        probe.is.request = operation_next_request();
        note(INSTR_NOTE_POST, &probe.is);
    }
    operation_note_found(call, &probe, status);
    if (probe.is.communicator)
        probe.turn = order_post(&probe.communicator->order, probe.envelope, probe.is.request);
    probe.is_active = true;
    operation_keep(call, &probe, &matched_messages, last_argument(call)[-1]);
    return result;
}

int handle_matched_receive(struct call *call)
{
    word message = last_argument(call)[-1];
    struct operation *found =
        message ? operation_find(&matched_messages, handle_at(message, 0)) : NULL;
    if (!found)
        return forward(call);
    struct operation receive = *found;
    found->communicator = NULL;
    found->turn = NULL;
    operation_free(found, &matched_messages);
    if (call->traits & IMMEDIATE)
        return operation_started(call, &receive, forward(call));
    note(INSTR_NOTE_AWAIT, &receive.is);
    struct status spare;
    word status = ensure_status(call, &spare);
    int result = forward(call);
    operation_end(call, &receive, status, result);
    communicator_release(receive.communicator);
    return result;
}
