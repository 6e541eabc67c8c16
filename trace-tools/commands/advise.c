#include "analysis/advice.h"
#include "command.h"
#include "instr_quantity.h"

static uint64_t chosen_budget_ppm = 50000;

static gboolean read_budget(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    if (instr_parse_share(value, &chosen_budget_ppm) && chosen_budget_ppm)
        return true;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "%s %s: expected a share above zero, such as 5%%", option, value);
    return false;
}

static const GOptionEntry advise_options[] = {
    {"budget", 0, 0, G_OPTION_ARG_CALLBACK, read_budget,
     "What tracing may add to the program's time (default 5%)", "SHARE"},
    {0},
};

struct way {
    const char *name, *phrase;
    const struct prediction *prediction;
};

#define WAYS(advice)                                                        \
    {                                                                       \
        {"all", "with every function", &(advice)->with_all},                \
            {"rebuilt", "rebuilt with --instr-select", &(advice)->rebuilt}, \
            {"filtered", "run with INSTR_FILTER", &(advice)->filtered},     \
    }

static void write_summary(Output *output, const Advice *advice, const char *margin)
{
    const struct way ways[] = WAYS(advice);
    output_printf(
        output,
        "%sFor a budget of %g%% of the program's own %s, leave out %u function%s and keep %u.\n",
        margin, (double)chosen_budget_ppm / 1e4, FORMATTED(format_duration, advice->program_ns),
        advice->left_out->len, plural(advice->left_out->len), advice->kept);
    for (const struct way *way = ways; way < ways + G_N_ELEMENTS(ways); way++)
        output_printf(output, "%sPredicted %-28s slowdown %.2fx, %s calls, trace size %s\n", margin,
                      way->phrase, way->prediction->slowdown,
                      FORMATTED(format_count, way->prediction->calls),
                      FORMATTED(format_size, way->prediction->bytes));
}

static void write_predictions(Output *output, const Advice *advice)
{
    static const struct column columns[] = {{"way", NULL, 0},
                                            {"slowdown_permille", format_decimal, 0},
                                            {"calls", format_decimal, 0},
                                            {"bytes", format_decimal, 0}};
    const struct way ways[] = WAYS(advice);
    struct table table = table_begin(output, chosen_format, columns, G_N_ELEMENTS(columns));
    for (const struct way *way = ways; way < ways + G_N_ELEMENTS(ways); way++)
        table_row(&table,
                  (const struct cell[]){
                      TEXT(way->name), NUMBER((uint64_t)(way->prediction->slowdown * 1000 + 0.5)),
                      NUMBER(way->prediction->calls), NUMBER(way->prediction->bytes)});
    table_end(&table);
}

/* TAU's form, in which only # is special. In quotes, a name is not taken for a keyword. */
static void write_selection(Output *output, const Advice *advice)
{
    write_summary(output, advice, "# ");
    output_text(output, "BEGIN_EXCLUDE_LIST\n");
    for (guint i = 0; i < advice->left_out->len; i++) {
        const struct candidate *candidate = &g_array_index(advice->left_out, struct candidate, i);
        const char *name = candidate->name;
        bool needs_quotes = strchr("#\"", *name) || g_str_has_prefix(name, "BEGIN_") ||
                            g_str_has_prefix(name, "END_");
        output_printf(output, "# %s calls of %s\n%s%s%s\n",
                      FORMATTED(format_count, candidate->calls),
                      FORMATTED(format_duration, candidate->total_ns / candidate->calls),
                      needs_quotes ? "\"" : "", name, needs_quotes ? "\"" : "");
    }
    output_text(output, "END_EXCLUDE_LIST\n");
}

static bool write_advice(Trace *trace, Output *output, GError **error)
{
    const char *lack = trace->event_cost_ps ? NULL : "a measure of what a call costs";
    FOR_EACH (struct node, node, trace->nodes)
        lack = node->head.min_duration_ns ? "the calls under INSTR_MIN_DURATION" : lack;
    if (trace_lacks_overwritten_calls(trace))
        lack = "the calls that its flight recorder has overwritten";
    if (lack) {
        g_set_error(error, TRACE_ERROR, 0,
                    "%s lacks %s; record it again, for instance with INSTR_MODE=profile",
                    trace->path, lack);
        return false;
    }
    g_autoptr(Advice) advice = advice_new(trace, chosen_budget_ppm);
    bool has_file = chosen_output && !g_str_equal(chosen_output, "-");
    if (has_file || chosen_format == TABLE_TEXT)
        write_selection(output, advice);
    if (!has_file && chosen_format == TABLE_TEXT)
        return true;
    g_autoptr(Output) terminal = output_standard();
    if (chosen_format == TABLE_TEXT)
        write_summary(terminal, advice, "");
    else
        write_predictions(terminal, advice);
    return output_finish(terminal, error);
}

const struct command advise_command = {
    .name = "advise",
    .operands = "[TRACE]",
    .summary =
        "Write a selection that keeps tracing within a budget, and predict what it will cost",
    .example = "instr advise --budget 5% -o lean.txt && INSTR_FILTER=lean.txt ./app",
    .options = {advise_options, output_option, format_option},
    .write = write_advice,
};
