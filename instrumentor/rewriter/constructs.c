#include "rewriter/constructs.h"

#include "rewriter/outline.h"

#include <fnmatch.h>

#define OFFLOADED "offloaded: its region may run on another device"

/* The first that matches counts. Any other directive, such as `atomic`, is passed over. */
static const struct kind {
    const char *name, *word;
    Form form;
    bool ends_in_barrier;
    const char *obstacle, *barrier_obstacle;
} kinds[] = {
    {"parallel", "parallel", FORM_TEAM, .ends_in_barrier = true},
    {"parallel for*", "parallel", FORM_COMBINED, .ends_in_barrier = true},
    {"parallel sections", "parallel", FORM_COMBINED, .ends_in_barrier = true},
    {"parallel *", "parallel", FORM_AROUND, true,
     .barrier_obstacle = "combined with a construct other than for and sections"},
    {"for*", "for", FORM_AROUND, .ends_in_barrier = true},
    {"sections", "sections", FORM_AROUND, .ends_in_barrier = true},
    {"single", "single", FORM_INSIDE, .ends_in_barrier = true},
    {"loop", "loop", FORM_AROUND, true, .barrier_obstacle = "loop: the compiler decides on it"},
    {"section", "section", .form = FORM_INSIDE},
    {"master", "master", .form = FORM_INSIDE},
    {"masked", "masked", .form = FORM_INSIDE},
    {"task", "task", .form = FORM_INSIDE},
    {"taskwait", "taskwait", .form = FORM_AROUND},
    {"taskgroup", "taskgroup", .form = FORM_AROUND},
    {"taskloop*", "taskloop", .form = FORM_AROUND},
    {"mas* taskloop*", "taskloop", .form = FORM_AROUND},
    {"barrier", "barrier", .form = FORM_BARRIER},
    {"critical", "critical", .form = FORM_TURN},
    {"ordered", "ordered", .form = FORM_TURN},
    {"simd", .form = FORM_NONE},
    {"target", "target", FORM_AROUND, .obstacle = OFFLOADED},
    {"target [lpst]*", "target", FORM_AROUND, .obstacle = OFFLOADED},
    {"teams*", "teams", FORM_AROUND, .obstacle = OFFLOADED},
    {"distribute*", "distribute", FORM_AROUND, .obstacle = OFFLOADED},
};

static void construct_free(void *data)
{
    Construct *construct = data;
    directive_free(construct->directive);
    g_free(construct->barrier_obstacle);
    g_free(construct);
}

static bool is_named(const Construct *construct, const char *name)
{
    return g_str_equal(construct->directive->name, name);
}

static const struct kind *find_kind(const Directive *directive)
{
    /* These forms of `ordered` have no block, or stand in a vectorised loop. */
    if (directive_clause(directive, "doacross") || directive_clause(directive, "simd") ||
        (g_str_equal(directive->name, "ordered") && directive_clause(directive, "depend")))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (!fnmatch(kinds[i].name, directive->name, 0))
            return &kinds[i];
    return NULL;
}

static guint find_last_token(const Functions *functions, const Construct *construct)
{
    static const char *const section[] = {"omp section", NULL};
    const Text *text = functions->text;
    guint at = construct->tokens.first;
    if (is_named(construct, "barrier") || is_named(construct, "taskwait"))
        return at;
    if (!is_named(construct, "section"))
        return outline_statement_end(functions, at + 1);
    /* It may hold several statements. */
    while (!strchr("}", token_kind(text, at + 1)) && !token_is_pragma(text, at + 1, section))
        at = MAX(at + 1, token_at(text, at + 1)->partner);
    return at;
}

static const char *find_inner_obstacle(const Directive *directive)
{
    if (directive_clause(directive, "untied"))
        return "untied: its task may move to another thread";
    if (g_regex_match_simple("\\b(simd|loop)$", directive->name, 0, 0) ||
        directive_clause(directive, "order"))
        return "in a loop whose iterations may be interleaved";
    return NULL;
}

/* `outer` may be NULL. Takes the directive. */
static Construct *construct_new(const Functions *functions, guint token, Directive *directive,
                                const struct kind *kind, const Construct *outer)
{
    Construct *construct = g_new(Construct, 1);
    *construct = (Construct){
        .directive = directive,
        .tokens.first = token,
        .form = kind->form,
        .word = kind->word,
        .ends_in_barrier = kind->ends_in_barrier && !directive_clause(directive, "nowait"),
        .obstacle = outer && outer->inner_obstacle ? outer->inner_obstacle : kind->obstacle,
        .barrier_obstacle = g_strdup(kind->barrier_obstacle),
    };
    construct->tokens.last = find_last_token(functions, construct);
    construct->inner_obstacle =
        construct->obstacle ? construct->obstacle : find_inner_obstacle(directive);
    if (is_named(construct, "task"))
        construct->obstacle = construct->inner_obstacle;
    return construct;
}

static void note_cancellation(const Directive *cancel, const GPtrArray *open)
{
    const char *word = strrchr(cancel->name, ' ');
    for (guint i = open->len; word && i-- > 0;) {
        Construct *construct = open->pdata[i];
        if (strstr(construct->directive->name, word + 1)) {
            construct->is_cancellable = true;
            return;
        }
    }
}

