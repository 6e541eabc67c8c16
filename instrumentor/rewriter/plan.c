#include "rewriter/plan.h"

#include "rewriter/gate.h"

enum {
    WIDEST_KEPT_COLUMN = 256
};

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

void append_where(GString *out, guint line, enum instr_name_kind kind, const char *name,
                  const char *file)
{
    g_string_append_printf(out, "\"%u%.*s\\t", line, kind != INSTR_NAME_FUNCTION,
                           &INSTR_NAME_LETTERS[kind]);
    append_escaped(out, name);
    g_string_append(out, "\\t");
    append_escaped(out, file);
    g_string_append_c(out, '"');
}

const char *call_prefix(const Plan *plan, Traits traits)
{
    return traits & TRAIT_SEES_NO_GLOBALS ? "__instr_" : plan->style.call;
}

const char *leave_function(Traits traits)
{
    return traits & TRAIT_OWN_TARGET ? "__instr_leave_unforced" : "__instr_leave";
}

static bool is_instance(const Plan *plan, Traits traits)
{
    return (traits & TRAIT_TEMPLATED) && plan->text->dialect->standard >= CXX_11;
}

char *plan_site(Plan *plan, Traits traits, const char *suffix, GString *declarations)
{
    if (traits & TRAIT_IN_CLOSED_REGION) {
        g_string_append_printf(declarations, "static unsigned __instr_site%s; ", suffix);
        return g_strconcat("__instr_site", suffix, NULL);
    }
    if (!is_instance(plan, traits))
        return g_strdup_printf("__instr_sites[%u]", plan->sites++);
    /* A local type is a new type in each instantiation, and so brings a site of its own. */
    g_string_append_printf(declarations, "struct __instr_tag%s; ", suffix);
    return g_strdup_printf("::__instr_instance<__instr_tag%s>::__site", suffix);
}

char *plan_entry(Plan *plan, const Timed *timed, GString *declarations)
{
    const Dialect *dialect = plan->text->dialect;
    g_autofree char *site = plan_site(plan, timed->traits, timed->suffix, declarations);
    GString *out = g_string_new(NULL);

    bool may_be_constant = dialect_allows_constexpr_probe(dialect) &&
                           (timed->traits & (TRAIT_CONSTEXPR | TRAIT_LAMBDA));
    /*
     * gcc tries "static Thing thing(1);" as a constant without telling is_constant_evaluated, and a
     * probe would make it dynamic. The other test holds in any evaluation by the compiler, and for
     * its side effect never at run time.
     */
    if (may_be_constant && (timed->traits & TRAIT_CONSTEXPR) && !dialect->is_clang) {
        g_string_append_printf(declarations, "int __instr_folded%s = 0; ", timed->suffix);
        g_string_append_printf(out, "!__builtin_constant_p(__instr_folded%s++) && ", timed->suffix);
    }
    if (may_be_constant)
        g_string_append(out, "!__builtin_is_constant_evaluated() && ");
    gate_append_test(timed->traits, site, out);

    bool has_signature = is_instance(plan, timed->traits);
    Place place = text_place(plan->text, timed->token);
    g_string_append_printf(out, " ? %senter%s(&%s, ", call_prefix(plan, timed->traits),
                           has_signature ? "_instance" : "", site);
    append_where(out, place.line, timed->kind, timed->name,
                 paths_resolve(plan->paths, place.file)->recorded);
    g_string_append(out, has_signature ? ", __PRETTY_FUNCTION__) : 0" : ") : 0");
    return g_string_free(out, false);
}

void append_guard(const Plan *plan, const Timed *timed, const char *value, GString *out)
{
    g_string_append_printf(out, "unsigned __instr_guard%s __attribute__((__cleanup__(%s)%s)) = %s;",
                           timed->suffix, leave_function(timed->traits),
                           plan->text->dialect->is_clang ? ", __nodebug__" : "", value);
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

void insert_after(const Plan *plan, guint token, Rank rank, const char *code)
{
    const Text *text = plan->text;
    guint offset = token_end(text, token);
    guint line = text_place(text, token).line, column = 0;
    while (column < WIDEST_KEPT_COLUMN && column < offset &&
           text->bytes[offset - column - 1] != '\n')
        column++;
    g_autofree char *lines =
        g_strdup_printf("\n# %u\n%s\n# %u\n%*s", plan->style.hides_probe_line ? 0 : line, code,
                        line, text->bytes[offset] == '\n' ? 0 : (int)column, "");
    edits_insert_ranked(plan->edits, offset, rank, lines);
}

void insert_first_in_block(const Plan *plan, guint brace, const char *code)
{
    insert_after(plan, last_leading_token(plan->text, brace), RANK_FIRST, code);
}
