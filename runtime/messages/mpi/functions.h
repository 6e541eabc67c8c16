/*
 * The MPI functions that are traced: X(name, number of arguments, handler, traits).
 * Every argument of theirs is an integer, a handle or a pointer, and so fits one word.
 */
#ifndef RUNTIME_MESSAGES_MPI_FUNCTIONS_H
#define RUNTIME_MESSAGES_MPI_FUNCTIONS_H

#include "instr_message_notes.h"

enum trait {
    SYNCHRONOUS = INSTR_SEND_SYNCHRONOUS,
    BUFFERED = INSTR_SEND_BUFFERED,
    IMMEDIATE = 1 << 2,  /* it does not block */
    PERSISTENT = 1 << 3, /* it only prepares a request */
    LARGE = 1 << 4,      /* its counts have 64 bits */
    IN_ONE_BUFFER = 1 << 5,
    /* Which of several requests it deals with. */
    ANY = 1 << 6,
    SOME = 1 << 7,
    ALL = 1 << 8,
    /* A collective's shape, or the place of the argument that gets a new communicator. */
    DETAIL_SHIFT = 9,
};

#define DETAIL(number) ((number) << DETAIL_SHIFT)

/* Those of neighbours follow the shapes of enum instr_collective. */
enum {
    NEIGHBOUR_ALLGATHER = INSTR_OPERATIONS,
    NEIGHBOUR_ALLGATHERV,
    NEIGHBOUR_ALLTOALL,
    NEIGHBOUR_ALLTOALLV,
    NEIGHBOUR_ALLTOALLW,
};

