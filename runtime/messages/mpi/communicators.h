/*
 * The communicators of this process. Each gets its id from what all of its members know already:
 * its parent's id, how many collectives the parent has seen, and who its first member is.
 */
#ifndef RUNTIME_MESSAGES_MPI_COMMUNICATORS_H
#define RUNTIME_MESSAGES_MPI_COMMUNICATORS_H

#include "call.h"
#include "order.h"

struct communicator {
    uint64_t id, parent;
    unsigned users; /* its handle, and the operations that are under way */
    bool is_described, has_two_groups;
    int rank, size; /* in the local group */
    int peers;      /* in the group that messages go to */
    word peer_group;
    int *peer_ranks; /* those that have been looked up; see communicator_peer */
    uint64_t collectives;
    struct order order;
};

/* False if there is no memory. */
bool communicators_start(void);
int communicators_own_rank(void); /* in the world */

/* NULL for a handle that MPI will refuse. Each needs a communicator_release. */
struct communicator *communicator_use(word handle);
void communicator_release(struct communicator *communicator);

/* The world rank of one of its peers, or INSTR_NO_PEER. */
int communicator_peer(struct communicator *communicator, int rank);

/* Of both groups. */
static inline int communicator_size(const struct communicator *communicator)
{
    return communicator->size + (communicator->has_two_groups ? communicator->peers : 0);
}

/* Makes the one whose id the members of `parent` derive from its collective number `instance`. */
void communicator_derive(struct call *call, const struct communicator *parent, uint64_t instance,
                         word handle);

#endif
