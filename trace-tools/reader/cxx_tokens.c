#include "cxx_tokens.h"

#include <string.h>

enum {
    MAX_DEPTH = 200
};

/* Each is one token, from its start to the first `end` after that. */
static const struct {
    const char *start, *end, *spelling;
} phrases[] = {
    {"(lambda ", ")", NULL},
    {"(anonymous ", ")", NULL},
    {"(unnamed", ")", NULL},
    {"{anonymous", "}", "(anonymous namespace)"},
    {"<anonymous", ">", CXX_UNNAMED},
    {"<template-parameter-", ">", CXX_UNNAMED},
    {"'\\'", "'", NULL},
    {"'", "'", NULL},
    {"::", "", NULL},
    {"->", "", NULL},
    {"...", "", NULL},
    {"&&", "", NULL},
};

static const char *const integer_words[] = {"unsigned", "short", "long", "int", "__int128", NULL};
static const char *const inline_namespaces[] = {"__cxx11", "__1", NULL};

/* gcc sometimes spells these out where they are the defaults of a standard template. */
static const char *const default_arguments[] = {
    "allocator", "char_traits", "less", "default_delete", "hash", "equal_to", NULL,
};

static bool is_word_byte(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80);
}

static const char *skip_word(const char *start)
{
    const char *at = start;
    /* gcc's auto:1 and clang's x:auto are one word each. */
    while (is_word_byte(*at) || (*at == ':' && is_word_byte(at[1]) && at[-1] != ':'))
        at++;
    if (at - start != strlen("operator") || !g_str_has_prefix(start, "operator"))
        return at;
    return at + (g_str_has_prefix(at, "()") || g_str_has_prefix(at, "[]")
                     ? 2
                     : strspn(at, "<>=!+-*/%^&|~,"));
}

static char *read_token(const char **cursor)
{
    const char *start = *cursor;
    for (size_t i = 0; !is_word_byte(*start) && i < G_N_ELEMENTS(phrases); i++) {
        if (!g_str_has_prefix(start, phrases[i].start))
            continue;
        const char *end = strstr(start + strlen(phrases[i].start), phrases[i].end);
        if (end) {
            *cursor = end + strlen(phrases[i].end);
            return phrases[i].spelling ? g_strdup(phrases[i].spelling)
                                       : g_strndup(start, *cursor - start);
        }
    }
    *cursor = is_word_byte(*start) ? skip_word(start) : start + 1;
    return g_strndup(start, *cursor - start);
}

/* A '<' that is still open at a closing ')' was a comparison. */
static void match_brackets(CxxToken *tokens, guint count)
{
    static const char opening[] = "<([{", closing[] = ">)]}";
    guint open[MAX_DEPTH], depth = 0;
    for (guint i = 0; i < count; i++) {
        const char *text = tokens[i].text, *closer = text[1] ? NULL : strchr(closing, text[0]);
        if (!text[1] && strchr(opening, text[0]) && depth < MAX_DEPTH)
            open[depth++] = i;
        while (closer && *closer != '>' && depth > 0 && cxx_is(&tokens[open[depth - 1]], "<"))
            depth--;
        if (closer && depth > 0 && tokens[open[depth - 1]].text[0] == opening[closer - closing]) {
            depth--;
            tokens[open[depth]].span = i - open[depth];
        }
    }
}

static void token_clear(void *token)
{
    g_free(((CxxToken *)token)->text);
}

GArray *cxx_tokenize(const char *text)
{
    GArray *tokens = g_array_sized_new(false, false, sizeof(CxxToken), 32);
    g_array_set_clear_func(tokens, token_clear);
    for (size_t spaces; text[spaces = strspn(text, " ")];) {
        text += spaces;
        CxxToken token = {read_token(&text), spaces > 0, 0};
        g_array_append_val(tokens, token);
    }
    match_brackets(&g_array_index(tokens, CxxToken, 0), tokens->len);
    return tokens;
}

CxxRange cxx_whole(const GArray *tokens)
{
    const CxxToken *first = &g_array_index(tokens, CxxToken, 0);
    return (CxxRange){first, first + tokens->len};
}

