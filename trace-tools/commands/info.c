#include "analysis/fate.h"
#include "analysis/standstill.h"
#include "command.h"
#include "notes/message_notes.h"
#include "reader/printable.h"
#include "reader/ranks.h"
#include "reader/runs.h"

#include <inttypes.h>

enum {
    MOST_FINISHED_THREADS_SHOWN = 16,
    MOST_FRAMES_SHOWN = 60,
    MOST_RANKS_SHOWN_SINGLY = 8,
    MOST_GROUPS_SHOWN = 12,
    MOST_THREADS_SHOWN_IN_GROUP = 4,
};

static gboolean lists_runs;

static const GOptionEntry info_options[] = {
    {"runs", 0, 0, G_OPTION_ARG_NONE, &lists_runs, "List the runs of a folder of runs, and no more",
     NULL},
    {0},
};

static char *format_date(char *to, uint64_t wall_ns)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local((gint64)(wall_ns / 1000000000));
    g_autofree char *date = g_date_time_format(time, "%F %T %z");
    return stpcpy(to, date);
}

static void write_runs(Output *output, const GArray *runs)
{
    bool is_text = chosen_format == TABLE_TEXT;
    const struct column columns[] = {{is_text ? "size" : "bytes", format_size, 8},
                                     {"nodes", format_count, 5},
                                     {is_text ? "began" : "began_ns", format_date, 25},
                                     {"run", NULL, 0}};
    struct table table = table_begin(output, chosen_format, columns, G_N_ELEMENTS(columns));
    uint64_t bytes = 0;
    for (guint i = runs->len; i--;) {
        const struct run *run = &g_array_index(runs, struct run, i);
        g_autofree char *path = printable(run->path);
        table_row(&table, (const struct cell[]){NUMBER(run->bytes), NUMBER(run->nodes),
                                                NUMBER(run->start_ns), TEXT(path)});
        bytes += run->bytes;
    }
    table_end(&table);
    if (is_text)
        output_printf(output, "%u run%s, %s; `instr clean --keep N` removes the older ones.\n",
                      runs->len, plural(runs->len), FORMATTED(format_size, bytes));
}

static void write_stack(Output *output, const Trace *trace, const GArray *stack)
{
    const uint32_t *frames = (const uint32_t *)(void *)stack->data;
    guint at = 0;
    for (unsigned lines = 0; at < stack->len && lines < MOST_FRAMES_SHOWN; lines++) {
        guint repeats = 1;
        while (at + repeats < stack->len && frames[at + repeats] == frames[at])
            repeats++;
        const struct function *function = trace_function(trace, frames[at]);
        output_printf(output, "    %s %s", at ? "from" : "  in", function->name);
        if (repeats > 1)
            output_printf(output, " (%s deep)", FORMATTED(format_count, repeats));
        if (*function->file)
            output_printf(output, "  %s:%" PRIu32, function->file, function->line);
        output_char(output, '\n');
        at += repeats;
    }
    if (at < stack->len)
        output_printf(output, "    and %s more; --format csv gives them all\n",
                      FORMATTED(format_count, stack->len - at));
}

static bool was_killed(const struct node *node, uint32_t thread)
{
    return node->status.end == INSTR_END_SIGNAL && node->status.end_thread == thread;
}

static int killed_thread_first(const void *first, const void *second)
{
    const struct thread *a = *(struct thread **)first, *b = *(struct thread **)second;
    return was_killed(b->node, b->number) - was_killed(a->node, a->number);
}

static int killed_stand_first(const void *first, const void *second, void *node)
{
    const struct stand *a = *(struct stand **)first, *b = *(struct stand **)second;
    return was_killed(node, b->thread) - was_killed(node, a->thread);
}

static void write_threads(Output *output, Trace *trace, const struct node *node)
{
    uint64_t finished = 0;
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    g_ptr_array_extend(threads, node->threads, NULL, NULL);
    g_ptr_array_sort(threads, killed_thread_first);
    FOR_EACH (struct thread, thread, threads) {
        g_autoptr(GArray) stack = thread_last_stack(trace, thread);
        if (!stack->len && ++finished > MOST_FINISHED_THREADS_SHOWN)
            continue;
        output_printf(output, "  thread %" PRIu32 " \"%s\" (tid %" PRIu32 "): %s event%s, ",
                      thread->number, thread->name, thread->tid,
                      FORMATTED(format_count, thread->events), plural(thread->events));
        if (stack->len)
            output_printf(output, "the last %s %s\n",
                          FORMATTED(format_duration, node->end_ns - thread_end_ns(thread)),
                          node->running ? "ago" : "before the end");
        else
            output_text(output, "no call open\n");
        write_stack(output, trace, stack);
    }
    if (finished > MOST_FINISHED_THREADS_SHOWN)
        output_printf(output, "  and %s more threads with no call open\n",
                      FORMATTED(format_count, finished - MOST_FINISHED_THREADS_SHOWN));
}

