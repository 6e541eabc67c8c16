#include "analysis/outline.h"
#include "needs.h"
#include "ranking.h"

#include <inttypes.h>

static gboolean keeps_repeats;

static const GOptionEntry replay_options[] = {
    {"no-fold", 0, 0, G_OPTION_ARG_NONE, &keeps_repeats, "Give every call a line of its own", NULL},
    {0},
};

static const char *const kind_words[] = {
    [LINE_CALL] = "call",   [LINE_REPEAT] = "repeat", [LINE_MARK] = "mark",
    [LINE_EVENT] = "event", [LINE_BEGIN] = "begin",   [LINE_END] = "end"};

/* For the ways of opening and closing a call that are not the usual ones. */
static const char *const states[] = {
    [EVENT_SUSPEND] = "suspended",   [EVENT_RESUME] = "resumed",
    [EVENT_UNWIND] = "unwound",      [EVENT_ALREADY_OPEN] = "entered earlier",
    [EVENT_STILL_OPEN] = "goes on",  [EVENT_UNFINISHED] = "unfinished",
    [EVENT_STAND_IN] = "one of many"};

enum column_number {
    NODE,
    THREAD,
    TIME,
    DEPTH,
    KIND,
    NAME,
    ARGUMENTS,
    REPEATS,
    CALLS,
    TOTAL,
    STATE,
    COLUMNS
};

static const struct column columns[COLUMNS] = {{"node", format_decimal, 0},
                                               {"thread", format_decimal, 0},
                                               {"time_ns", format_decimal, 0},
                                               {"depth", format_decimal, 0},
                                               {"kind", NULL, 0},
                                               {"name", NULL, 0},
                                               {"arguments", NULL, 0},
                                               {"repeats", format_decimal, 0},
                                               {"calls", format_decimal, 0},
                                               {"total_ns", format_decimal, 0},
                                               {"state", NULL, 0}};

struct replay {
    const Trace *trace;
    Output *output;
    const struct thread *thread;
    bool has_lines, thread_has_lines;
    struct table table; /* for programs, as are the rest */
    struct cell *names;
    struct cell kinds[G_N_ELEMENTS(kind_words)], nothing;
};

static bool is_note(const struct line *line)
{
    return line->kind == LINE_MARK || line->kind == LINE_EVENT;
}

static bool has_duration(const struct line *line)
{
    return !is_note(line) && line->kind != LINE_BEGIN;
}

enum {
    STATE_SIZE = 64
};

static const char *state_of(const struct line *line, char *text)
{
    const char *opening = line->kind == LINE_END ? NULL : states[line->opened_by];
    const char *closing = states[line->closed_by];
    if (!opening || !closing)
        return opening ? opening : closing;
    snprintf(text, STATE_SIZE, "%s, %s", opening, closing);
    return text;
}

static void write_heading(struct replay *replay)
{
    const struct thread *thread = replay->thread;
    output_printf(replay->output, "%sNode %" PRIu32 ", thread %" PRIu32 " (%s)\n%s",
                  replay->has_lines ? "\n" : "", thread->node->head.number, thread->number,
                  thread->name, "  at second     total  call\n");
    replay->has_lines = replay->thread_has_lines = true;
}

static void write_times(Output *output, const struct line *line)
{
    enum {
        WIDTH = 10
    };
    char text[FORMATTED_SIZE];
    size_t length =
        has_duration(line) ? (size_t)(format_duration(text, line->duration_ns) - text) : 0;
    char *to = format_seconds(output_reserve(output), line->time_ns);
    if (line->kind == LINE_END)
        memset(output->next, ' ', (size_t)(to - output->next));
    memset(to, ' ', WIDTH);
    to += length < WIDTH ? WIDTH - length : 1;
    memcpy(to, text, sizeof text);
    output->next = mempcpy(to + length, "  ", 2);
}

static void write_for_people(void *context, const struct line *line, const char *text, size_t depth)
{
    struct replay *replay = context;
    Output *output = replay->output;
    if (!replay->thread_has_lines)
        write_heading(replay);
    write_times(output, line);
    output->next = format_indent(output_reserve(output), depth);
    if (line->kind == LINE_REPEAT)
        return output_printf(output, "%s times:\n", FORMATTED(format_count, line->repeats));
    if (is_note(line)) {
        output_printf(output, "%s: %s", kind_words[line->kind], text);
    } else {
        if (line->kind == LINE_END)
            output_text(output, "end of ");
        output_text(output, trace_function(replay->trace, line->function)->name);
        if (*text) {
            output_text(output, " (");
            output_text(output, text);
            output_char(output, ')');
        }
    }
    if (line->repeats > 1)
        output->next = format_count(mempcpy(output_reserve(output), " x", 2), line->repeats);
    const char *state = state_of(line, (char[STATE_SIZE]){0});
    if (state)
        output_printf(output, "  [%s]", state);
    output_char(output, '\n');
}

static void write_for_programs(void *context, const struct line *line, const char *text,
                               size_t depth)
{
    struct replay *replay = context;
    struct cell *name = &replay->names[line->function];
    if (!name->spelled)
        *name =
            table_spell(&replay->table, NAME, trace_function(replay->trace, line->function)->name);
    const char *state = state_of(line, (char[STATE_SIZE]){0});
    bool is_call = !is_note(line) && line->kind != LINE_REPEAT;
    bool counts = is_call && line->kind != LINE_END && line->opened_by == EVENT_ENTER;
    struct cell words = *text ? TEXT(text) : replay->nothing;
    const struct cell cells[COLUMNS] = {
        NUMBER(replay->thread->node->head.number),
        NUMBER(replay->thread->number),
        NUMBER(line->time_ns),
        NUMBER(depth),
        replay->kinds[line->kind],
        is_call ? *name : words,
        is_call ? words : replay->nothing,
        NUMBER(line->repeats),
        NUMBER(counts ? line->count : 0),
        has_duration(line) ? NUMBER(line->duration_ns) : TEXT(""),
        state ? TEXT(state) : replay->nothing,
    };
    table_row(&replay->table, cells);
}

static bool write_replay(Trace *trace, Output *output, GError **error)
{
    if (!needs_events(trace, "replay", error))
        return false;
    bool is_for_people = chosen_format == TABLE_TEXT;
    g_autofree struct cell *names = g_new0(struct cell, trace->functions->len);
    struct replay replay = {trace, output, .names = names};
    if (!is_for_people) {
        replay.table = table_begin(output, chosen_format, columns, COLUMNS);
        replay.nothing = table_spell(&replay.table, NAME, "");
        for (size_t i = 0; i < G_N_ELEMENTS(kind_words); i++)
            replay.kinds[i] = table_spell(&replay.table, KIND, kind_words[i]);
    }
    FOR_EACH_THREAD (thread, trace) {
        replay.thread = thread;
        replay.thread_has_lines = false;
        outline_thread(trace, thread, !keeps_repeats,
                       is_for_people ? write_for_people : write_for_programs, &replay,
                       &output->failure);
    }
    if (is_for_people)
        write_unusual_endings(output, trace);
    else
        table_end(&replay.table);
    return true;
}

const struct command replay_command = {
    .name = "replay",
    .operands = "[TRACE]",
    .summary = "Each thread's calls as indented text, with their times, and repeats folded",
    .example = "instr replay --depth 3\n"
               "  instr replay --under parse --min-duration 1ms\n"
               "  instr replay --since -2ms",
    .options = {format_option, replay_options},
    .write = write_replay,
};
