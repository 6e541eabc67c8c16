#include "ranking.h"

#include "analysis/fate.h"
#include "analysis/overhead.h"

#include <inttypes.h>

enum {
    MOST_ENDINGS_SHOWN = 5,
    /* From here on, the footer says how to lower the overhead. */
    LARGE_OVERHEAD_PERMILLE = 200,
    NOTICEABLE_OVERHEAD_NS = 1000000,
};

uint64_t chosen_top = UINT64_MAX;

static const char *const sort_words[] = {[SORT_SELF] = "self",
                                         [SORT_TOTAL] = "total",
                                         [SORT_CALLS] = "calls",
                                         [SORT_NAME] = "name",
                                         [SORT_P50] = "p50",
                                         [SORT_P90] = "p90",
                                         [SORT_P99] = "p99",
                                         [SORT_MAX] = "max",
                                         [SORT_IMBALANCE] = "imbalance",
                                         NULL};

static gboolean read_sort(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    /* The names of the CSV columns mean the same. */
    g_autofree char *key =
        g_strndup(value, strlen(value) - (g_str_has_suffix(value, "_ns") ? 3 : 0));
    return parse_choice(option, g_str_equal(key, "function") ? "name" : key, sort_words,
                        (int *)&chosen_sort, error);
}

static gboolean read_top(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    return parse_count(option, value, &chosen_top, error);
}

const GOptionEntry ranking_options[] = {
    {"sort", 0, 0, G_OPTION_ARG_CALLBACK, read_sort,
     "Order by self, total, calls or name; report also by p50, p90, p99, max or imbalance", "KEY"},
    {"top", 0, 0, G_OPTION_ARG_CALLBACK, read_top, "Show only N rows", "N"},
    {"compensate", 0, 0, G_OPTION_ARG_NONE, &chosen_compensation,
     "Take the probes' estimated overhead out of the times", NULL},
    {0},
};

CallTree *chosen_tree(Trace *trace)
{
    return (chosen_compensation ? call_tree_new_compensated : call_tree_new)(trace);
}

Profile *chosen_profile(Trace *trace)
{
    if (!chosen_compensation)
        return profile_new(trace);
    /* Path by path, so that no callee's total comes out above its caller's. */
    g_autoptr(CallTree) tree = call_tree_new_compensated(trace);
    return profile_of_tree(trace, tree);
}

bool check_sort(unsigned keys, const char *user, GError **error)
{
    if (chosen_sort == SORT_DEFAULT || keys & SORT_BIT(chosen_sort))
        return true;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "--sort %s does not go with %s",
                sort_words[chosen_sort], user);
    return false;
}

static bool may_take_budget(const Trace *trace)
{
    FOR_EACH (struct node, node, trace->nodes)
        if (node->head.min_duration_ns)
            return false;
    return !trace->has_budget;
}

static void write_overhead(Output *output, const Trace *trace, const struct totals *totals)
{
    if (!trace->event_cost_ps || !totals->cost.self_ns)
        return;
    struct overhead overhead = overhead_of(trace, totals);
    uint64_t share = permille(overhead.added_ns, overhead.program_ns);
    output_printf(output,
                  "Estimated overhead: %s with the probes (%.1f ns a timed call), or %s of the "
                  "program's own %s.\n",
                  FORMATTED(format_duration, overhead.added_ns), (double)trace->event_cost_ps / 500,
                  FORMATTED(format_percent, share),
                  FORMATTED(format_duration, overhead.program_ns));
    output_text(output,
                totals->is_compensated
                    ? "The overhead column has been taken out of the times; ! it was most of "
                      "the self time.\n"
                    : "The overhead column is part of the self time (! most of it); "
                      "--compensate takes it out.\n");
    if (share >= LARGE_OVERHEAD_PERMILLE && overhead.added_ns >= NOTICEABLE_OVERHEAD_NS)
        output_printf(output, "To lower it, %sleave out the functions that `instr advise` names.\n",
                      !may_take_budget(trace) ? "" : "run with INSTR_BUDGET=5%, or ");
}

void write_unusual_endings(Output *output, const Trace *trace)
{
    unsigned count = 0;
    FOR_EACH (struct node, node, trace->nodes) {
        if (node->status.end != INSTR_END_SIGNAL && node->status.end != INSTR_END_UNKNOWN)
            continue;
        g_autofree char *phrase = node_end_phrase(node);
        if (++count <= MOST_ENDINGS_SHOWN)
            output_printf(output, "Node %" PRIu32 " %s.\n", node->head.number, phrase);
    }
    if (count > MOST_ENDINGS_SHOWN)
        output_printf(output, "%u more nodes did not exit; see `instr info`.\n",
                      count - MOST_ENDINGS_SHOWN);
}

char *short_place(const struct function *function)
{
    const char *slash = strrchr(function->file, '/');
    return *function->file
               ? g_strdup_printf("%s:%" PRIu32, slash ? slash + 1 : function->file, function->line)
               : g_strdup("");
}

void write_left_out(Output *output, uint64_t rows)
{
    if (rows)
        output_printf(output, "(%s more row%s)\n", FORMATTED(format_count, rows), plural(rows));
}

void write_footer(Output *output, const Trace *trace, const struct totals *totals,
                  uint64_t left_out)
{
    uint64_t threads = trace_count(trace).threads;
    write_left_out(output, left_out);
    output_printf(output, "\n%s call%s took %s in %s thread%s of %u node%s; the run lasted %s.\n",
                  FORMATTED(format_count, totals->cost.calls), plural(totals->cost.calls),
                  FORMATTED(format_duration, totals->cost.self_ns),
                  FORMATTED(format_count, threads), plural(threads), trace->nodes->len,
                  plural(trace->nodes->len), FORMATTED(format_duration, trace_duration_ns(trace)));
    output_printf(
        output, "The tracer's own work, charged to no function: %s in %s flush%s, %s in set-up.\n",
        FORMATTED(format_duration, totals->work.flush_ns),
        FORMATTED(format_count, totals->work.flushes), totals->work.flushes == 1 ? "" : "es",
        FORMATTED(format_duration, totals->work.all_ns - totals->work.flush_ns));
    write_overhead(output, trace, totals);
    write_remarks(output, trace);
    if (totals->cost.is_estimate)
        output_text(output, "~ An estimate.\n");
    if (totals->cost.unfinished)
        output_printf(output, "* %s unfinished call%s, closed at the last known time.\n",
                      FORMATTED(format_count, totals->cost.unfinished),
                      plural(totals->cost.unfinished));
    write_unusual_endings(output, trace);
}