static void write_node(Output *output, Trace *trace, const struct node *node)
{
    const struct instr_node_head *head = &node->head;
    const char *date = FORMATTED(format_date, head->wall_ns);
    g_autofree char *ending = node_end_phrase(node);
    output_printf(output, "\nnode %" PRIu32 ": %s\n", head->number, node->command);
    output_printf(output, "  pid %" PRIu32 " on %s", head->pid, node->host);
    if (head->parent != INSTR_NO_NODE)
        output_printf(output, ", started by its parent, node %" PRIu32, head->parent);
    output_printf(output, "\n  began %s, recorded for %s with %s\n  %s\n", date,
                  FORMATTED(format_duration, node->end_ns - node_start_ns(node)),
                  head->clock == INSTR_CLOCK_COUNTER ? "the cycle counter"
                  : head->clock == INSTR_CLOCK_TICK  ? "the tick clock"
                                                     : "clock_gettime",
                  ending);
    write_threads(output, trace, node);
}

static void write_stand(Output *output, const Trace *trace, const struct stand *stand,
                        bool is_running)
{
    const char *shortest = FORMATTED(format_duration, stand->shortest_ns);
    const char *longest = FORMATTED(format_duration, stand->longest_ns);
    output_printf(output, "  thread %" PRIu32 ", last event %s", stand->thread, shortest);
    if (!g_str_equal(shortest, longest))
        output_printf(output, " to %s", longest);
    output_text(output, is_running ? " ago\n" : " before the end\n");
    write_stack(output, trace, stand->stack);
    FOR_EACH (char, text, stand->awaits)
        output_printf(output, "    %s %s\n", text == stand->awaits->pdata[0] ? "waits:" : "      ",
                      text);
}

static void write_group(Output *output, const Trace *trace, const struct rank_group *group)
{
    guint count = group->numbers->len;
    bool are_ranks =
        g_array_index(group->numbers, uint32_t, count - 1) < MAX(group->first->head.ranks, 1);
    g_autoptr(GString) numbers = g_string_new(NULL);
    g_autofree char *ending = node_end_phrase(group->first);
    append_ranges(numbers, group->numbers);
    output_printf(output, "\n%s%s %s", are_ranks ? "rank" : "node", plural(count), numbers->str);
    if (count > 1)
        output_printf(output, " (%s): each %s\n", FORMATTED(format_count, count), ending);
    else
        output_printf(output, " (pid %" PRIu32 " on %s) %s\n", group->first->head.pid,
                      group->first->host, ending);
    g_ptr_array_sort_with_data(group->stands, killed_stand_first, (void *)group->first);
    guint shown = MIN(group->stands->len, MOST_THREADS_SHOWN_IN_GROUP);
    for (guint i = 0; i < shown; i++)
        write_stand(output, trace, group->stands->pdata[i], group->first->running);
    if (shown < group->stands->len)
        output_printf(output, "  and %u more threads\n", group->stands->len - shown);
}

static bool has_open_calls(const GPtrArray *groups)
{
    FOR_EACH (struct rank_group, group, groups)
        if (group->stands->len)
            return true;
    return false;
}

/* False, with nothing written, where the nodes are better shown one by one. */
static bool write_job(Output *output, Trace *trace)
{
    const struct node *last =
        trace->nodes->len > 1 ? trace->nodes->pdata[trace->nodes->len - 1] : NULL;
    if (!last || (!node_is_of_job(last) && !(trace->note_groups & MESSAGE_NOTE_GROUPS)))
        return false;
    g_autoptr(GPtrArray) groups = rank_groups(trace);

    if (trace->nodes->len <= MOST_RANKS_SHOWN_SINGLY && !has_open_calls(groups))
        return false;
    const struct node *first = trace->nodes->pdata[0];
    output_printf(output, "%s, began %s\n", first->command,
                  FORMATTED(format_date, first->head.wall_ns));
    guint shown = 0, left_out = 0;
    FOR_EACH (struct rank_group, group, groups) {
        if (++shown < MOST_GROUPS_SHOWN || shown == groups->len)
            write_group(output, trace, group);
        else
            left_out += group->numbers->len;
    }
    if (left_out)
        output_printf(output, "\nAnother %u stand in %u further ways.", left_out,
                      groups->len - MOST_GROUPS_SHOWN);
    output_text(output, "\n`instr info --node N` shows one node in full.\n");
    return true;
}

