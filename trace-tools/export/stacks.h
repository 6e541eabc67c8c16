/* The call tree for formats that spell out each path, whose size grows with the depth squared. */
#ifndef EXPORT_STACKS_H
#define EXPORT_STACKS_H

#include "analysis/call_tree.h"
#include "exporters.h"

enum {
    DEEPEST_STACK = 1024
};

/* A path that is deeper is shortened to its first callers and its last function, with a remark.
 * Paths that this makes equal are summed in one, and the others are left with no cost. */
CallTree *stacks_new(struct conversion *conversion);

/* Fills `functions` with the path's, innermost first, and returns their number. */
size_t stack_of(const CallTree *stacks, uint32_t path, uint32_t functions[DEEPEST_STACK]);

#endif
