#include "analysis/chronicle.h"
#include "analysis/fate.h"
#include "command.h"

static uint64_t chosen_last = UINT64_MAX;

static gboolean read_last(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    return parse_count(option, value, &chosen_last, error);
}

static const GOptionEntry dump_options[] = {
    {"last", 0, 0, G_OPTION_ARG_CALLBACK, read_last, "Show only the last N events", "N"},
    {0},
};

static char *format_seconds(char *to, uint64_t ns)
{
    to = format_decimal(to, ns / 1000000000);
    *to++ = '.';
    return format_padded(to, ns % 1000000000, 9);
}

struct description {
    struct cell event, name, param;
};

static struct description describe_end(const struct node *node)
{
    struct cell code = NUMBER(node->status.end_code);
    if (node->status.end == INSTR_END_SIGNAL)
        return (struct description){TEXT("signal"), TEXT(signal_name(node->status.end_code)), code};
    return (struct description){TEXT("close"), TEXT(node_end_word(node)), code};
}

static struct description describe(const Trace *trace, const struct entry *entry)
{
    static const char *const words[] = {
        [EVENT_ENTER] = "enter",     [EVENT_EXIT] = "exit",     [EVENT_UNWIND] = "unwind",
        [EVENT_SUSPEND] = "suspend", [EVENT_RESUME] = "resume", [EVENT_FLUSH] = "flush",
        [EVENT_SETUP] = "setup"};
    const struct event *event = &entry->event;
    const struct node *node = entry->node;
    switch (event->kind) {
    case EVENT_NODE_START:
        return (struct description){TEXT("start"), TEXT(node->program), NUMBER(node->head.pid)};
    case EVENT_NODE_WALL_CLOCK:
        return (struct description){TEXT("wall_clock"), TEXT(""), NUMBER(node->head.wall_ns)};
    case EVENT_NODE_END:
        return describe_end(node);
    case EVENT_FLUSH:
    case EVENT_SETUP:
        return (struct description){TEXT(words[event->kind]), TEXT(""), NUMBER(event->duration_ns)};
    default:
        return (struct description){TEXT(words[event->kind]),
                                    TEXT(trace_function(trace, event->function)->name), TEXT("")};
    }
}

static bool write_dump(Trace *trace, Output *output, GError **error)
{
    (void)error;
    bool for_people = chosen_format == TABLE_TEXT;
    const struct column columns[] = {
        {for_people ? "seconds" : "time_ns", format_seconds, 13},
        {"node", format_decimal, 4},
        {"thread", format_decimal, 6},
        {"event", NULL, 10},
        {"name", NULL, 24},
        {"param", format_decimal, 0},
    };
    g_autoptr(Chronicle) chronicle = chosen_last == UINT64_MAX
                                         ? chronicle_new(trace, 0)
                                         : chronicle_new_last(trace, chosen_last);
    struct table table = table_begin(output, chosen_format, columns, G_N_ELEMENTS(columns));
    for (struct entry entry; !output->failure && chronicle_next(chronicle, &entry);) {
        struct description what = describe(trace, &entry);
        char duration[FORMATTED_SIZE];
        if (for_people && (entry.event.kind == EVENT_FLUSH || entry.event.kind == EVENT_SETUP))
            what.param.text = format_terminated(duration, format_duration, what.param.number);
        const struct cell cells[] = {NUMBER(entry.event.time_ns),
                                     NUMBER(entry.node->head.number),
                                     NUMBER(entry.thread),
                                     what.event,
                                     what.name,
                                     what.param};
        table_row(&table, cells);
    }
    table_end(&table);
    return true;
}

const struct command dump_command = {
    .name = "dump",
    .operands = "[TRACE]",
    .summary = "Every event of every node, in the order of time",
    .example = "instr dump --last 20",
    .options = {format_option, dump_options},
    .write = write_dump,
};
