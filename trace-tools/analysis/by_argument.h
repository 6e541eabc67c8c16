/* The cost of each function's calls, split by the value of a parameter. */
#ifndef ANALYSIS_BY_ARGUMENT_H
#define ANALYSIS_BY_ARGUMENT_H

#include "costs.h"

struct value_cost {
    struct cost cost;
    const struct function *function;
    const char *type;
    char *parameter;
    char *value;
    bool is_numeral; /* whether the value is a number as JSON has them */
};

/*
 * Rows (struct value_cost) for the parameters called `name`, or for all if that is NULL. Each
 * parameter's first `most_values` values get a row each, and the others one together.
 */
GPtrArray *costs_by_argument(Trace *trace, const char *name, unsigned most_values);

#endif
