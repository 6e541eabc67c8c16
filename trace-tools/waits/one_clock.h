/* Corrects the hosts' clocks, which the reader has placed by the wall clock, by what MPI has seen.
 */
#ifndef WAITS_ONE_CLOCK_H
#define WAITS_ONE_CLOCK_H

#include "reader/trace.h"

/*
 * Before the focus is set. Nodes that seem to share a clock are only checked, at their first and
 * last messages. Otherwise all messages are read, and those between clocks are held in memory.
 */
void trace_correct_clocks(Trace *trace);

#endif
