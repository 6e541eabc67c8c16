/* Calls and time for each call path, from events, stored totals and counts alike. */
#ifndef ANALYSIS_CALL_TREE_H
#define ANALYSIS_CALL_TREE_H

#include "costs.h"

enum {
    ROOT_PATH = 0 /* the empty path */
};

struct path {
    uint32_t parent; /* always before its children */
    uint32_t function;
    /* These three matter only until the tree is finished; see instr_totals.h. */
    enum instr_role role;
    uint32_t anchor; /* the innermost exact path of which it is a part */
    uint64_t stand_in;
    struct cost cost;
};

typedef struct call_tree {
    GArray *paths;
    struct totals totals;
} CallTree;

/* Over all threads and nodes. */
CallTree *call_tree_new(Trace *trace);
/* With the overhead taken out of all times. None goes below zero. */
CallTree *call_tree_new_compensated(Trace *trace);
/* Counted calls are what its stand-ins say, and stored totals go to their buffer's last thread. */
CallTree *call_tree_of_thread(Trace *trace, const struct thread *thread);
void call_tree_free(CallTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallTree, call_tree_free)

static inline struct path *call_tree_path(const CallTree *tree, uint32_t number)
{
    return &g_array_index(tree->paths, struct path, number);
}

#endif
