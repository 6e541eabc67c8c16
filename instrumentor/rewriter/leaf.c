#include "rewriter/leaf.h"

#include "rewriter/outline.h"
#include "rewriter/traits.h"

static const char *const type_words[] = {
    "int",   "long",   "unsigned", "char",     "short", "signed", "void",
    "float", "double", "const",    "volatile", "_Bool", NULL,
};

static const char *const conditions[] = {"if", "for", "while", "switch", NULL};

static const char *const other_keywords[] = {
    "return",     "else",          "do",           "case",     "default",
    "break",      "continue",      "sizeof",       "typeof",   "static",
    "__typeof__", "__extension__", "__volatile__", "_Alignof", NULL,
};

static const char *const cxx_keywords[] = {"bool", "true", "false", "nullptr", "static_cast", NULL};
static const char *const builtins[] = {"__builtin_*", "__sync_*", "__atomic_*", "__c11_atomic_*",
                                       NULL};
static const char *const calling_builtins[] = {"*jmp", "*_apply", "*_call_*", "*_operator_*", NULL};

static bool is_keyword_or_builtin(const Text *text, guint word)
{
    if (token_is_any(text, word, conditions) || token_is_any(text, word, type_words) ||
        token_is_any(text, word, other_keywords) || token_is_asm_keyword(text, word) ||
        (text->dialect->is_cxx && token_is_any(text, word, cxx_keywords)))
        return true;
    if (text->bytes[token_at(text, word)->start] != '_')
        return false;
    g_autofree char *name = text_spell(text, word, word);
    return matches_any(builtins, name) && !matches_any(calling_builtins, name);
}

static bool opens_arguments(const Text *text, guint parenthesis)
{
    guint before = parenthesis - 1, opening = token_at(text, before)->partner;
    switch (token_kind(text, before)) {
    case TOKEN_WORD:
        return !is_keyword_or_builtin(text, before);
    case ')': /* unless it ends a cast or a condition */
        return !token_is_any(text, before - 1, type_words) && token_kind(text, before - 1) != '*' &&
               !token_is_any(text, opening - 1, conditions);
    default:
        return token_kind(text, before) == ']' || token_kind(text, before) == '}';
    }
}

static bool asm_may_call(const Text *text, guint keyword)
{
    guint opening = keyword + 1;
    while (token_kind(text, opening) == TOKEN_WORD)
        opening++;
    g_autofree char *code = text_spell(text, opening, token_at(text, opening)->partner);
    return strstr(code, "call") || strstr(code, "jmp") || strstr(code, "bl");
}

/* A number, or a way to one. No operator of the user's applies to these alone. */
static bool is_primitive(CXType type)
{
    for (;; type = clang_getPointeeType(type)) {
        type = clang_getCanonicalType(type);
        if (type.kind != CXType_Pointer && type.kind != CXType_LValueReference)
            return type.kind >= CXType_Void && type.kind <= CXType_LongDouble;
    }
}

static guint end_of_scope(const Text *text, guint at)
{
    while (!strchr(")}", token_kind(text, at)))
        at = MAX(at, token_at(text, at)->partner) + 1;
    if (token_kind(text, at) == '}')
        return at;
    while (!strchr(";{", token_kind(text, at))) /* at least this far, for the variable of a loop */
        at++;
    return MAX(at, token_at(text, at)->partner);
}

/* In C++ any object may bring constructors and operators, so each name must be a known number. */
static bool names_only_primitives(const Text *text, const Function *function)
{
    CXCursor cursor = function->cursor;
    if (!cursor_is_function(cursor) || clang_isInvalidDeclaration(cursor) ||
        (function->traits & TRAIT_TEMPLATED) || !is_primitive(clang_getCursorResultType(cursor)))
        return false;
    g_autoptr(GHashTable) known_until =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < clang_Cursor_getNumArguments(cursor); i++) {
        CXCursor parameter = clang_Cursor_getArgument(cursor, i);
        if (is_primitive(clang_getCursorType(parameter)))
            g_hash_table_insert(known_until, take_string(clang_getCursorSpelling(parameter)),
                                GUINT_TO_POINTER(function->body.last));
    }
    for (guint i = function->body.first + 1; i < function->body.last; i++) {
        const Token *token = token_at(text, i);
        if (token->kind == TOKEN_SCOPE || (token->kind == TOKEN_LITERAL &&
                                           memchr(text->bytes + token->start, '_', token->length)))
            return false;
        if (token->kind != TOKEN_WORD || is_keyword_or_builtin(text, i))
            continue;
        g_autofree char *name = text_spell(text, i, i);
        if (GPOINTER_TO_UINT(g_hash_table_lookup(known_until, name)) > i)
            continue;
        if (!token_is_any(text, i - 1, type_words) || !strchr("=;,[", token_kind(text, i + 1)) ||
            token_is(text, i - 1, "const") || token_is(text, i - 1, "volatile"))
            return false;
        g_hash_table_insert(known_until, g_steal_pointer(&name),
                            GUINT_TO_POINTER(end_of_scope(text, i)));
    }
    return true;
}

bool is_leaf(const Text *text, const Function *function)
{
    if ((function->traits & TRAIT_OPENMP) || function->end_of_handlers ||
        (function->outline && function->outline->loops->len))
        return false;
    /* An attribute, and so a clean-up, looks like a call. */
    for (guint i = function->body.first + 1; i < function->body.last; i++)
        if (token_kind(text, i) == '(' ? opens_arguments(text, i)
                                       : token_is_asm_keyword(text, i) && asm_may_call(text, i))
            return false;
    return !text->dialect->is_cxx || names_only_primitives(text, function);
}
