#include "waits/waits.h"
#include "gaps.h"
#include "ranking.h"
#include "waits/critical_path.h"

#include <inttypes.h>

enum {
    ROWS_FOR_PEOPLE = 20
};

#define FOR_PEOPLE " > "

static gboolean shows_critical_path;

static const GOptionEntry waits_options[] = {
    {"critical-path", 0, 0, G_OPTION_ARG_NONE, &shows_critical_path,
     "Show the chain of work that made the run as long as it was", NULL},
    {0},
};

static guint rows_shown(const GPtrArray *rows)
{
    bool is_cut = chosen_format == TABLE_TEXT && chosen_top == UINT64_MAX;
    return (guint)MIN(rows->len, is_cut ? ROWS_FOR_PEOPLE : chosen_top);
}

static const char *innermost_name(const Trace *trace, const struct call_path *path)
{
    return path->parent ? trace_function(trace, path->function)->name : "";
}

static char *path_text(const Trace *trace, const struct call_path *path)
{
    if (chosen_format == TABLE_TEXT && !path->parent)
        return g_strdup("(no traced call)");
    return call_path_text(trace, path, chosen_format == TABLE_TEXT ? FOR_PEOPLE : ";");
}

static void write_waits_for_programs(Output *output, const Trace *trace, const GPtrArray *rows)
{
    static const struct column columns[] = {{"kind", NULL, 0},
                                            {"function", NULL, 0},
                                            {"node", format_decimal, 0},
                                            {"wait_ns", format_decimal, 0},
                                            {"thread", format_decimal, 0},
                                            {"count", format_decimal, 0},
                                            {"max_ns", format_decimal, 0},
                                            {"unfinished", format_decimal, 0},
                                            {"path", NULL, 0},
                                            {"cause_node", format_decimal, 0},
                                            {"cause_thread", format_decimal, 0},
                                            {"cause_path", NULL, 0},
                                            {"cause_busy_path", NULL, 0}};
    struct table table = table_begin(output, chosen_format, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < rows_shown(rows); i++) {
        const struct wait_row *row = rows->pdata[i];
        g_autofree char *path = path_text(trace, row->path);
        g_autofree char *cause = row->cause ? path_text(trace, row->cause_path) : g_strdup("");
        g_autofree char *busy = row->cause ? path_text(trace, row->busy_path) : g_strdup("");
        const struct cell cells[] = {TEXT(delay_kind_word(row->kind)),
                                     TEXT(innermost_name(trace, row->path->own)),
                                     NUMBER(row->thread->node->head.number),
                                     NUMBER(row->wait_ns),
                                     NUMBER(row->thread->number),
                                     NUMBER(row->count),
                                     NUMBER(row->longest_ns),
                                     NUMBER(row->unfinished),
                                     TEXT(path),
                                     row->cause_node == INSTR_NO_NODE ? TEXT("")
                                                                      : NUMBER(row->cause_node),
                                     row->cause ? NUMBER(row->cause->number) : TEXT(""),
                                     TEXT(cause),
                                     TEXT(busy)};
        table_row(&table, cells);
    }
    table_end(&table);
}

static void write_place(Output *output, const Trace *trace, const char *role,
                        const struct thread *thread, const struct call_path *path)
{
    g_autofree char *text = path_text(trace, path);
    output_printf(output, "  %-7s node %" PRIu32, role, thread->node->head.number);
    if (thread->number)
        output_printf(output, " thread %" PRIu32, thread->number);
    output_printf(output, "  %s\n", text);
}

static void write_wait(Output *output, const Trace *trace, const struct wait_row *row)
{
    g_autofree char *kind = g_strdelimit(g_strdup(delay_kind_word(row->kind)), "_", ' ');
    output_printf(output, "\n%s  %s, %s time%s, at most %s%s\n",
                  FORMATTED(format_duration, row->wait_ns), kind,
                  FORMATTED(format_count, row->count), plural(row->count),
                  FORMATTED(format_duration, row->longest_ns),
                  row->unfinished ? "; still waiting at the end" : "");
    write_place(output, trace, "waited", row->thread, row->path);
    if (row->cause)
        write_place(output, trace, "for", row->cause, row->cause_path);
    else if (row->cause_node != INSTR_NO_NODE)
        output_printf(output, "  for     node %" PRIu32 ", which is not in the trace\n",
                      row->cause_node);
    if (row->cause && row->busy_path != row->cause_path)
        write_place(output, trace, "busy in", row->cause, row->busy_path);
}

