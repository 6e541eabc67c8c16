#include "waits/messages.h"
#include "gaps.h"
#include "ranking.h"
#include "waits/keyed.h"

#include <inttypes.h>

enum {
    MATRIX_SIZE = 12, /* with more nodes, a row or column stands for several */
    MATRIX_CELL = sizeof "999 bytes" - 1,
    ROWS_FOR_PEOPLE = 20,
};

static bool by_tag, by_communicator;

static gboolean read_by(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    g_auto(GStrv) words = g_strsplit(value, ",", -1);
    for (char **word = words; *word; word++) {
        int choice;
        if (!parse_choice(option, *word, (const char *const[]){"tag", "communicator", NULL},
                          &choice, error))
            return false;
        *(choice ? &by_communicator : &by_tag) = true;
    }
    return true;
}

static const GOptionEntry messages_options[] = {
    {"by", 0, 0, G_OPTION_ARG_CALLBACK, read_by,
     "Split the rows by tag, communicator or tag,communicator", "KEYS"},
    {0},
};

struct flow {
    struct key key;
    uint32_t from, to, job;
    int32_t tag;
    uint64_t communicator;
    uint64_t messages, bytes, unmatched;
};

struct traffic {
    const Trace *trace;
    const CallPaths *paths;
    GHashTable *flows;
    uint64_t lone_sends, lone_receives;
};

/* A message counts at the time of its send, if either of its ends is otherwise in the focus. */
static bool is_counted(const struct traffic *traffic, const struct message *message)
{
    struct message_end to = message->to;
    to.time_ns = message->from.thread ? message->from.time_ns : to.time_ns;
    return ranges_have(traffic->trace->focus.tags, (uint32_t)message->tag) &&
           (message_end_is_in_focus(traffic->trace, traffic->paths, &message->from) ||
            message_end_is_in_focus(traffic->trace, traffic->paths, &to));
}

static void count_message(void *context, const struct message *message)
{
    struct traffic *traffic = context;
    if (!is_counted(traffic, message))
        return;
    struct key key =
        KEY(BOTH(message->from.node, message->to.node), by_communicator ? message->communicator : 0,
            by_tag ? (uint32_t)message->tag : 0);
    struct flow *flow = KEYED_ENTRY(struct flow, traffic->flows, key);
    *flow = (struct flow){key,
                          message->from.node,
                          message->to.node,
                          message->job,
                          message->tag,
                          message->communicator,
                          flow->messages + 1,
                          flow->bytes + message->bytes,
                          flow->unmatched + (!message->from.thread || !message->to.thread)};
    traffic->lone_sends += !message->to.thread;
    traffic->lone_receives += !message->from.thread;
}

static struct cell node_cell(uint32_t node)
{
    return node == INSTR_NO_NODE ? TEXT("") : NUMBER(node);
}

static void write_flows(Output *output, const Ranks *ranks, const GPtrArray *flows, guint count)
{
    struct column columns[7] = {{"from", format_decimal, 5},
                                {"to", format_decimal, 5},
                                {"messages", format_count, 11},
                                {"bytes", format_size, 9}};
    size_t width = 4;
    if (by_tag)
        columns[width++] = (struct column){"tag", format_decimal, 6};
    columns[width++] = (struct column){"unmatched", format_count, 9};
    if (by_communicator)
        columns[width++] = (struct column){"communicator", NULL, 0};
    struct table table = table_begin(output, chosen_format, columns, width);
    for (guint i = 0; i < count; i++) {
        const struct flow *flow = flows->pdata[i];
        const char *name = ranks_communicator_name(ranks, flow->job, flow->communicator);
        g_autofree char *communicator =
            flow->communicator == INSTR_WORLD
                ? g_strdup(name)
                : g_strdup_printf("%s%s#%" PRIx64, name, *name ? " " : "", flow->communicator);
        struct cell cells[G_N_ELEMENTS(columns)] = {node_cell(flow->from), node_cell(flow->to),
                                                    NUMBER(flow->messages), NUMBER(flow->bytes),
                                                    NUMBER((uint32_t)flow->tag)};
        cells[4 + by_tag] = NUMBER(flow->unmatched);
        cells[5 + by_tag] = TEXT(communicator);
        table_row(&table, cells);
    }
    table_end(&table);
}

