/* Calls and time for each call path, over all threads and nodes. */
#ifndef ANALYSIS_CALL_TREE_H
#define ANALYSIS_CALL_TREE_H

#include "costs.h"

enum {
    ROOT_PATH = 0 /* the empty path */
};

struct path {
    uint32_t parent; /* always before its children */
    uint32_t function;
    struct cost cost;
};

typedef struct call_tree {
    GArray *paths;
    struct totals totals;
} CallTree;

CallTree *call_tree_new(Trace *trace);
void call_tree_free(CallTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallTree, call_tree_free)

static inline struct path *call_tree_path(const CallTree *tree, uint32_t number)
{
    return &g_array_index(tree->paths, struct path, number);
}

#endif
