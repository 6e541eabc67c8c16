/* The longest calls, each with its stack and arguments. */
#ifndef ANALYSIS_SLOWEST_H
#define ANALYSIS_SLOWEST_H

#include "calls.h"

struct slow_call {
    struct call call;
    GArray *stack; /* uint32_t: the functions, outermost first, its own last */
    GString *arguments;
};

/* At most `count` of struct slow_call, the longest first. `wanted` is as for calls_read. */
GArray *slowest_calls(Trace *trace, const bool *wanted, uint64_t count);

#endif
