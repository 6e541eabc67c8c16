/* The calls that a switch of stacks or a pause has suspended, followed to their ends. */
#ifndef ANALYSIS_FIBERS_H
#define ANALYSIS_FIBERS_H

#include "call_stack.h"

/* Gives those calls of the node with this index to the sink, and no others. */
void fibers_read(Trace *trace, uint32_t node, const struct call_sink *sink);

#endif
