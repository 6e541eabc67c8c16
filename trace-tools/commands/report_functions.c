/* The plain report: a row for each function, and the annexes. */
#include "analysis/durations.h"
#include "annexes/annexes.h"
#include "report.h"

#define NO_VALUE UINT64_MAX

enum {
    WIDEST_NAME_COLUMN = 40,
    ROWS_OF_AN_ANNEX = 20, /* beside the functions; --table gives them all */
    MANY_THREADS = 3,
};

/* In the order of their sort keys. */
static const struct {
    const char *word, *title;
    unsigned permille;
} percentiles[] = {{"p50", "p50_ns", 500},
                   {"p90", "p90_ns", 900},
                   {"p99", "p99_ns", 990},
                   {"max", "max_ns", 1000}};

struct listing {
    const Profile *profile;
    const struct ranked *rows;
    size_t count;
    const struct extra_column *extras;
    size_t extra_count;
};

struct order {
    const Profile *profile;
    const uint64_t *of_function; /* goes before the cost, or is NULL */
};

static int compare_rows(const void *first, const void *second, void *data)
{
    const struct ranked *a = first, *b = second;
    const struct order *order = data;
    const struct cost *costs = order->profile->costs;
    /* Adding 1 puts NO_VALUE last. */
    int by_key = order->of_function ? larger_first(order->of_function[a->cost - costs] + 1,
                                                   order->of_function[b->cost - costs] + 1)
                                    : 0;
    return by_key ? by_key : compare_ranked(*a, *b, SORT_SELF);
}

static struct cell extra_cell(const struct listing *listing, size_t extra, const struct ranked *row)
{
    uint64_t value = listing->extras[extra].of_function[row->cost - listing->profile->costs];
    return value == NO_VALUE ? TEXT("") : NUMBER(value);
}

static void write_for_programs(Output *output, const struct listing *listing)
{
    enum {
        PLACE_COLUMNS = 3,
        KIND_COLUMN = PLACE_COLUMNS + PROGRAM_COST_COLUMNS,
        OWN_COLUMNS,
    };
    struct column columns[OWN_COLUMNS + listing->extra_count];
    columns[0] = (struct column){"function", NULL, 0};
    columns[1] = (struct column){"file", NULL, 0};
    columns[2] = (struct column){"line", format_decimal, 0};
    memcpy(columns + PLACE_COLUMNS, program_cost_columns, sizeof program_cost_columns);
    columns[KIND_COLUMN] = (struct column){"kind", NULL, 0};
    for (size_t i = 0; i < listing->extra_count; i++)
        columns[OWN_COLUMNS + i] = (struct column){listing->extras[i].title, format_decimal, 0};

    struct table table = table_begin(output, chosen_format, columns, G_N_ELEMENTS(columns));
    for (const struct ranked *row = listing->rows; row < listing->rows + listing->count; row++) {
        struct cell cells[G_N_ELEMENTS(columns)];
        cells[0] = TEXT(row->function->name);
        cells[1] = TEXT(row->function->file);
        cells[2] = NUMBER(row->function->line);
        program_cost_cells(cells + PLACE_COLUMNS, row->cost);
        cells[KIND_COLUMN] = TEXT(function_kind_word(row->function));
        for (size_t i = 0; i < listing->extra_count; i++)
            cells[OWN_COLUMNS + i] = extra_cell(listing, i, row);
        table_row(&table, cells);
    }
    table_end(&table);
}

static char *marked_name(const struct listing *listing, const struct ranked *row)
{
    return g_strconcat(row->function->name, cost_marks(row->cost, &listing->profile->totals), NULL);
}

static void write_for_people(Output *output, const struct listing *listing)
{
    const struct ranked *end = listing->rows + listing->count;
    size_t name_width = strlen("function");
    for (const struct ranked *row = listing->rows; row < end; row++) {
        g_autofree char *name = marked_name(listing, row);
        name_width = MAX(name_width, strlen(name));
    }
    struct column columns[COST_COLUMNS + listing->extra_count + 2];
    size_t count = COST_COLUMNS;
    cost_columns(columns, &listing->profile->totals);
    for (size_t i = 0; i < listing->extra_count; i++)
        if (listing->extras[i].for_people.title)
            columns[count++] = listing->extras[i].for_people;
    columns[count++] =
        (struct column){"function", NULL, (unsigned)MIN(name_width, WIDEST_NAME_COLUMN)};
    columns[count++] = (struct column){"place", NULL, 0};

    struct table table = table_begin(output, TABLE_TEXT, columns, count);
    for (const struct ranked *row = listing->rows; row < end; row++) {
        g_autofree char *name = marked_name(listing, row);
        g_autofree char *place = short_place(row->function);
        struct cell cells[count], *cell = cells + COST_COLUMNS;
        cost_cells(cells, row->cost, &listing->profile->totals);
        for (size_t i = 0; i < listing->extra_count; i++)
            if (listing->extras[i].for_people.title)
                *cell++ = extra_cell(listing, i, row);
        cell[0] = TEXT(name);
        cell[1] = TEXT(place);
        table_row(&table, cells);
    }
    table_end(&table);
}

