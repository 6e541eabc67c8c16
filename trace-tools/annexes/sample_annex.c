#include "annex.h"
#include "annex_table.h"
#include "instr_sample_notes.h"
#include "symbols/sample_paths.h"

#include <inttypes.h>

struct result {
    const Trace *trace;
    SamplePaths *samples;
};

/* Its texts are interned. Those that do not tell a table's rows apart are NULL or 0. */
struct row {
    const char *name, *module, *file;
    uint32_t line;
    uint64_t samples, self_ns, total_ns;
    const struct sample_path *last_counted; /* so that recursion counts once */
};

static guint row_hash(const void *data)
{
    const struct row *row = data;
    return g_direct_hash(row->name) * 31 + g_direct_hash(row->file) + row->line;
}

static int compare_keys(const struct row *a, const struct row *b)
{
    return g_strcmp0(a->name, b->name)   ?: g_strcmp0(a->module, b->module)
           ?: g_strcmp0(a->file, b->file) ?: (a->line > b->line) - (a->line < b->line);
}

static gboolean row_equal(const void *a, const void *b)
{
    return compare_keys(a, b) == 0;
}

static int compare_rows(const void *first, const void *second)
{
    const struct row *a = first, *b = second;
    if (a->self_ns != b->self_ns)
        return a->self_ns > b->self_ns ? -1 : 1;
    if (a->total_ns != b->total_ns)
        return a->total_ns > b->total_ns ? -1 : 1;
    return compare_keys(a, b);
}

static void charge(GHashTable *rows, struct row key, const struct sample_path *path, bool is_self)
{
    struct row *row = g_hash_table_lookup(rows, &key);
    if (!row)
        g_hash_table_add(rows, row = g_memdup2(&key, sizeof key));
    row->samples += is_self ? path->samples : 0;
    row->self_ns += is_self ? path->cpu_ns : 0;
    row->total_ns += row->last_counted == path ? 0 : path->cpu_ns;
    row->last_counted = path;
}

static void charge_frames(GHashTable *rows, const struct sample_path *path, bool by_line)
{
    for (guint i = 0; i < path->frames->len; i++) {
        const struct native_frame *frame = path->frames->pdata[i];
        struct row key = {.name = frame->function,
                          .module = frame->module,
                          .file = by_line ? frame->file : NULL,
                          .line = by_line ? frame->line : 0};
        if (!by_line || frame->line)
            charge(rows, key, path, i + 1 == path->frames->len);
    }
}

enum view {
    BY_FUNCTION,
    BY_LINE,
    BY_PATH,
};

static GHashTable *sum_rows(const struct result *result, enum view view)
{
    GHashTable *rows = g_hash_table_new_full(row_hash, row_equal, g_free, NULL);
    FOR_EACH (struct sample_path, path, result->samples->paths) {
        if (view == BY_PATH) {
            g_autofree char *name = sample_path_name(result->trace, path);
            charge(rows, (struct row){.name = g_intern_string(name)}, path, true);
        } else {
            charge_frames(rows, path, view == BY_LINE);
        }
    }
    return rows;
}

enum field {
    NO_FIELD,
    FUNCTION,
    MODULE,
    SOURCE_FILE,
    LINE,
    PATH,
    SAMPLES,
    TOTAL_NS,
    SELF_NS,
    /* For people: */
    SELF,
    SELF_SHARE,
    TOTAL,
    TOTAL_SHARE,
    SHORT_MODULE,
    PLACE,
    FIELDS,
};

static const struct column all_columns[FIELDS] = {
    [FUNCTION] = {"function", NULL, 0},
    [MODULE] = {"module", NULL, 0},
    [SOURCE_FILE] = {"file", NULL, 0},
    [LINE] = {"line", format_decimal, 0},
    [PATH] = {"path", NULL, 0},
    [SAMPLES] = {"samples", format_count, 7},
    [TOTAL_NS] = {"total_ns", format_decimal, 0},
    [SELF_NS] = {"self_ns", format_decimal, 0},
    [SELF] = {"self", format_duration, 8},
    [SELF_SHARE] = {"%", format_percent, 6},
    [TOTAL] = {"total", format_duration, 8},
    [TOTAL_SHARE] = {"%", format_percent, 6},
    [SHORT_MODULE] = {"module", NULL, 20},
    [PLACE] = {"line", NULL, 28},
};

static const struct {
    const char *heading;
    enum field for_people[FIELDS], for_programs[FIELDS];
} layouts[] = {
    [BY_FUNCTION] = {"Sampled CPU time by native function",
                     {SELF, SELF_SHARE, TOTAL, TOTAL_SHARE, SAMPLES, SHORT_MODULE, FUNCTION},
                     {FUNCTION, MODULE, SAMPLES, TOTAL_NS, SELF_NS}},
    [BY_LINE] = {"Sampled CPU time by source line",
                 {SELF, SELF_SHARE, TOTAL, TOTAL_SHARE, SAMPLES, PLACE, FUNCTION},
                 {SOURCE_FILE, LINE, FUNCTION, MODULE, SAMPLES, TOTAL_NS, SELF_NS}},
    [BY_PATH] = {"Sampled CPU time by path: traced calls, then native ones",
                 {SELF, SELF_SHARE, SAMPLES, PATH},
                 {PATH, SAMPLES, SELF_NS}},
};

