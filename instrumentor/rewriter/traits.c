#include "rewriter/traits.h"

typedef struct {
    const char *word;
    Traits traits;
} TraitRule;

/* Each may also be spelled __word__. */
static const TraitRule attribute_rules[] = {
    {"always_inline", TRAIT_INLINE},
    {"no_instrument_function", TRAIT_OPTED_OUT},
    {"naked", TRAIT_NAKED},
    {"interrupt", TRAIT_KEEPS_REGISTERS},
    {"no_caller_saved_registers", TRAIT_KEEPS_REGISTERS},
    {"musttail", TRAIT_MUSTTAIL},
    {"target", TRAIT_OWN_TARGET},
    {"target_clones", TRAIT_OWN_TARGET},
    {"returns_twice", TRAIT_RETURNS_TWICE},
    {NULL, 0},
};

static const TraitRule specifier_rules[] = {
    {"inline", TRAIT_INLINE},
    {"__inline", TRAIT_INLINE},
    {"__inline__", TRAIT_INLINE},
    {NULL, 0},
};

static const TraitRule cxx_specifier_rules[] = {
    {"constexpr", TRAIT_INLINE | TRAIT_CONSTEXPR},
    {"consteval", TRAIT_INLINE | TRAIT_CONSTEVAL},
    {NULL, 0},
};

static const char *const loop_words[] = {"for", "while", "goto", NULL};
static const char *const coroutine_words[] = {"co_await", "co_yield", "co_return", NULL};
static const char *const words_before_calls[] = {"return", "else", "do", "__extension__",
                                                 "not",    "and",  "or", NULL};

/* A sanitizer calls these before it, or libc, is ready for any other code. */
static const char *const sanitizer_hooks[] = {"__?san_*", "__ubsan_*", "__hwasan_*",
                                              "__sanitizer_*", NULL};

static Traits look_up(const Text *text, guint index, const TraitRule *rules)
{
    for (; rules->word; rules++)
        if (token_is(text, index, rules->word))
            return rules->traits;
    return 0;
}

static Traits look_up_attribute(const Text *text, guint index)
{
    g_autofree char *word = text_spell(text, index, index);
    const char *bare = word;
    if (strlen(word) > 4 && g_str_has_prefix(word, "__") && g_str_has_suffix(word, "__")) {
        word[strlen(word) - 2] = '\0';
        bare += 2;
    }
    for (const TraitRule *rule = attribute_rules; rule->word; rule++)
        if (g_str_equal(rule->word, bare))
            return rule->traits;
    return 0;
}

bool token_is_asm_keyword(const Text *text, guint index)
{
    return token_is_any(text, index, (const char *const[]){"asm", "__asm", "__asm__", NULL});
}

bool token_is_attribute_keyword(const Text *text, guint index)
{
    return token_is(text, index, "__attribute__") || token_is(text, index, "__attribute");
}

/* The traits of the attribute list that starts at this token, if one does. */
static Traits read_attributes(const Text *text, guint index)
{
    guint inner = token_is_attribute_keyword(text, index)                                ? index + 2
                  : token_kind(text, index) == '[' && token_kind(text, index + 1) == '[' ? index + 1
                                                                                         : 0;
    Traits traits = 0;
    for (guint i = inner + 1; inner && i < token_at(text, inner)->partner;
         i = MAX(i, token_at(text, i)->partner) + 1)
        traits |= look_up_attribute(text, i);
    return traits;
}

static Traits read_head(const Text *text, guint first, guint last)
{
    Traits traits = 0;
    for (guint i = first; i <= last; i++) {
        if (token_kind(text, i) == '{')
            i = MAX(i, token_at(text, i)->partner);
        traits |= read_attributes(text, i) | look_up(text, i, specifier_rules);
        if (text->dialect->is_cxx)
            traits |= look_up(text, i, cxx_specifier_rules);
    }
    return traits;
}

