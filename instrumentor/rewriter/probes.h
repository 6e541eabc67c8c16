/* Plans the probes: one guard variable at the top of each traced body, and no other line moves. */
#ifndef INSTRUMENTOR_PROBES_H
#define INSTRUMENTOR_PROBES_H

#include "rewriter/function.h"
#include "rewriter/paths.h"

void probes_plan(const Functions *functions, const GPtrArray *flags, Paths *paths, GArray *edits);

#endif
