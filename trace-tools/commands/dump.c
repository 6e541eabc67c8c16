#include "analysis/chronicle.h"
#include "analysis/fate.h"
#include "command.h"
#include "notes/fact.h"

#include <math.h>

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

enum column_number {
    TIME,
    NODE,
    THREAD,
    EVENT,
    NAME,
    PARAM,
    COLUMNS
};

static const char *const words[] = {
    [EVENT_ENTER] = "enter",     [EVENT_EXIT] = "exit",        [EVENT_UNWIND] = "unwind",
    [EVENT_SUSPEND] = "suspend", [EVENT_RESUME] = "resume",    [EVENT_FLUSH] = "flush",
    [EVENT_SETUP] = "setup",     [EVENT_STAND_IN] = "stand_in"};

struct dump {
    Trace *trace;
    struct table table;
    struct cell words[G_N_ELEMENTS(words)];
    struct cell no_param;
    struct cell row[COLUMNS];
    struct cell *names; /* for each function, once it has been seen */
};

static void describe_node_event(const struct entry *entry, struct cell *cells)
{
    const struct node *node = entry->node;
    if (entry->event.kind == EVENT_NODE_START) {
        cells[EVENT] = TEXT("start");
        cells[NAME] = TEXT(node->program);
        cells[PARAM] = NUMBER(node->head.pid);
    } else if (entry->event.kind == EVENT_NODE_WALL_CLOCK) {
        cells[EVENT] = TEXT("wall_clock");
        cells[NAME] = TEXT("");
        cells[PARAM] = NUMBER(node->head.wall_ns);
    } else {
        bool killed = node->status.end == INSTR_END_SIGNAL;
        cells[EVENT] = TEXT(killed ? "signal" : "close");
        cells[NAME] = TEXT(killed ? signal_name(node->status.end_code) : node_end_word(node));
        cells[PARAM] = NUMBER(node->status.end_code);
    }
}

static void write_fact(void *context, const struct fact *fact)
{
    struct dump *dump = context;
    char number[FACT_NUMBER_SIZE];
    dump->row[EVENT] = TEXT(fact->word);
    dump->row[NAME] = TEXT(fact->name);
    dump->row[PARAM] = fact->text ? TEXT(fact->text) : dump->no_param;
    if (!fact->text && fact->number.type) {
        bool is_finite = fact->number.type != NUMBER_REAL || isfinite(fact->number.as_real);
        dump->row[PARAM] =
            (struct cell){.text = fact_number_text(number, fact->number), .is_numeral = is_finite};
    }
    table_row(&dump->table, dump->row);
}

/* These calls have no events, so they stand at their node's start. */
static void write_counts(struct dump *dump, const struct node *node)
{
    for (guint i = 0; i < node->counts->len; i++) {
        const struct count *count = &g_array_index(node->counts, struct count, i);
        if (!focus_has_function(&dump->trace->focus, node_function(node, count->id)))
            continue;
        dump->row[EVENT] = TEXT("counted");
        dump->row[NAME] = TEXT(trace_function(dump->trace, node_function(node, count->id))->name);
        dump->row[PARAM] = NUMBER(count->calls);
        table_row(&dump->table, dump->row);
    }
}

static void write_entry(struct dump *dump, const struct entry *entry)
{
    const struct event *event = &entry->event;
    char duration[FORMATTED_SIZE];
    struct cell *cells = dump->row;
    cells[TIME] = NUMBER(event->time_ns);
    cells[NODE] = NUMBER(entry->node->head.number);
    cells[THREAD] = NUMBER(entry->thread);
    if (event->kind == EVENT_NOTE)
        return note_explain(dump->trace, entry->node, event, write_fact, dump);
    if (event->kind >= EVENT_NODE_START) {
        describe_node_event(entry, cells);
    } else if (event_is_tracer_work(event)) {
        cells[EVENT] = dump->words[event->kind];
        cells[NAME] = TEXT("");
        cells[PARAM] = chosen_format == TABLE_TEXT
                           ? TEXT(format_terminated(duration, format_duration, event->duration_ns))
                           : NUMBER(event->duration_ns);
    } else {
        struct cell *name = &dump->names[event->function];
        if (!name->spelled)
            *name =
                table_spell(&dump->table, NAME, trace_function(dump->trace, event->function)->name);
        cells[EVENT] = dump->words[event->kind];
        cells[NAME] = *name;
        cells[PARAM] = event->kind == EVENT_STAND_IN
                           ? NUMBER(instr_stand_in_weight(event->stand_in))
                           : dump->no_param;
    }
    table_row(&dump->table, cells);
    if (event->kind == EVENT_NODE_WALL_CLOCK)
        write_counts(dump, entry->node);
}

static bool write_dump(Trace *trace, Output *output, GError **error)
{
    (void)error;
    const struct column columns[COLUMNS] = {
        {chosen_format == TABLE_TEXT ? "seconds" : "time_ns", format_seconds, 13},
        {"node", format_decimal, 4},
        {"thread", format_decimal, 6},
        {"event", NULL, 11},
        {"name", NULL, 24},
        {"param", format_decimal, 0},
    };
    g_autofree struct cell *names = g_new0(struct cell, trace->functions->len);
    struct dump dump = {.trace = trace,
                        .table = table_begin(output, chosen_format, columns, COLUMNS),
                        .names = names};
    dump.no_param = table_spell(&dump.table, PARAM, "");
    for (size_t kind = 0; kind < G_N_ELEMENTS(words); kind++)
        if (words[kind])
            dump.words[kind] = table_spell(&dump.table, EVENT, words[kind]);

    g_autoptr(Chronicle) chronicle = chosen_last == UINT64_MAX
                                         ? chronicle_new(trace, 0)
                                         : chronicle_new_last(trace, chosen_last);
    for (struct entry entry; !output->failure && chronicle_next(chronicle, &entry);)
        write_entry(&dump, &entry);
    table_end(&dump.table);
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