/* Braces after a name initialise a member, as in "Pair() : first{0}, second(0) {". */
guint start_of_declaration(const Text *text, guint token)
{
    for (;; token--) {
        char before = token_kind(text, token - 1);
        guint opening = token_at(text, token - 1)->partner;
        if (opening &&
            (before == ')' || before == ']' || (before == '}' && token_kind(text, token) == ',')))
            token = opening + 1;
        else if (strchr(";{}", before)) /* which also finds TOKEN_END */
            return token;
    }
}

Traits traits_of_declaration(const Text *text, guint name, guint last)
{
    while (!strchr(";,={}", token_kind(text, last + 1)))
        last = MAX(last + 1, token_at(text, last + 1)->partner);
    return read_head(text, start_of_declaration(text, name), last);
}

Traits traits_of_lambda(const Text *text, guint introducer, guint opening_brace)
{
    guint after_captures = token_at(text, introducer)->partner + 1;
    Traits traits = read_head(text, after_captures, opening_brace - 1);
    if (token_kind(text, after_captures) == '<')
        traits |= TRAIT_TEMPLATED;
    for (guint i = after_captures; i < opening_brace && token_kind(text, i) != TOKEN_ARROW; i++)
        if (token_is(text, i, "auto"))
            traits |= TRAIT_TEMPLATED;
    return traits;
}

bool is_loop(const Text *text, guint index)
{
    if (!token_is_any(text, index, loop_words))
        return false;
    bool runs_once = token_kind(text, index + 1) == '(' && token_kind(text, index + 3) == ')' &&
                     (token_is(text, index + 2, "0") || token_is(text, index + 2, "false"));
    return !runs_once;
}

bool has_loop(const Text *text, TokenRange range)
{
    for (guint i = range.first; i <= range.last; i++)
        if (is_loop(text, i))
            return true;
    return false;
}

static void note_rejoin(const Functions *functions, guint name, Function *function)
{
    const Text *text = functions->text;
    TokenRange callee = {name, name};
    bool is_global = token_kind(text, name - 1) == TOKEN_SCOPE &&
                     token_kind(text, name - 2) != '>' &&
                     (token_kind(text, name - 2) != TOKEN_WORD ||
                      token_is_any(text, name - 2, words_before_calls));
    callee.first -= is_global;
    if (token_kind(text, callee.first - 1) == '(' && token_kind(text, callee.last + 1) == ')')
        callee = (TokenRange){callee.first - 1, callee.last + 1}; /* (setjmp)(place) */
    if (token_kind(text, callee.last + 1) != '(')
        return;

    g_autofree char *spelling = text_spell(text, name, name);
    void *returns_twice;
    if (!g_hash_table_lookup_extended(functions->returns_twice, spelling, NULL, &returns_twice) ||
        (!returns_twice && !is_global))
        return;
    char before = token_kind(text, callee.first - 1);
    bool is_member = before == '.' || before == TOKEN_ARROW || before == TOKEN_SCOPE;
    bool is_declared = before == '*' || (before == TOKEN_WORD &&
                                         !token_is_any(text, callee.first - 1, words_before_calls));
    TokenRange call = {callee.first, token_at(text, callee.last + 1)->partner};
    if (!is_member && !is_declared && call.last)
        g_array_append_val(function->rejoins, call);
}

static void read_word_in_body(const Functions *functions, guint index, Function *function)
{
    const Text *text = functions->text;
    if (is_loop(text, index)) {
        function->traits |= TRAIT_LOOP;
    } else if (text->dialect->is_cxx && token_is_any(text, index, coroutine_words)) {
        function->traits |= TRAIT_COROUTINE;
    } else if (text->dialect->is_cxx && token_is(text, index, "catch")) {
        guint brace = token_at(text, index + 1)->partner + 1;
        if (token_kind(text, brace) == '{')
            g_array_append_val(function->handlers, brace);
    } else {
        note_rejoin(functions, index, function);
    }
}