/* clang-format off */
#define ALSO_LARGE(X, name, arity, handler, traits) \
    X(name, arity, handler, traits) X(name##_c, arity, handler, (traits) | LARGE)

/* The immediate form of a function stands this many rows after it. */
enum { ROWS_TO_IMMEDIATE = 2 };

#define SEND(X, name, immediate, traits) \
    ALSO_LARGE(X, name, 6, handle_send, traits) \
    ALSO_LARGE(X, immediate, 7, handle_send, (traits) | IMMEDIATE) \
    ALSO_LARGE(X, name##_init, 7, handle_send, (traits) | PERSISTENT)

#define COLLECTIVE(X, name, arity, immediate, one_more, shape) \
    ALSO_LARGE(X, name, arity, handle_collective, DETAIL(shape)) \
    ALSO_LARGE(X, immediate, one_more, handle_collective, DETAIL(shape) | IMMEDIATE)

#define TRACED_FUNCTIONS(X) \
    X(Init, 2, handle_init, 0) \
    X(Init_thread, 4, handle_init, 0) \
    X(Finalize, 0, handle_finalize, 0) \
    \
    SEND(X, Send, Isend, 0) \
    SEND(X, Ssend, Issend, SYNCHRONOUS) \
    SEND(X, Bsend, Ibsend, BUFFERED) \
    SEND(X, Rsend, Irsend, 0) \
    ALSO_LARGE(X, Recv, 7, handle_receive, 0) \
    ALSO_LARGE(X, Irecv, 7, handle_receive, IMMEDIATE) \
    ALSO_LARGE(X, Recv_init, 7, handle_receive, PERSISTENT) \
    ALSO_LARGE(X, Sendrecv, 12, handle_exchange, 0) \
    ALSO_LARGE(X, Isendrecv, 12, handle_exchange, IMMEDIATE) \
    ALSO_LARGE(X, Sendrecv_replace, 9, handle_exchange, IN_ONE_BUFFER) \
    ALSO_LARGE(X, Isendrecv_replace, 9, handle_exchange, IN_ONE_BUFFER | IMMEDIATE) \
    X(Probe, 4, handle_probe, 0) \
    X(Iprobe, 5, handle_probe, IMMEDIATE) \
    X(Mprobe, 5, handle_matched_probe, 0) \
    X(Improbe, 6, handle_matched_probe, IMMEDIATE) \
    ALSO_LARGE(X, Mrecv, 5, handle_matched_receive, 0) \
    ALSO_LARGE(X, Imrecv, 5, handle_matched_receive, IMMEDIATE) \
    \
    X(Start, 1, handle_start, 0) \
    X(Startall, 2, handle_start, ALL) \
    X(Wait, 2, handle_completion, 0) \
    X(Waitany, 4, handle_completion, ANY) \
    X(Waitsome, 5, handle_completion, SOME) \
    X(Waitall, 3, handle_completion, ALL) \
    X(Test, 3, handle_completion, IMMEDIATE) \
    X(Testany, 5, handle_completion, IMMEDIATE | ANY) \
    X(Testsome, 5, handle_completion, IMMEDIATE | SOME) \
    X(Testall, 4, handle_completion, IMMEDIATE | ALL) \
    X(Cancel, 1, handle_cancel, 0) \
    X(Request_free, 1, handle_request_free, 0) \
    X(Request_get_status, 3, forward, 0) \
    \
    X(Barrier, 1, handle_collective, DETAIL(INSTR_OPERATION_BARRIER)) \
    X(Ibarrier, 2, handle_collective, DETAIL(INSTR_OPERATION_BARRIER) | IMMEDIATE) \
    COLLECTIVE(X, Bcast, 5, Ibcast, 6, INSTR_OPERATION_BCAST) \
    COLLECTIVE(X, Gather, 8, Igather, 9, INSTR_OPERATION_GATHER) \
    COLLECTIVE(X, Gatherv, 9, Igatherv, 10, INSTR_OPERATION_GATHERV) \
    COLLECTIVE(X, Scatter, 8, Iscatter, 9, INSTR_OPERATION_SCATTER) \
    COLLECTIVE(X, Scatterv, 9, Iscatterv, 10, INSTR_OPERATION_SCATTERV) \
    COLLECTIVE(X, Allgather, 7, Iallgather, 8, INSTR_OPERATION_ALLGATHER) \
    COLLECTIVE(X, Allgatherv, 8, Iallgatherv, 9, INSTR_OPERATION_ALLGATHERV) \
    COLLECTIVE(X, Alltoall, 7, Ialltoall, 8, INSTR_OPERATION_ALLTOALL) \
    COLLECTIVE(X, Alltoallv, 9, Ialltoallv, 10, INSTR_OPERATION_ALLTOALLV) \
    COLLECTIVE(X, Alltoallw, 9, Ialltoallw, 10, INSTR_OPERATION_ALLTOALLW) \
    COLLECTIVE(X, Allreduce, 6, Iallreduce, 7, INSTR_OPERATION_ALLREDUCE) \
    COLLECTIVE(X, Reduce, 7, Ireduce, 8, INSTR_OPERATION_REDUCE) \
    COLLECTIVE(X, Reduce_scatter, 6, Ireduce_scatter, 7, INSTR_OPERATION_REDUCE_SCATTER) \
    COLLECTIVE(X, Reduce_scatter_block, 6, Ireduce_scatter_block, 7, \
               INSTR_OPERATION_REDUCE_SCATTER_BLOCK) \
    COLLECTIVE(X, Scan, 6, Iscan, 7, INSTR_OPERATION_SCAN) \
    COLLECTIVE(X, Exscan, 6, Iexscan, 7, INSTR_OPERATION_EXSCAN) \
    COLLECTIVE(X, Neighbor_allgather, 7, Ineighbor_allgather, 8, NEIGHBOUR_ALLGATHER) \
    COLLECTIVE(X, Neighbor_allgatherv, 8, Ineighbor_allgatherv, 9, NEIGHBOUR_ALLGATHERV) \
    COLLECTIVE(X, Neighbor_alltoall, 7, Ineighbor_alltoall, 8, NEIGHBOUR_ALLTOALL) \
    COLLECTIVE(X, Neighbor_alltoallv, 9, Ineighbor_alltoallv, 10, NEIGHBOUR_ALLTOALLV) \
    COLLECTIVE(X, Neighbor_alltoallw, 9, Ineighbor_alltoallw, 10, NEIGHBOUR_ALLTOALLW) \
    \
    X(Comm_dup, 2, handle_derive, DETAIL(1)) \
    X(Comm_dup_with_info, 3, handle_derive, DETAIL(2)) \
    X(Comm_idup, 3, handle_derive, DETAIL(1) | IMMEDIATE) \
    X(Comm_idup_with_info, 4, handle_derive, DETAIL(2) | IMMEDIATE) \
    X(Comm_split, 4, handle_derive, DETAIL(3)) \
    X(Comm_split_type, 5, handle_derive, DETAIL(4)) \
    X(Comm_create, 3, handle_derive, DETAIL(2)) \
    X(Cart_create, 6, handle_derive, DETAIL(5)) \
    X(Cart_sub, 3, handle_derive, DETAIL(2)) \
    X(Graph_create, 6, handle_derive, DETAIL(5)) \
    X(Dist_graph_create, 9, handle_derive, DETAIL(8)) \
    X(Dist_graph_create_adjacent, 10, handle_derive, DETAIL(9)) \
    X(Intercomm_merge, 3, handle_derive, DETAIL(2)) \
    X(Comm_create_group, 4, handle_create_group, 0) \
    X(Intercomm_create, 6, handle_create_bridge, 0) \
    X(Comm_set_name, 2, handle_set_name, 0) \
    X(Comm_free, 1, handle_free, 0) \
    X(Comm_disconnect, 1, handle_free, 0) \
    \
    X(Abort, 2, forward, 0) \
    X(Buffer_detach, 2, forward, 0) \
    X(Comm_spawn, 8, forward, 0) \
    X(Comm_spawn_multiple, 9, forward, 0) \
    X(Comm_accept, 5, forward, 0) \
    X(Comm_connect, 5, forward, 0) \
    X(Win_create, 6, forward, 0) \
    X(Win_allocate, 6, forward, 0) \
    X(Win_allocate_shared, 6, forward, 0) \
    X(Win_create_dynamic, 3, forward, 0) \
    X(Win_free, 1, forward, 0) \
    X(Win_fence, 2, forward, 0) \
    X(Win_post, 3, forward, 0) \
    X(Win_start, 3, forward, 0) \
    X(Win_complete, 1, forward, 0) \
    X(Win_wait, 1, forward, 0) \
    X(Win_lock, 4, forward, 0) \
    X(Win_lock_all, 2, forward, 0) \
    X(Win_unlock, 2, forward, 0) \
    X(Win_unlock_all, 1, forward, 0) \
    X(Win_flush, 2, forward, 0) \
    X(Win_flush_all, 1, forward, 0) \
    X(Win_flush_local, 2, forward, 0) \
    X(Win_flush_local_all, 1, forward, 0) \
    X(Put, 8, forward, 0) \
    X(Get, 8, forward, 0) \
    X(Accumulate, 9, forward, 0) \
    X(Get_accumulate, 12, forward, 0) \
    X(Fetch_and_op, 7, forward, 0) \
    X(Compare_and_swap, 7, forward, 0) \
    X(File_open, 5, forward, 0) \
    X(File_close, 1, forward, 0) \
    X(File_sync, 1, forward, 0) \
    X(File_set_view, 6, forward, 0) \
    X(File_read, 5, forward, 0) \
    X(File_read_all, 5, forward, 0) \
    X(File_read_at, 6, forward, 0) \
    X(File_read_at_all, 6, forward, 0) \
    X(File_read_ordered, 5, forward, 0) \
    X(File_read_shared, 5, forward, 0) \
    X(File_write, 5, forward, 0) \
    X(File_write_all, 5, forward, 0) \
    X(File_write_at, 6, forward, 0) \
    X(File_write_at_all, 6, forward, 0) \
    X(File_write_ordered, 5, forward, 0) \
    X(File_write_shared, 5, forward, 0)

/* Those that we only call. */
#define USED_FUNCTIONS(X) \
    X(Cartdim_get) X(Comm_create_keyval) X(Comm_group) X(Comm_rank) X(Comm_remote_group) \
    X(Comm_set_attr) X(Comm_size) \
    X(Comm_get_errhandler) X(Errhandler_free) X(Comm_test_inter) X(Dist_graph_neighbors_count) X(Error_class) \
    X(Get_count) X(Get_elements_x) X(Graph_neighbors_count) X(Group_free) X(Group_size) \
    X(Group_translate_ranks) X(Pack) X(Pack_c) X(Pack_size) X(Pack_size_c) X(Query_thread) \
    X(Test_cancelled) X(Topo_test) X(Type_size_x)
/* clang-format on */

enum function_number {
#define FUNCTION_NUMBER(name, ...) FUNCTION_##name,
    TRACED_FUNCTIONS(FUNCTION_NUMBER) USED_FUNCTIONS(FUNCTION_NUMBER) FUNCTIONS
};

#endif
