/*
 * Each probe is a block with a variable whose clean-up ends it, so cancellation ends it too. Its
 * place comes from a function, since `default` clauses would apply to a variable.
 */
#include "rewriter/construct_probes.h"

#include "instr_openmp.h"
#include "instr_openmp_notes.h"
#include "rewriter/constructs.h"
#include "rewriter/loop_probes.h"

#define BARRIER "\n#pragma omp barrier\n"
#define QUOTE(...) #__VA_ARGS__
#define EXPAND_AND_QUOTE(...) QUOTE(__VA_ARGS__)

typedef struct {
    const Plan *plan;
    GString *places; /* their initialisers */
    guint count;
} Table;

/* The code for one construct, in the order in which it will stand. */
typedef struct {
    Table *table;
    const Construct *construct;
    GString *before, *pragma, *inside, *after;
} Code;

static guint add_place(const Code *code, const char *word, bool has_notes)
{
    const Plan *plan = code->table->plan;
    GString *out = code->table->places;
    Place place = text_place(plan->text, code->construct->tokens.first);
    const char *file = paths_resolve(plan->paths, place.file)->recorded;
    g_autofree char *name = construct_row(plan->text, code->construct, word);
    g_string_append(out, "{0, 0, ");
    append_where(out, place.line, INSTR_NAME_REGION, name, file);
    g_string_append(out, ", ");
    if (has_notes)
        append_where(out, place.line, INSTR_NAME_LABEL, name, file);
    g_string_append(out, has_notes ? ", &__instr_omp_functions}," : "0, 0},");
    return code->table->count++;
}

/* Opens a block with the variable __instr_CLEANUP_NUMBER. */
static void open_block(const Code *code, const char *type, const char *cleanup, guint number,
                       GString *out)
{
    g_string_append_printf(out, "{ %s __instr_%s_%u __attribute__((__cleanup__(__instr_omp_%s)%s))",
                           type, cleanup, number, cleanup,
                           code->table->plan->text->dialect->is_clang ? ", __nodebug__" : "");
}

/* The same for a scope, which the runtime's `opener` is given with the other arguments. */
G_GNUC_PRINTF(6, 7)
static void open_scope(const Code *code, GString *out, const char *opener, const char *cleanup,
                       guint number, const char *arguments, ...)
{
    open_block(code, "struct __instr_omp_scope", cleanup, number, out);
    g_string_append_printf(out, "; __instr_omp_%s(&__instr_%s_%u, ", opener, cleanup, number);
    va_list list;
    va_start(list, arguments);
    g_string_append_vprintf(out, arguments, list);
    va_end(list);
    g_string_append(out, "); ");
}

static void open_call(const Code *code, const char *word, GString *out)
{
    guint place = add_place(code, word, false);
    open_block(code, "unsigned", "exit", place, out);
    g_string_append_printf(out, " = __instr_omp_enter(__instr_omp_at(%u)); ", place);
}

static void open_wait(const Code *code, enum instr_barrier_kind kind, GString *out)
{
    guint place = add_place(code, "barrier", true);
    open_scope(code, out, "arrive", "leave", place, "__instr_omp_at(%u), %u", place, kind);
}

/* Opens the block of work sharing and the barrier after it, and appends the end of the work. */
static void write_sharing(const Code *code, const char *word, enum instr_barrier_kind kind,
                          GString *opening)
{
    guint work = add_place(code, word, false), barrier = add_place(code, "barrier", true);
    open_scope(code, opening, "share", "leave", barrier,
               "__instr_omp_at(%u), __instr_omp_at(%u), %u", work, barrier, kind);
    g_string_append_printf(code->after, "__instr_omp_finish(&__instr_leave_%u); ", barrier);
}

static bool times_barrier(const Construct *construct)
{
    return construct->ends_in_barrier && !construct->barrier_obstacle;
}

static void write_call(const Code *code)
{
    const Construct *construct = code->construct;
    open_call(code, construct->word, construct->form == FORM_INSIDE ? code->inside : code->before);
    g_string_append(code->after, "} ");
}

static void write_call_and_barrier(const Code *code)
{
    const Construct *construct = code->construct;
    /* That rules out nowait. The block is then work that is done at the barrier. */
    if (directive_clause(construct->directive, "copyprivate")) {
        open_wait(code, INSTR_BARRIER_AFTER_WORK, code->before);
        write_call(code);
        g_string_append(code->after, "}");
        return;
    }
    g_string_append(code->pragma, " nowait");
    if (construct->form == FORM_AROUND) {
        write_sharing(code, construct->word, INSTR_BARRIER_AFTER_WORK, code->before);
        g_string_append(code->after, BARRIER "}");
    } else {
        g_string_append(code->before, "{");
        write_call(code);
        open_wait(code, INSTR_BARRIER_AFTER_WORK, code->after);
        g_string_append(code->after, BARRIER "} }");
    }
}

