/* Which node is which rank of which job, as far as the sightings so far have told. */
#ifndef WAITS_RANKS_H
#define WAITS_RANKS_H

#include "sighting.h"

typedef struct ranks Ranks;

Ranks *ranks_new(const Trace *trace);
void ranks_free(Ranks *ranks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranks, ranks_free)

struct rank {
    uint32_t job; /* the number of its rank 0; not 0 only if several jobs are read together */
    uint32_t rank;
};

/* Takes in one node's sightings, and returns who that is. */
struct rank ranks_take(Ranks *ranks, const struct sighting *sightings, size_t count);

/* The number of a rank's node, whether it is in the trace or not. INSTR_NO_NODE if it is no rank.
 */
uint32_t ranks_node_number(const Ranks *ranks, uint32_t job, int32_t rank);
/* The same for the communicator's lowest known member that is not in this set of ranks. */
uint32_t ranks_lowest_absent(const Ranks *ranks, uint32_t job, uint64_t communicator,
                             GHashTable *came);

/* "world", the name that the program gave it, or "". */
const char *ranks_communicator_name(const Ranks *ranks, uint32_t job, uint64_t communicator);

/* Adds sentences on the ranks that are missing, or did not live to the end. */
void ranks_tell_gaps(const Ranks *ranks, GPtrArray *sentences);

#endif
