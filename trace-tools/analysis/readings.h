/* The numbers that notes carry, such as a counter's, summed up for each interval and node. */
#ifndef ANALYSIS_READINGS_H
#define ANALYSIS_READINGS_H

#include "intervals.h"
#include "notes/fact.h"

struct readings {
    uint32_t interval;
    uint32_t node; /* its number */
    uint64_t count;
    struct fact_number min, max, last;
    double sum;
    const char *name; /* interned */
};

/* Of struct readings, by interval, node and name. Those of the counters, events and metrics whose
 * name matches `glob`. */
GArray *readings_new(Trace *trace, const struct grid *grid, const char *glob);

#endif
