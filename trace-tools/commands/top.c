/*
 * Each picture is the difference between two readings of the trace, so it needs nothing of the
 * program and is the same for events, totals and counts.
 */
#include "analysis/fate.h"
#include "analysis/profile.h"
#include "analysis/remarks.h"
#include "import/trace_open.h"
#include "instr_control.h"
#include "live/target.h"
#include "ranking.h"
#include "reader/model.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    MOST_STACKS = 8,
    MOST_FRAMES = 12,
    USUAL_ROWS = 20,
    LINES_BESIDE_ROWS = MOST_STACKS + 8,
};

#define HOME_AND_CLEAR "\033[H\033[2J"

static uint64_t chosen_interval_ns = 1000000000, chosen_count;

static gboolean read_interval(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    return parse_time(option, value, &chosen_interval_ns, error);
}

static gboolean read_count(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    return parse_count(option, value, &chosen_count, error);
}

static const GOptionEntry top_options[] = {
    {"interval", 'd', 0, G_OPTION_ARG_CALLBACK, read_interval, "Between pictures (default 1s)",
     "TIME"},
    {"count", 'n', 0, G_OPTION_ARG_CALLBACK, read_count,
     "Stop after N pictures (default: 1, or on a terminal when the program ends)", "N"},
    {0},
};

struct picture {
    Trace *trace;
    Profile *profile; /* of the interval */
    uint64_t since_ns, duration_ns;
};

static uint64_t less(uint64_t later, uint64_t earlier)
{
    return later - MIN(later, earlier);
}

static void subtract(struct picture *picture, const Trace *before, const Profile *earlier)
{
    for (guint i = 0; i < before->functions->len; i++) {
        void *number;
        if (!g_hash_table_lookup_extended(picture->trace->function_numbers,
                                          trace_function(before, i), NULL, &number))
            continue;
        struct cost *cost = &picture->profile->costs[GPOINTER_TO_UINT(number)];
        cost->calls = less(cost->calls, earlier->costs[i].calls);
        cost->self_ns = less(cost->self_ns, earlier->costs[i].self_ns);
        cost->total_ns = less(cost->total_ns, earlier->costs[i].total_ns);
    }
}

/* A server's idle threads would otherwise fill the top of the table. */
static bool has_slept_through(const struct picture *picture, const struct thread *thread)
{
    return thread->node->running && thread->blocks->len &&
           thread_end_ns(thread) <= picture->since_ns && thread_is_asleep(thread);
}

static void leave_out_sleepers(struct picture *picture)
{
    struct cost *costs = picture->profile->costs;
    FOR_EACH_THREAD (thread, picture->trace) {
        g_autoptr(GArray) stack =
            has_slept_through(picture, thread) ? thread_last_stack(picture->trace, thread) : NULL;
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        for (guint i = 0; stack && i < stack->len; i++) {
            struct cost *cost = &costs[g_array_index(stack, uint32_t, i)];
            if (i == 0)
                cost->self_ns = less(cost->self_ns, picture->duration_ns);
            if (g_hash_table_add(seen, cost))
                cost->total_ns = less(cost->total_ns, picture->duration_ns);
        }
    }
}

static struct picture take_picture(Trace *before, Trace *after)
{
    uint64_t since_ns = trace_duration_ns(before), kept_ns = trace_kept_since_ns(after);
    bool is_outrun = kept_ns > since_ns && !after->has_budget;
    /* Estimates need all the stand-ins. */
    before->skipped_ns = after->skipped_ns = after->has_budget ? 0 : since_ns;
    struct picture picture = {
        after, chosen_profile(after), since_ns,
        MAX(less(trace_duration_ns(after), is_outrun ? kept_ns : since_ns), 1)};
    if (!is_outrun) {
        g_autoptr(Profile) earlier = chosen_profile(before);
        subtract(&picture, before, earlier);
    }
    leave_out_sleepers(&picture);
    return picture;
}

static uint64_t per_second(const struct picture *picture, uint64_t count)
{
    return (uint64_t)((double)count * 1e9 / (double)picture->duration_ns + 0.5);
}

static int compare_rows(const void *a, const void *b)
{
    return compare_ranked(*(const struct ranked *)a, *(const struct ranked *)b, SORT_SELF);
}

