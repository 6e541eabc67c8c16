#include "rewriter/probes.h"

#include "rewriter/edits.h"
#include "rewriter/gate.h"
#include "rewriter/leaf.h"
#include "rewriter/pragma_macros.h"
#include "rewriter/prelude.h"

/*
 * Declared at the top of the function, since control may come back after the call's own block has
 * ended. Only with OpenMP is it declared at the call, or the threads of a region would share it.
 */
#define PLACE_VARIABLE "__volatile__ unsigned long __instr_place_%u; "

enum {
    WIDEST_KEPT_COLUMN = 256
};

typedef struct {
    const Text *text;
    Paths *paths;
    GArray *edits;
    ProbeStyle style;
    guint sites;
} Plan;

/* Octal escapes keep trigraphs and the source character set out of it. */
static void append_escaped(GString *literal, const char *text)
{
    for (const guchar *at = (const guchar *)text; *at; at++) {
        if (*at == '\t' || *at == '\n')
            g_string_append_c(literal, ' '); /* a tab would end the field */
        else if (!g_ascii_isprint(*at) || strchr("\"\\?", *at))
            g_string_append_printf(literal, "\\%03o", *at);
        else
            g_string_append_c(literal, *at);
    }
}

static char *where_literal(const Plan *plan, const Function *function)
{
    Place place = text_place(plan->text, function->name_token);
    GString *literal = g_string_new(NULL);
    g_string_printf(literal, "\"%u%s\\t", place.line, is_leaf(plan->text, function) ? "f" : "");
    append_escaped(literal, function->name);
    g_string_append(literal, "\\t");
    append_escaped(literal, paths_resolve(plan->paths, place.file)->recorded);
    return g_string_free(g_string_append_c(literal, '"'), false);
}

static const char *call_prefix(const Plan *plan, const Function *function)
{
    return function->traits & TRAIT_SEES_NO_GLOBALS ? "__instr_" : plan->style.call;
}

/* Appends what the site needs declared, and returns the expression for it. */
static char *allot_site(Plan *plan, const Function *function, bool is_instance, GString *out)
{
    if ((function->traits & TRAIT_SEES_NO_GLOBALS) && (function->traits & TRAIT_LAMBDA)) {
        g_string_append(out, "static unsigned __instr_site; ");
        return g_strdup("__instr_site");
    }
    if (!is_instance)
        return g_strdup_printf("__instr_sites[%u]", plan->sites++);
    /* A local type is a new type in each instantiation, and so brings a site of its own. */
    g_string_append(out, "struct __instr_tag; ");
    return g_strdup("::__instr_instance<__instr_tag>::__site");
}

static void append_guard(Plan *plan, const Function *function, GString *out)
{
    const Dialect *dialect = plan->text->dialect;
    bool is_instance = (function->traits & TRAIT_TEMPLATED) && dialect->standard >= CXX_11;
    g_autofree char *site = allot_site(plan, function, is_instance, out);
    g_autofree char *where = where_literal(plan, function);

    bool may_be_constant = dialect_allows_constexpr_probe(dialect) &&
                           (function->traits & (TRAIT_CONSTEXPR | TRAIT_LAMBDA));
    /*
     * gcc tries "static Thing thing(1);" as a constant without telling is_constant_evaluated, and a
     * probe would make it dynamic. The other test holds in any evaluation by the compiler, and for
     * its side effect never at run time.
     */
    bool may_be_folded =
        may_be_constant && (function->traits & TRAIT_CONSTEXPR) && !dialect->is_clang;
    if (may_be_folded)
        g_string_append(out, "int __instr_folded = 0; ");
    g_string_append_printf(out, "unsigned __instr_guard __attribute__((__cleanup__(%s)%s)) = ",
                           function->traits & TRAIT_OWN_TARGET ? "__instr_leave_unforced"
                                                               : "__instr_leave",
                           dialect->is_clang ? ", __nodebug__" : "");
    if (may_be_folded)
        g_string_append(out, "!__builtin_constant_p(__instr_folded++) && ");
    if (may_be_constant)
        g_string_append(out, "!__builtin_is_constant_evaluated() && ");
    gate_append_test(dialect, function->traits, site, out);
    g_string_append_printf(out, " ? %s", call_prefix(plan, function));
    if (is_instance)
        g_string_append_printf(out, "enter_instance(&%s, %s, __PRETTY_FUNCTION__) : 0;", site,
                               where);
    else
        g_string_append_printf(out, "enter(&%s, %s) : 0;", site, where);
}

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
                     call_prefix(plan, function), type);
        edits_insert(plan->edits, token_end(plan->text, call.last),
                     "; %sback_at(__instr_place_%u); __instr_value; }))",
                     call_prefix(plan, function), i);
    }
}