static void read_openmp_pragma(const Text *text, guint pragma, Function *function)
{
    g_autofree char *spelling = text_spell(text, pragma, pragma);
    function->traits |= TRAIT_OPENMP;
    if (text->dialect->is_clang &&
        g_regex_match_simple("default\\s*\\(\\s*none", spelling, G_REGEX_RAW, 0))
        function->traits |= TRAIT_SEES_NO_GLOBALS;
}

/* From the end of a body to the end of its function-try-block, if it is one. */
static guint skip_handlers(const Text *text, guint end)
{
    while (text->dialect->is_cxx && token_is(text, end + 1, "catch"))
        end = MAX(end + 1, token_at(text, token_at(text, end + 2)->partner + 1)->partner);
    return end;
}

/* Comes to an outer function before the inner ones. */
static void read_body(const Functions *functions, Function *function)
{
    static const char *const openmp[] = {"omp", "acc", NULL};
    const Text *text = functions->text;
    guint last = MAX(function->body.last, function->end_of_handlers);
    for (guint i = function->body.first + 1; i < last; i++) {
        Function *inner = token_kind(text, i) == '{' ? functions_find_body(functions, i) : NULL;
        function->traits |= read_attributes(text, i) & TRAIT_MUSTTAIL;
        if (inner) {
            inner->traits |= function->traits & TRAIT_SEES_NO_GLOBALS;
            i = skip_handlers(text, inner->body.last);
        } else if (token_kind(text, i) == TOKEN_WORD) {
            read_word_in_body(functions, i, function);
        } else if (token_is_pragma(text, i, openmp)) {
            read_openmp_pragma(text, i, function);
        }
    }
}

/* The attribute holds a symbol, which for a C++ function has the name after its length. */
static bool is_resolver(const GPtrArray *symbols, const Function *function)
{
    const char *scope_end = strrchr(function->qualified_name, ':');
    const char *name = scope_end ? scope_end + 1 : function->qualified_name;
    for (guint i = 0; i < symbols->len; i++) {
        g_autofree char *mangled = g_strdup_printf("_Z*%zu%s*", strlen(name), name);
        if (g_str_equal(symbols->pdata[i], name) ||
            g_pattern_match_simple(mangled, symbols->pdata[i]))
            return true;
    }
    return false;
}

static char *join_string_literals(const Text *text, guint index)
{
    GString *joined = g_string_new(NULL);
    for (const Token *token;
         (token = token_at(text, index))->kind == TOKEN_LITERAL && token->length >= 2; index++)
        g_string_append_len(joined, text->bytes + token->start + 1, token->length - 2);
    return g_string_free(joined, false);
}

void traits_complete(Functions *functions)
{
    static const char *const target_pragmas[] = {"GCC target", "clang attribute", NULL};
    const Text *text = functions->text;
    g_autoptr(GPtrArray) resolvers = words_new();
    guint target_pragma = text_find_pragma(text, target_pragmas);
    for (guint i = 1; i < text->tokens->len; i++)
        if ((token_is(text, i, "ifunc") || token_is(text, i, "__ifunc__")) &&
            token_kind(text, i + 1) == '(')
            g_ptr_array_add(resolvers, join_string_literals(text, i + 2));

    for (guint i = 0; i < functions->all->len; i++) {
        Function *function = functions->all->pdata[i];
        /* An `inline` that comes after the definition is ignored: its calls were not looked at. */
        function->traits |= GPOINTER_TO_UINT(g_hash_table_lookup(
                                functions->declared_traits, GUINT_TO_POINTER(function->identity))) &
                            ~TRAIT_INLINE;
        if (target_pragma && function->body.first > target_pragma)
            function->traits |= TRAIT_OWN_TARGET;
        if (is_resolver(resolvers, function))
            function->traits |= TRAIT_RESOLVER;
        if (matches_any(sanitizer_hooks, function->name))
            function->traits |= TRAIT_SANITIZER_HOOK;
        read_body(functions, function);
        if ((function->traits & TRAIT_SEES_NO_GLOBALS) && (function->traits & TRAIT_LAMBDA))
            function->traits |= TRAIT_IN_CLOSED_REGION;
    }
}