/* A row for each of `percentiles`, with a value for each function. */
static uint64_t *find_percentiles(Trace *trace, Profile *profile, GArray *columns)
{
    g_autoptr(Durations) durations = durations_new(trace, NULL);
    uint64_t *values = g_new(uint64_t, G_N_ELEMENTS(percentiles) * durations->count);
    for (guint i = 0; i < G_N_ELEMENTS(percentiles); i++) {
        uint64_t *row = values + i * durations->count;
        for (guint function = 0; function < durations->count; function++) {
            const struct distribution *distribution = durations->of_function[function];
            row[function] = distribution
                                ? distribution_percentile(distribution, percentiles[i].permille)
                                : NO_VALUE;
            profile->costs[function].is_estimate |= distribution && distribution->is_estimate;
            profile->totals.cost.is_estimate |= profile->costs[function].is_estimate;
        }
        struct extra_column column = {
            percentiles[i].title, {percentiles[i].word, format_duration, 8}, row};
        g_array_insert_val(columns, i, column);
    }
    return values;
}

/* How many threads spend much of the span in this function: in one call each, or until the end. */
static uint64_t threads_staying_in(const struct cost *cost, uint64_t span_ns)
{
    uint64_t calls = MAX(cost->calls, 1), stays = cost->self_ns / MAX(span_ns / 2, 1);
    return stays >= calls              ? MAX(calls, stays / 2)
           : stays >= cost->unfinished ? cost->unfinished
                                       : 0;
}

/* Wall time cannot tell waiting from work, so this is only a hint. */
static void hint_at_idle_threads(Output *output, const Trace *trace, const GArray *rows)
{
    const struct focus *focus = &trace->focus;
    if (focus->has_roots || focus->has_names ||
        trace->note_groups & (metric_annex.note_groups | sample_annex.note_groups))
        return;
    uint64_t span_ns = MIN(focus->until_ns, trace_duration_ns(trace)) - focus->since_ns;
    uint64_t threads = 0, staying_ns = 0, all_ns = 0;
    for (guint i = 0; i < rows->len; i++) {
        const struct cost *cost = g_array_index(rows, struct ranked, i).cost;
        uint64_t staying = threads_staying_in(cost, span_ns);
        threads += staying;
        staying_ns += staying ? cost->self_ns : 0;
        all_ns += cost->self_ns;
    }
    if (threads >= MANY_THREADS && threads > trace->nodes->len && staying_ns > all_ns / 2)
        output_text(output, "Many threads stay in one function. If they are idle, use --under "
                            "FUNCTION, or run with INSTR_METRICS=cpu or INSTR_SAMPLE=1000.\n");
}

static void write_functions(Output *output, Trace *trace, Profile *profile, const Annexes *annexes)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct ranked));
    for (guint i = 0; i < trace->functions->len; i++) {
        struct ranked row = {&profile->costs[i], trace_function(trace, i)};
        if (!cost_is_empty(row.cost))
            g_array_append_val(rows, row);
    }
    g_autoptr(GArray) extras = annexes_columns(annexes);
    g_autofree uint64_t *values =
        question.percentiles ? find_percentiles(trace, profile, extras) : NULL;
    struct order order = {profile, NULL};
    if (SORT_BIT(chosen_sort) & PERCENTILE_SORTS)
        order.of_function = values + (chosen_sort - SORT_P50) * trace->functions->len;
    g_array_sort_with_data(rows, compare_rows, &order);
    struct listing listing = {profile, (void *)rows->data, MIN(rows->len, chosen_top),
                              (void *)extras->data, extras->len};
    if (chosen_format == TABLE_TEXT) {
        write_for_people(output, &listing);
        write_footer(output, trace, &profile->totals, rows->len - listing.count);
        hint_at_idle_threads(output, trace, rows);
    } else {
        write_for_programs(output, &listing);
    }
}

bool report_functions(Trace *trace, Output *output, GError **error)
{
    const char *table = question.table ? question.table : annexes_chosen_table();
    if (question.percentiles && !needs_events(trace, "--percentiles", error))
        return false;
    g_autoptr(Profile) profile = chosen_profile(trace);
    bool is_only_sampled = !table && !profile->totals.cost.calls && !profile->totals.cost.self_ns &&
                           trace->note_groups & sample_annex.note_groups;
    if (!table && chosen_format != TABLE_TEXT)
        table = is_only_sampled ? "samples" : FUNCTION_TABLE;
    g_autoptr(Annexes) annexes = annexes_new(trace, profile, table, error);
    if (!annexes)
        return false;
    if (table ? g_str_equal(table, FUNCTION_TABLE) : !is_only_sampled)
        write_functions(output, trace, profile, annexes);
    uint64_t start = output_offset(output);
    annexes_write(annexes, table, output, chosen_format,
                  table ? chosen_top : MIN(chosen_top, ROWS_OF_AN_ANNEX));
    if (is_only_sampled && !table)
        write_footer(output, trace, &profile->totals, 0);
    if (table && !g_str_equal(table, FUNCTION_TABLE) && chosen_format == TABLE_TEXT) {
        if (output_offset(output) == start)
            output_printf(output, "The table of %s has no rows.\n", table);
        write_remarks(output, trace);
    }
    return true;
}
