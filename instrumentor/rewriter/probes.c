#include "rewriter/probes.h"

#include "rewriter/argument_probes.h"
#include "rewriter/construct_probes.h"
#include "rewriter/leaf.h"
#include "rewriter/loop_probes.h"
#include "rewriter/pragma_macros.h"

/*
 * Declared at the top of the function, since control may come back after the call's own block has
 * ended. Only with OpenMP is it declared at the call, or the threads of a region would share it.
 */
#define PLACE_VARIABLE "__volatile__ unsigned long __instr_place_%u; "

static void plan_rejoins(const Plan *plan, const Function *function)
{
    /* A local variable with the name of such a function may return anything. */
    const Dialect *dialect = plan->text->dialect;
    const char *type = !dialect->is_cxx              ? "__auto_type"
                       : dialect->standard >= CXX_11 ? "auto"
                                                     : "int";
    for (guint i = 0; i < function->rejoins->len; i++) {
        TokenRange call = g_array_index(function->rejoins, TokenRange, i);
        g_autofree char *variable = g_strdup_printf(PLACE_VARIABLE, i);
        edits_insert(plan->edits, token_at(plan->text, call.first)->start,
                     " (__extension__({ %s__instr_place_%u = %shere(); %s __instr_value = ",
                     function->traits & TRAIT_OPENMP ? variable : "", i,
                     call_prefix(plan, function->traits), type);
        edits_insert(plan->edits, token_end(plan->text, call.last),
                     "; %sback_at(__instr_place_%u); __instr_value; }))",
                     call_prefix(plan, function->traits), i);
    }
}

/* A function-try-block gets braces around it, so that its handlers are inside the call too. */
static void insert_first_in_function(const Plan *plan, const Function *function, const char *code)
{
    if (!function->end_of_handlers) {
        insert_first_in_block(plan, function->body.first, code);
        return;
    }
    edits_insert(plan->edits, token_at(plan->text, function->body.first - 1)->start, "{%s", code);
    edits_insert(plan->edits, token_end(plan->text, function->end_of_handlers), "}");
}

static void append_probes(Plan *plan, const Function *function, GString *out)
{
    Timed timed = {function->name, function->name_token,
                   is_leaf(plan->text, function) ? INSTR_NAME_LEAF : INSTR_NAME_FUNCTION,
                   function->traits, ""};
    g_autofree char *entry = plan_entry(plan, &timed, out);
    append_guard(plan, &timed, entry, out);
    loop_probes_plan(plan, function, out);
}

/* An exception may have passed C frames that have no clean-ups. */
static void plan_handlers(const Plan *plan, const Function *function)
{
    for (guint i = 0; i < function->handlers->len; i++) {
        guint brace = g_array_index(function->handlers, guint, i);
        g_autofree char *guard = loop_probes_guard_at(function, brace);
        g_autofree char *repair =
            g_strdup_printf("%sback_at(%s);", call_prefix(plan, function->traits), guard);
        insert_first_in_block(plan, brace, repair);
    }
}

static void plan_function(Plan *plan, const Function *function)
{
    g_autoptr(GString) declarations = g_string_new(NULL);
    if (function->is_traced)
        append_probes(plan, function, declarations);
    for (guint i = 0; i < function->rejoins->len && !(function->traits & TRAIT_OPENMP); i++)
        g_string_append_printf(declarations, PLACE_VARIABLE, i);
    argument_probes_append(plan, function, declarations);
    if (declarations->len)
        insert_first_in_function(plan, function, declarations->str);
    if (function->is_traced && !(function->traits & TRAIT_OPENMP))
        plan_handlers(plan, function);
    plan_rejoins(plan, function);
}

void probes_plan(const Functions *functions, const GPtrArray *flags, Paths *paths, GArray *edits)
{
    static const char *const printing_pragmas[] = {"message", NULL};
    const Text *text = functions->text;
    Plan plan = {text, paths, edits, probe_style(text->dialect, flags), 0};
    for (guint i = 0; i < functions->all->len; i++)
        plan_function(&plan, functions->all->pdata[i]);
    g_autofree char *for_arguments = argument_probes_declare(functions);
    g_autofree char *for_constructs = construct_probes_plan(&plan, functions);
    g_autofree char *declarations = g_strconcat(for_arguments, for_constructs, NULL);
    if (edits->len > 0)
        prelude_plan_declarations(text, plan.style, plan.sites, declarations, edits);
    prelude_plan_undefines(text, edits);
    pragma_macros_plan(text, edits);

    /* The untouched compile has printed these, and -w does not hold them back. */
    for (guint i = 1; i < text->tokens->len; i++)
        if (token_is_pragma(text, i, printing_pragmas))
            edits_remove(edits, token_at(text, i)->start, token_at(text, i)->length);
}
