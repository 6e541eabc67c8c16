/* The options of `report`, and which of its modes they ask for. */
#include "report.h"

#include "annexes/annexes.h"
#include "focus_options.h"

struct question question = {.by = BY_FUNCTION, .across = ACROSS_UNSAID};
static char *chosen_metric;

static gboolean read_table(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    int choice = 0;
    bool known = parse_choice(option, value, annexes_table_names(), &choice, error);
    question.table = annexes_table_names()[choice];
    return known;
}

static gboolean read_grouping(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    static const char *const words[] = {"node", "thread", "file", "function", NULL};
    return parse_choice(option, value, words, (int *)&question.by, error);
}

static gboolean read_across(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    static const char *const words[] = {"sum", "mean", "min", "max", "each", NULL};
    return parse_choice(option, value, words, (int *)&question.across, error);
}

static gboolean read_interval(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    if (parse_time(option, value, &question.interval_ns, error) && !question.interval_ns)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "%s %s: expected a time above zero", option, value);
    question.interval_ns = MIN(question.interval_ns, INT64_MAX);
    return !*error;
}

#define READ(reader) 0, 0, G_OPTION_ARG_CALLBACK, reader
#define KEEP(text) 0, 0, G_OPTION_ARG_FILENAME, &(text)

static const GOptionEntry report_options[] = {
    {"percentiles", 0, 0, G_OPTION_ARG_NONE, &question.percentiles,
     "Add p50, p90, p99 and max of each function's calls", NULL},
    {"histogram", KEEP(question.histogram), "How long this function's calls take", "GLOB"},
    {"slowest", KEEP(question.slowest),
     "Its 10 (or --top) slowest calls, with time, thread, stack and arguments", "GLOB"},
    {"callers", KEEP(question.callers), "Who calls this function", "GLOB"},
    {"callees", KEEP(question.callees), "What this function calls", "GLOB"},
    {"by", READ(read_grouping),
     "node or thread: min, mean, max and imbalance over them. file: a row for each", "UNIT"},
    {"across", READ(read_across),
     "The sum, mean, min or max over threads (or --by node), or each of them", "HOW"},
    {"interval", READ(read_interval), "The run over time, in steps of this length", "TIME"},
    {"metric", KEEP(chosen_metric),
     "For --by and --interval: self, total or calls; for --interval also a counter", "NAME"},
    {"table", READ(read_table), "Show this table alone, such as counters, locks, io or samples",
     "NAME"},
    {0},
};

enum modifier {
    TAKES_TOP = 1,
    TAKES_METRIC = 2,
    TAKES_COUNTER = 4,
    TAKES_COMPENSATION = 8,
};

struct mode {
    bool is_chosen;
    const char *option;
    report_mode *write;
    unsigned modifiers;
    unsigned sorts;
};

static struct mode chosen_mode;

static bool refuse(const char *option, const char *other, GError **error)
{
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "%s does not go with %s", option,
                other);
    return false;
}

static bool choose_mode(GError **error)
{
    const struct question *q = &question;
    const unsigned usual = TAKES_TOP | TAKES_COMPENSATION;
    const bool has_table = q->table && !g_str_equal(q->table, FUNCTION_TABLE);
    const struct mode modes[] = {
        {q->percentiles, "--percentiles", report_functions, TAKES_TOP,
         COST_SORTS | PERCENTILE_SORTS},
        {q->histogram, "--histogram", report_histogram, 0, 0},
        {q->slowest, "--slowest", report_slowest, TAKES_TOP, 0},
        {q->callers || q->callees, q->callers ? "--callers" : "--callees", report_callers, usual,
         COST_SORTS},
        {q->by == BY_FILE, "--by file", report_files, usual, COST_SORTS},
        {q->across != ACROSS_UNSAID, "--across", report_spread, TAKES_TOP, COST_SORTS},
        {q->by <= BY_THREAD && q->across == ACROSS_UNSAID,
         q->by == BY_NODE ? "--by node" : "--by thread", report_spread, TAKES_TOP | TAKES_METRIC,
         COST_SORTS | SORT_BIT(SORT_MAX) | SORT_BIT(SORT_IMBALANCE)},
        {q->interval_ns && !q->counter, "--interval", report_intervals, TAKES_TOP | TAKES_METRIC,
         COST_SORTS - SORT_BIT(SORT_NAME)},
        {q->interval_ns && q->counter, "--interval of a counter", report_counter,
         TAKES_METRIC | TAKES_COUNTER, 0},
        {has_table || annexes_chosen_table(), has_table ? "--table" : "--by-arg", report_functions,
         usual, COST_SORTS},
    };
    chosen_mode = (struct mode){false, "the plain report", report_functions, usual,
                                COST_SORTS | PERCENTILE_SORTS};
    for (const struct mode *mode = modes; mode < modes + G_N_ELEMENTS(modes); mode++) {
        if (mode->is_chosen && chosen_mode.is_chosen)
            return refuse(mode->option, chosen_mode.option, error);
        if (mode->is_chosen)
            chosen_mode = *mode;
    }
    if (!chosen_mode.is_chosen && SORT_BIT(chosen_sort) & PERCENTILE_SORTS) {
        question.percentiles = true;
        chosen_mode = modes[0];
    }
    return true;
}