static void write_waits_for_people(Output *output, const Trace *trace, const GPtrArray *rows)
{
    if (!rows->len)
        return output_text(output, trace->note_groups & DELAY_NOTE_GROUPS
                                       ? "No waits.\n"
                                       : "No waits: the trace has no events of MPI or OpenMP, and "
                                         "none of locks (INSTR_EVENTS=+locks).\n");
    static const struct column columns[] = {
        {"waited", format_duration, 9}, {"times", format_count, 9}, {"kind", NULL, 0}};
    uint64_t wait_ns[DELAY_START] = {0}, counts[DELAY_START] = {0};
    FOR_EACH (struct wait_row, row, rows) {
        wait_ns[row->kind] += row->wait_ns;
        counts[row->kind] += row->count;
    }
    struct table table = table_begin(output, TABLE_TEXT, columns, G_N_ELEMENTS(columns));
    for (enum delay_kind kind = 0; kind < DELAY_START; kind++) {
        g_autofree char *word = g_strdelimit(g_strdup(delay_kind_word(kind)), "_", ' ');
        if (counts[kind])
            table_row(&table, (const struct cell[]){NUMBER(wait_ns[kind]), NUMBER(counts[kind]),
                                                    TEXT(word)});
    }
    table_end(&table);
    for (guint i = 0; i < rows_shown(rows); i++)
        write_wait(output, trace, rows->pdata[i]);
    output_char(output, '\n');
}

static void write_critical_path(Output *output, const Trace *trace, const GPtrArray *rows)
{
    static const struct column for_people[] = {{"self", format_duration, 9},
                                               {"share", format_percent, 6},
                                               {"node", format_decimal, 5},
                                               {"thread", format_decimal, 6},
                                               {"call path", NULL, 0}};
    static const struct column for_programs[] = {{"function", NULL, 0},
                                                 {"node", format_decimal, 0},
                                                 {"thread", format_decimal, 0},
                                                 {"self_ns", format_decimal, 0},
                                                 {"path", NULL, 0}};
    bool is_text = chosen_format == TABLE_TEXT;
    uint64_t length_ns = 0;
    FOR_EACH (struct critical_row, row, rows)
        length_ns += row->self_ns;
    struct table table = table_begin(output, chosen_format, is_text ? for_people : for_programs,
                                     G_N_ELEMENTS(for_people));
    for (guint i = 0; i < rows_shown(rows); i++) {
        const struct critical_row *row = rows->pdata[i];
        g_autofree char *path = path_text(trace, row->path);
        struct cell node = NUMBER(row->thread->node->head.number),
                    thread = NUMBER(row->thread->number);
        struct cell self = NUMBER(row->self_ns), share = NUMBER(permille(row->self_ns, length_ns));
        table_row(&table, is_text ? (const struct cell[]){self, share, node, thread, TEXT(path)}
                                  : (const struct cell[]){TEXT(innermost_name(trace, row->path)),
                                                          node, thread, self, TEXT(path)});
    }
    table_end(&table);
    if (is_text)
        output_printf(output, "%s on the critical path.\n", FORMATTED(format_duration, length_ns));
}

static bool write_waits(Trace *trace, Output *output, GError **error)
{
    (void)error;
    g_autoptr(CallPaths) paths = call_paths_new(trace);
    g_autoptr(GPtrArray) gaps = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) rows =
        (shows_critical_path ? critical_path_add_up : waits_add_up)(trace, paths, gaps);
    (shows_critical_path           ? write_critical_path
     : chosen_format == TABLE_TEXT ? write_waits_for_people
                                   : write_waits_for_programs)(output, trace, rows);
    write_gaps(output, trace, rows->len - rows_shown(rows), gaps);
    return true;
}

const struct command waits_command = {
    .name = "waits",
    .operands = "[TRACE]",
    .summary = "Who waited, where, and for whom; or the critical path",
    .example = "instr waits --top 5",
    .options = {format_option, top_option, waits_options},
    .has_footer = true,
    .write = write_waits,
};
