/* What INSTR_METRICS can measure, and the note that holds a reading. */
#ifndef INSTR_METRICS_H
#define INSTR_METRICS_H

#include "instr_format.h"

/*
 * Varints: the thread's number, and then pairs of a metric's number and its count for this thread
 * so far. One follows each entry, and one precedes each exit, unwind and end. A reader ignores
 * metrics that it does not know, and a count below the last, which a signal handler can cause.
 */
enum {
    INSTR_NOTE_METRICS = INSTR_METRIC_NOTES,
    INSTR_NOTE_COUNTERS_RESTART, /* no bytes: those from perf_event_open count from 0 again */
};

/* X(identifier, name, unit in a column's title). A metric's number is its place, from 0. */
/* clang-format off */
#define INSTR_PLAIN_METRICS(X) \
    X(cpu, "cpu", "_ns") \
    X(faults, "faults", "") \
    X(switches, "switches", "")
/* These follow, with the type and config for perf_event_open. */
#define INSTR_PERF_METRICS(X) \
    X(cycles, "cycles", "", HARDWARE, HW_CPU_CYCLES) \
    X(instructions, "instructions", "", HARDWARE, HW_INSTRUCTIONS) \
    X(cache_references, "cache-references", "", HARDWARE, HW_CACHE_REFERENCES) \
    X(cache_misses, "cache-misses", "", HARDWARE, HW_CACHE_MISSES) \
    X(branches, "branches", "", HARDWARE, HW_BRANCH_INSTRUCTIONS) \
    X(branch_misses, "branch-misses", "", HARDWARE, HW_BRANCH_MISSES) \
    X(ref_cycles, "ref-cycles", "", HARDWARE, HW_REF_CPU_CYCLES) \
    X(stalled_cycles_frontend, "stalled-cycles-frontend", "", HARDWARE, HW_STALLED_CYCLES_FRONTEND) \
    X(stalled_cycles_backend, "stalled-cycles-backend", "", HARDWARE, HW_STALLED_CYCLES_BACKEND) \
    X(minor_faults, "minor-faults", "", SOFTWARE, SW_PAGE_FAULTS_MIN) \
    X(major_faults, "major-faults", "", SOFTWARE, SW_PAGE_FAULTS_MAJ)
/* clang-format on */
#define INSTR_ALL_METRICS(X) INSTR_PLAIN_METRICS(X) INSTR_PERF_METRICS(X)

enum instr_metric {
#define INSTR_METRIC_NUMBER(identifier, ...) INSTR_METRIC_##identifier,
    INSTR_ALL_METRICS(INSTR_METRIC_NUMBER) INSTR_METRIC_COUNT,
    INSTR_FIRST_PERF_METRIC = INSTR_METRIC_cycles
};

#endif