CxxRange cxx_inside(const CxxToken *opening)
{
    return (CxxRange){opening + 1, opening + opening->span};
}

bool cxx_is(const CxxToken *token, const char *text)
{
    return strcmp(token->text, text) == 0;
}

bool cxx_is_word(const CxxToken *token)
{
    return is_word_byte(token->text[0]);
}

const CxxToken *cxx_next(const CxxToken *token)
{
    return token + token->span + 1;
}

const CxxToken *cxx_find(CxxRange range, const char *text)
{
    const CxxToken *at = range.first;
    while (at < range.end && !cxx_is(at, text))
        at = cxx_next(at);
    return MIN(at, range.end);
}

static void append_spaced(GString *out, const char *text)
{
    char last = out->len ? out->str[out->len - 1] : '(';
    bool ends_type = is_word_byte(last) || last == '>' || last == ')';
    bool is_named = is_word_byte(text[0]) || text[0] == '*' || text[0] == '&';
    if (last == ',' || (ends_type && is_named))
        g_string_append_c(out, ' ');
    g_string_append(out, text);
}

/* "long unsigned int" is "unsigned long". Returns the token after the type. */
static const CxxToken *spell_integer(CxxRange range, GString *out)
{
    const CxxToken *end = range.first;
    while (end < range.end && g_strv_contains(integer_words, end->text))
        end++;
    bool has_size = false;
    for (const char *const *word = integer_words; *word; word++) {
        for (const CxxToken *at = range.first; at < end; at++) {
            if (cxx_is(at, *word) && !(has_size && cxx_is(at, "int")))
                append_spaced(out, *word);
            has_size |= cxx_is(at, *word) && !cxx_is(at, "unsigned");
        }
    }
    return end;
}

static void spell_token(const CxxToken *token, GString *out)
{
    const char *text = token->text, *slash = strrchr(text, '/');
    g_autofree char *changed = NULL;
    if (g_ascii_isdigit(text[0]))
        changed = g_strndup(text, strcspn(text, "UL"));
    else if (g_str_has_prefix(text, "auto:"))
        changed = g_strdup("auto");
    else if (g_str_has_prefix(text, "(lambda at ") &&
             slash) /* units reach a header by many paths */
        changed = g_strconcat("(lambda at ", slash + 1, NULL);
    append_spaced(out, changed ? changed : text);
}

static bool is_default_argument(CxxRange rest)
{
    return rest.end - rest.first > 4 && cxx_is(rest.first, ",") && cxx_is(rest.first + 1, "std") &&
           g_strv_contains(default_arguments, rest.first[3].text) && cxx_is(rest.first + 4, "<");
}

static void spell_range(CxxRange range, bool is_standard_list, GString *out)
{
    bool is_standard_name = false;
    for (const CxxToken *at = range.first; at < range.end;) {
        CxxRange rest = {at, range.end};
        is_standard_name = cxx_is(at, "std") || (is_standard_name && !cxx_is(at, ","));
        if (g_strv_contains(integer_words, at->text)) {
            at = spell_integer(rest, out);
        } else if (g_strv_contains(inline_namespaces, at->text) && at + 1 < range.end) {
            at += 2;
        } else if (is_standard_list && is_default_argument(rest)) {
            at = cxx_next(at + 4);
        } else if (at->span) {
            bool is_declarator = cxx_is(at, "(") && strchr("*&", at[1].text[0]);
            g_string_append_printf(out, "%s%s", is_declarator ? " " : "", at->text);
            spell_range(cxx_inside(at), is_standard_name && cxx_is(at, "<"), out);
            g_string_append(out, at[at->span].text);
            at = cxx_next(at);
        } else {
            spell_token(at++, out);
        }
    }
}

char *cxx_spell(CxxRange range)
{
    GString *out = g_string_new(NULL);
    spell_range(range, false, out);
    g_string_replace(out, "std::basic_string<char>", "std::string", 0);
    g_string_replace(out, "std::basic_string_view<char>", "std::string_view", 0);
    return g_string_free(out, false);
}
