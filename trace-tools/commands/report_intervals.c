/* report --interval */
#include "analysis/readings.h"
#include "report.h"

#include <math.h>

enum {
    MOST_INTERVALS = 1000000,
    NAMES_BY_DEFAULT = 3, /* in a row for people */
};

static bool make_grid(const Trace *trace, struct grid *grid, GError **error)
{
    *grid = grid_of(trace, question.interval_ns);
    if (grid->count > MOST_INTERVALS)
        g_set_error(
            error, TRACE_ERROR, 0,
            "%s: that makes %s intervals, and the most is %s; choose a longer --interval, or "
            "a window with --since and --until",
            trace->path, FORMATTED(format_count, grid->count),
            FORMATTED(format_count, MOST_INTERVALS));
    return !*error && needs_events(trace, "--interval", error);
}

static struct cost cost_of(const Trace *trace, const struct slice *slice)
{
    return (struct cost){slice->calls, slice->total_ns, slice->self_ns,
                         .is_estimate = trace_function(trace, slice->function)->counted_calls > 0};
}

static uint64_t value_of(const struct slice *slice)
{
    return cost_metric(&(struct cost){slice->calls, slice->total_ns, .self_ns = slice->self_ns},
                       question.metric);
}

static int compare_slices(const void *first, const void *second)
{
    const struct slice *a = first, *b = second;
    int order = larger_first(b->interval, a->interval);
    order = order ? order : larger_first(value_of(a), value_of(b));
    return order ? order : larger_first(b->function, a->function);
}

static void write_for_programs(Output *output, const Trace *trace, const struct grid *grid,
                               const GArray *slices)
{
    const struct field fields[] = {{"start_ns", NULL, format_decimal},
                                   {"end_ns", NULL, format_decimal},
                                   PLACE_FIELDS,
                                   COST_FIELDS};
    Sheet *sheet = sheet_begin(output, chosen_format, fields, G_N_ELEMENTS(fields));
    const struct slice *first = (void *)slices->data;
    for (guint i = 0; i < slices->len; i++) {
        const struct slice *slice = &g_array_index(slices, struct slice, i);
        struct cost cost = cost_of(trace, slice);
        first = first->interval == slice->interval ? first : slice;
        if ((uint64_t)(slice - first) < chosen_top)
            sheet_row(sheet, (struct cell[]){NUMBER(grid_start_ns(grid, slice->interval)),
                                             NUMBER(grid_start_ns(grid, slice->interval + 1)),
                                             PLACE_CELLS(trace_function(trace, slice->function)),
                                             COST_CELLS(&cost)});
    }
    sheet_end(sheet);
}

/* Totals overlap, so the largest stands for them all. */
static uint64_t *interval_values(const struct grid *grid, const GArray *slices, uint64_t *most)
{
    uint64_t *values = g_new0(uint64_t, grid->count);
    for (guint i = 0; i < slices->len; i++) {
        const struct slice *slice = &g_array_index(slices, struct slice, i);
        uint64_t *value = &values[slice->interval];
        *value = question.metric == METRIC_TOTAL ? MAX(*value, value_of(slice))
                                                 : *value + value_of(slice);
        *most = MAX(*most, *value);
    }
    return values;
}