static void write_for_people(Output *output, Trace *trace)
{
    struct trace_counts counts = trace_count(trace);
    output_printf(output, "%s: %s event%s in %s thread%s of %u node%s, %s, %s\n", trace->path,
                  FORMATTED(format_count, counts.events), plural(counts.events),
                  FORMATTED(format_count, counts.threads), plural(counts.threads),
                  trace->nodes->len, plural(trace->nodes->len),
                  FORMATTED(format_duration, trace_duration_ns(trace)),
                  FORMATTED(format_size, trace->bytes));
    if (!write_job(output, trace))
        FOR_EACH (struct node, node, trace->nodes)
            write_node(output, trace, node);
    write_remarks(output, trace);
}

static char *joined_last_stack(Trace *trace, const struct thread *thread)
{
    g_autoptr(GArray) stack = thread_last_stack(trace, thread);
    GString *path = g_string_new(NULL);
    for (guint i = stack->len; i--;) {
        g_string_append(path, trace_function(trace, g_array_index(stack, uint32_t, i))->name);
        g_string_append(path, i ? ";" : "");
    }
    return g_string_free(path, false);
}

static void write_for_programs(Output *output, Trace *trace)
{
    static const struct column columns[] = {
        {"node", format_decimal, 0}, {"parent", format_decimal, 0}, {"pid", format_decimal, 0},
        {"host", NULL, 0},           {"command", NULL, 0},          {"end", NULL, 0},
        {"code", format_decimal, 0}, {"thread", format_decimal, 0}, {"tid", format_decimal, 0},
        {"thread_name", NULL, 0},    {"events", format_decimal, 0}, {"stack", NULL, 0},
    };
    struct table table = table_begin(output, chosen_format, columns, G_N_ELEMENTS(columns));
    FOR_EACH_THREAD (thread, trace) {
        const struct node *node = thread->node;
        g_autofree char *stack = joined_last_stack(trace, thread);
        bool has_code = node->status.end && node->status.end != INSTR_END_EXEC;
        const struct cell cells[] = {
            NUMBER(node->head.number),
            node->head.parent == INSTR_NO_NODE ? TEXT("") : NUMBER(node->head.parent),
            NUMBER(node->head.pid),
            TEXT(node->host),
            TEXT(node->command),
            TEXT(node_end_word(node)),
            has_code ? NUMBER(node->status.end_code) : TEXT(""),
            NUMBER(thread->number),
            NUMBER(thread->tid),
            TEXT(thread->name),
            NUMBER(thread->events),
            TEXT(stack),
        };
        table_row(&table, cells);
    }
    table_end(&table);
}

static bool write_info(Trace *trace, Output *output, GError **error)
{
    (void)error;
    g_autoptr(GArray) runs = runs_folder ? runs_in(runs_folder, NULL) : NULL;
    if (runs && chosen_format == TABLE_TEXT) {
        write_runs(output, runs);
        output_char(output, '\n');
    }
    (chosen_format == TABLE_TEXT ? write_for_people : write_for_programs)(output, trace);
    return true;
}

static int run_info(char **operands, GError **error)
{
    if (!lists_runs)
        return command_read_and_write(&info_command, operands, error) ? EXIT_SUCCESS : EXIT_FAILURE;
    g_autoptr(GArray) runs = runs_in(*operands ? *operands : default_runs_folder(), error);
    if (!runs)
        return EXIT_FAILURE;
    g_autoptr(Output) output = output_standard();
    write_runs(output, runs);
    return output_finish(output, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command info_command = {
    .name = "info",
    .operands = "[TRACE]",
    .summary = "A folder's runs, how each node ended, and each thread's last call stack",
    .example = "instr info",
    .options = {format_option, info_options},
    .has_footer = true,
    .write = write_info,
    .run = run_info,
};
