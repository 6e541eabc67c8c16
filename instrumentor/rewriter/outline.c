#include "rewriter/outline.h"

#include "rewriter/traits.h"

typedef struct {
    guint target; /* the label's name; 0 if it is computed, or is in assembly */
    guint loop;
} Jump;

/* What surrounds a statement. */
typedef struct {
    const Functions *functions;
    const Text *text;
    Outline *outline;
    GArray *jumps;
    guint loop;           /* as in Label */
    guint loop_of_switch; /* the same for the innermost switch */
    bool is_in_block, is_offloaded, sees_no_globals;
} Context;

/* Each reader returns the token after what it has read. */
static guint read_statement(Context context, guint at);

static guint after_brackets(const Text *text, guint opening)
{
    return MAX(opening, token_at(text, opening)->partner) + 1;
}

static guint skip_directives(const Text *text, guint at)
{
    while (token_kind(text, at) == TOKEN_DIRECTIVE)
        at++;
    return at;
}

static guint skip_gnu_attributes(const Text *text, guint at)
{
    while (token_is_attribute_keyword(text, at))
        at = after_brackets(text, at + 1);
    return at;
}

static guint read_block(Context context, guint brace)
{
    guint end = after_brackets(context.text, brace);
    context.is_in_block = true;
    for (guint at = brace + 1, next; at < end - 1; at = MAX(next, at + 1))
        next = read_statement(context, at);
    return end;
}

/* Unlike the braces of f({1, 2}), those of a statement expression end with a statement. */
static bool opens_statement_expression(const Text *text, guint brace)
{
    guint last = token_at(text, brace)->partner;
    while (token_kind(text, last) == '}' || token_kind(text, last) == TOKEN_DIRECTIVE)
        last--;
    return token_kind(text, brace - 1) == '(' && strchr(";{", token_kind(text, last));
}

static guint read_token(Context context, guint at)
{
    const Text *text = context.text;
    if (!strchr("([{", token_kind(text, at)))
        return at + 1;
    guint end = after_brackets(text, at);
    if (token_kind(text, at) == '{' && functions_find_body(context.functions, at))
        return end;
    if (token_kind(text, at) == '{' && opens_statement_expression(text, at))
        return read_block(context, at);
    for (at++; at < end - 1;)
        at = read_token(context, at);
    return end;
}

static void note_jump(Context context, guint at)
{
    const Text *text = context.text;
    bool is_asm = token_is_asm_keyword(text, at);
    while (is_asm && token_kind(text, at) == TOKEN_WORD && !token_is(text, at, "goto"))
        at++;
    Jump jump = {!is_asm && token_kind(text, at + 1) == TOKEN_WORD ? at + 1 : 0, context.loop};
    if (token_is(text, at, "goto"))
        g_array_append_val(context.jumps, jump);
}

/* An expression, a declaration, a jump, or a nested function of GNU C. */
static guint read_simple_statement(Context context, guint at)
{
    const Text *text = context.text;
    note_jump(context, at);
    while (!strchr(";}", token_kind(text, at))) {
        bool is_function = !text->dialect->is_cxx && token_kind(text, at) == '{' &&
                           functions_find_body(context.functions, at);
        at = read_token(context, at);
        if (is_function)
            return at;
    }
    return at + (token_kind(text, at) == ';');
}

static guint read_body(Context context, guint at)
{
    context.is_in_block = false;
    return read_statement(context, at);
}

static guint read_if(Context context, guint at)
{
    const Text *text = context.text;
    while (token_kind(text, at) == TOKEN_WORD || token_kind(text, at) == '!') /* if constexpr */
        at++;
    at = read_body(context, token_kind(text, at) == '(' ? read_token(context, at) : at);
    guint next = skip_directives(text, at);
    return token_is(text, next, "else") ? read_body(context, next + 1) : at;
}

static guint read_try(Context context, guint at)
{
    const Text *text = context.text;
    for (at = read_body(context, at + 1); token_is(text, skip_directives(text, at), "catch");)
        at = read_body(context, after_brackets(text, skip_directives(text, at) + 1));
    return at;
}

static guint read_any_loop(Context context, guint keyword)
{
    const Text *text = context.text;
    if (!token_is(text, keyword, "do"))
        return read_body(context, read_token(context, keyword + 1));
    return read_simple_statement(context, read_body(context, keyword + 1));
}

