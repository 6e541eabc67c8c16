/*
 * The notes on messages. An MPI call is an ordinary call, named MPI_Send and so on, with these
 * inside it. A note is the fields that INSTR_MESSAGE_FIELDS lists for its type, each a varint.
 *
 * - `peer` is a rank in MPI_COMM_WORLD, whatever the communicator. It and `tag` go through
 *   instr_zigzag. Nothing is noted of a message to or from MPI_PROC_NULL.
 * - `communicator` is the same in all members and in no other communicator, also of the same split.
 * - A channel is a communicator, a sender, a receiver and a tag. `sequence` counts a channel's
 *   messages from 1, in the order in which MPI matches them. Both ends count by themselves, also
 *   while their notes are dropped, so a send and a receive are one message exactly if channel and
 *   sequence are equal. A sequence of 0 is not known, and pairs with nothing.
 * - `request` numbers a node's receives and non-blocking operations from 1, across its threads.
 *   Each start of a persistent request has a new one. It is 0 in other operations.
 */
#ifndef INSTR_MESSAGE_NOTES_H
#define INSTR_MESSAGE_NOTES_H

#include "instr_format.h"

/* A rank's first process has the rank as its node number, and each further one has this much more.
 * So no two hosts choose the same number. `ranks` is 0 where the launcher does not tell it. */
static inline uint32_t instr_rank_stride(uint32_t ranks)
{
    return ranks ? ranks : 1000000;
}

enum instr_message_note {
    /* This node is rank `peer` of `size`. At the end of MPI_Init, and again in MPI_Finalize. */
    INSTR_NOTE_WORLD = INSTR_MESSAGE_NOTES,
    /* This node is member `position` of a new communicator, made from `parent` or from 0. */
    INSTR_NOTE_COMMUNICATOR,
    INSTR_NOTE_COMMUNICATOR_NAME, /* the rest is the name, with no terminator */
    /* The peer's clock read `peer_ns` while this node's was between the other two. These are the
     * nodes' own times, as in their event blocks. In MPI_Init and MPI_Finalize, or in neither. */
    INSTR_NOTE_CLOCK,

    /* These four stand at the start of a call, before it can block. */
    INSTR_NOTE_SEND,
    INSTR_NOTE_POST, /* a receive begins, blocking or not; so does a matched probe */
    /* `instance` counts the communicator's collectives from 1. `peer` is the root, or none. `bytes`
     * is what this member gives, and `received_bytes` what it gets. */
    INSTR_NOTE_COLLECTIVE,
    /* A wait or probe is about to block for this, and for `others` that follow or are not noted. */
    INSTR_NOTE_AWAIT,

    /* These five stand at the end of the call that learns of them, which may be another thread's.
     */
    INSTR_NOTE_SENT, /* a non-blocking send is complete; a blocking one ends with its call */
    INSTR_NOTE_RECEIVE,
    INSTR_NOTE_PROBED,          /* a probe has found this message; a receive of it comes later */
    INSTR_NOTE_COLLECTIVE_DONE, /* of a non-blocking one; a blocking one ends with its call */
    /* The operation was cancelled, or has failed. If it has a sequence it is a send, whose SEND is
     * void: the sends noted on its channel since then have a sequence that is one too high. Inside
     * a collective's call, MPI has refused that, and the next one has the same instance. */
    INSTR_NOTE_CANCELLED,

    /* The sequence that a RECEIVE lacked, because a receive with wildcards that was posted before
     * it had yet to complete. */
    INSTR_NOTE_SEQUENCE,
    INSTR_END_OF_MESSAGE_NOTES
};

#define INSTR_MESSAGE_FIELDS(NOTE, F)                                                             \
    NOTE(WORLD, F(peer) F(size))                                                                  \
    NOTE(COMMUNICATOR, F(communicator) F(parent) F(size) F(position) F(flags))                    \
    NOTE(COMMUNICATOR_NAME, F(communicator))                                                      \
    NOTE(CLOCK, F(peer) F(before_ns) F(peer_ns) F(after_ns))                                      \
    NOTE(SEND, F(communicator) F(peer) F(tag) F(request) F(sequence) F(bytes) F(flags))           \
    NOTE(POST, F(communicator) F(peer) F(tag) F(request))                                         \
    NOTE(COLLECTIVE, F(communicator) F(peer) F(instance) F(request) F(operation) F(size) F(bytes) \
                         F(received_bytes) F(flags))                                              \
    NOTE(AWAIT, F(communicator) F(peer) F(tag) F(request) F(awaited) F(others))                   \
    NOTE(SENT, F(communicator) F(peer) F(tag) F(request) F(sequence))                             \
    NOTE(RECEIVE, F(communicator) F(peer) F(tag) F(request) F(sequence) F(bytes))                 \
    NOTE(PROBED, F(communicator) F(peer) F(tag) F(request) F(sequence) F(bytes))                  \
    NOTE(COLLECTIVE_DONE, F(communicator) F(peer) F(instance) F(request) F(operation) F(size)     \
                              F(bytes) F(received_bytes) F(flags))                                \
    NOTE(CANCELLED, F(communicator) F(peer) F(tag) F(request) F(sequence))                        \
    NOTE(SEQUENCE, F(request) F(sequence))

