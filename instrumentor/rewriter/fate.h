/* Decides which functions are traced, and gives the reason for each. */
#ifndef INSTRUMENTOR_FATE_H
#define INSTRUMENTOR_FATE_H

#include "rewriter/function.h"
#include "rewriter/paths.h"
#include "selection/selection.h"

/* Sets is_traced and reason. A function that is wanted but has TRAIT_UNNAMED gets no reason. */
void fate_decide(Functions *functions, const Selection *selection, bool trace_trivial,
                 Paths *paths);

#endif