guint outline_statement_end(const Functions *functions, guint first)
{
    g_autoptr(GArray) jumps = g_array_new(false, false, sizeof(Jump));
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(Label));
    /* As if inside a loop, where no other is noted. */
    Context context = {functions, functions->text, &(Outline){NULL, labels}, jumps,
                       .loop = G_MAXUINT};
    return read_statement(context, first) - 1;
}

/* A loop that stands for a block, as in a macro, is no loop. */
static bool runs_at_most_once(Context context, guint keyword)
{
    const Text *text = context.text;
    if (!token_is(text, keyword, "do"))
        return !is_loop(text, keyword);
    guint body = skip_directives(text, keyword + 1);
    if (token_kind(text, body) == '{')
        return !is_loop(text, skip_directives(text, after_brackets(text, body)));
    return !is_loop(text,
                    skip_directives(text, outline_statement_end(context.functions, body) + 1));
}

static guint read_loop(Context context, guint first, guint keyword)
{
    if (context.loop || runs_at_most_once(context, keyword))
        return read_any_loop(context, keyword);
    context.loop = context.outline->loops->len + 1;
    guint end = read_any_loop(context, keyword);
    Loop loop = {
        .keyword = keyword,
        .tokens = {first, end - 1},
        .traits = context.sees_no_globals ? TRAIT_SEES_NO_GLOBALS | TRAIT_IN_CLOSED_REGION : 0,
        .obstacle = context.is_offloaded ? "offloaded: its region may run on another device" : NULL,
    };
    g_array_append_val(context.outline->loops, loop);
    return end;
}

/* The colon of the label that starts here, or 0. */
static guint find_colon(const Text *text, guint at)
{
    if (!token_is(text, at, "case"))
        return token_kind(text, at) == TOKEN_WORD && token_kind(text, at + 1) == ':' ? at + 1 : 0;
    for (int questions = 0; token_kind(text, at); at = after_brackets(text, at)) {
        questions += (token_kind(text, at) == '?') - (token_kind(text, at) == ':');
        if (questions < 0)
            return at;
    }
    return 0;
}

static guint read_label(Context context, guint at, guint colon)
{
    const Text *text = context.text;
    bool is_case = token_is(text, at, "case") || token_is(text, at, "default");
    guint end = is_case ? colon + 1 : skip_gnu_attributes(text, colon + 1);
    Label label = {is_case ? 0 : at, end - 1, context.loop, context.is_in_block};
    if (!is_case || context.loop != context.loop_of_switch)
        g_array_append_val(context.outline->labels, label);
    return end;
}

static bool pragma_matches(const Text *text, guint pragma, const char *pattern)
{
    g_autofree char *spelling = text_spell(text, pragma, pragma);
    return g_regex_match_simple(pattern, spelling, G_REGEX_RAW, 0);
}

/* Whether nothing may come between the directive and a loop that follows it. */
static bool belongs_to_loop(const Text *text, guint directive)
{
    static const char *const openmp[] = {"omp", "acc", NULL};
    static const char *const unrelated[] = {
        "STDC",           "clang fp",         "float_control", "fenv_access",
        "GCC diagnostic", "clang diagnostic", "message",       NULL,
    };
    if (token_is_pragma(text, directive, openmp))
        return pragma_matches(text, directive,
                              "^[^(]*\\b(for|simd|(task)?loop|distribute|tile|unroll|reverse"
                              "|interchange|metadirective|kernels)\\b");
    return !token_is_pragma(text, directive, unrelated) &&
           pragma_matches(text, directive, "^#\\s*pragma");
}

static void enter_region(Context *context, guint pragma)
{
    const Text *text = context->text;
    context->is_offloaded |= pragma_matches(
        text, pragma,
        "pragma\\s+(omp\\s+(teams|target(?!\\s+(data|enter|exit|update)))|acc\\s+(parallel|kernels"
        "|serial))\\b");
    context->sees_no_globals |=
        pragma_matches(text, pragma, "pragma\\s+omp\\b.*\\bdefault\\s*\\((?!\\s*shared)");
}

/* Reads the labels, directives and attributes before a statement. `first` is where a loop that
 * follows would begin. */
