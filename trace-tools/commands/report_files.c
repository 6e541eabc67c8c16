/* report --by file */
#include "report.h"

static int compare_rows(const void *a, const void *b)
{
    const struct ranked *x = a, *y = b;
    return compare_ranked(
        (struct ranked){x->cost, &(struct function){x->function->file, .file = ""}},
        (struct ranked){y->cost, &(struct function){y->function->file, .file = ""}}, SORT_SELF);
}

/* With one function for each file, the time that a file spends inside itself counts once. */
static Profile *profile_of_files(Trace *trace)
{
    g_autoptr(CallTree) tree = chosen_tree(trace);
    g_autoptr(GHashTable) delegates = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree uint32_t *delegate_of = g_new(uint32_t, trace->functions->len);
    for (guint i = 0; i < trace->functions->len; i++) {
        char *file = trace_function(trace, i)->file;
        bool is_shown = focus_has_function(&trace->focus, i);
        if (is_shown && !g_hash_table_contains(delegates, file))
            g_hash_table_insert(delegates, file, GUINT_TO_POINTER(i));
        delegate_of[i] = is_shown ? GPOINTER_TO_UINT(g_hash_table_lookup(delegates, file)) : i;
    }
    for (uint32_t number = 1; number < tree->paths->len; number++) {
        struct path *path = call_tree_path(tree, number);
        path->function = delegate_of[path->function];
    }
    Profile *profile = profile_of_tree(trace, tree);
    for (guint i = 0; i < trace->functions->len; i++)
        profile->costs[delegate_of[i]].is_estimate |= trace_function(trace, i)->counted_calls > 0;
    return profile;
}

bool report_files(Trace *trace, Output *output, GError **error)
{
    (void)error;
    g_autoptr(Profile) profile = profile_of_files(trace);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct ranked));
    for (guint i = 0; i < trace->functions->len; i++)
        if (!cost_is_empty(&profile->costs[i]))
            g_array_append_vals(rows,
                                &(struct ranked){&profile->costs[i], trace_function(trace, i)}, 1);
    g_array_sort(rows, compare_rows);

    const struct field fields[] = {
        {"file", NULL, NULL}, COST_FIELDS, {NULL, "%", format_percent}, {NULL, "file", NULL}};
    Sheet *sheet = sheet_begin(output, chosen_format, fields, G_N_ELEMENTS(fields));
    size_t count = MIN(rows->len, chosen_top);
    for (size_t i = 0; i < count; i++) {
        const struct ranked *row = &g_array_index(rows, struct ranked, i);
        const char *file = row->function->file;
        g_autofree char *name =
            g_strconcat(*file ? file : "(no file)", cost_marks(row->cost, &profile->totals), NULL);
        sheet_row(sheet, (struct cell[]){
                             TEXT(file), COST_CELLS(row->cost),
                             NUMBER(permille(row->cost->self_ns, profile->totals.cost.self_ns)),
                             TEXT(name)});
    }
    sheet_end(sheet);
    if (chosen_format == TABLE_TEXT)
        write_footer(output, trace, &profile->totals, rows->len - count);
    return true;
}
