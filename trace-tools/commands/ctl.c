#include "command.h"
#include "export/merged.h"
#include "import/trace_open.h"
#include "live/steer.h"
#include "live/target.h"

#include <stdio.h>

static const struct action {
    const char *name;
    steering *steer;
    bool is_for_whole_run;
} actions[] = {
    {"pause", steer_pause, false},      {"resume", steer_resume, false},
    {"flush", steer_flush, false},      {"snapshot", NULL, false},
    {"filter", steer_filter, false},    {"stop", steer_stop, true},
    {"continue", steer_continue, true},
};

static const struct action *find_action(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(actions) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        names[i] = actions[i].name;
    int choice;
    return parse_choice("action", name, names, &choice, error) ? &actions[choice] : NULL;
}

static char *unused_snapshot_name(const Target *target)
{
    g_autofree char *absolute = g_canonicalize_filename(target->run, NULL);
    g_autofree char *run = g_path_get_basename(absolute);
    for (unsigned number = 1;; number++) {
        g_autofree char *path = g_strdup_printf("%s-snapshot-%u.trc", run, number);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
}

static bool take_snapshot(const Target *target, const char *wanted_path, GError **error)
{
    const char *source = target->file ? target->file : target->run;
    g_autofree char *path = wanted_path ? g_strdup(wanted_path) : unused_snapshot_name(target);
    g_autoptr(Trace) trace = trace_open((const char *const[]){source, NULL}, error);
    g_autoptr(Output) output = trace ? command_open_output(trace, path, error) : NULL;
    if (!output)
        return false;
    export_merged(trace, output);
    if (!output_finish(output, error))
        return false;
    if (!g_str_equal(path, "-"))
        puts(path);
    return true;
}

/* A node that fails does not keep the others from being steered. */
static bool steer_all(const Trace *nodes, steering *steer, const void *argument, GError **error)
{
    FOR_EACH (struct node, node, nodes->nodes) {
        g_autoptr(GError) failure = NULL;
        if (steer(node, argument, &failure))
            continue;
        if (*error)
            tell("%s", failure->message);
        else
            g_propagate_error(error, g_steal_pointer(&failure));
    }
    return !*error;
}

static bool refuse(GError **error, const char *mistake)
{
    g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, mistake);
    return false;
}

static bool control(char **operands, GError **error)
{
    if (g_strv_length(operands) < 2)
        return refuse(error, "name a process or a run, and what it is to do");
    const struct action *action = find_action(operands[1], error);
    if (!action)
        return false;
    char **rest = operands + 2;
    if (!action->steer && *rest && (g_str_equal(*rest, "-o") || g_str_equal(*rest, "--output")))
        rest++;
    if (action->steer != steer_filter && g_strv_length(rest) > !action->steer)
        return refuse(error, "too many words after the action");

    g_autofree char *filter = g_strjoinv(",", rest);
    g_autoptr(GBytes) request = NULL;
    if (action->steer == steer_filter && !(request = filter_request_new(filter, error)))
        return false;
    g_autoptr(Target) target = target_find(operands[0], error);
    g_autoptr(Trace) nodes = target ? target_nodes(target, action->is_for_whole_run, error) : NULL;
    if (!nodes)
        return false;
    return action->steer ? steer_all(nodes, action->steer, request, error)
                         : take_snapshot(target, *rest ? *rest : chosen_output, error);
}

static int run_ctl(char **operands, GError **error)
{
    return control(operands, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command ctl_command = {
    .name = "ctl",
    .operands = "PID|RUN pause|resume|flush|snapshot [FILE]|filter [GLOBS|FILE]|stop|continue",
    .summary = "Steer a running program",
    .example = "instr ctl 4242 filter 'parse*,-parse_char'",
    .options = {output_option},
    .run = run_ctl,
    .options_come_first = true,
};