static void write_functions(Output *output, const struct picture *picture, uint64_t most_rows)
{
    static const struct column for_people[] = {
        {"self", format_percent, 7},   {"total", format_percent, 7},
        {"calls/s", format_count, 13}, {"per call", format_duration, 8},
        {"function", NULL, 0},
    };
    static const struct column for_programs[] = {
        {"function", NULL, 0},
        {"calls", format_decimal, 0},
        {"total_ns", format_decimal, 0},
        {"self_ns", format_decimal, 0},
        {"calls_per_s", format_decimal, 0},
        {"interval_ns", format_decimal, 0},
        {"estimated", format_decimal, 0},
    };
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct ranked));
    for (guint i = 0; i < picture->trace->functions->len; i++) {
        struct ranked row = {&picture->profile->costs[i], trace_function(picture->trace, i)};
        if (row.cost->calls || row.cost->total_ns)
            g_array_append_val(rows, row);
    }
    g_array_sort(rows, compare_rows);
    bool is_text = chosen_format == TABLE_TEXT;
    struct table table =
        table_begin(output, chosen_format, is_text ? for_people : for_programs,
                    is_text ? G_N_ELEMENTS(for_people) : G_N_ELEMENTS(for_programs));
    for (guint i = 0; i < MIN(rows->len, most_rows); i++) {
        const struct ranked *row = &g_array_index(rows, struct ranked, i);
        const struct cost *cost = row->cost;
        g_autofree char *name =
            g_strconcat(row->function->name, cost->is_estimate ? " ~" : "", NULL);
        const struct cell seen[] = {NUMBER(permille(cost->self_ns, picture->duration_ns)),
                                    NUMBER(permille(cost->total_ns, picture->duration_ns)),
                                    NUMBER(per_second(picture, cost->calls)),
                                    cost->calls ? NUMBER(cost->total_ns / cost->calls) : TEXT(""),
                                    TEXT(name)};
        const struct cell read[] = {TEXT(row->function->name),
                                    NUMBER(cost->calls),
                                    NUMBER(cost->total_ns),
                                    NUMBER(cost->self_ns),
                                    NUMBER(per_second(picture, cost->calls)),
                                    NUMBER(picture->duration_ns),
                                    NUMBER(cost->is_estimate)};
        table_row(&table, is_text ? seen : read);
    }
    table_end(&table);
}

/* Returns how many have been met, shown or not. */
static uint64_t write_stacks_of(Output *output, const struct picture *picture, bool sleepers,
                                uint64_t count)
{
    Trace *trace = picture->trace;
    FOR_EACH_THREAD (thread, trace) {
        bool is_wanted = thread->node->running && has_slept_through(picture, thread) == sleepers;
        g_autoptr(GArray) stack = is_wanted ? thread_last_stack(trace, thread) : NULL;
        if (!stack || !stack->len || ++count > MOST_STACKS)
            continue;
        output_printf(output,
                      "node %" PRIu32 " thread %" PRIu32 " \"%s\"%s:", thread->node->head.number,
                      thread->number, thread->name, sleepers ? ", asleep" : "");
        for (guint i = 0; i < MIN(stack->len, MOST_FRAMES); i++)
            output_printf(output, "%s %s", i ? " <" : "",
                          trace_function(trace, g_array_index(stack, uint32_t, i))->name);
        output_text(output, stack->len > MOST_FRAMES ? " < ...\n" : "\n");
    }
    return count;
}

static void write_stacks(Output *output, const struct picture *picture)
{
    output_char(output, '\n');
    uint64_t count =
        write_stacks_of(output, picture, true, write_stacks_of(output, picture, false, 0));
    if (count > MOST_STACKS)
        output_printf(output, "and %s more threads; `instr info` shows them all\n",
                      FORMATTED(format_count, count - MOST_STACKS));
}

static guint count_running(const Trace *trace)
{
    guint running = 0;
    FOR_EACH (struct node, node, trace->nodes)
        running += node->running;
    return running;
}

static uint64_t rows_that_fit(void)
{
    struct winsize size;
    if (chosen_top != UINT64_MAX)
        return chosen_top;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_row)
        return USUAL_ROWS;
    return MAX(less(size.ws_row, LINES_BESIDE_ROWS), 5);
}

static void write_picture(Output *output, const struct picture *picture)
{
    Trace *trace = picture->trace;
    if (chosen_format != TABLE_TEXT)
        return write_functions(output, picture, chosen_top);
    uint64_t calls = 0;
    for (guint i = 0; i < trace->functions->len; i++)
        calls += picture->profile->costs[i].calls;
    output_printf(output, "%s%s: %u of %u node%s running, %s calls/s, %s after %s\n\n",
                  isatty(STDOUT_FILENO) ? HOME_AND_CLEAR : "", trace->path, count_running(trace),
                  trace->nodes->len, plural(trace->nodes->len),
                  FORMATTED(format_count, per_second(picture, calls)),
                  FORMATTED(format_size, trace->bytes),
                  FORMATTED(format_duration, trace_duration_ns(trace)));
    write_functions(output, picture, rows_that_fit());
    write_stacks(output, picture);
    write_remarks(output, trace);
}

static bool watch(const Target *target, Output *output, GError **error)
{
    const char *const paths[] = {target->run, NULL};
    uint64_t left = chosen_count ? chosen_count : isatty(STDOUT_FILENO) ? UINT64_MAX : 1;
    g_autoptr(Trace) before = trace_open(paths, error);
    for (; before && left && count_running(before) && !output->failure; left--) {
        g_usleep(chosen_interval_ns / 1000);
        Trace *after = trace_open(paths, error);
        if (after) {
            struct picture picture = take_picture(before, after);
            write_picture(output, &picture);
            output_flush(output);
            profile_free(picture.profile);
        }
        trace_free(before);
        before = after;
    }
    return before && output_finish(output, error);
}

static int run_top(char **operands, GError **error)
{
    if (g_strv_length(operands) > 1) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "give one process or run");
        return EXIT_FAILURE;
    }
    g_autoptr(Target) target = target_find(*operands, error);
    g_autoptr(Trace) nodes = target ? target_nodes(target, true, error) : NULL;
    g_autoptr(Output) output = nodes ? output_standard() : NULL;
    return output && watch(target, output, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command top_command = {
    .name = "top",
    .operands = "[PID|RUN]",
    .summary = "A running program's hottest functions, their rates, and its stacks",
    .example = "instr top 4242",
    .options = {format_option, ranking_options, top_options},
    .run = run_top,
};
