/* Puts the nodes of a trace on one clock: as a merged file says, or else by the wall clock. */
#ifndef READER_CLOCKS_H
#define READER_CLOCKS_H

#include "trace.h"

void clocks_align(Trace *trace);

/* After nodes' clocks have changed: numbers them anew, lets the trace begin at 0, and sets end_ns.
 */
void clocks_settle(Trace *trace);

#endif
