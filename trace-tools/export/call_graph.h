/* A call tree summed by caller and callee. */
#ifndef EXPORT_CALL_GRAPH_H
#define EXPORT_CALL_GRAPH_H

#include "analysis/call_tree.h"

#define NO_CALLER UINT32_MAX

struct edge {
    uint32_t caller;
    uint32_t callee;
    /* A call inside another of its function adds no total, so a callee's add up to `report`'s. */
    struct cost cost;
    uint64_t inner_calls; /* those that the callee makes */
};

/* Each gives edges, ordered by caller and then callee. */
GArray *call_graph_edges(const Trace *trace, const CallTree *tree);
/* One with NO_CALLER for each function, which sums the edges to it. */
GArray *call_graph_functions(const GArray *edges);

#endif