/* Local labels and floating-point pragmas must stay first in their block. */
static guint last_leading_token(const Text *text, guint brace)
{
    static const char *const leading_pragmas[] = {"STDC", "clang fp", "float_control",
                                                  "fenv_access", NULL};
    guint last = brace;
    for (guint i = brace + 1;; i++) {
        if (token_is(text, i, "__label__")) {
            while (token_kind(text, i) != ';' && token_kind(text, i) != TOKEN_END)
                i++;
            last = i;
        } else if (token_is_pragma(text, i, leading_pragmas)) {
            last = i;
        } else if (token_kind(text, i) != TOKEN_DIRECTIVE) {
            return last;
        }
    }
}

/* The code gets a line of its own, and what follows keeps its line and column. */
static void insert_after(const Plan *plan, guint after, const char *code)
{
    const Text *text = plan->text;
    guint offset = token_end(text, after);
    guint line = text_place(text, after).line, column = 0;
    while (column < WIDEST_KEPT_COLUMN && column < offset &&
           text->bytes[offset - column - 1] != '\n')
        column++;
    edits_insert(plan->edits, offset, "\n# %u\n%s\n# %u\n%*s",
                 plan->style.hides_probe_line ? 0 : line, code, line,
                 text->bytes[offset] == '\n' ? 0 : (int)column, "");
}

static void insert_first_in_block(const Plan *plan, guint brace, const char *code)
{
    insert_after(plan, last_leading_token(plan->text, brace), code);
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

static void plan_function(Plan *plan, const Function *function)
{
    g_autoptr(GString) declarations = g_string_new(NULL);
    if (function->is_traced)
        append_guard(plan, function, declarations);
    for (guint i = 0; i < function->rejoins->len && !(function->traits & TRAIT_OPENMP); i++)
        g_string_append_printf(declarations, PLACE_VARIABLE, i);
    if (declarations->len)
        insert_first_in_function(plan, function, declarations->str);

    /* An exception may have passed C frames that have no clean-ups. */
    g_autofree char *repair =
        g_strdup_printf("%sback_at(__instr_guard);", call_prefix(plan, function));
    bool has_own_guard = function->is_traced && !(function->traits & TRAIT_OPENMP);
    for (guint i = 0; has_own_guard && i < function->handlers->len; i++)
        insert_first_in_block(plan, g_array_index(function->handlers, guint, i), repair);
    plan_rejoins(plan, function);
}

void probes_plan(const Functions *functions, const GPtrArray *flags, Paths *paths, GArray *edits)
{
    static const char *const printing_pragmas[] = {"message", NULL};
    const Text *text = functions->text;
    Plan plan = {text, paths, edits, probe_style(text->dialect, flags), 0};
    for (guint i = 0; i < functions->all->len; i++)
        plan_function(&plan, functions->all->pdata[i]);
    if (edits->len > 0)
        prelude_plan_declarations(text, plan.style, plan.sites, edits);
    prelude_plan_undefines(text, edits);
    pragma_macros_plan(text, edits);

    /* The untouched compile has printed these, and -w does not hold them back. */
    for (guint i = 1; i < text->tokens->len; i++)
        if (token_is_pragma(text, i, printing_pragmas))
            edits_remove(edits, token_at(text, i)->start, token_at(text, i)->length);
}
