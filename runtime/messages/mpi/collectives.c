/* Collectives, among them the calls that derive a communicator from another. */
#include "operation.h"

/* How a count applies. */
enum spread {
    NOTHING,
    ONCE,
    EACH,         /* once for each peer */
    LISTED,       /* an array, by peer */
    LISTED_TYPES, /* so is the type */
    OWN_ENTRY,    /* of such an array */
};

/* What a member gives or gets, by the places of the arguments. */
struct side {
    enum spread spread;
    uint8_t buffer, count, type;
};

static const struct shape {
    struct side gives, gets;
} shapes[] = {
    [INSTR_OPERATION_BCAST] = {{ONCE, 0, 1, 2}, {ONCE, 0, 1, 2}},
    [INSTR_OPERATION_GATHER] = {{ONCE, 0, 1, 2}, {EACH, 3, 4, 5}},
    [INSTR_OPERATION_GATHERV] = {{ONCE, 0, 1, 2}, {LISTED, 3, 4, 6}},
    [INSTR_OPERATION_SCATTER] = {{EACH, 0, 1, 2}, {ONCE, 3, 4, 5}},
    [INSTR_OPERATION_SCATTERV] = {{LISTED, 0, 1, 3}, {ONCE, 4, 5, 6}},
    [INSTR_OPERATION_ALLGATHER] = {{ONCE, 0, 1, 2}, {EACH, 3, 4, 5}},
    [INSTR_OPERATION_ALLGATHERV] = {{ONCE, 0, 1, 2}, {LISTED, 3, 4, 6}},
    [INSTR_OPERATION_ALLTOALL] = {{EACH, 0, 1, 2}, {EACH, 3, 4, 5}},
    [INSTR_OPERATION_ALLTOALLV] = {{LISTED, 0, 1, 3}, {LISTED, 4, 5, 7}},
    [INSTR_OPERATION_ALLTOALLW] = {{LISTED_TYPES, 0, 1, 3}, {LISTED_TYPES, 4, 5, 7}},
    [INSTR_OPERATION_ALLREDUCE] = {{ONCE, 0, 2, 3}, {ONCE, 1, 2, 3}},
    [INSTR_OPERATION_REDUCE] = {{ONCE, 0, 2, 3}, {ONCE, 1, 2, 3}},
    [INSTR_OPERATION_REDUCE_SCATTER] = {{LISTED, 0, 2, 3}, {OWN_ENTRY, 1, 2, 3}},
    [INSTR_OPERATION_REDUCE_SCATTER_BLOCK] = {{EACH, 0, 2, 3}, {ONCE, 1, 2, 3}},
    [INSTR_OPERATION_SCAN] = {{ONCE, 0, 2, 3}, {ONCE, 1, 2, 3}},
    [INSTR_OPERATION_EXSCAN] = {{ONCE, 0, 2, 3}, {ONCE, 1, 2, 3}},
    [NEIGHBOUR_ALLGATHER] = {{ONCE, 0, 1, 2}, {EACH, 3, 4, 5}},
    [NEIGHBOUR_ALLGATHERV] = {{ONCE, 0, 1, 2}, {LISTED, 3, 4, 6}},
    [NEIGHBOUR_ALLTOALL] = {{EACH, 0, 1, 2}, {EACH, 3, 4, 5}},
    [NEIGHBOUR_ALLTOALLV] = {{LISTED, 0, 1, 3}, {LISTED, 4, 5, 7}},
    [NEIGHBOUR_ALLTOALLW] = {{LISTED_TYPES, 0, 1, 3}, {LISTED_TYPES, 4, 5, 7}},
};

static const enum instr_pattern patterns[] = {
#define PATTERN(constant, word, pattern) INSTR_##pattern,
    INSTR_COLLECTIVES(PATTERN)};

static int64_t listed_count(const struct call *call, word counts, int index)
{
    return call->traits & LARGE ? ((const int64_t *)counts)[index] : ((const int *)counts)[index];
}

static uint64_t side_bytes(const struct call *call, struct side side, int peers, int rank)
{
    word count = call->arguments[side.count], type = call->arguments[side.type];
    if (side.spread == ONCE || side.spread == EACH)
        return bytes_of(count_of(call, count), type) * (side.spread == EACH ? (uint64_t)peers : 1);
    if (!count || !type)
        return 0;
    if (side.spread == OWN_ENTRY)
        return bytes_of(listed_count(call, count, rank), type);
    uint64_t sum = 0;
    for (int i = 0; i < peers; i++) {
        int64_t items = listed_count(call, count, i);
        sum +=
            side.spread == LISTED ? (uint64_t)items : bytes_of(items, handle_at(type, (size_t)i));
    }
    return side.spread == LISTED ? bytes_of((int64_t)sum, type) : sum;
}

