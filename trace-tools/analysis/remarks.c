#include "remarks.h"

#include "instr_control.h"
#include "instr_metrics.h"
#include "notes/watch_notes.h"
#include "output/format.h"
#include "reader/totals.h"

#include <inttypes.h>

enum {
    MOST_NAMES = 3,
    MOST_REMARKS = 12,
};

G_GNUC_PRINTF(2, 3) static void remark(GPtrArray *remarks, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (remarks->len < MOST_REMARKS &&
        !g_ptr_array_find_with_equal_func(remarks, text, g_str_equal, NULL))
        g_ptr_array_add(remarks, g_steal_pointer(&text));
}

static int most_counted_first(const void *first, const void *second)
{
    uint64_t a = (*(struct function **)first)->counted_calls;
    uint64_t b = (*(struct function **)second)->counted_calls;
    return (a < b) - (a > b);
}

/* False if there are none. */
static bool remark_on_counts(GPtrArray *remarks, const Trace *trace)
{
    g_autoptr(GPtrArray) counted = g_ptr_array_new();
    uint64_t calls = 0;
    FOR_EACH (struct function, function, trace->functions) {
        if (function->counted_calls)
            g_ptr_array_add(counted, function);
        calls += function->counted_calls;
    }
    if (!calls)
        return false;
    g_ptr_array_sort(counted, most_counted_first);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(counted->len, MOST_NAMES); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "",
                               ((struct function *)counted->pdata[i])->name);
    if (counted->len > MOST_NAMES)
        g_string_append_printf(names, " and %u more", counted->len - MOST_NAMES);
    remark(remarks,
           "To keep to INSTR_BUDGET, %s call%s of %s were counted and only some timed. A stack "
           "shows such a call only if it was timed.",
           FORMATTED(format_count, calls), plural(calls), names->str);
    return true;
}

static void remark_on_node(GPtrArray *remarks, const struct node *node)
{
    const struct instr_node_head *head = &node->head;
    const struct instr_status *status = &node->status;
    if (head->mode == INSTR_MODE_PROFILE)
        remark(remarks, "INSTR_MODE=profile kept totals, and no events.");
    FOR_EACH (struct fold, fold, node->folds)
        if (fold_totals(fold)->threads > 1)
            remark(remarks,
                   "Threads that followed one another share their totals, and count as one.");
    if (head->mode == INSTR_MODE_FLIGHT)
        remark(remarks, "INSTR_MODE=flight kept only the newest events, up to %s of them%s.",
               FORMATTED(format_size, head->max_size),
               head->budget_ppm ? ", and the totals of the whole run" : "");
    if (status->overflow || (head->mode == INSTR_MODE_FLIGHT && head->budget_ppm))
        remark(remarks, "Calls, total and self time cover the whole run. Percentiles and all other "
                        "columns and tables cover only the events that were kept.");
    if (head->min_duration_ns)
        remark(remarks, "INSTR_MIN_DURATION left out calls under %s; their time is their callers'.",
               FORMATTED(format_duration, head->min_duration_ns));
    if (*node->filter)
        remark(remarks,
               "INSTR_FILTER=%s chose the functions; the time of others is their callers'.",
               node->filter);
    if (status->filters)
        remark(remarks, "`instr ctl` changed the filter during the run.");
    uint64_t paused_ns = instr_paused_ns(status->pause_clock, node_own_ns(node, node->end_ns));
    if (status->pause_clock)
        remark(remarks, "Node %" PRIu32 " was paused for %s%s, which is no function's time.",
               head->number, FORMATTED(format_duration, paused_ns),
               !instr_is_paused(status->pause_clock) ? ""
               : node->running                       ? " and still is"
                                                     : " and ended so");
    if (head->clock == INSTR_CLOCK_TICK)
        remark(remarks, "Dense calls were timed by the tick clock, to a microsecond.");
    if (status->stalls)
        remark(remarks,
               "The ticker stalled, and node %" PRIu32 " went back to the real clock; %" PRIu32
               " stretch%s marked `stall` in the trace.",
               head->number, status->stalls, status->stalls == 1 ? " is" : "es are");
}

static void remark_on_clocks(GPtrArray *remarks, const Trace *trace)
{
    uint64_t uncertainty_ns = 0, unbounded = 0, others = 0;
    FOR_EACH (struct node, node, trace->nodes) {
        others += node->clock > 0;
        if (node->uncertainty_ns == BY_WALL_CLOCK)
            unbounded++;
        else
            uncertainty_ns = MAX(uncertainty_ns, node->uncertainty_ns);
    }
    if (uncertainty_ns && others)
        remark(remarks,
               "%" PRIu32
               " clocks were corrected for offset and drift; the uncertainty between them is %s.",
               trace->clock_count, FORMATTED(format_duration, uncertainty_ns));
    if (unbounded && others)
        remark(remarks,
               "%s node%s placed by the wall clock and any messages seen; the uncertainty is that "
               "of the hosts' clocks.",
               FORMATTED(format_count, unbounded), unbounded == 1 ? " is" : "s are");
}

GPtrArray *trace_remarks(const Trace *trace)
{
    GPtrArray *remarks = g_ptr_array_new_with_free_func(g_free);
    remark_on_clocks(remarks, trace);
    bool counts_calls = remark_on_counts(remarks, trace);
    const struct focus *focus = &trace->focus;
    if (counts_calls)
        remark(remarks,
               focus_needs_events(focus) || focus_reshapes_paths(focus) || focus->lacks_threads
                   ? "Their counts are kept for a node's whole run, so those of this part are "
                     "estimates."
                   : "Over all threads, each function's count of calls is exact.");
    if (counts_calls &&
        trace->note_groups & (WATCH_NOTE_GROUPS | INSTR_NOTE_GROUP(INSTR_NOTE_METRICS)))
        remark(remarks, "The waits, I/O, allocations and metrics of a call that was only counted "
                        "are its nearest timed caller's.");
    FOR_EACH (struct node, node, trace->nodes)
        remark_on_node(remarks, node);
    return remarks;
}
