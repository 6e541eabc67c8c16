/* The calling thread's counters from perf_event_open. */
#ifndef RUNTIME_METRICS_COUNTERS_H
#define RUNTIME_METRICS_COUNTERS_H

#include "instr_metrics.h"

/* Takes a bit for each metric. Says which of the counters among them the machine lacks, and
 * returns the bits without those. */
unsigned counters_start(unsigned metrics);

/* These three need signals to be blocked. */
void counters_open(void);
void counters_close(void);
void counters_after_fork(void);

enum {
    COUNTERS_RESTARTED = 1 << INSTR_METRIC_COUNT
};

/* Fills in values, by metric, and returns a bit for each; or else that they count from 0 again. */
unsigned counters_read(uint64_t values[INSTR_METRIC_COUNT]);

#endif