static void write_matrix(Output *output, const GPtrArray *flows)
{
    uint64_t lowest = UINT32_MAX, highest = 0, bytes[MATRIX_SIZE][MATRIX_SIZE] = {0};
    bool is_used[MATRIX_SIZE][MATRIX_SIZE] = {0};
    FOR_EACH (struct flow, flow, flows) {
        if (MAX(flow->from, flow->to) != INSTR_NO_NODE) {
            lowest = MIN(lowest, MIN(flow->from, flow->to));
            highest = MAX(highest, MAX(flow->from, flow->to));
        }
    }
    if (lowest > highest)
        return;
    uint64_t band = (highest - lowest) / MATRIX_SIZE + 1, size = (highest - lowest) / band + 1;
    FOR_EACH (struct flow, flow, flows) {
        if (MAX(flow->from, flow->to) != INSTR_NO_NODE) {
            bytes[(flow->from - lowest) / band][(flow->to - lowest) / band] += flow->bytes;
            is_used[(flow->from - lowest) / band][(flow->to - lowest) / band] = true;
        }
    }
    if (band > 1)
        output_printf(output,
                      "Each row and column stands for %" PRIu64 " nodes, from the one named.\n",
                      band);
    output_text(output, "from\\to");
    for (uint64_t to = 0; to < size; to++)
        output_printf(output, " %*" PRIu64, MATRIX_CELL, lowest + to * band);
    for (uint64_t from = 0; from < size; from++) {
        output_printf(output, "\n%7" PRIu64, lowest + from * band);
        for (uint64_t to = 0; to < size; to++)
            output_printf(output, " %*s", MATRIX_CELL,
                          is_used[from][to] ? FORMATTED(format_size, bytes[from][to]) : ".");
    }
    output_text(output, "\n\n");
}

static int heavier_first(const void *first, const void *second)
{
    const struct flow *a = *(struct flow **)first, *b = *(struct flow **)second;
    return a->bytes != b->bytes ? larger_first(a->bytes, b->bytes)
                                : larger_first(a->messages, b->messages);
}

static void write_totals(Output *output, const GPtrArray *flows)
{
    uint64_t messages = 0, bytes = 0;
    FOR_EACH (struct flow, flow, flows) {
        messages += flow->messages;
        bytes += flow->bytes;
    }
    output_printf(output, "%s point-to-point message%s, %s.\n", FORMATTED(format_count, messages),
                  plural(messages), FORMATTED(format_size, bytes));
}

static bool write_messages(Trace *trace, Output *output, GError **error)
{
    (void)error;
    g_autoptr(Ranks) ranks = ranks_new(trace);
    g_autoptr(CallPaths) paths = call_paths_new(trace);
    g_autoptr(GHashTable) table = keyed_new();
    struct traffic traffic = {trace, paths, table, 0, 0};
    messages_read_all(trace, ranks, paths, count_message, &traffic);

    bool is_text = chosen_format == TABLE_TEXT, has_top = chosen_top != UINT64_MAX;
    g_autoptr(GPtrArray) flows = keyed_sorted(table);
    guint shown = (guint)MIN(flows->len, is_text && !has_top ? ROWS_FOR_PEOPLE : chosen_top);
    if (is_text || has_top)
        g_ptr_array_sort(flows, heavier_first);
    if (is_text)
        write_matrix(output, flows);
    if (!is_text || flows->len)
        write_flows(output, ranks, flows, shown);
    if (is_text)
        write_totals(output, flows);

    g_autoptr(GPtrArray) gaps = g_ptr_array_new_with_free_func(g_free);
    ranks_tell_gaps(ranks, gaps);
    if (traffic.lone_sends || traffic.lone_receives)
        g_ptr_array_add(
            gaps,
            g_strdup_printf(
                "Unmatched: %s send%s with no receive in the trace, and %s receive%s with no send.",
                FORMATTED(format_count, traffic.lone_sends), plural(traffic.lone_sends),
                FORMATTED(format_count, traffic.lone_receives), plural(traffic.lone_receives)));
    write_gaps(output, trace, flows->len - shown, gaps);
    return true;
}

const struct command messages_command = {
    .name = "messages",
    .operands = "[TRACE]",
    .summary = "Traffic between the ranks of an MPI job",
    .example = "instr messages --by tag",
    .options = {format_option, top_option, messages_options},
    .has_footer = true,
    .write = write_messages,
};
