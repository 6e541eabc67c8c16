#include "rewriter/fate.h"

#include "rewriter/outline.h"
#include "rewriter/parameters.h"

static const struct {
    Traits trait;
    const char *reason;
} obstacles[] = {
    {TRAIT_OPTED_OUT, "no_instrument_function"},
    {TRAIT_DEFAULTED, "defaulted: it has no body"},
    {TRAIT_NAKED, "naked: it has no stack frame"},
    {TRAIT_KEEPS_REGISTERS, "interrupt handler: it must keep every register"},
    {TRAIT_MUSTTAIL, "musttail: a probe would have to run after its tail call"},
    {TRAIT_CONSTEVAL, "consteval: it runs only in the compiler"},
    {TRAIT_COROUTINE, "coroutine: it leaves the stack before it ends"},
    {TRAIT_RESOLVER, "ifunc resolver: it runs before the program is loaded"},
    {TRAIT_SANITIZER_HOOK, "sanitizer hook: it runs inside the sanitizer"},
};

typedef enum {
    UNJUDGED,
    NOT_TRIVIAL, /* also while it is being judged, so that recursion counts as a loop */
    TRIVIAL,
} Triviality;

typedef struct {
    GHashTable *by_identity;
    GHashTable *judged;
} Judge;

static bool is_trivial(const Judge *judge, const Function *function)
{
    if (!function ||
        (function->traits & (TRAIT_INLINE | TRAIT_LOOP | TRAIT_REAL_CALL)) != TRAIT_INLINE)
        return false;
    Triviality known = GPOINTER_TO_INT(g_hash_table_lookup(judge->judged, function));
    if (known != UNJUDGED)
        return known == TRIVIAL;
    g_hash_table_insert(judge->judged, (void *)function, GINT_TO_POINTER(NOT_TRIVIAL));
    for (guint i = 0; i < function->callees->len; i++) {
        void *identity = GUINT_TO_POINTER(g_array_index(function->callees, guint, i));
        if (!is_trivial(judge, g_hash_table_lookup(judge->by_identity, identity)))
            return false;
    }
    g_hash_table_insert(judge->judged, (void *)function, GINT_TO_POINTER(TRIVIAL));
    return true;
}

static const char *find_obstacle(const Function *function, const Dialect *dialect)
{
    for (size_t i = 0; i < G_N_ELEMENTS(obstacles); i++)
        if (function->traits & obstacles[i].trait)
            return obstacles[i].reason;
    if ((function->traits & TRAIT_CONSTEXPR) && !dialect_allows_constexpr_probe(dialect))
        return "constexpr: a probe in it needs C++14";
    return NULL;
}

static char *without_template_lists(const char *name)
{
    GString *out = g_string_new(NULL);
    const char *operator_name = strstr(name, "::operator");
    int depth = 0;
    for (; *name && name != operator_name && !g_str_has_prefix(out->str, "operator"); name++) {
        depth += *name == '<';
        if (depth == 0)
            g_string_append_c(out, *name);
        depth -= *name == '>' && depth > 0;
    }
    return g_string_free(g_string_append(out, name), false);
}

/* To ask for the arguments of a function by its very name is to ask for its calls. */
static bool choose_parameters(const Wishes *wishes, const Text *text, const Candidate *candidate,
                              Function *function)
{
    bool is_named = false;
    for (guint i = 0; i < wishes->arguments->len; i++) {
        const ArgumentChoice *choice = wishes->arguments->pdata[i];
        if (!selection_name_matches(choice->pattern, candidate))
            continue;
        bool is_exact = !strpbrk(choice->pattern, "*?[");
        parameters_choose(text, function, choice->names, is_exact);
        is_named |= is_exact;
    }
    return is_named;
}

static Verdict consult(const Wishes *wishes, const Functions *functions, Function *function,
                       Paths *paths)
{
    const Text *text = functions->text;
    const char *spelled = text_place(text, function->name_token).file;
    const SourcePath *path = paths_resolve(paths, spelled);
    g_autofree char *generic_name = without_template_lists(function->qualified_name);
    const char *signature = function->signature;
    bool has_suffix = signature && g_str_has_suffix(signature, ") C");
    g_autofree char *without_suffix =
        has_suffix ? g_strndup(signature, strlen(signature) - strlen(" C")) : NULL;
    Candidate candidate = {
        .names =
            (const char *const[]){function->name, function->qualified_name, generic_name, NULL},
        .signatures = (const char *const[]){signature, without_suffix, NULL},
        .paths = (const char *const[]){spelled, path->absolute, path->recorded, NULL},
        .mangled_name = function->mangled_name,
    };
    Verdict verdict = selection_judge(wishes->selection, &candidate);
    if (verdict.excluded_by)
        return verdict;
    if (selection_times_loops(wishes->selection, &candidate))
        function->outline = outline_new(functions, function);
    verdict.is_named |= choose_parameters(wishes, text, &candidate, function);
    return verdict;
}

void fate_decide(Functions *functions, const Wishes *wishes, Paths *paths)
{
    g_autoptr(GHashTable) by_identity = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) judged = g_hash_table_new(NULL, NULL);
    Judge judge = {by_identity, judged};
    for (guint i = 0; i < functions->all->len; i++) {
        Function *function = functions->all->pdata[i];
        /* An instantiation has the place of its template's definition, if it has been needed. */
        g_hash_table_insert(by_identity, GUINT_TO_POINTER(function->identity), function);
        g_hash_table_insert(by_identity, GUINT_TO_POINTER(function->name_token), function);
    }

    for (guint i = 0; i < functions->all->len; i++) {
        Function *function = functions->all->pdata[i];
        const char *obstacle = find_obstacle(function, functions->text->dialect);
        Verdict verdict = obstacle ? (Verdict){g_strdup(obstacle), false}
                                   : consult(wishes, functions, function, paths);
        function->reason = verdict.excluded_by;
        function->is_excluded = verdict.excluded_by;
        if (!function->reason && !wishes->trace_trivial && !verdict.is_named &&
            is_trivial(&judge, function))
            function->reason = g_strdup("trivial inline: no loop and no real call");
        function->is_traced = !function->reason && !(function->traits & TRAIT_UNNAMED);
    }
}