static void write_for_people(Output *output, const Trace *trace, const struct grid *grid,
                             const GArray *slices)
{
    char *(*format)(char *, uint64_t) =
        question.metric == METRIC_CALLS ? format_count : format_duration;
    const struct field fields[] = {{NULL, "second", format_seconds},
                                   {NULL, metric_phrase(question.metric), format},
                                   {NULL, "", NULL},
                                   {NULL, "most of it", NULL}};
    uint64_t most = 0, names = chosen_top == UINT64_MAX ? NAMES_BY_DEFAULT : chosen_top;
    g_autofree uint64_t *values = interval_values(grid, slices, &most);
    g_autoptr(GString) leaders = g_string_new(NULL);
    bool has_estimates = false;
    Sheet *sheet = sheet_begin(output, TABLE_TEXT, fields, G_N_ELEMENTS(fields));
    for (guint interval = 0, next = 0; interval < grid->count; interval++) {
        g_string_truncate(leaders, 0);
        for (guint first = next; next < slices->len; next++) {
            const struct slice *slice = &g_array_index(slices, struct slice, next);
            if (slice->interval != interval)
                break;
            if (next - first >= names || !value_of(slice))
                continue;
            bool is_estimate = cost_of(trace, slice).is_estimate;
            has_estimates |= is_estimate;
            g_string_append_printf(leaders, "%s%s %s%s", leaders->len ? ", " : "",
                                   trace_function(trace, slice->function)->name,
                                   is_estimate ? "~" : "", FORMATTED(format, value_of(slice)));
        }
        sheet_row(sheet,
                  (struct cell[]){NUMBER(grid_start_ns(grid, interval)), NUMBER(values[interval]),
                                  TEXT(bar_text(values[interval], most)), TEXT(leaders->str)});
    }
    sheet_end(sheet);
    g_autofree char *legend = g_strdup_printf("Each row is %s of the run, summed over its threads.",
                                              FORMATTED(format_duration, grid->step_ns));
    write_legend(output, trace, 0, legend, has_estimates);
}

bool report_intervals(Trace *trace, Output *output, GError **error)
{
    struct grid grid;
    if (!make_grid(trace, &grid, error))
        return false;
    g_autoptr(GArray) slices = slices_new(trace, &grid);
    g_array_sort(slices, compare_slices);
    (chosen_format == TABLE_TEXT ? write_for_people : write_for_programs)(output, trace, &grid,
                                                                          slices);
    return true;
}

static struct cell number_cell(char *text, struct fact_number number)
{
    return (struct cell){.text = fact_number_text(text, number),
                         .is_numeral = number.type != NUMBER_REAL || isfinite(number.as_real)};
}

bool report_counter(Trace *trace, Output *output, GError **error)
{
    struct grid grid;
    if (!make_grid(trace, &grid, error))
        return false;
    g_autoptr(GArray) all = readings_new(trace, &grid, question.counter);
    if (!all->len && !focus_has_all_events(&trace->focus)) {
        tell("the chosen part has no reading of %s", question.counter);
    } else if (!all->len) {
        g_set_error(error, TRACE_ERROR, 0,
                    "%s has no reading of %s; --metric takes self, total, calls, or the name that "
                    "`instr dump` gives a counter, an event or a metric",
                    trace->path, question.counter);
        return false;
    }
    const struct field fields[] = {
        {"start_ns", "second", format_seconds}, {"end_ns", NULL, format_decimal},
        {"node", "node", format_decimal},       {"name", "name", NULL},
        {"readings", "readings", format_count}, {"min", "min", format_decimal},
        {"mean", "mean", format_decimal},       {"max", "max", format_decimal},
        {"last", "last", format_decimal}};
    Sheet *sheet = sheet_begin(output, chosen_format, fields, G_N_ELEMENTS(fields));
    for (guint i = 0; i < all->len; i++) {
        const struct readings *row = &g_array_index(all, struct readings, i);
        char texts[4][FACT_NUMBER_SIZE];
        struct fact_number mean = {NUMBER_REAL, .as_real = row->sum / (double)row->count};
        struct cell mean_cell = number_cell(texts[1], mean);
        if (chosen_format == TABLE_TEXT)
            snprintf(texts[1], sizeof texts[1], "%.6g", mean.as_real);
        sheet_row(sheet, (struct cell[]){NUMBER(grid_start_ns(&grid, row->interval)),
                                         NUMBER(grid_start_ns(&grid, row->interval + 1)),
                                         NUMBER(row->node), TEXT(row->name), NUMBER(row->count),
                                         number_cell(texts[0], row->min), mean_cell,
                                         number_cell(texts[2], row->max),
                                         number_cell(texts[3], row->last)});
    }
    sheet_end(sheet);
    write_legend(output, trace, 0, NULL, false);
    return true;
}
