#include "annex.h"

#include "analysis/by_argument.h"
#include "output/cost_table.h"

#define TABLE_NAME "arguments"

enum {
    MOST_VALUES = 1000, /* of each parameter, so that memory does not grow with the calls */
    MOST_VALUES_BY_NAME = 100000,
    WIDEST_COLUMN = 40,
};

struct listing {
    GPtrArray *rows;
    const struct totals *totals;
};

static char *chosen_name;

static const GOptionEntry options[] = {
    {"by-arg", 0, 0, G_OPTION_ARG_FILENAME, &chosen_name,
     "Split each function's time by the value of this argument", "NAME"},
    {0},
};

static const char *chosen_table(void)
{
    return chosen_name ? TABLE_NAME : NULL;
}

static int compare_rows(const void *first, const void *second)
{
    const struct value_cost *a = *(void *const *)first, *b = *(void *const *)second;
    int order = compare_ranked((struct ranked){&a->cost, a->function},
                               (struct ranked){&b->cost, b->function}, SORT_TOTAL);
    order = order ? order : strcmp(a->parameter, b->parameter);
    return order ? order : strverscmp(a->value, b->value);
}

static void explain_absence(Trace *trace, GError **error)
{
    g_autoptr(GPtrArray) parameters = costs_by_argument(trace, NULL, 0);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) advice = g_string_new(NULL);
    FOR_EACH (struct value_cost, row, parameters)
        if (g_hash_table_add(seen, row->parameter))
            g_string_append_printf(advice, "%s%s", advice->len ? ", " : "it has ", row->parameter);
    g_set_error(error, TRACE_ERROR, 0, "%s has no argument called '%s'; %s", trace->path,
                chosen_name, advice->len ? advice->str : "build with --instr-args=FUNCTION");
}

static void compensate(struct cost *cost)
{
    cost->self_overhead_ns = MIN(cost->self_overhead_ns, cost->self_ns);
    cost->self_ns -= cost->self_overhead_ns;
    cost->total_overhead_ns = MIN(cost->total_overhead_ns, cost->total_ns - cost->self_ns);
    cost->total_ns -= cost->total_overhead_ns;
}

static void *analyse(Trace *trace, const Profile *profile, GError **error)
{
    g_autoptr(GPtrArray) rows =
        costs_by_argument(trace, chosen_name, chosen_name ? MOST_VALUES_BY_NAME : MOST_VALUES);
    if (chosen_name && !rows->len) {
        explain_absence(trace, error);
        return NULL;
    }
    for (guint i = 0; profile->totals.is_compensated && i < rows->len; i++)
        compensate(&((struct value_cost *)rows->pdata[i])->cost);
    g_ptr_array_sort(rows, compare_rows);
    struct listing listing = {g_steal_pointer(&rows), &profile->totals};
    return g_memdup2(&listing, sizeof listing);
}

static void write_for_programs(const struct listing *listing, Output *output,
                               enum table_format format, guint count)
{
    enum {
        FIRST_COST = 3,
        FIRST_OWN = FIRST_COST + PROGRAM_COST_COLUMNS,
    };
    struct column columns[] = {
        {"function", NULL, 0},       {"file", NULL, 0},
        {"line", format_decimal, 0}, [FIRST_OWN] = {"argument", NULL, 0},
        {"type", NULL, 0},           {"value", NULL, 0},
    };
    memcpy(columns + FIRST_COST, program_cost_columns, sizeof program_cost_columns);
    struct table table = table_begin(output, format, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < count; i++) {
        const struct value_cost *row = listing->rows->pdata[i];
        struct cell cells[] = {
            TEXT(row->function->name),
            TEXT(row->function->file),
            NUMBER(row->function->line),
            [FIRST_OWN] = TEXT(row->parameter),
            TEXT(row->type),
            {.text = row->value, .is_numeral = row->is_numeral},
        };
        program_cost_cells(cells + FIRST_COST, &row->cost);
        table_row(&table, cells);
    }
    table_end(&table);
}

static void write_for_people(const struct listing *listing, Output *output, guint count)
{
    size_t width = strlen("function");
    for (guint i = 0; i < count; i++)
        width = MAX(width, strlen(((struct value_cost *)listing->rows->pdata[i])->function->name));
    struct column columns[COST_COLUMNS + 2] = {
        [COST_COLUMNS] = {"function", NULL, (unsigned)MIN(width, WIDEST_COLUMN)},
        {"argument", NULL, 0},
    };
    cost_columns(columns, listing->totals);

    output_printf(output, "%sTime by argument\n", chosen_name ? "" : "\n");
    struct table table = table_begin(output, TABLE_TEXT, columns, G_N_ELEMENTS(columns));
    bool has_estimates = false;
    for (guint i = 0; i < count; i++) {
        const struct value_cost *row = listing->rows->pdata[i];
        g_autofree char *argument = g_strconcat(row->parameter, " = ", row->value, NULL);
        g_autofree char *name = name_with_mark(row->function->name, row->cost.is_estimate);
        has_estimates |= row->cost.is_estimate;
        struct cell cells[] = {[COST_COLUMNS] = TEXT(name), TEXT(argument)};
        cost_cells(cells, &row->cost, listing->totals);
        table_row(&table, cells);
    }
    table_end(&table);
    guint left_out = listing->rows->len - count;
    if (left_out)
        output_printf(output, "(%s more row%s)\n", FORMATTED(format_count, left_out),
                      plural(left_out));
    if (has_estimates)
        output_text(output, "~ Only the calls that the budget timed have arguments, and their self "
                            "time holds that of counted callees.\n");
}

static void write_table(void *result, Output *output, enum table_format format, uint64_t most_rows)
{
    const struct listing *listing = result;
    guint count = (guint)MIN(listing->rows->len, most_rows);
    if (format != TABLE_TEXT)
        write_for_programs(listing, output, format, count);
    else if (listing->rows->len)
        write_for_people(listing, output, count);
}

static void listing_free(void *result)
{
    g_ptr_array_unref(((struct listing *)result)->rows);
    g_free(result);
}

const struct annex argument_annex = {
    .note_groups = INSTR_NOTE_GROUP(INSTR_ARGUMENT_NOTES),
    .options = options,
    .chosen_table = chosen_table,
    .analyse = analyse,
    .tables = {{TABLE_NAME, write_table}},
    .free = listing_free,
};