/* Without --metric, it is what the rows are sorted by. */
static void choose_metric(void)
{
    static const char *const words[][3] = {[METRIC_SELF] = {"self", "self_ns"},
                                           [METRIC_TOTAL] = {"total", "total_ns"},
                                           [METRIC_CALLS] = {"calls"}};
    question.metric = chosen_sort == SORT_TOTAL   ? METRIC_TOTAL
                      : chosen_sort == SORT_CALLS ? METRIC_CALLS
                                                  : METRIC_SELF;
    question.counter = chosen_metric;
    for (enum metric metric = 0; chosen_metric && metric < METRICS; metric++) {
        if (g_strv_contains(words[metric], chosen_metric)) {
            question.metric = metric;
            question.counter = NULL;
        }
    }
}

static bool prepare(GError **error)
{
    choose_metric();
    if (!choose_mode(error))
        return false;
    const struct {
        bool is_given;
        enum modifier modifier;
        const char *option;
    } given[] = {
        {chosen_top != UINT64_MAX, TAKES_TOP, "--top"},
        {chosen_compensation, TAKES_COMPENSATION, "--compensate"},
        {chosen_metric, TAKES_METRIC, "--metric"},
        {question.counter, TAKES_COUNTER, "a --metric other than self, total or calls"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        if (given[i].is_given && !(chosen_mode.modifiers & given[i].modifier))
            return refuse(given[i].option, chosen_mode.option, error);
    return check_sort(chosen_mode.sorts, chosen_mode.option, error);
}

bool *functions_named(const Trace *trace, const char *glob, GError **error)
{
    g_autoptr(GPtrArray) globs = g_ptr_array_new();
    g_ptr_array_add(globs, (void *)glob);
    g_autofree bool *named = g_new(bool, trace->functions->len);
    bool any = false;
    for (guint i = 0; i < trace->functions->len; i++) {
        const struct function *function = trace_function(trace, i);
        named[i] = function->kind != INSTR_NAME_LABEL && function_matches(globs, function->name);
        any |= named[i];
    }
    if (!any)
        g_set_error(error, TRACE_ERROR, 0, "%s: no function matches %s; `instr report` lists them",
                    trace->path, glob);
    return any ? g_steal_pointer(&named) : NULL;
}

void write_legend(Output *output, const Trace *trace, uint64_t left_out, const char *legend,
                  bool has_estimates)
{
    if (chosen_format != TABLE_TEXT)
        return;
    write_left_out(output, left_out);
    if (legend)
        output_printf(output, "\n%s\n", legend);
    write_remarks(output, trace);
    if (has_estimates)
        output_text(output, "~ An estimate.\n");
}

static bool write_report(Trace *trace, Output *output, GError **error)
{
    return chosen_mode.write(trace, output, error);
}

const struct command report_command = {
    .name = "report",
    .operands = "[TRACE]",
    .summary = "Calls and time for each function, the most self time first",
    .example = "instr report --sort total --top 20\n"
               "  instr report --sort p99\n"
               "  instr report --slowest parse --top 3\n"
               "  instr report --callers 'alloc_*'\n"
               "  instr report --by node\n"
               "  instr report --interval 100ms --metric calls --function parse",
    .options = {format_option, ranking_options, report_options},
    .add_options = annexes_add_options,
    .has_footer = true,
    .prepare = prepare,
    .write = write_report,
};
