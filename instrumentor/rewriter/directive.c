#include "rewriter/directive.h"

#include "common/words.h"

enum {
    OPENMP_5 = 201811
};

static char *take_word(const char **at)
{
    const char *start = *at += strspn(*at, " \t\r,");
    while (is_word_character(**at))
        ++*at;
    return g_strndup(start, *at - start);
}

/* What stands in the parentheses that follow, or NULL. */
static char *take_argument(const char **at)
{
    const char *start = *at + strspn(*at, " \t"), *end = start;
    if (*start != '(')
        return NULL;
    char quote = 0;
    for (int depth = 0; *end; end++) {
        if (quote && *end == '\\' && end[1])
            end++;
        else if (quote)
            quote = *end == quote ? 0 : quote;
        else if (*end == '"' || (*end == '\'' && !g_ascii_isdigit(end[-1])))
            quote = *end;
        else if (!(depth += (*end == '(') - (*end == ')')))
            break;
    }
    *at = end + (*end != 0);
    return g_strstrip(g_strndup(start + 1, end - start - 1));
}

static char *take_name(const char **at)
{
    static const char *const later_words[] = {
        "parallel", "for",        "simd", "sections", "loop", "taskloop", "master", "masked",
        "teams",    "distribute", "data", "enter",    "exit", "update",   "point",  NULL};
    g_autofree char *first = take_word(at);
    GString *name = g_string_new(first);
    for (const char *next = *at;; *at = next) {
        g_autofree char *word = take_word(&next);
        if (!g_strv_contains(later_words, word))
            return g_string_free(name, false);
        g_string_append_printf(name, " %s", word);
    }
}

Directive *directive_read(const Text *text, guint token)
{
    static const char *const openmp[] = {"omp", NULL};
    if (!token_is_pragma(text, token, openmp))
        return NULL;
    g_autofree char *spelling = text_spell(text, token, token);
    const char *at = strstr(spelling, "omp") + strlen("omp");
    Directive *directive = g_new(Directive, 1);
    directive->name = take_name(&at);
    char *of_name = take_argument(&at);
    directive->argument = of_name ? of_name : g_strdup("");
    directive->clauses = words_new();
    for (;;) {
        g_autofree char *word = take_word(&at);
        if (!*word)
            break;
        g_autofree char *argument = take_argument(&at);
        g_ptr_array_add(directive->clauses,
                        argument ? g_strdup_printf("%s(%s)", word, argument) : g_strdup(word));
    }
    if (*at) /* what is not understood is kept */
        words_add(directive->clauses, at, NULL);
    return directive;
}

void directive_free(Directive *directive)
{
    g_free(directive->name);
    g_free(directive->argument);
    g_ptr_array_unref(directive->clauses);
    g_free(directive);
}

bool clause_is(const char *clause, const char *opening)
{
    return g_str_has_prefix(clause, opening) && !is_word_character(clause[strlen(opening)]);
}

const char *directive_clause(const Directive *directive, const char *opening)
{
    for (guint i = 0; i < directive->clauses->len; i++)
        if (clause_is(directive->clauses->pdata[i], opening))
            return directive->clauses->pdata[i];
    return NULL;
}

static bool clause_matches(const char *clause, const char *pattern)
{
    return g_regex_match_simple(pattern, clause, G_REGEX_RAW, 0);
}

static bool may_have_effects(const char *clause)
{
    return clause_matches(strchr(clause, '('), "[\\w>\\])]\\s*\\(|\\+\\+|--|[^=!<>]=[^=]");
}

static GStrv variables_of(const char *clause)
{
    return g_strsplit_set(clause, " \t,:()", 0);
}

static bool names_a_lastprivate(const Directive *directive, const char *clause)
{
    g_auto(GStrv) own = variables_of(clause);
    for (guint i = 0; i < directive->clauses->len; i++) {
        if (!clause_is(directive->clauses->pdata[i], "lastprivate"))
            continue;
        g_auto(GStrv) others = variables_of(directive->clauses->pdata[i]);
        for (char **word = own; *word; word++)
            if (**word && g_strv_contains((const char *const *)others, *word))
                return true;
    }
    return false;
}

typedef enum {
    TO_NEITHER,
    TO_PARALLEL,
    TO_WORK,
    TO_BOTH,
    UNDIVIDED,
} Side;

static Side side_of_if(const char *clause, bool is_simd, const Dialect *dialect)
{
    if (clause_matches(clause, "^if\\(simd\\s*:(?!:)"))
        return may_have_effects(clause) ? UNDIVIDED : TO_WORK;
    bool governs_simd = dialect->is_clang ? dialect_number(dialect, "_OPENMP") >= OPENMP_5
                                          : dialect->compiler_version >= 9;
    if (!is_simd || !governs_simd || clause_matches(clause, "^if\\(parallel\\s*:(?!:)"))
        return TO_PARALLEL;
    return may_have_effects(clause) ? UNDIVIDED : TO_BOTH;
}

static Side side_of(const Directive *combined, const char *clause, const Dialect *dialect)
{
    static const struct {
        const char *opening;
        Side side;
    } sides[] = {
        /* It only asks for a check, which the untouched compile has made. */
        {"default(none", TO_NEITHER}, {"default(shared", TO_PARALLEL},
        {"num_threads", TO_PARALLEL}, {"proc_bind", TO_PARALLEL},
        {"shared", TO_PARALLEL},      {"copyin", TO_PARALLEL},
        {"private", TO_WORK},         {"lastprivate", TO_WORK},
        {"linear", TO_WORK},          {"collapse", TO_WORK},
        {"ordered", TO_WORK},         {"order", TO_WORK},
        {"safelen", TO_WORK},         {"simdlen", TO_WORK},
        {"aligned", TO_WORK},         {"nontemporal", TO_WORK},
    };
    /* clang 14 ignores it on a combined construct, so dividing that would change the results. */
    if (clause_is(clause, "copyin") && dialect->is_clang && dialect->compiler_version < 16)
        return UNDIVIDED;
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++)
        if (clause_is(clause, sides[i].opening))
            return sides[i].side;
    bool is_simd = g_str_has_suffix(combined->name, " simd");
    if (!strchr(clause, '('))
        return UNDIVIDED;
    if (clause_is(clause, "if"))
        return side_of_if(clause, is_simd, dialect);
    if (clause_is(clause, "firstprivate"))
        return names_a_lastprivate(combined, clause) ? TO_WORK : TO_PARALLEL;
    /* clang works out the size of a chunk before the team starts. */
    if (clause_is(clause, "schedule"))
        return dialect->is_clang && may_have_effects(clause) ? UNDIVIDED : TO_WORK;
    if (!clause_is(clause, "reduction") ||
        clause_matches(clause, "^reduction\\((task|inscan)\\s*,"))
        return UNDIVIDED;
    /* Where each compiler has it. libomp waits as it combines, which must follow the barrier. */
    return dialect->is_clang && !is_simd ? TO_PARALLEL : TO_WORK;
}

const char *directive_split(const Directive *combined, const Dialect *dialect, GString *parallel,
                            GString *work)
{
    g_string_assign(parallel, "#pragma omp parallel");
    g_string_printf(work, "#pragma omp%s", combined->name + strlen("parallel"));
    for (guint i = 0; i < combined->clauses->len; i++) {
        const char *clause = combined->clauses->pdata[i];
        Side side = side_of(combined, clause, dialect);
        if (side == UNDIVIDED)
            return clause;
        if (side & TO_PARALLEL)
            g_string_append_printf(parallel, " %s", clause);
        if (side & TO_WORK)
            g_string_append_printf(work, " %s", clause);
    }
    return NULL;
}
