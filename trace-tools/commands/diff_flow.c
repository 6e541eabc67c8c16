/* diff --flow */
#include "analysis/fate.h"
#include "analysis/flow.h"
#include "diff.h"
#include "needs.h"
#include "stack_text.h"

#include <inttypes.h>

static const struct {
    const char *word, *phrase;
} deeds[] = {
    [EVENT_ENTER] = {"enter", "calls"},
    [EVENT_EXIT] = {"exit", "returns from"},
    [EVENT_SUSPEND] = {"suspend", "suspends"},
    [EVENT_RESUME] = {"resume", "resumes"},
    [EVENT_UNWIND] = {"unwind", "jumps out of"},
    [EVENT_ALREADY_OPEN] = {"already_open", "is already in"},
    [EVENT_STILL_OPEN] = {"still_open", "is still in"},
    [EVENT_UNFINISHED] = {"unfinished", "ends inside"},
    [EVENT_STAND_IN] = {"stand_in", "calls"},
};

/* In these, time decides which calls are kept, so two runs would part by chance. */
static bool has_every_call(const Trace *trace, GError **error)
{
    if (!needs_events(trace, "--flow", error))
        return false;
    FOR_EACH (struct node, node, trace->nodes) {
        const char *cause = node->counts->len                      ? "INSTR_BUDGET"
                            : node->head.min_duration_ns           ? "INSTR_MIN_DURATION"
                            : node->head.mode == INSTR_MODE_FLIGHT ? "INSTR_MODE=flight"
                                                                   : NULL;
        if (cause) {
            g_set_error(error, TRACE_ERROR, 0,
                        "%s: --flow needs every call, and %s has left some out", node->path, cause);
            return false;
        }
    }
    return true;
}

static void describe_turn(Output *output, const char *letter, const Trace *trace,
                          const struct turn *turn)
{
    const struct thread *thread = turn->thread;
    if (!thread)
        return output_printf(output, "  %s has no such thread\n", letter);
    output_printf(output, "  %s, node %" PRIu32 ", thread %" PRIu32 ", at second %s: ", letter,
                  thread->node->head.number, thread->number,
                  FORMATTED(format_seconds, turn->event.time_ns));
    if (turn->has_ended)
        return output_text(output, "makes no more calls\n");
    const struct function *function = trace_function(trace, turn->event.function);
    g_autofree char *place = short_place(function), *ending = node_end_phrase(thread->node);
    output_printf(output, "%s %s%s%s", deeds[turn->event.kind].phrase, function->name,
                  *place ? "  " : "", place);
    if (turn->event.kind == EVENT_UNFINISHED)
        output_printf(output, "; the node %s", ending);
    output_char(output, '\n');
}

static void write_for_people(Output *output, Trace *const *traces, const GArray *partings)
{
    size_t count = MIN(partings->len, chosen_top == UINT64_MAX ? 1 : chosen_top);
    if (!partings->len)
        output_text(output, "The two runs make the same calls in the same order.\n");
    for (size_t i = 0; i < count; i++) {
        const struct parting *parting = &g_array_index(partings, struct parting, i);
        g_autofree char *stack = stack_text(traces[0], parting->stack);
        output_printf(output, "%sThe runs part after %s call%s in common, %s%s\n", i ? "\n" : "",
                      FORMATTED(format_count, parting->same_calls), plural(parting->same_calls),
                      *stack ? "in " : "outside every call", stack);
        describe_turn(output, "A", traces[0], &parting->turns[0]);
        describe_turn(output, "B", traces[1], &parting->turns[1]);
    }
    if (count < partings->len)
        output_printf(output, "\nThey also part in %s more thread%s; --top N shows N.\n",
                      FORMATTED(format_count, partings->len - count),
                      plural(partings->len - count));
}

enum {
    TURN_COLUMNS = 5
};

static void turn_cells(struct cell *cells, const Trace *trace, const struct turn *turn)
{
    const struct thread *thread = turn->thread;
    const struct cell own[TURN_COLUMNS] = {
        thread ? NUMBER(thread->node->head.number) : TEXT(""),
        thread ? NUMBER(thread->number) : TEXT(""),
        thread ? NUMBER(turn->event.time_ns) : TEXT(""),
        TEXT(!thread           ? "absent"
             : turn->has_ended ? "end"
                               : deeds[turn->event.kind].word),
        TEXT(turn->has_ended ? "" : trace_function(trace, turn->event.function)->name),
    };
    memcpy(cells, own, sizeof own);
}

static void write_for_programs(Output *output, Trace *const *traces, const GArray *partings)
{
#define TURN_FIELDS(run)                                                        \
    {"node_" run, NULL, format_decimal}, {"thread_" run, NULL, format_decimal}, \
        {"time_ns_" run, NULL, format_decimal}, {"event_" run, NULL, NULL},     \
    {                                                                           \
        "name_" run, NULL, NULL                                                 \
    }
    static const struct field fields[] = {{"same_calls", NULL, format_decimal},
                                          {"stack", NULL, NULL},
                                          TURN_FIELDS("a"),
                                          TURN_FIELDS("b")};
    Sheet *sheet = sheet_begin(output, chosen_format, fields, G_N_ELEMENTS(fields));
    for (size_t i = 0; i < MIN(partings->len, chosen_top); i++) {
        const struct parting *parting = &g_array_index(partings, struct parting, i);
        g_autofree char *stack = stack_text(traces[0], parting->stack);
        struct cell cells[G_N_ELEMENTS(fields)] = {NUMBER(parting->same_calls), TEXT(stack)};
        for (size_t run = 0; run < 2; run++)
            turn_cells(cells + 2 + run * TURN_COLUMNS, traces[run], &parting->turns[run]);
        sheet_row(sheet, cells);
    }
    sheet_end(sheet);
}

bool diff_flow(Trace *first, Trace *second, Output *output, GError **error)
{
    if (!has_every_call(first, error) || !has_every_call(second, error))
        return false;
    g_autoptr(GArray) partings = flow_partings(first, second);
    (chosen_format == TABLE_TEXT ? write_for_people : write_for_programs)(
        output, (Trace *[]){first, second}, partings);
    return true;
}
