/* The trace's focus on call paths, which stored totals and estimates have as well as events. */
#ifndef ANALYSIS_TREE_FOCUS_H
#define ANALYSIS_TREE_FOCUS_H

#include "call_tree.h"

/* Before totals are added up: paths start at the roots, and one that is cut off at the depth keeps
 * the time of what it calls. */
void tree_reshape(CallTree *tree, const struct focus *focus);

/* After that: the named functions keep their numbers, and the paths to them only a total. */
void tree_keep_named(CallTree *tree, const struct focus *focus);

#endif
