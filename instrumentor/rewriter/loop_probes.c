/*
 * A loop goes into a block with a guard of its own, so every way out ends it. No jump may enter
 * such a block, though. A loop that is entered by one has its guard at the top of the function
 * instead, and each place that a jump can reach begins or ends it.
 */
#include "rewriter/loop_probes.h"

#include "rewriter/outline.h"

static const Loop *loop_at(const Function *function, guint index)
{
    return &g_array_index(function->outline->loops, Loop, index);
}

static guint loop_count(const Function *function)
{
    return function->outline ? function->outline->loops->len : 0;
}

guint loop_probes_find(const Function *function, guint token)
{
    for (guint i = 0; i < loop_count(function); i++) {
        const Loop *loop = loop_at(function, i);
        if (!loop->obstacle && loop->tokens.first <= token && token <= loop->tokens.last)
            return i + 1;
    }
    return 0;
}

char *loop_name(const Text *text, const Function *function, guint index)
{
    guint line = text_place(text, loop_at(function, index)->keyword).line, ordinal = 1;
    while (ordinal <= index &&
           text_place(text, loop_at(function, index - ordinal)->keyword).line == line)
        ordinal++;
    return ordinal > 1 ? g_strdup_printf("%s: loop %u at line %u", function->name, ordinal, line)
                       : g_strdup_printf("%s: loop at line %u", function->name, line);
}

char *loop_probes_guard_at(const Function *function, guint token)
{
    guint loop = loop_probes_find(function, token);
    return loop ? g_strdup_printf("__instr_guard_%u ? __instr_guard_%u : __instr_guard", loop, loop)
                : g_strdup("__instr_guard");
}

/* The statements that begin and end a loop that is entered by a jump. Each may be repeated. */
typedef struct {
    guint loop;
    char *begin, *end;
} Switches;

static void switches_clear(void *data)
{
    g_free(((Switches *)data)->begin);
    g_free(((Switches *)data)->end);
}

/* The code for a place in this loop, or in none, that may be reached from anywhere. */
static GString *code_for_arrival(const GArray *entered, guint loop)
{
    GString *code = g_string_new(NULL);
    const char *begin = "";
    for (guint i = 0; i < entered->len; i++) {
        const Switches *switches = &g_array_index(entered, Switches, i);
        if (switches->loop == loop)
            begin = switches->begin;
        else
            g_string_append(code, switches->end);
    }
    return g_string_append(code, begin);
}

static void plan_arrivals(const Plan *plan, const Function *function, const GArray *entered)
{
    for (guint i = 0; i < function->outline->labels->len; i++) {
        const Label *label = &g_array_index(function->outline->labels, Label, i);
        g_autoptr(GString) code = code_for_arrival(entered, label->loop);
        if (!label->is_in_block) /* it stays one statement, which takes no `else` */
            g_string_append(g_string_prepend(code, "if (__extension__({"), "0; })); else");
        insert_after(plan, label->last, RANK_FIRST, code->str);
    }
    for (guint i = 0; i < function->handlers->len; i++) {
        guint brace = g_array_index(function->handlers, guint, i);
        g_autoptr(GString) code = code_for_arrival(entered, loop_probes_find(function, brace));
        insert_first_in_block(plan, brace, code->str);
    }
}

/* The guard alone cannot tell whether the loop has begun: it is also 0 if nothing is recorded. */
static Switches declare_switches(Plan *plan, guint number, const Timed *timed,
                                 GString *declarations)
{
    g_autofree char *entry = plan_entry(plan, timed, declarations);
    append_guard(plan, timed, "0", declarations);
    g_string_append_printf(declarations, "int __instr_inside_%u = 0; ", number);
    return (Switches){
        number,
        g_strdup_printf(
            "if (!__instr_inside_%u) { __instr_inside_%u = 1; __instr_guard_%u = %s; } ", number,
            number, number, entry),
        g_strdup_printf("%s(&__instr_guard_%u); __instr_guard_%u = __instr_inside_%u = 0; ",
                        leave_function(timed->traits), number, number, number),
    };
}

static void plan_loop(Plan *plan, const Function *function, guint index, GArray *entered,
                      GString *declarations)
{
    const Loop *loop = loop_at(function, index);
    g_autofree char *name = loop_name(plan->text, function, index);
    g_autofree char *suffix = g_strdup_printf("_%u", index + 1);
    Timed timed = {name, loop->keyword, INSTR_NAME_LOOP, function->traits | loop->traits, suffix};
    g_autoptr(GString) opening = g_string_new("{ ");
    g_autoptr(GString) closing = g_string_new("}");
    if (loop->is_entered) {
        Switches switches = declare_switches(plan, index + 1, &timed, declarations);
        g_array_append_val(entered, switches);
        g_string_append(opening, switches.begin);
        g_string_prepend(closing, switches.end);
    } else {
        g_autofree char *entry = plan_entry(plan, &timed, opening);
        append_guard(plan, &timed, entry, opening);
    }
    insert_after(plan, loop->tokens.first - 1, RANK_STATEMENT, opening->str);
    insert_after(plan, loop->tokens.last, RANK_END_OF_LOOP, closing->str);
}

void loop_probes_plan(Plan *plan, const Function *function, GString *declarations)
{
    g_autoptr(GArray) entered = g_array_new(false, false, sizeof(Switches));
    g_array_set_clear_func(entered, switches_clear);
    for (guint i = 0; i < loop_count(function); i++)
        if (!loop_at(function, i)->obstacle)
            plan_loop(plan, function, i, entered, declarations);
    if (entered->len)
        plan_arrivals(plan, function, entered);
}
