/*
 * Gives the messages of one communicator their sequence; see instr_message_notes.h.
 *
 * A channel's messages go to its receives in the order in which those were posted. So a receive has
 * its number at once, unless an open one stands before it: one that may or may not take a message
 * of that channel, because it has a wildcard or is being cancelled. Then it is held until that is
 * known.
 */
#ifndef RUNTIME_MESSAGES_MPI_ORDER_H
#define RUNTIME_MESSAGES_MPI_ORDER_H

#include "map.h"

#include <stdbool.h>
#include <sys/queue.h>

/* A rank in the communicator, and a tag. Either may be INSTR_ANY in a receive. */
struct envelope {
    int rank, tag;
};

/* A receive's place. Functions that take one also take NULL, whose sequence is 0. */
struct turn;
TAILQ_HEAD(turns, turn);

struct order {
    struct map counts;                 /* by channel and direction */
    struct turns numbered, held, open; /* the last two in the order of posting */
    uint64_t posted, turns, loose;
    bool is_full;      /* no further channel is counted */
    bool has_given_up; /* no further receive is */
};

void order_start(struct order *order);
void order_clear(struct order *order);

uint64_t order_send(struct order *order, struct envelope to);
void order_unsend(struct order *order, struct envelope to);

struct turn *order_post(struct order *order, struct envelope from, uint64_t request);
/* The sequence that a receive would get if it were posted now. */
uint64_t order_peek(struct order *order, struct envelope from);
/* MPI will learn of it at some time before it ends. If another receive may have taken its place by
 * then, no further one is numbered. */
void order_loosen(struct turn *turn);
/* Before it is cancelled. */
void order_doubt(struct turn *turn);

/* Each of these ends a turn. If the first returns 0, a SEQUENCE note may follow. */
uint64_t order_complete(struct turn *turn, struct envelope from);
void order_withdraw(struct turn *turn); /* it has taken no message */
void order_abandon(struct turn *turn);  /* we shall never know what it takes */

#endif