/* Under MPI_IN_PLACE a side's own count and type mean nothing, and the other side has them. */
static struct side resolved(const struct call *call, struct side side, struct side other)
{
    if (call->arguments[side.buffer] != abi.in_place || side.count == other.count)
        return side;
    if (side.spread == ONCE)
        other.spread = other.spread == EACH ? ONCE : OWN_ENTRY;
    return other;
}

static void count_neighbours(word handle, int rank, int *sources, int *destinations)
{
    int topology = UNDEFINED, is_weighted;
    *sources = *destinations = 0;
    PMPI(Topo_test, handle, &topology);
    if (topology == abi.cartesian) {
        PMPI(Cartdim_get, handle, sources);
        *destinations = *sources *= 2;
    } else if (topology == abi.graph) {
        PMPI(Graph_neighbors_count, handle, rank, sources);
        *destinations = *sources;
    } else if (topology != UNDEFINED) {
        PMPI(Dist_graph_neighbors_count, handle, sources, destinations, &is_weighted);
    }
}

/* `place` is that of the communicator among the arguments. A root stands before it. */
static void measure(const struct call *call, struct operation *operation, const word *place)
{
    const struct shape *shape = &shapes[call->traits >> DETAIL_SHIFT];
    struct communicator *in = operation->communicator;
    struct instr_message *is = &operation->is;
    if (shape->gives.spread == NOTHING)
        return;
    int sources = in->peers, destinations = in->peers;
    if (is->operation == INSTR_OPERATION_NEIGHBOURS)
        count_neighbours(*place, in->rank, &sources, &destinations);
    else if (shape->gives.count == shape->gets.count)
        destinations = in->size;

    bool gives = true, gets = true;
    enum instr_pattern pattern = patterns[is->operation];
    if (pattern == INSTR_ROOT_TO_ALL || pattern == INSTR_ALL_TO_ROOT) {
        int root = (int)place[-1];
        bool is_root = root == (in->has_two_groups ? abi.root : in->rank);
        bool is_leaf = (unsigned)root < (unsigned)in->peers;
        if (is_leaf)
            is->peer = communicator_peer(in, root);
        else if (is_root)
            is->peer = communicators_own_rank();
        gives = pattern == INSTR_ROOT_TO_ALL ? is_root : is_leaf;
        gets = pattern == INSTR_ROOT_TO_ALL ? is_leaf : is_root;
        gets &= !(is_root && is->operation == INSTR_OPERATION_BCAST);
    }
    if (gives)
        is->bytes =
            side_bytes(call, resolved(call, shape->gives, shape->gets), destinations, in->rank);
    if (gets)
        is->received_bytes =
            side_bytes(call, resolved(call, shape->gets, shape->gives), sources, in->rank);
}

static bool describe(const struct call *call, struct operation *operation, word handle,
                     enum instr_collective kind)
{
    if (!operation_describe(operation, INSTR_AWAITS_COLLECTIVE, handle, 0, 0))
        return false;
    struct communicator *in = operation->communicator;
    struct instr_message *is = &operation->is;
    is->peer = INSTR_NO_PEER;
    is->instance = in->id ? ++in->collectives : 0;
    is->request = call->traits & IMMEDIATE ? operation_next_request() : 0;
    is->tag = is->operation = kind;
    is->size = (uint64_t)communicator_size(in);
    is->flags = in->has_two_groups ? INSTR_TWO_GROUPS : 0;
    operation->is_active = true;
    return true;
}

static int finish(struct call *call, struct operation *operation, int result)
{
    /* A call that MPI has refused has met no other member's, and the next takes its instance. */
    if (unlikely(result != SUCCESS) && error_class(result) != abi.truncated) {
        operation->communicator->collectives -= operation->is.instance != 0;
        operation_fail(call, operation);
    }
    if (call->traits & IMMEDIATE)
        return operation_started(call, operation, result);
    communicator_release(operation->communicator);
    return result;
}

HOT_HANDLER int handle_collective(struct call *call)
{
    unsigned shape = call->traits >> DETAIL_SHIFT;
    const word *place = last_argument(call) - (call->traits & IMMEDIATE ? 1 : 0);
    struct operation operation;
    if (!describe(call, &operation, *place,
                  shape < INSTR_OPERATIONS ? shape : INSTR_OPERATION_NEIGHBOURS))
        return forward(call);
    measure(call, &operation, place);
    note(INSTR_NOTE_COLLECTIVE, &operation.is);
    return finish(call, &operation, forward(call));
}

int handle_derive(struct call *call)
{
    struct operation operation;
    if (!describe(call, &operation, call->arguments[0], INSTR_OPERATION_CREATE_HANDLE))
        return forward(call);
    note(INSTR_NOTE_COLLECTIVE, &operation.is);
    int result = forward(call);
    if (result == SUCCESS)
        communicator_derive(call, operation.communicator, operation.is.instance,
                            handle_at(call->arguments[call->traits >> DETAIL_SHIFT], 0));
    return finish(call, &operation, result);
}