/* A `cancel parallel` releases the work sharing's barrier, but not always an explicit one. */
static bool may_be_cancelled(const Construct *construct)
{
    while (construct->outer && !construct->is_cancellable &&
           !g_str_has_prefix(construct->directive->name, "parallel"))
        construct = construct->outer;
    return construct->is_cancellable;
}

/* A barrier is timed by putting an explicit one in its place, which needs `nowait`. */
static char *find_barrier_obstacle(const Construct *construct, const Dialect *dialect)
{
    const Directive *directive = construct->directive;
    if (may_be_cancelled(construct))
        return g_strdup("cancel: it needs the construct's own barrier");
    const char *clause = NULL;
    if (construct->form == FORM_COMBINED) {
        g_autoptr(GString) parallel = g_string_new(NULL);
        g_autoptr(GString) work = g_string_new(NULL);
        clause = directive_split(directive, dialect, parallel, work);
    } else if (construct->form == FORM_AROUND) {
        clause = directive_clause(directive, "reduction(task");
        clause = clause ? clause : directive_clause(directive, "reduction(inscan");
    }
    return clause ? g_strdup_printf("%s: it needs the construct as it is written", clause) : NULL;
}

static void judge(Construct *construct, const Function *function, const Dialect *dialect)
{
    if (function->traits & TRAIT_CONSTEXPR)
        construct->obstacle = "constexpr: the compiler may evaluate its function";
    if (construct->ends_in_barrier && !construct->barrier_obstacle)
        construct->barrier_obstacle = find_barrier_obstacle(construct, dialect);
    if (construct->form == FORM_COMBINED && construct->barrier_obstacle)
        construct->form = FORM_AROUND;
}

static void *last_of(const GPtrArray *stack)
{
    return stack->len ? stack->pdata[stack->len - 1] : NULL;
}

/* What surrounds a token. A lambda is inside the constructs of the function that holds it. */
typedef struct {
    GPtrArray *functions, *constructs;
} Open;

static void close_before(const Open *open, guint token)
{
    for (Function *last;
         (last = last_of(open->functions)) && MAX(last->body.last, last->end_of_handlers) < token;)
        g_ptr_array_remove_index(open->functions, open->functions->len - 1);
    for (Construct *last; (last = last_of(open->constructs)) && last->tokens.last < token;)
        g_ptr_array_remove_index(open->constructs, open->constructs->len - 1);
}

static void read_directive(const Functions *functions, guint token, const Open *open)
{
    Function *function = last_of(open->functions);
    g_autoptr(Directive) directive = function ? directive_read(functions->text, token) : NULL;
    if (directive && g_str_has_prefix(directive->name, "cancel"))
        return note_cancellation(directive, open->constructs);
    const struct kind *kind = directive ? find_kind(directive) : NULL;
    if (!kind)
        return;
    Construct *construct = construct_new(functions, token, g_steal_pointer(&directive), kind,
                                         last_of(open->constructs));
    const Construct *outer = last_of(open->constructs);
    construct->outer = outer && outer->tokens.first > function->body.first ? outer : NULL;
    g_ptr_array_add(open->constructs, construct);
    if (!function->constructs)
        function->constructs = g_ptr_array_new_with_free_func(construct_free);
    g_ptr_array_add(function->constructs, construct);
}

void constructs_find(Functions *functions)
{
    const Text *text = functions->text;
    if (!dialect_defines(text->dialect, "_OPENMP"))
        return;
    g_autoptr(GPtrArray) open_functions = g_ptr_array_new();
    g_autoptr(GPtrArray) open_constructs = g_ptr_array_new();
    Open open = {open_functions, open_constructs};
    for (guint i = 1; i < text->tokens->len; i++) {
        close_before(&open, i);
        if (token_kind(text, i) == '{' && functions_find_body(functions, i))
            g_ptr_array_add(open.functions, functions_find_body(functions, i));
        else if (token_kind(text, i) == TOKEN_DIRECTIVE)
            read_directive(functions, i, &open);
    }
    for (guint i = 0; i < functions->all->len; i++) {
        Function *function = functions->all->pdata[i];
        if (function->is_excluded)
            g_clear_pointer(&function->constructs, g_ptr_array_unref);
        for (guint j = 0; function->constructs && j < function->constructs->len; j++)
            judge(function->constructs->pdata[j], function, text->dialect);
    }
}

char *construct_row(const Text *text, const Construct *construct, const char *word)
{
    Place place = text_place(text, construct->tokens.first);
    g_autofree char *file = g_path_get_basename(place.file);
    return g_strdup_printf("omp %s %s:%u", word, file, place.line);
}

const char *construct_second_word(const Construct *construct)
{
    if (construct->form == FORM_COMBINED)
        return is_named(construct, "parallel sections") ? "sections" : "for";
    if (construct->form == FORM_TURN)
        return is_named(construct, "critical") ? "critical wait" : "ordered wait";
    return NULL;
}
