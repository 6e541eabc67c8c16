#include "analysis/profile.h"
#include "ranking.h"

#include <inttypes.h>

static int compare_rows(const void *a, const void *b)
{
    return compare_ranked(*(const struct ranked *)a, *(const struct ranked *)b, SORT_SELF);
}

static void write_for_programs(Output *output, const struct ranked *rows, size_t count)
{
    static const struct column columns[] = {
        {"function", NULL, 0},
        {"file", NULL, 0},
        {"line", format_decimal, 0},
        {"calls", format_decimal, 0},
        {"total_ns", format_decimal, 0},
        {"self_ns", format_decimal, 0},
        {"unfinished", format_decimal, 0},
    };
    struct table table = table_begin(output, chosen_format, columns, G_N_ELEMENTS(columns));
    for (const struct ranked *row = rows; row < rows + count; row++) {
        const struct cell cells[] = {
            TEXT(row->function->name),     TEXT(row->function->file),   NUMBER(row->function->line),
            NUMBER(row->cost->calls),      NUMBER(row->cost->total_ns), NUMBER(row->cost->self_ns),
            NUMBER(row->cost->unfinished),
        };
        table_row(&table, cells);
    }
    table_end(&table);
}

static void write_for_people(Output *output, const struct ranked *rows, size_t count,
                             const struct totals *totals)
{
    enum {
        WIDEST_NAME_COLUMN = 40
    };
    size_t name_width = strlen("function");
    for (const struct ranked *row = rows; row < rows + count; row++)
        name_width = MAX(name_width, strlen(row->function->name) +
                                         (row->cost->unfinished ? strlen(UNFINISHED_MARK) : 0));
    struct column columns[] = {
        [COST_COLUMNS] = {"function", NULL, (unsigned)MIN(name_width, WIDEST_NAME_COLUMN)},
        {"place", NULL, 0}};
    cost_columns(columns, totals);

    struct table table = table_begin(output, TABLE_TEXT, columns, G_N_ELEMENTS(columns));
    for (const struct ranked *row = rows; row < rows + count; row++) {
        const struct function *function = row->function;
        const char *slash = strrchr(function->file, '/');
        g_autofree char *name =
            g_strconcat(function->name, row->cost->unfinished ? UNFINISHED_MARK : "", NULL);
        g_autofree char *place =
            g_strdup_printf("%s:%" PRIu32, slash ? slash + 1 : function->file, function->line);
        struct cell cells[] = {[COST_COLUMNS] = TEXT(name), TEXT(*function->file ? place : "")};
        cost_cells(cells, row->cost, totals);
        table_row(&table, cells);
    }
    table_end(&table);
}

static bool write_report(Trace *trace, Output *output, GError **error)
{
    (void)error;
    g_autoptr(Profile) profile = profile_new(trace);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct ranked));
    for (guint i = 0; i < trace->functions->len; i++) {
        struct ranked row = {&profile->costs[i], trace_function(trace, i)};
        if (row.cost->calls || row.cost->total_ns)
            g_array_append_val(rows, row);
    }
    g_array_sort(rows, compare_rows);

    size_t shown = MIN(rows->len, chosen_top);
    if (chosen_format == TABLE_TEXT) {
        write_for_people(output, (void *)rows->data, shown, &profile->totals);
        write_footer(output, trace, &profile->totals, rows->len - shown);
    } else {
        write_for_programs(output, (void *)rows->data, shown);
    }
    return true;
}

const struct command report_command = {
    .name = "report",
    .operands = "[TRACE]",
    .summary = "Calls and time for each function, the most self time first",
    .example = "instr report --sort total --top 20",
    .options = {format_option, ranking_options},
    .write = write_report,
};