enum {
    INSTR_ANY = -1,     /* a peer or tag in POST, AWAIT and CANCELLED */
    INSTR_NO_PEER = -2, /* no root, or a process of another job */
    /* One whose making was not seen. Its messages and collectives have no sequence or instance. */
    INSTR_UNKNOWN_COMMUNICATOR = 0,
    INSTR_WORLD = 1,
    INSTR_MAX_AWAITS = 8, /* in one call */
};

enum instr_message_flags {
    INSTR_SEND_SYNCHRONOUS = 1, /* it cannot complete before its receive has begun */
    INSTR_SEND_BUFFERED = 2,    /* it never waits for its receive */
    /* Of an intercommunicator. `size` and `position` count both groups, and a collective's members
     * depend on the other group alone. */
    INSTR_TWO_GROUPS = 4,
};

enum instr_awaited {
    INSTR_AWAITS_RECEIVE,
    INSTR_AWAITS_SEND,
    INSTR_AWAITS_COLLECTIVE, /* `peer` is its root, and `tag` its operation */
};

/* Who cannot finish before who has begun. That holds for a barrier, and else where bytes move. */
enum instr_pattern {
    INSTR_ALL_TO_ALL,
    INSTR_ROOT_TO_ALL,
    INSTR_ALL_TO_ROOT,
    INSTR_PREFIX, /* a member needs those at lower positions */
    INSTR_LOOSE,  /* members may wait for one another, but none is sure to */
};

/* New ones go last. */
#define INSTR_COLLECTIVES(X)                                    \
    X(BARRIER, "barrier", ALL_TO_ALL)                           \
    X(BCAST, "broadcast", ROOT_TO_ALL)                          \
    X(GATHER, "gather", ALL_TO_ROOT)                            \
    X(GATHERV, "gatherv", ALL_TO_ROOT)                          \
    X(SCATTER, "scatter", ROOT_TO_ALL)                          \
    X(SCATTERV, "scatterv", ROOT_TO_ALL)                        \
    X(ALLGATHER, "allgather", ALL_TO_ALL)                       \
    X(ALLGATHERV, "allgatherv", LOOSE)                          \
    X(ALLTOALL, "alltoall", ALL_TO_ALL)                         \
    X(ALLTOALLV, "alltoallv", LOOSE)                            \
    X(ALLTOALLW, "alltoallw", LOOSE)                            \
    X(ALLREDUCE, "allreduce", ALL_TO_ALL)                       \
    X(REDUCE, "reduce", ALL_TO_ROOT)                            \
    X(REDUCE_SCATTER, "reduce_scatter", ALL_TO_ALL)             \
    X(SCAN, "scan", PREFIX)                                     \
    X(EXSCAN, "exscan", PREFIX)                                 \
    X(REDUCE_SCATTER_BLOCK, "reduce_scatter_block", ALL_TO_ALL) \
    X(CREATE_HANDLE, "new_communicator", LOOSE)                 \
    X(NEIGHBOURS, "neighbours", LOOSE)

enum instr_collective {
#define INSTR_COLLECTIVE_CONSTANT(constant, word, pattern) INSTR_OPERATION_##constant,
    INSTR_COLLECTIVES(INSTR_COLLECTIVE_CONSTANT) INSTR_OPERATIONS
};

/* Any note's fields. Those that its type lacks are 0. */
struct instr_message {
    uint64_t communicator;
    int64_t peer, tag;
    uint64_t request, sequence, bytes, flags;
    uint64_t instance, operation, size, received_bytes;
    uint64_t parent, position;
    uint64_t awaited, others;
    uint64_t before_ns, peer_ns, after_ns;
};

enum {
    INSTR_MAX_MESSAGE_FIELDS = 9 * INSTR_MAX_VARINT /* bytes */
};

/* Returns the end of what it has written. */
__attribute__((always_inline)) static inline uint8_t *
instr_put_message(uint8_t *out, enum instr_message_note type, const struct instr_message *message)
{
#define INSTR_PUT_FIELD(field)                                                            \
    out = instr_put_varint(out, _Generic(message->field, int64_t                          \
                                         : instr_zigzag((int64_t)message->field), default \
                                         : message->field));
#define INSTR_PUT_NOTE(name, fields) \
    if (type == INSTR_NOTE_##name) { \
        fields                       \
    }
    INSTR_MESSAGE_FIELDS(INSTR_PUT_NOTE, INSTR_PUT_FIELD)
    return out;
}

#endif
