/* Decides which functions are traced, and gives the reason for each. */
#ifndef INSTRUMENTOR_FATE_H
#define INSTRUMENTOR_FATE_H

#include "common/argument_choice.h"
#include "rewriter/function.h"
#include "rewriter/paths.h"
#include "selection/selection.h"

typedef struct {
    const Selection *selection;
    const GPtrArray *arguments; /* of ArgumentChoice */
    bool trace_trivial;
} Wishes;

/* Sets is_traced, is_excluded and reason. One that is wanted but has TRAIT_UNNAMED gets no reason.
 */
void fate_decide(Functions *functions, const Wishes *wishes, Paths *paths);

#endif
