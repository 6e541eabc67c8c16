/* Where a native chain leaves the traced stack, whose functions it holds too. */
#ifndef SYMBOLS_JUNCTION_H
#define SYMBOLS_JUNCTION_H

#include "reader/trace.h"

/*
 * The index of the first native_frame below the innermost traced function that is among `frames`,
 * or else of the first that is the program's own. Both are outermost first; `traced` holds function
 * numbers.
 */
guint junction_find(const Trace *trace, const GArray *traced, const GPtrArray *frames);

#endif
