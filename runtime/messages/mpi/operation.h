/* A send, a receive or a collective, from its first note to its last, and the handle that has it.
 */
#ifndef RUNTIME_MESSAGES_MPI_OPERATION_H
#define RUNTIME_MESSAGES_MPI_OPERATION_H

#include "communicators.h"

struct operation {
    struct instr_message is;           /* `awaited` is its kind */
    struct communicator *communicator; /* which it uses; NULL if there is nothing to note */
    struct envelope envelope;
    struct turn *turn;
    word handle;
    bool is_persistent, is_active, is_cancelled;
    bool is_claimed;   /* by a wait or test, during which MPI may give its handle to another */
    bool lacks_status; /* so its message is taken to be what it has asked for */
};

/* False, with no communicator, for MPI_PROC_NULL and for arguments that MPI will refuse. */
bool operation_describe(struct operation *operation, enum instr_awaited kind, word communicator,
                        word rank, word tag);
uint64_t operation_next_request(void);

/* Of a send or a receive. `has_request` says whether a send outlasts its call. */
void operation_begin(struct operation *operation, bool has_request);
/* `error` is what MPI says of it, and `status` is read for a receive or after a cancellation. */
void operation_end(struct call *call, struct operation *operation, word status, int error);
/* It has come to nothing. */
void operation_fail(struct call *call, struct operation *operation);

/* A probe's note. */
void operation_note_found(struct call *call, struct operation *operation, word status);

#pragma GCC visibility push(hidden)
extern struct map requests, matched_messages; /* struct operation by handle */
#pragma GCC visibility pop

/* Moves it into the map, under the handle at `place`. */
void operation_keep(struct call *call, struct operation *operation, struct map *map, word place);
struct operation *operation_find(const struct map *map, word handle);
/* One that was kept. */
void operation_free(struct operation *operation, struct map *map);

/* After the call that starts it, and returns its request in the last argument. */
int operation_started(struct call *call, struct operation *operation, int result);

#endif