/* The region's own barrier cannot be timed, as workers stay in it until the next region. */
static void write_team(const Code *code)
{
    const Construct *construct = code->construct;
    const Text *text = code->table->plan->text;
    guint team = add_place(code, construct->word, true);
    open_scope(code, code->before, "fork", "join", team, "__instr_omp_at(%u)", team);
    open_scope(code, code->inside, "begin", "end", team, "&__instr_join_%u", team);
    if (construct->form == FORM_COMBINED) {
        g_autoptr(GString) work = g_string_new(NULL);
        directive_split(construct->directive, text->dialect, code->pragma, work);
        write_sharing(code, construct_second_word(construct), INSTR_BARRIER_AFTER_REGION,
                      code->inside);
        g_string_append_printf(code->inside, "\n# %u\n%s nowait",
                               text_place(text, construct->tokens.first).line, work->str);
    } else if (times_barrier(construct)) {
        open_wait(code, INSTR_BARRIER_AFTER_REGION, code->after);
    }
    if (times_barrier(construct))
        g_string_append_printf(code->after, "if (__instr_end_%u.__team) {" BARRIER "} } ", team);
    g_string_append_printf(code->pragma, " shared(__instr_join_%u)", team);
    g_string_append(code->after, "} }");
}

static void write_turn(const Code *code)
{
    const Construct *construct = code->construct;
    const Directive *directive = construct->directive;
    guint wait = add_place(code, construct_second_word(construct), false);
    guint block = add_place(code, construct->word, false);
    guint lock =
        g_str_equal(directive->name, "critical") ? MAX(g_str_hash(directive->argument), 1) : 0;
    g_string_append_printf(code->before,
                           "{ struct __instr_omp_scope __instr_ask_%u; "
                           "__instr_omp_ask(&__instr_ask_%u, __instr_omp_at(%u), %uU); ",
                           wait, wait, wait, lock);
    open_scope(code, code->inside, "take", "release", block, "&__instr_ask_%u, __instr_omp_at(%u)",
               wait, block);
    g_string_append(code->after, "} }");
}

static void write_code(const Code *code)
{
    Form form = code->construct->form;
    if (form == FORM_TEAM || form == FORM_COMBINED) {
        write_team(code);
    } else if (form == FORM_TURN) {
        write_turn(code);
    } else if (form == FORM_BARRIER) {
        open_wait(code, INSTR_BARRIER_EXPLICIT, code->before);
        g_string_append(code->after, "}");
    } else if (times_barrier(code->construct)) {
        write_call_and_barrier(code);
    } else {
        write_call(code);
    }
}

static void plan_construct(Table *table, const Function *function, const Construct *construct)
{
    const Plan *plan = table->plan;
    guint first = construct->tokens.first;
    const Token *token = token_at(plan->text, first);
    g_autoptr(GString) before = g_string_new(NULL);
    g_autoptr(GString) pragma = g_string_new_len(plan->text->bytes + token->start, token->length);
    g_autoptr(GString) inside = g_string_new(NULL);
    g_autoptr(GString) after = g_string_new(NULL);
    write_code(&(Code){table, construct, before, pragma, inside, after});

    guint line = text_place(plan->text, first).line;
    edits_insert(plan->edits, token->start, "# %u\n%s\n# %u\n%s",
                 plan->style.hides_probe_line ? 0 : line, before->str, line, pragma->str);
    edits_remove(plan->edits, token->start, token->length);
    if (inside->len)
        insert_after(plan, first, RANK_FIRST, inside->str);
    insert_after(plan, construct->tokens.last,
                 loop_probes_find(function, first) ? RANK_END_IN_LOOP : RANK_END_AROUND_LOOP,
                 after->str);
}

static char *declare(const Table *table)
{
    static const char *const functions[] = {"level", "thread_num", "num_threads"};
    const Dialect *dialect = table->plan->text->dialect;
    GString *out = g_string_new(dialect->is_cxx ? "extern \"C\" {" : "");
    g_string_append(out, EXPAND_AND_QUOTE(INSTR_OPENMP_INTERFACE));
    g_string_append(out, dialect->is_cxx ? "}" : "");
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        g_string_append_printf(
            out, "static int __instr_omp_%s(void) __attribute__((__weakref__(\"omp_get_%s\")));",
            functions[i], functions[i]);
    g_string_append_printf(
        out,
        "static const struct __instr_omp_library __instr_omp_functions = "
        "{__instr_omp_level, __instr_omp_thread_num, __instr_omp_num_threads};"
        "static struct __instr_omp_place __instr_omp_places[] = {%s};"
        "static __inline__ __attribute__((%s, __no_instrument_function__, __nothrow__)) struct "
        "__instr_omp_place "
        "*__instr_omp_at(unsigned __number) { return __instr_omp_places + __number; }",
        table->places->str,
        dialect->is_clang ? "__nodebug__"
                          : "__no_profile_instrument_function__, __section__(\".text.instr\")");
    return g_string_free(out, false);
}

char *construct_probes_plan(const Plan *plan, const Functions *functions)
{
    g_autoptr(GString) places = g_string_new(NULL);
    Table table = {plan, places, 0};
    for (guint i = 0; i < functions->all->len; i++) {
        const Function *function = functions->all->pdata[i];
        /* Backwards, so that of two that end at one token the inner one is closed first. */
        for (guint j = function->constructs ? function->constructs->len : 0; j-- > 0;) {
            const Construct *construct = function->constructs->pdata[j];
            if (construct->form != FORM_NONE && !construct->obstacle)
                plan_construct(&table, function, construct);
        }
    }
    return table.count ? declare(&table) : g_strdup("");
}
