/* Puts the nodes of a trace on one clock. */
#ifndef READER_CLOCKS_H
#define READER_CLOCKS_H

#include "trace.h"

/* Sets each node's shift_ns and end_ns. */
void clocks_align(Trace *trace);

#endif
