/* report --by node|thread, and --across. */
#include "analysis/spread.h"
#include "report.h"

#include <inttypes.h>

struct row {
    const struct function *function;
    const struct function_spread *spread; /* or NULL, for a share */
    uint32_t unit;
    struct cost cost;
    uint64_t rank; /* goes before the cost */
};

static int compare_rows(const void *first, const void *second)
{
    const struct row *a = first, *b = second;
    int order = larger_first(a->rank, b->rank);
    return order ? order
                 : compare_ranked((struct ranked){&a->cost, a->function},
                                  (struct ranked){&b->cost, b->function}, SORT_SELF);
}

static uint64_t mean_of(uint64_t sum, const Spread *spread)
{
    return (sum + spread->units->len / 2) / MAX(spread->units->len, 1);
}

static struct cost combined(const struct function_spread *of, const Spread *spread)
{
    uint64_t values[METRICS];
    for (enum metric i = 0; i < METRICS; i++)
        values[i] = question.across == ACROSS_MEAN  ? mean_of(cost_metric(&of->sum, i), spread)
                    : question.across == ACROSS_MIN ? of->of[i].min
                    : question.across == ACROSS_MAX ? of->of[i].max
                                                    : cost_metric(&of->sum, i);
    return (struct cost){values[METRIC_CALLS], values[METRIC_TOTAL], values[METRIC_SELF],
                         .is_estimate = of->sum.is_estimate};
}

/* By default, by how much the worst exceeds the mean: what perfect balance would save. */
static uint64_t rank_of(const struct function_spread *of, const Spread *spread)
{
    uint64_t max = of->of[question.metric].max;
    if (question.across != ACROSS_UNSAID || chosen_sort <= SORT_NAME)
        return 0;
    return chosen_sort == SORT_MAX ? max
                                   : max - mean_of(cost_metric(&of->sum, question.metric), spread);
}

static GArray *sorted_rows(const Trace *trace, const Spread *spread)
{
    GArray *rows = g_array_new(false, false, sizeof(struct row));
    for (guint i = 0; spread->shares && i < spread->shares->len; i++) {
        const struct share *share = &g_array_index(spread->shares, struct share, i);
        struct row row = {trace_function(trace, share->function), NULL, share->unit, share->cost,
                          UINT32_MAX - share->unit};
        g_array_append_val(rows, row);
    }
    for (guint i = 0; !spread->shares && i < trace->functions->len; i++) {
        const struct function_spread *of = &spread->functions[i];
        struct row row = {trace_function(trace, i), of, of->of[question.metric].max_unit,
                          combined(of, spread), rank_of(of, spread)};
        if (of->units)
            g_array_append_val(rows, row);
    }
    g_array_sort(rows, compare_rows);
    return rows;
}

static bool is_by_thread(void)
{
    return question.by != BY_NODE;
}

static const struct unit *unit_of(const Spread *spread, uint32_t number)
{
    return &g_array_index(spread->units, struct unit, number);
}

static uint64_t imbalance_permille(const struct function_spread *of, const Spread *spread)
{
    uint64_t sum = cost_metric(&of->sum, question.metric);
    double ratio = (double)of->of[question.metric].max * spread->units->len / (double)MAX(sum, 1);
    return (uint64_t)(MAX(ratio - 1, 0) * 1000 * 2 + 1) / 2;
}

static void write_imbalance(Output *output, const Spread *spread, const struct row *rows,
                            size_t count)
{
    bool is_time = question.metric != METRIC_CALLS, by_thread = is_by_thread();
    char *(*format)(char *, uint64_t) = is_time ? format_duration : format_count;
    const struct field fields[] = {
        PLACE_FIELDS,
        {"calls", NULL, format_decimal},
        {"total_ns", NULL, format_decimal},
        {"self_ns", NULL, format_decimal},
        {"estimated", NULL, format_decimal},
        {is_time ? "min_ns" : "min_calls", "min", format},
        {is_time ? "mean_ns" : "mean_calls", "mean", format},
        {is_time ? "max_ns" : "max_calls", "max", format},
        {"imbalance_permille", "imbalance", format_percent},
        {"max_node", "max node", format_decimal},
        {by_thread ? "max_thread" : NULL, by_thread ? "thread" : NULL, format_decimal},
        {by_thread ? "threads" : "nodes", by_thread ? "threads" : "nodes", format_count},
        {NULL, "function", NULL},
        {NULL, "place", NULL},
    };
    Sheet *sheet = sheet_begin(output, chosen_format, fields, G_N_ELEMENTS(fields));
    for (const struct row *row = rows; row < rows + count; row++) {
        const struct extremes *extremes = &row->spread->of[question.metric];
        const struct unit *unit = unit_of(spread, row->unit);
        g_autofree char *name = name_with_mark(row->function->name, row->cost.is_estimate);
        g_autofree char *place = short_place(row->function);
        sheet_row(sheet,
                  (struct cell[]){
                      PLACE_CELLS(row->function), COST_CELLS(&row->cost), NUMBER(extremes->min),
                      NUMBER(mean_of(cost_metric(&row->cost, question.metric), spread)),
                      NUMBER(extremes->max), NUMBER(imbalance_permille(row->spread, spread)),
                      NUMBER(unit->node->head.number), NUMBER(by_thread ? unit->thread->number : 0),
                      NUMBER(row->spread->units), TEXT(name), TEXT(place)});
    }
    sheet_end(sheet);
}

