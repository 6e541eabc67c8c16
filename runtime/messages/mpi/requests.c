/* The calls that start, complete, cancel and free requests. */
#include "memory.h"
#include "operation.h"

/* The requests that a call is given. */
struct batch {
    size_t count;
    word handles;
    struct operation **operations; /* NULL for those that are not ours, or not active */
    word statuses;
};

static struct batch batch_of(const struct call *call)
{
    const word *a = call->arguments;
    if (!(call->traits & (ANY | SOME | ALL)))
        return (struct batch){.count = a[0] != 0, .handles = a[0]};
    return (struct batch){.count = a[1] && (int)a[0] > 0 ? (unsigned)a[0] : 0, .handles = a[1]};
}

static struct operation *operation_at(const struct batch *batch, size_t index)
{
    return index < batch->count ? operation_find(&requests, handle_at(batch->handles, index))
                                : NULL;
}

int handle_start(struct call *call)
{
    struct batch batch = batch_of(call);
    for (size_t i = 0; i < batch.count; i++) {
        struct operation *operation = operation_at(&batch, i);
        if (operation && operation->is_persistent && !operation->is_active)
            operation_begin(operation, true);
    }
    return forward_in_order(call);
}

/* Returns how many it has found. */
static size_t claim(const struct batch *batch)
{
    size_t claimed = 0;
    for (size_t i = 0; i < batch->count; i++) {
        struct operation *operation = operation_at(batch, i);
        bool is_free = operation && operation->is_active && !operation->is_claimed;
        batch->operations[i] = is_free ? operation : NULL;
        if (is_free) {
            operation->is_claimed = true;
            claimed++;
        }
    }
    return claimed;
}

static void note_awaited(const struct batch *batch, size_t claimed)
{
    for (size_t i = 0, noted = 0; noted < claimed && noted < INSTR_MAX_AWAITS; i++) {
        if (!batch->operations[i])
            continue;
        struct instr_message *is = &batch->operations[i]->is;
        is->others = claimed - ++noted;
        note(INSTR_NOTE_AWAIT, is);
    }
}

static void complete(struct call *call, const struct batch *batch, size_t index,
                     size_t status_index, int result)
{
    struct operation *operation = index < batch->count ? batch->operations[index] : NULL;
    if (!operation)
        return;
    word status = batch->statuses + status_index * abi.status_size;
    if (unlikely(result != SUCCESS)) {
        int class = error_class(result);
        if (class == abi.in_status)
            result = status_fields(status)->error;
        /* Otherwise the call itself was refused, unless the request is gone. */
        else if (class != abi.truncated && handle_at(batch->handles, index) == operation->handle)
            return;
        if (error_class(result) == abi.pending)
            return;
    }
    operation_end(call, operation, status, result);
}

static void complete_all_done(struct call *call, const struct batch *batch, int result)
{
    const word *a = call->arguments;
    bool has_flag = call->traits & IMMEDIATE && !(call->traits & SOME);
    const int *flag = has_flag ? (const int *)last_argument(call)[-1] : NULL;
    if (has_flag && (!flag || (!*flag && result == SUCCESS)))
        return;
    if (call->traits & ANY) {
        if (a[2])
            complete(call, batch, *(const unsigned *)a[2], 0, result);
    } else if (call->traits & SOME) {
        bool has_list = result == SUCCESS || error_class(result) == abi.in_status;
        for (int i = 0; has_list && i < *(const int *)a[2]; i++)
            complete(call, batch, ((const unsigned *)a[3])[i], (size_t)i, result);
    } else {
        for (size_t i = 0; i < batch->count; i++)
            complete(call, batch, i, i, result);
    }
}

static void unclaim(const struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        struct operation *operation = batch->operations[i];
        if (!operation)
            continue;
        operation->is_claimed = false;
        if (!operation->handle || (!operation->is_active && !operation->is_persistent))
            operation_free(operation, &requests);
    }
}

/* `room` has space for an operation and a status for each request. */
static int complete_in(struct call *call, struct batch *batch, void *room)
{
    batch->operations = room;
    size_t claimed = claim(batch);
    if (!claimed)
        return forward(call);
    if (!(call->traits & IMMEDIATE))
        note_awaited(batch, claimed);
    batch->statuses = ensure_status(call, batch->operations + batch->count);
    int result = forward(call);
    if (batch->statuses)
        complete_all_done(call, batch, result);
    unclaim(batch);
    return result;
}

HOT_HANDLER int handle_completion(struct call *call)
{
    enum {
        BYTES_EACH = sizeof(void *) + sizeof(struct status),
        MOST_ON_STACK = 16,
    };
    struct batch batch = batch_of(call);
    if (batch.count <= MOST_ON_STACK) {
        word room[MOST_ON_STACK * BYTES_EACH / sizeof(word)];
        return complete_in(call, &batch, room);
    }

    /* The last room is kept, since a program may poll a long list. */
    static struct room {
        void *start;
        size_t size;
    } kept;
    struct room room = kept;
    size_t size = batch.count * BYTES_EACH;
    if (!room.start || room.size < size) {
        room = (struct room){memory_resize(room.start, room.size, size), size};
        if (!room.start) {
            follows_messages = false;
            return forward(call);
        }
    }
    kept = (struct room){0};
    int result = complete_in(call, &batch, room.start);
    if (kept.start)
        sys(SYS_munmap, kept.start, kept.size);
    kept = room;
    return result;
}

int handle_cancel(struct call *call)
{
    struct batch batch = batch_of(call);
    struct operation *operation = operation_at(&batch, 0);
    if (operation && operation->is_active) {
        operation->is_cancelled = true;
        order_doubt(operation->turn);
    }
    return forward_in_order(call);
}

int handle_request_free(struct call *call)
{
    struct batch batch = batch_of(call);
    struct operation *operation = operation_at(&batch, 0);
    if (!operation || operation->is_claimed)
        return forward(call);
    /* This is the last chance to learn what has become of it. */
    struct status status;
    int is_done = 0;
    if (operation->is_active && (operation->turn || operation->is_cancelled) &&
        PMPI(Request_get_status, operation->handle, &is_done, &status) == SUCCESS && is_done)
        operation_end(call, operation, (word)&status, SUCCESS);
    operation_free(operation, &requests);
    return forward(call);
}
