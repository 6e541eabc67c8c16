#include "annexes/annexes.h"
#include "ranking.h"

#include <inttypes.h>

enum {
    WIDEST_NAME_COLUMN = 40,
    ROWS_OF_AN_ANNEX = 20, /* beside the functions; --table gives them all */
};

static const char *chosen_table;

static gboolean read_table(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    int choice = 0;
    bool known = parse_choice(option, value, annexes_table_names(), &choice, error);
    chosen_table = annexes_table_names()[choice];
    return known;
}

static const GOptionEntry report_options[] = {
    {"table", 0, 0, G_OPTION_ARG_CALLBACK, read_table,
     "Show this table alone, such as counters, locks, io or samples", "NAME"},
    {0},
};

struct listing {
    const Profile *profile;
    const struct ranked *rows;
    size_t count;
    const struct extra_column *extras;
    size_t extra_count;
};

static int compare_rows(const void *a, const void *b)
{
    return compare_ranked(*(const struct ranked *)a, *(const struct ranked *)b, SORT_SELF);
}

static struct cell extra_cell(const struct listing *listing, size_t extra, const struct ranked *row)
{
    return NUMBER(listing->extras[extra].of_function[row->cost - listing->profile->costs]);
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

static char *short_place(const struct function *function)
{
    const char *slash = strrchr(function->file, '/');
    return *function->file
               ? g_strdup_printf("%s:%" PRIu32, slash ? slash + 1 : function->file, function->line)
               : g_strdup("");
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

static void write_functions(Output *output, Trace *trace, const Profile *profile,
                            const Annexes *annexes)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct ranked));
    for (guint i = 0; i < trace->functions->len; i++) {
        struct ranked row = {&profile->costs[i], trace_function(trace, i)};
        if (row.cost->calls || row.cost->total_ns)
            g_array_append_val(rows, row);
    }
    g_array_sort(rows, compare_rows);
    g_autoptr(GArray) extras = annexes_columns(annexes);
    struct listing listing = {profile, (void *)rows->data, MIN(rows->len, chosen_top),
                              (void *)extras->data, extras->len};
    if (chosen_format == TABLE_TEXT) {
        write_for_people(output, &listing);
        write_footer(output, trace, &profile->totals, rows->len - listing.count);
    } else {
        write_for_programs(output, &listing);
    }
}

static Profile *chosen_profile(Trace *trace)
{
    if (!chosen_compensation)
        return profile_new(trace);
    /* Path by path, so that no callee's total comes out above its caller's. */
    g_autoptr(CallTree) tree = call_tree_new_compensated(trace);
    return profile_of_tree(trace, tree);
}

static bool write_report(Trace *trace, Output *output, GError **error)
{
    const char *table = chosen_table ? chosen_table : annexes_chosen_table();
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
    annexes_write(annexes, table, output, chosen_format,
                  table ? chosen_top : MIN(chosen_top, ROWS_OF_AN_ANNEX));
    if (is_only_sampled && !table)
        write_footer(output, trace, &profile->totals, 0);
    return true;
}

const struct command report_command = {
    .name = "report",
    .operands = "[TRACE]",
    .summary = "Calls and time for each function, the most self time first",
    .example = "instr report --sort total --top 20",
    .options = {format_option, ranking_options, report_options},
    .add_options = annexes_add_options,
    .has_footer = true,
    .write = write_report,
};
