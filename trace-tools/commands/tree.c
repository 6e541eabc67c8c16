#include "analysis/call_tree.h"
#include "ranking.h"

/* The paths to show, ordered so that each one's children stand together. */
struct view {
    const Trace *trace;
    const CallTree *tree;
    uint32_t *order;
    uint32_t count;
    uint32_t *first_child; /* for each path, where in `order` its children start */
};

/* A parent has at least its child's total and a lower number, so any prefix is a whole tree. */
static int heavier_first(const void *first, const void *second, void *tree)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    uint64_t x = call_tree_path(tree, a)->cost.total_ns, y = call_tree_path(tree, b)->cost.total_ns;
    return x != y ? (x < y) - (x > y) : (a > b) - (a < b);
}

static int by_parent_and_rank(const void *first, const void *second, void *data)
{
    const struct view *view = data;
    const struct path *a = call_tree_path(view->tree, *(const uint32_t *)first);
    const struct path *b = call_tree_path(view->tree, *(const uint32_t *)second);
    if (a->parent != b->parent)
        return a->parent < b->parent ? -1 : 1;
    return compare_ranked((struct ranked){&a->cost, trace_function(view->trace, a->function)},
                          (struct ranked){&b->cost, trace_function(view->trace, b->function)},
                          SORT_TOTAL);
}

static void arrange(struct view *view)
{
    uint32_t all = view->tree->paths->len - 1;
    for (uint32_t i = 0; i < all; i++)
        view->order[i] = i + 1;
    view->count = (uint32_t)MIN(all, chosen_top);
    if (view->count < all)
        qsort_r(view->order, all, sizeof *view->order, heavier_first, (void *)view->tree);
    qsort_r(view->order, view->count, sizeof *view->order, by_parent_and_rank, view);
    for (uint32_t at = view->count; at--;)
        view->first_child[call_tree_path(view->tree, view->order[at])->parent] = at;
}

/* Takes the next child of `parent` that has not been shown, or returns ROOT_PATH. */
static uint32_t take_child(struct view *view, uint32_t parent)
{
    uint32_t at = view->first_child[parent];
    if (at >= view->count || call_tree_path(view->tree, view->order[at])->parent != parent)
        return ROOT_PATH;
    view->first_child[parent]++;
    return view->order[at];
}

static void write_indented(struct table *table, const struct view *view, const struct path *path,
                           GString *text, size_t depth)
{
    char indent[INDENT_SIZE];
    g_string_append_len(g_string_truncate(text, 0), indent, format_indent(indent, depth) - indent);
    g_string_append(text, trace_function(view->trace, path->function)->name);
    g_string_append(text, cost_marks(&path->cost, &view->tree->totals));
    struct cell cells[] = {[COST_COLUMNS] = TEXT(text->str)};
    cost_cells(cells, &path->cost, &view->tree->totals);
    table_row(table, cells);
}

/* `text` holds the parent's path, and is left holding this one. */
static void write_joined(struct table *table, const struct view *view, const struct path *path,
                         GString *text, size_t depth)
{
    size_t start = g_string_append(text, depth ? ";" : "")->len;
    g_string_append(text, trace_function(view->trace, path->function)->name);
    g_strdelimit(text->str + start, ";", ':');
    struct cell cells[1 + PROGRAM_COST_COLUMNS] = {TEXT(text->str)};
    program_cost_cells(cells + 1, &path->cost);
    if (focus_has_function(&view->trace->focus, path->function))
        table_row(table, cells);
}

/* Without recursion, since the traced program's may have been as deep as its stack allowed. */
static void write_paths(struct table *table, struct view *view)
{
    g_autoptr(GString) text = g_string_new(NULL);
    uint32_t current = ROOT_PATH;
    for (size_t depth = 0; !table->output->failure;) {
        uint32_t child = take_child(view, current);
        if (child != ROOT_PATH) {
            current = child;
            (table->format == TABLE_TEXT ? write_indented : write_joined)(
                table, view, call_tree_path(view->tree, child), text, depth++);
        } else if (depth--) {
            current = call_tree_path(view->tree, current)->parent;
            const char *last_name = memrchr(text->str, ';', text->len);
            g_string_truncate(text, last_name ? (size_t)(last_name - text->str) : 0);
        } else {
            break;
        }
    }
}

static bool write_tree(Trace *trace, Output *output, GError **error)
{
    (void)error;
    struct column for_programs[1 + PROGRAM_COST_COLUMNS] = {{"path", NULL, 0}};
    memcpy(for_programs + 1, program_cost_columns, sizeof program_cost_columns);
    g_autoptr(CallTree) tree = chosen_tree(trace);
    g_autofree uint32_t *order = g_new(uint32_t, tree->paths->len);
    g_autofree uint32_t *first_child = g_new0(uint32_t, tree->paths->len);
    struct view view = {.trace = trace, .tree = tree, .order = order, .first_child = first_child};
    arrange(&view);

    struct column for_people[] = {[COST_COLUMNS] = {"call path", NULL, 0}};
    cost_columns(for_people, &tree->totals);
    struct table table =
        chosen_format == TABLE_TEXT
            ? table_begin(output, TABLE_TEXT, for_people, G_N_ELEMENTS(for_people))
            : table_begin(output, chosen_format, for_programs, G_N_ELEMENTS(for_programs));
    write_paths(&table, &view);
    table_end(&table);
    if (chosen_format == TABLE_TEXT)
        write_footer(output, trace, &tree->totals, tree->paths->len - 1 - view.count);
    return true;
}

static bool prepare(GError **error)
{
    return check_sort(COST_SORTS, "tree", error);
}

const struct command tree_command = {
    .name = "tree",
    .operands = "[TRACE]",
    .summary = "Calls and time for each call path",
    .example = "instr tree --top 30",
    .options = {format_option, ranking_options},
    .has_footer = true,
    .prepare = prepare,
    .write = write_tree,
};
