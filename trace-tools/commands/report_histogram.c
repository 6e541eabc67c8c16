/* report --histogram */
#include "analysis/durations.h"
#include "report.h"

enum {
    MOST_BINS = 24
};

static void write_bins(Sheet *sheet, const struct function *function,
                       const struct distribution *distribution)
{
    g_autoptr(GArray) bins = distribution_histogram(distribution, MOST_BINS);
    const struct duration_bin *first = (void *)bins->data, *end = first + bins->len;
    uint64_t most = 0, so_far = 0;
    for (const struct duration_bin *bin = first; bin < end; bin++)
        most = MAX(most, bin->calls);
    for (const struct duration_bin *bin = first; bin < end; bin++)
        sheet_row(sheet,
                  (struct cell[]){PLACE_CELLS(function), NUMBER(bin->from_ns), NUMBER(bin->to_ns),
                                  NUMBER(bin->calls), NUMBER(distribution->is_estimate),
                                  NUMBER(permille(so_far += bin->calls, distribution->calls)),
                                  TEXT(bar_text(bin->calls, most))});
}

static void write_heading(Output *output, const struct function *function,
                          const struct distribution *of)
{
    g_autofree char *place = short_place(function);
    output_printf(output, "%s%s  %s\n%s call%s: min %s, p50 %s, p90 %s, p99 %s, max %s",
                  function->name, of->is_estimate ? " ~" : "", place,
                  FORMATTED(format_count, of->calls), plural(of->calls),
                  FORMATTED(format_duration, of->min_ns),
                  FORMATTED(format_duration, distribution_percentile(of, 500)),
                  FORMATTED(format_duration, distribution_percentile(of, 900)),
                  FORMATTED(format_duration, distribution_percentile(of, 990)),
                  FORMATTED(format_duration, of->max_ns));
    if (of->cut)
        output_printf(output, "; %s cut short by the end", FORMATTED(format_count, of->cut));
    output_text(output, "\n\n");
}

bool report_histogram(Trace *trace, Output *output, GError **error)
{
    g_autofree bool *named = functions_named(trace, question.histogram, error);
    if (!named || !needs_events(trace, "--histogram", error))
        return false;
    g_autoptr(Durations) durations = durations_new(trace, named);
    const struct field fields[] = {PLACE_FIELDS,
                                   {"from_ns", "from", format_duration},
                                   {"to_ns", "below", format_duration},
                                   {"calls", "calls", format_count},
                                   {"estimated", NULL, format_decimal},
                                   {NULL, "so far", format_percent},
                                   {NULL, "", NULL}};
    /* Programs get one table, and people one for each function. */
    bool is_for_people = chosen_format == TABLE_TEXT, has_estimates = false;
    Sheet *sheet =
        is_for_people ? NULL : sheet_begin(output, chosen_format, fields, G_N_ELEMENTS(fields));
    size_t shown = 0;
    for (guint i = 0; i < durations->count; i++) {
        const struct distribution *distribution = durations->of_function[i];
        if (!distribution)
            continue;
        has_estimates |= distribution->is_estimate;
        if (is_for_people) {
            output_text(output, shown++ ? "\n" : "");
            write_heading(output, trace_function(trace, i), distribution);
            sheet = sheet_begin(output, chosen_format, fields, G_N_ELEMENTS(fields));
        }
        write_bins(sheet, trace_function(trace, i), distribution);
        if (is_for_people)
            sheet_end(g_steal_pointer(&sheet));
    }
    g_clear_pointer(&sheet, sheet_end);
    write_legend(output, trace, 0, shown ? NULL : "No such call was timed.", has_estimates);
    return true;
}