/* Returns how many it has written: --top counts within each unit. */
static size_t write_costs(Output *output, const Spread *spread, const GArray *rows)
{
    const char *node = spread->shares ? "node" : NULL;
    const char *thread = spread->shares && is_by_thread() ? "thread" : NULL;
    const struct field fields[] = {{NULL, node, format_decimal},
                                   {NULL, thread, format_decimal},
                                   PLACE_FIELDS,
                                   COST_FIELDS,
                                   {node, NULL, format_decimal},
                                   {thread, NULL, format_decimal},
                                   {NULL, "function", NULL},
                                   {NULL, "place", NULL}};
    Sheet *sheet = sheet_begin(output, chosen_format, fields, G_N_ELEMENTS(fields));
    size_t written = 0;
    for (guint i = 0, first = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        if (row->rank != g_array_index(rows, struct row, first).rank)
            first = i;
        if (i - first >= chosen_top)
            continue;
        const struct unit *unit = unit_of(spread, row->unit);
        struct cell in_node = NUMBER(unit->node->head.number);
        struct cell in_thread = NUMBER(thread ? unit->thread->number : 0);
        g_autofree char *name = name_with_mark(row->function->name, row->cost.is_estimate);
        g_autofree char *place = short_place(row->function);
        sheet_row(sheet, (struct cell[]){in_node, in_thread, PLACE_CELLS(row->function),
                                         COST_CELLS(&row->cost), in_node, in_thread, TEXT(name),
                                         TEXT(place)});
        written++;
    }
    sheet_end(sheet);
    return written;
}

static void explain_imbalance(GString *legend, const Spread *spread)
{
    const struct function_spread *whole = &spread->whole;
    const struct extremes *extremes = &whole->of[question.metric];
    char *(*format)(char *, uint64_t) =
        question.metric == METRIC_CALLS ? format_count : format_duration;
    g_string_append(legend, "\nImbalance is how far the max lies above the mean.");
    if (!whole->units)
        return;
    const struct unit *unit = unit_of(spread, extremes->max_unit);
    g_string_append_printf(
        legend, "\nAll these functions together: min %s, mean %s, max %s in node %" PRIu32,
        FORMATTED(format, extremes->min),
        FORMATTED(format, mean_of(cost_metric(&whole->sum, question.metric), spread)),
        FORMATTED(format, extremes->max), unit->node->head.number);
    if (unit->thread)
        g_string_append_printf(legend, ", thread %" PRIu32, unit->thread->number);
    g_string_append_c(legend, '.');
}

bool report_spread(Trace *trace, Output *output, GError **error)
{
    (void)error;
    static const char *const openings[] = {"The sum over", "The mean over",
                                           "Each column's min over", "Each column's max over",
                                           "Each of"};
    g_autoptr(Spread) spread = spread_new(trace, is_by_thread(), question.across == ACROSS_EACH);
    g_autoptr(GArray) rows = sorted_rows(trace, spread);
    size_t written = MIN(rows->len, chosen_top);
    g_autoptr(GString) legend = g_string_new(NULL);
    if (question.across == ACROSS_UNSAID) {
        write_imbalance(output, spread, (void *)rows->data, written);
        g_string_printf(legend, "The %s in each of", metric_phrase(question.metric));
    } else {
        written = write_costs(output, spread, rows);
        g_string_assign(legend, openings[question.across]);
    }
    g_string_append_printf(legend, " %s %s%s%s.", FORMATTED(format_count, spread->units->len),
                           is_by_thread() ? "thread" : "node", plural(spread->units->len),
                           spread->shares ? ""
                                          : "; one that never calls a function counts as zero");
    if (question.across == ACROSS_UNSAID)
        explain_imbalance(legend, spread);
    if (trace->has_folds && is_by_thread())
        g_string_append(legend, "\nStored totals of a thread that ended count for the one that "
                                "took over its buffer.");
    write_legend(output, trace, rows->len - written, legend->str, spread->whole.sum.is_estimate);
    return true;
}
