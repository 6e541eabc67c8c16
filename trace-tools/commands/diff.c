#include "diff.h"

#include "focus_options.h"
#include "instr_quantity.h"
#include "progress.h"

#include <stdlib.h>

enum {
    EXIT_SLOWER = 3
};

static gboolean wants_flow;
static struct gate gate;

static gboolean read_share(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    gate.is_set = instr_parse_share(value, &gate.share_ppm);
    if (!gate.is_set)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "%s %s: expected a percentage, such as 10%%", option, value);
    return gate.is_set;
}

static gboolean read_noise(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    gate.has_noise = true;
    return parse_time(option, value, &gate.noise_ns, error);
}

static const GOptionEntry diff_options[] = {
    {"flow", 0, 0, G_OPTION_ARG_NONE, &wants_flow,
     "Find the first place where the two runs' calls part", NULL},
    {"fail-over", 0, 0, G_OPTION_ARG_CALLBACK, read_share,
     "Exit with 3 if the whole, or a function's total time, grew by more than this", "PERCENT"},
    {"noise", 0, 0, G_OPTION_ARG_CALLBACK, read_noise,
     "Growth that never fails (default: 2% of A's time, and at least 1ms)", "TIME"},
    {0},
};

static bool check_usage(char **operands, GError **error)
{
    const char *mistake = NULL;
    if (g_strv_length(operands) != 2)
        mistake = "give two traces, the older first";
    else if (wants_flow && gate.is_set)
        mistake = "--fail-over does not go with --flow";
    else if (wants_flow && chosen_compensation)
        mistake = "--compensate does not go with --flow";
    else if (gate.has_noise && !gate.is_set)
        mistake = "--noise is for --fail-over";
    if (mistake)
        g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, mistake);
    return !mistake &&
           check_sort(wants_flow ? 0 : COST_SORTS, wants_flow ? "--flow" : "diff", error);
}

/* What a trace lacks takes no time, and so would pass. */
static bool may_be_judged(const Trace *trace, GError **error)
{
    const char *lack = trace->problems->len ? "is not whole"
                       : trace_lacks_overwritten_calls(trace)
                           ? "lacks what its flight recorder has overwritten"
                       : trace->focus.matches_nothing ? "has none of the chosen functions"
                                                      : NULL;
    if (lack)
        g_set_error(error, TRACE_ERROR, 0, "%s %s, so --fail-over cannot pass it", trace->path,
                    lack);
    return !lack;
}

static int run_diff(char **operands, GError **error)
{
    if (!check_usage(operands, error))
        return EXIT_FAILURE;
    g_autoptr(Trace) first = command_open_trace((char *[]){operands[0], NULL}, error);
    g_autoptr(Trace) second =
        first ? command_open_trace((char *[]){operands[1], NULL}, error) : NULL;
    if (!second)
        return EXIT_FAILURE;
    g_autoptr(Output) output = output_standard();
    g_autoptr(GPtrArray) failures = NULL;
    Progress *progress = progress_start(second);
    if (wants_flow)
        diff_flow(first, second, output, error);
    else
        failures = diff_costs(first, second, &gate, output);
    g_clear_pointer(&progress, progress_stop);
    if (*error || !output_finish(output, error))
        return EXIT_FAILURE;
    for (size_t i = 0; i < 2; i++) {
        tell_remarks(i ? second : first);
        tell_problems(i ? second : first);
    }
    for (guint i = 0; failures && i < failures->len; i++)
        tell("%s", (char *)failures->pdata[i]);
    if (failures && failures->len)
        return EXIT_SLOWER;
    return !gate.is_set || (may_be_judged(first, error) && may_be_judged(second, error))
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "A B",
    .summary = "What changed in calls and time from run A to run B, the largest change first",
    .example = "instr diff before after --top 20\n"
               "  instr diff before after --fail-over 10%\n"
               "  instr diff good bad --flow",
    .options = {format_option, ranking_options, diff_options, focus_options},
    .run = run_diff,
};
