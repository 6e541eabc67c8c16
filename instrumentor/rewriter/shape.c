#include "rewriter/shape.h"

#include "rewriter/traits.h"

static const char *const qualifiers[] = {
    "const",    "volatile", "mutable", "constexpr", "consteval", "static",
    "noexcept", "override", "final",   "try",       "&",         NULL,
};

/* Words that start an expression, so that a bracket after them is no subscript or parameter list.
 */
static const char *const expression_words[] = {
    "return", "co_return",     "co_yield", "co_await", "throw",  "else",   "do", "case",
    "sizeof", "__extension__", "__real__", "__imag__", "__real", "__imag", NULL,
};

static const char *const other_keywords[] = {
    "if",       "for",      "while",      "switch",        "decltype",          "__decltype",
    "typeof",   "__typeof", "__typeof__", "typeof_unqual", "__underlying_type", "alignas",
    "_Alignas", "alignof",  "_Alignof",   "__alignof",     "__alignof__",       "__declspec",
    "_Atomic",  "_BitInt",  NULL,
};

static const char *const cxx_keywords[] = {"catch", "constexpr", "requires", "new", NULL};

/* From the last token before a brace, steps back over qualifiers and attributes. */
static guint skip_qualifiers(const Text *text, guint at)
{
    for (;;) {
        guint opening = token_at(text, at)->partner;
        bool is_cxx = text->dialect->is_cxx;
        if (token_kind(text, at) == ')' && (token_is_attribute_keyword(text, opening - 1) ||
                                            (is_cxx && (token_is(text, opening - 1, "noexcept") ||
                                                        token_is(text, opening - 1, "throw")))))
            at = opening - 2;
        else if (token_kind(text, at) == ']' && token_kind(text, opening + 1) == '[')
            at = opening - 1;
        else if (token_kind(text, at) == TOKEN_DIRECTIVE ||
                 (is_cxx && token_is_any(text, at, qualifiers)))
            at--;
        else
            return at;
    }
}

/* Steps back over "-> TYPE", if that is what ends here. */
static guint skip_result_type(const Text *text, guint end)
{
    int depth = 0;
    for (guint at = end; text->dialect->is_cxx; at--) {
        char kind = token_kind(text, at);
        depth += (kind == '>') - (kind == '<');
        if (kind == TOKEN_ARROW)
            return depth == 0 ? at - 1 : end;
        if (kind == ')' &&
            (depth > 0 || token_is(text, token_at(text, at)->partner - 1, "decltype")))
            at = token_at(text, at)->partner;
        else if (!kind || depth < 0 || !strchr(depth > 0 ? "wsl<>*&,." : "ws<*&", kind))
            break;
    }
    return end;
}

guint skip_template_arguments(const Text *text, guint end)
{
    int depth = 0;
    for (guint at = end; text->dialect->is_cxx && !strchr(";{}([", token_kind(text, at)); at--) {
        depth += (token_kind(text, at) == '>') - (token_kind(text, at) == '<');
        if (depth <= 0)
            return at == end ? end : at - 1;
        if (token_at(text, at)->partner)
            at = token_at(text, at)->partner;
    }
    return end;
}

/* If a lambda's captures, or its template parameters, end here, returns their '['. */
static guint find_introducer(const Text *text, guint at)
{
    at = skip_template_arguments(text, at);
    guint opening = token_at(text, at)->partner;
    if (!text->dialect->is_cxx || token_kind(text, at) != ']' || !opening)
        return 0;
    char before = token_kind(text, opening - 1);
    bool starts_expression = before == TOKEN_WORD
                                 ? token_is_any(text, opening - 1, expression_words)
                                 : !strchr(")]>*&l", before);
    return starts_expression ? opening : 0;
}

static bool is_keyword(const Text *text, guint at)
{
    return token_is_any(text, at, expression_words) || token_is_any(text, at, other_keywords) ||
           (text->dialect->is_cxx && token_is_any(text, at, cxx_keywords));
}

/* If the name of a function ends here, returns its first token. */
static guint find_name(const Text *text, guint at)
{
    if (is_keyword(text, at) && !token_is(text, at - 1, "operator"))
        return 0;
    for (guint back = 0; text->dialect->is_cxx && back <= 3; back++)
        if (token_is(text, at - back, "operator"))
            return at - back;
    at = skip_template_arguments(text, at);
    return token_kind(text, at) == TOKEN_WORD && !is_keyword(text, at) ? at : 0;
}

/* Steps back over "requires A<T> && B<T>", if that is what ends here. */
static guint skip_constraint(const Text *text, guint end)
{
    for (guint at = end; text->dialect->is_cxx && text->dialect->standard > CXX_17; at--) {
        if (token_is(text, at, "requires"))
            return at == end ? end : at - 1;
        at = skip_template_arguments(text, at);
        if (!token_kind(text, at) || !strchr("ws&|", token_kind(text, at)))
            break;
    }
    return end;
}

static bool is_list_of_names(const Text *text, guint opening)
{
    guint at = opening + 1;
    while (token_kind(text, at) == TOKEN_WORD && token_kind(text, at + 1) == ',')
        at += 2;
    return token_kind(text, at) == TOKEN_WORD && token_kind(text, at + 1) == ')';
}

/* An old-style C definition declares its parameters between their names and the body. */
static guint skip_parameter_declarations(const Text *text, guint end)
{
    static const char *const suffixes[] = {"asm",         "__asm",         "__asm__",
                                           "__attribute", "__attribute__", NULL};
    for (guint at = end; !text->dialect->is_cxx && token_kind(text, end) == ';'; at--) {
        char kind = token_kind(text, at);
        guint opening = token_at(text, at)->partner;
        if (kind == ')' && token_kind(text, at + 1) == TOKEN_WORD &&
            !token_is_any(text, at + 1, suffixes) && is_list_of_names(text, opening) &&
            find_name(text, opening - 1))
            return at;
        if (kind == ')' || kind == ']')
            at = opening;
        else if (!kind || !strchr("w*,;", kind))
            break;
    }
    return end;
}

/* The last initialiser of a constructor, as in "Pair() : first{0} {". */
static bool ends_braced_initialiser(const Text *text, guint at)
{
    guint name = token_at(text, at)->partner - 1;
    return text->dialect->is_cxx && token_kind(text, at) == '}' &&
           token_kind(text, name) == TOKEN_WORD &&
           (token_kind(text, name - 1) == ',' || token_kind(text, name - 1) == ':');
}

Shape shape_of_block(const Text *text, guint brace)
{
    guint at = skip_constraint(text, skip_parameter_declarations(text, brace - 1));
    at = skip_qualifiers(text, skip_result_type(text, at));
    bool has_parameters = token_kind(text, at) == ')' || ends_braced_initialiser(text, at);
    if (has_parameters)
        at = token_at(text, at)->partner - 1;

    guint name = has_parameters ? find_name(text, at) : 0;
    guint introducer =
        has_parameters || token_kind(text, at) == ']' ? find_introducer(text, at) : 0;
    if (name)
        return (Shape){SHAPE_FUNCTION, {name, at}};
    return (Shape){introducer ? SHAPE_LAMBDA : SHAPE_OTHER, {introducer, introducer}};
}
