/* report --callers and --callees */
#include "export/call_graph.h"
#include "report.h"

struct row {
    const struct edge *edge;
    const struct function *subject;
    const struct function *other;
    bool is_callee;
};

static const struct function no_caller = {"(no caller)", .file = ""};

static int compare_rows(const void *first, const void *second)
{
    const struct row *a = first, *b = second;
    if (a->is_callee != b->is_callee)
        return a->is_callee - b->is_callee;
    int order = compare_ranked((struct ranked){&a->edge->cost, a->other},
                               (struct ranked){&b->edge->cost, b->other}, SORT_TOTAL);
    return order ? order : strcmp(a->subject->name, b->subject->name);
}

/* --function and --file choose among the other ends. An edge that is both ways is listed once. */
static bool add_rows(GArray *rows, const Trace *trace, const GArray *edges, bool *is_listed,
                     bool wants_callees, GError **error)
{
    const char *glob = wants_callees ? question.callees : question.callers;
    g_autofree bool *named = glob ? functions_named(trace, glob, error) : NULL;
    for (guint i = 0; named && i < edges->len; i++) {
        const struct edge *edge = &g_array_index(edges, struct edge, i);
        uint32_t subject = wants_callees ? edge->caller : edge->callee;
        uint32_t other = wants_callees ? edge->callee : edge->caller;
        if (is_listed[i] || subject == NO_CALLER || !named[subject] ||
            (other == NO_CALLER ? trace->focus.has_names
                                : !focus_has_function(&trace->focus, other)))
            continue;
        struct row row = {edge, trace_function(trace, subject),
                          other == NO_CALLER ? &no_caller : trace_function(trace, other),
                          wants_callees};
        g_array_append_val(rows, row);
        is_listed[i] = true;
    }
    return !*error;
}

static GArray *all_edges(Trace *trace)
{
    bool has_names = trace->focus.has_names;
    trace->focus.has_names = false;
    g_autoptr(CallTree) tree = chosen_tree(trace);
    trace->focus.has_names = has_names;
    return call_graph_edges(trace, tree);
}

bool report_callers(Trace *trace, Output *output, GError **error)
{
    g_autoptr(GArray) edges = all_edges(trace);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct row));
    g_autofree bool *is_listed = g_new0(bool, edges->len);
    if (!add_rows(rows, trace, edges, is_listed, false, error) ||
        !add_rows(rows, trace, edges, is_listed, true, error))
        return false;
    g_array_sort(rows, compare_rows);

    const struct field fields[] = {{"caller", NULL, NULL},
                                   {"callee", NULL, NULL},
                                   COST_FIELDS,
                                   {NULL, "per call", format_duration},
                                   {NULL, "caller", NULL},
                                   {NULL, "callee", NULL},
                                   {"caller_file", NULL, NULL},
                                   {"caller_line", NULL, format_decimal},
                                   {"callee_file", NULL, NULL},
                                   {"callee_line", NULL, format_decimal}};
    Sheet *sheet = sheet_begin(output, chosen_format, fields, G_N_ELEMENTS(fields));
    uint64_t seen[2] = {0, 0}, left_out = 0;
    bool has_estimates = false;
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        const struct cost *cost = &row->edge->cost;
        if (seen[row->is_callee]++ >= chosen_top) {
            left_out++;
            continue;
        }
        const struct function *caller = row->is_callee ? row->subject : row->other;
        const struct function *callee = row->is_callee ? row->other : row->subject;
        g_autofree char *marked = name_with_mark(callee->name, cost->is_estimate);
        has_estimates |= cost->is_estimate;
        sheet_row(sheet, (struct cell[]){
                             TEXT(caller == &no_caller ? "" : caller->name), TEXT(callee->name),
                             COST_CELLS(cost),
                             cost->calls && cost->total_ns ? NUMBER(cost->total_ns / cost->calls)
                                                           : TEXT(""),
                             TEXT(caller->name), TEXT(marked), TEXT(caller->file),
                             NUMBER(caller->line), TEXT(callee->file), NUMBER(callee->line)});
    }
    sheet_end(sheet);
    write_legend(output, trace, left_out,
                 "Calls and times are the callee's, when that caller called it.\n"
                 "A call inside another of the same function adds to no total.",
                 has_estimates);
    return true;
}