static guint read_prefix(Context *context, guint at, guint *first)
{
    const Text *text = context->text;
    for (*first = 0;;) {
        guint colon = find_colon(text, at), next = skip_gnu_attributes(text, at);
        if (token_kind(text, at) == '[' && token_kind(text, at + 1) == '[')
            next = after_brackets(text, at);
        bool is_directive = token_kind(text, at) == TOKEN_DIRECTIVE;
        if (colon) {
            *first = 0;
            at = read_label(*context, at, colon);
            continue;
        }
        if (!*first && (!is_directive || belongs_to_loop(text, at)))
            *first = at;
        if (is_directive && !*first)
            enter_region(context, at);
        if (!is_directive && next == at)
            return at;
        at = MAX(next, at + 1);
    }
}

static guint read_statement(Context context, guint at)
{
    static const char *const loop_words[] = {"for", "while", "do", NULL};
    const Text *text = context.text;
    guint first;
    at = read_prefix(&context, at, &first);
    if (token_is_any(text, at, loop_words))
        return read_loop(context, first, at);
    for (; token_kind(text, first) == TOKEN_DIRECTIVE; first++)
        enter_region(&context, first);

    if (token_kind(text, at) == '{')
        return read_block(context, at);
    if (token_is(text, at, "if"))
        return read_if(context, at);
    if (text->dialect->is_cxx && token_is(text, at, "try"))
        return read_try(context, at);
    if (!token_is(text, at, "switch"))
        return read_simple_statement(context, at);
    at = read_token(context, at + 1);
    context.loop_of_switch = context.loop;
    return read_body(context, at);
}

static void mark_entered(const Outline *outline, guint loop)
{
    if (loop)
        g_array_index(outline->loops, Loop, loop - 1).is_entered = true;
}

/* A jump whose target is not known may reach any label, and runs no clean-up as it leaves. */
static void find_entered_loops(const Text *text, const Outline *outline, const GArray *jumps)
{
    /* For each name, the loop from which it is jumped to; G_MAXUINT for several. */
    g_autoptr(GHashTable) origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool has_unknown_target = false;
    void *origin;
    for (guint i = 0; i < jumps->len; i++) {
        Jump jump = g_array_index(jumps, Jump, i);
        if (!jump.target) {
            has_unknown_target = true;
            mark_entered(outline, jump.loop);
            continue;
        }
        char *name = text_spell(text, jump.target, jump.target);
        bool differs = g_hash_table_lookup_extended(origins, name, NULL, &origin) &&
                       GPOINTER_TO_UINT(origin) != jump.loop;
        g_hash_table_insert(origins, name, GUINT_TO_POINTER(differs ? G_MAXUINT : jump.loop));
    }
    for (guint i = 0; i < outline->labels->len; i++) {
        Label label = g_array_index(outline->labels, Label, i);
        g_autofree char *name = text_spell(text, label.name, label.name);
        if (!label.name || has_unknown_target ||
            (g_hash_table_lookup_extended(origins, name, NULL, &origin) &&
             GPOINTER_TO_UINT(origin) != label.loop))
            mark_entered(outline, label.loop);
    }
}

Outline *outline_new(const Functions *functions, const Function *function)
{
    Outline *outline = g_new(Outline, 1);
    *outline = (Outline){g_array_new(false, false, sizeof(Loop)),
                         g_array_new(false, false, sizeof(Label))};
    g_autoptr(GArray) jumps = g_array_new(false, false, sizeof(Jump));
    Context context = {
        .functions = functions, .text = functions->text, .outline = outline, .jumps = jumps};
    read_statement(context, function->body.first - (function->end_of_handlers != 0));
    find_entered_loops(functions->text, outline, jumps);

    /* Such a loop keeps its state in variables of the function. */
    for (guint i = 0; i < outline->loops->len; i++) {
        Loop *loop = &g_array_index(outline->loops, Loop, i);
        if (loop->is_entered && (function->traits & TRAIT_OPENMP))
            loop->obstacle = "a jump crosses its bounds, in a function that uses OpenMP";
        else if (loop->is_entered && function->rejoins->len)
            loop->obstacle = "a jump crosses its bounds, in a function that calls setjmp";
    }
    return outline;
}

void outline_free(Outline *outline)
{
    g_array_unref(outline->loops);
    g_array_unref(outline->labels);
    g_free(outline);
}
