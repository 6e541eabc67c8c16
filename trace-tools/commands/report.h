/* What `report` is asked, and its modes, each of which has a file. */
#ifndef COMMANDS_REPORT_H
#define COMMANDS_REPORT_H

#include "analysis/metric.h"
#include "needs.h"
#include "output/sheet.h"
#include "ranking.h"

#define PERCENTILE_SORTS (SORT_BIT(SORT_IMBALANCE) - SORT_BIT(SORT_P50))

extern struct question {
    enum {
        BY_NODE,
        BY_THREAD,
        BY_FILE,
        BY_FUNCTION,
    } by;
    enum {
        ACROSS_SUM,
        ACROSS_MEAN,
        ACROSS_MIN,
        ACROSS_MAX,
        ACROSS_EACH,
        ACROSS_UNSAID,
    } across;
    enum metric metric;
    char *counter; /* a --metric that is none of those */
    uint64_t interval_ns;
    gboolean percentiles;
    char *histogram, *slowest, *callers, *callees; /* globs */
    const char *table;
} question;

typedef bool report_mode(Trace *trace, Output *output, GError **error);
report_mode report_functions, report_spread, report_files, report_histogram, report_slowest,
    report_callers, report_intervals, report_counter;

/* A flag for each function that `glob` names, to be freed. An error if there is none. */
bool *functions_named(const Trace *trace, const char *glob, GError **error);

static inline const char *metric_phrase(enum metric metric)
{
    return metric == METRIC_SELF ? "self time" : metric == METRIC_TOTAL ? "total time" : "calls";
}

/* A cost in a sheet, with the columns of the plain report that need no whole to compare with. */
#define PLACE_FIELDS                                \
    {"function", NULL, NULL}, {"file", NULL, NULL}, \
    {                                               \
        "line", NULL, format_decimal                \
    }
#define PLACE_CELLS(function) \
    TEXT((function)->name), TEXT((function)->file), NUMBER((function)->line)
#define COST_FIELDS                                                           \
    {"calls", "calls", format_count}, {"total_ns", "total", format_duration}, \
        {"self_ns", "self", format_duration},                                 \
    {                                                                         \
        "estimated", NULL, format_decimal                                     \
    }
#define COST_CELLS(cost)                                                      \
    NUMBER((cost)->calls), NUMBER((cost)->total_ns), NUMBER((cost)->self_ns), \
        NUMBER((cost)->is_estimate)

/* Ends a table for people, and does nothing for programs. `legend` may be NULL. */
void write_legend(Output *output, const Trace *trace, uint64_t left_out, const char *legend,
                  bool has_estimates);

#endif