static const char *last_part(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path ? path : "";
}

static void write_row(struct table *table, const enum field *fields, const struct row *row,
                      uint64_t all_ns)
{
    g_autofree char *place = g_strdup_printf("%s:%" PRIu32, last_part(row->file), row->line);
    const struct cell all[FIELDS] = {
        [FUNCTION] = TEXT(row->name),
        [MODULE] = TEXT(row->module),
        [SOURCE_FILE] = TEXT(row->file),
        [LINE] = NUMBER(row->line),
        [PATH] = TEXT(row->name),
        [SAMPLES] = NUMBER(row->samples),
        [TOTAL_NS] = NUMBER(row->total_ns),
        [SELF_NS] = NUMBER(row->self_ns),
        [SELF] = NUMBER(row->self_ns),
        [SELF_SHARE] = NUMBER(permille(row->self_ns, all_ns)),
        [TOTAL] = NUMBER(row->total_ns),
        [TOTAL_SHARE] = NUMBER(permille(row->total_ns, all_ns)),
        [SHORT_MODULE] = TEXT(last_part(row->module)),
        [PLACE] = TEXT(place),
    };
    struct cell cells[FIELDS];
    for (size_t i = 0; fields[i]; i++)
        cells[i] = all[fields[i]];
    table_row(table, cells);
}

static void write_totals(Output *output, const struct sample_totals *totals)
{
    double rate = totals->cpu_ns ? 1e9 * (double)totals->samples / (double)totals->cpu_ns : 0;
    output_printf(output, "%s sample%s for %s of CPU time, %.0f a second, by %s",
                  FORMATTED(format_count, totals->samples), plural(totals->samples),
                  FORMATTED(format_duration, totals->cpu_ns), rate,
                  !totals->timer_ns                    ? "perf events"
                  : totals->timer_ns == totals->cpu_ns ? "CPU timers"
                                                       : "perf events and CPU timers");
    if (totals->kernel_ns)
        output_printf(output, "; %s of it in the kernel",
                      FORMATTED(format_duration, totals->kernel_ns));
    output_printf(output, ".\n");
    if (totals->cut)
        output_printf(output, "%s of them lack the outer frames of a very deep chain.\n",
                      FORMATTED(format_count, totals->cut));
}

static void write_view(const struct result *result, enum view view, Output *output,
                       enum table_format format, uint64_t most_rows)
{
    g_autoptr(GHashTable) sums = sum_rows(result, view);
    g_autoptr(GList) rows = g_list_sort(g_hash_table_get_keys(sums), compare_rows);
    bool for_people = format == TABLE_TEXT;
    if (for_people && !rows)
        return;
    const enum field *fields = for_people ? layouts[view].for_people : layouts[view].for_programs;
    struct column columns[FIELDS];
    size_t count = 0;
    for (; fields[count]; count++)
        columns[count] = all_columns[fields[count]];

    struct table table = annex_table_begin(output, format, layouts[view].heading, columns, count);
    uint64_t left = g_hash_table_size(sums);
    for (const GList *row = rows; row && most_rows; row = row->next, most_rows--, left--)
        write_row(&table, fields, row->data, result->samples->totals.cpu_ns);
    annex_table_end(&table, left);
    if (for_people && view == BY_FUNCTION)
        write_totals(output, &result->samples->totals);
}

static void write_functions(void *result, Output *output, enum table_format format, uint64_t most)
{
    write_view(result, BY_FUNCTION, output, format, most);
}

static void write_lines(void *result, Output *output, enum table_format format, uint64_t most)
{
    write_view(result, BY_LINE, output, format, most);
}

static void write_paths(void *result, Output *output, enum table_format format, uint64_t most)
{
    write_view(result, BY_PATH, output, format, most);
}

static void *analyse(Trace *trace, const Profile *profile, GError **error)
{
    (void)profile, (void)error;
    return g_memdup2(&(struct result){trace, sample_paths_new(trace)}, sizeof(struct result));
}

static void free_result(void *result)
{
    sample_paths_free(((struct result *)result)->samples);
    g_free(result);
}

const struct annex sample_annex = {
    .note_groups = INSTR_NOTE_GROUP(INSTR_NOTE_SAMPLE),
    .analyse = analyse,
    .tables = {{"samples", write_functions}, {"lines", write_lines}, {"sample-paths", write_paths}},
    .free = free_result,
};
