#include "command.h"

#include "analysis/remarks.h"
#include "focus_options.h"
#include "import/trace_open.h"
#include "instr_quantity.h"
#include "progress.h"
#include "reader/printable.h"
#include "reader/runs.h"
#include "reader/team.h"
#include "waits/one_clock.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_PROBLEMS_SHOWN = 20
};

enum table_format chosen_format = TABLE_TEXT;
char *chosen_output;
const char *runs_folder;

void tell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = printable(raw);
    fprintf(stderr, "instr: %s\n", text);
}

bool parse_choice(const char *option, const char *value, const char *const *choices, int *choice,
                  GError **error)
{
    for (int i = 0; choices[i]; i++) {
        if (g_str_equal(value, choices[i])) {
            *choice = i;
            return true;
        }
    }
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s %s: expected one of %s",
                option, value, list);
    return false;
}

bool parse_count(const char *option, const char *value, uint64_t *count, GError **error)
{
    if (g_ascii_string_to_unsigned(value, 10, 0, G_MAXINT64, count, NULL))
        return true;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s %s: expected a whole number",
                option, value);
    return false;
}

bool parse_time(const char *option, const char *value, uint64_t *ns, GError **error)
{
    if (instr_parse_duration(value, ns))
        return true;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "%s %s: expected a time, such as 250ms or 2s", option, value);
    return false;
}

static gboolean read_format(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    static const char *const formats[] = {
        [TABLE_TEXT] = "text", [TABLE_CSV] = "csv", [TABLE_JSON] = "json", NULL};
    return parse_choice(option, value, formats, (int *)&chosen_format, error);
}

const GOptionEntry format_option[] = {
    {"format", 0, 0, G_OPTION_ARG_CALLBACK, read_format, "text (default), csv or json", "FORMAT"},
    {0},
};

const GOptionEntry output_option[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &chosen_output,
     "The file to write; - is the standard output", "FILE"},
    {0},
};

/* A folder of runs stands for its newest. */
static GStrv resolve_traces(char **operands)
{
    char *fallback[] = {(char *)default_runs_folder(), NULL};
    GStrv paths = g_strdupv(*operands ? operands : fallback);
    for (char **path = paths; *path; path++) {
        char *newest = newest_run(*path);
        if (newest) {
            tell("reading %s", newest);
            runs_folder = g_intern_string(*path);
            g_free(*path);
            *path = newest;
        }
    }
    return paths;
}

static bool spares_sources(const Trace *trace, const char *path, GError **error)
{
    struct stat target, source;
    if (g_str_equal(path, "-") || stat(path, &target) != 0)
        return true;
    FOR_EACH (struct node, node, trace->nodes) {
        if (stat(node->path, &source) == 0 && source.st_dev == target.st_dev &&
            source.st_ino == target.st_ino) {
            g_set_error(error, TRACE_ERROR, 0,
                        "%s is part of the trace that is being read; choose another output", path);
            return false;
        }
    }
    return true;
}

Output *command_open_output(const Trace *trace, const char *path, GError **error)
{
    return spares_sources(trace, path, error) ? output_open(path, error) : NULL;
}

void write_remarks(Output *output, const Trace *trace)
{
    g_autoptr(GPtrArray) remarks = trace_remarks(trace);
    FOR_EACH (char, remark, remarks)
        output_printf(output, "%s\n", remark);
}

void tell_remarks(const Trace *trace)
{
    g_autoptr(GPtrArray) remarks = trace_remarks(trace);
    FOR_EACH (char, remark, remarks)
        tell("%s", remark);
}

void tell_problems(const Trace *trace)
{
    guint shown = MIN(trace->problems->len, MOST_PROBLEMS_SHOWN);
    for (guint i = 0; i < shown; i++)
        tell("%s", (char *)trace->problems->pdata[i]);
    if (shown < trace->problems->len)
        tell("and %u more such problems", trace->problems->len - shown);
}

static bool check_usage(const struct command *command, char **operands, GError **error)
{
    const char *mistake = NULL;
    if (g_strv_length(operands) > 1 && !command->many_traces)
        mistake = "give one trace; `instr merge` joins several";
    else if (command->needs_output_file && !chosen_output)
        mistake = "name the file to write with -o FILE";
    if (mistake)
        g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, mistake);
    return !mistake && (!command->prepare || command->prepare(error));
}

Trace *command_open_trace(char **operands, GError **error)
{
    g_auto(GStrv) paths = resolve_traces(operands);
    g_autoptr(Trace) trace = trace_open((const char *const *)paths, error);
    if (!trace && !*operands && !g_file_test(paths[0], G_FILE_TEST_EXISTS))
        g_prefix_error(error, "no trace yet; run a program that was built with cc-instr: ");
    if (trace && !team_agrees(trace)) {
        g_set_error(error, TRACE_ERROR, 0,
                    "%s: the ranks see different traces; is the program still running?",
                    trace->path);
        return NULL;
    }
    if (trace)
        trace_correct_clocks(trace);
    return trace && focus_apply(trace, error) ? g_steal_pointer(&trace) : NULL;
}

/* Text that is already running down the terminal is progress enough. */
static bool write_with_progress(const struct command *command, Trace *trace, Output *output,
                                GError **error)
{
    g_autoptr(Progress) progress =
        command->has_footer || !isatty(output->fd) ? progress_start(trace) : NULL;
    (void)progress;
    return command->write(trace, output, error);
}

bool command_read_and_write(const struct command *command, char **operands, GError **error)
{
    if (!check_usage(command, operands, error))
        return false;
    g_autoptr(Trace) trace = command_open_trace(operands, error);
    g_autoptr(Output) output =
        trace ? command_open_output(trace, chosen_output ? chosen_output : "-", error) : NULL;
    if (!output)
        return false;
    bool written =
        write_with_progress(command, trace, output, error) && output_finish(output, error);
    if (!command->has_footer || chosen_format != TABLE_TEXT)
        tell_remarks(trace);
    team_pool_problems(trace);
    tell_problems(trace);
    return written;
}
