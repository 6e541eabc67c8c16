#include "rewriter/text.h"

#include <stddef.h>

typedef struct {
    Text *text;
    const char *end;
    GArray *open_brackets;
    guint user_tokens;
    bool is_system;
} Lexer;

static const struct {
    char spelling[3], kind;
} pairs[] = {
    {"::", TOKEN_SCOPE}, {"->", TOKEN_ARROW}, {"<%", '{'}, {"%>", '}'}, {"<:", '['}, {":>", ']'},
};

static const char *line_end(const Lexer *lexer, const char *at)
{
    const char *newline = memchr(at, '\n', lexer->end - at);
    return newline ? newline : lexer->end;
}

static const char *skip_past(const Lexer *lexer, const char *at, const char *closing)
{
    const char *found = memmem(at, lexer->end - at, closing, strlen(closing));
    return found ? found + strlen(closing) : lexer->end;
}

static const char *skip_quoted(const Lexer *lexer, const char *at)
{
    char quote = *at++;
    while (at < lexer->end && *at != quote && *at != '\n')
        at += *at == '\\' && at + 1 < lexer->end ? 2 : 1;
    return at + (at < lexer->end && *at == quote);
}

/* `at` is the quote after a word. Returns NULL if the two do not open a raw string. */
static const char *skip_raw_string(const Lexer *lexer, const char *word, const char *at)
{
    static const char *const prefixes[] = {"R", "LR", "uR", "UR", "u8R", NULL};
    const Dialect *dialect = lexer->text->dialect;
    size_t length = strcspn(at + 1, "( )\\\n");
    g_autofree char *prefix = g_strndup(word, at - word);
    if (!g_strv_contains(prefixes, prefix) || at[1 + length] != '(' ||
        (!dialect->is_cxx && dialect_defines(dialect, "__STRICT_ANSI__")))
        return NULL;
    g_autofree char *closing = g_strdup_printf(")%.*s\"", (int)length, at + 1);
    return skip_past(lexer, at + length + 2, closing);
}

static const char *skip_number(const char *at)
{
    for (at++;; at++) {
        bool is_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
        bool is_separator = *at == '\'' && g_ascii_isalnum(at[1]);
        if (!is_word_character(*at) && *at != '.' && !is_sign && !is_separator)
            return at;
    }
}

static const char *skip_punctuation(const char *at, char *kind)
{
    *kind = *at;
    bool is_template_of_global =
        at[0] == '<' && at[1] == ':' && at[2] == ':' && at[3] != ':' && at[3] != '>';
    for (size_t i = 0; i < G_N_ELEMENTS(pairs) && !is_template_of_global; i++) {
        if (at[0] == pairs[i].spelling[0] && at[1] == pairs[i].spelling[1]) {
            *kind = pairs[i].kind;
            return at + 2;
        }
    }
    return at + 1;
}

static const char *skip_token(const Lexer *lexer, const char *at, char *kind)
{
    *kind = TOKEN_LITERAL;
    if (g_ascii_isdigit(*at))
        return skip_number(at);
    if (*at == '"' || *at == '\'')
        return skip_quoted(lexer, at);

    const char *word = at;
    while (is_word_character(*at) || *at == '\\') /* as in \u00e9 */
        at++;
    if (at == word)
        return skip_punctuation(at, kind);
    const char *after_raw = *at == '"' ? skip_raw_string(lexer, word, at) : NULL;
    if (after_raw)
        return after_raw;
    *kind = TOKEN_WORD;
    return at;
}

static void match_bracket(Lexer *lexer, Token *token, guint index)
{
    GArray *open = lexer->open_brackets;
    if (token->kind == '(' || token->kind == '[' || token->kind == '{') {
        g_array_append_val(open, index);
    } else if ((token->kind == ')' || token->kind == ']' || token->kind == '}') && open->len > 0) {
        token->partner = g_array_index(open, guint, open->len - 1);
        g_array_index(lexer->text->tokens, Token, token->partner).partner = index;
        g_array_set_size(open, open->len - 1);
    }
}

static void add_token(Lexer *lexer, const char *start, const char *end, char kind)
{
    Token token = {start - lexer->text->bytes, end - start, 0,
                   lexer->user_tokens,         kind,        lexer->is_system};
    match_bracket(lexer, &token, lexer->text->tokens->len);
    lexer->user_tokens += !lexer->is_system && kind != TOKEN_DIRECTIVE;
    g_array_append_val(lexer->text->tokens, token);
}

static const char *read_directive(Lexer *lexer, const char *at)
{
    const char *bytes = lexer->text->bytes, *end = line_end(lexer, at);
    const Marker *marker = line_map_add(lexer->text->map, bytes, at - bytes, end - bytes);
    if (marker)
        lexer->is_system = marker->is_system;
    else
        add_token(lexer, at, end, TOKEN_DIRECTIVE);
    return end;
}

static void read_tokens(Lexer *lexer)
{
    const char *at = lexer->text->bytes;
    add_token(lexer, at, at, TOKEN_END);
    for (bool starts_line = true; at < lexer->end;) {
        if ((guchar)*at <= ' ') {
            starts_line |= *at++ == '\n';
        } else if (at[0] == '/' && (at[1] == '*' || at[1] == '/')) {
            at = at[1] == '*' ? skip_past(lexer, at + 2, "*/") : line_end(lexer, at);
        } else if (*at == '#' && starts_line) {
            at = read_directive(lexer, at);
        } else {
            char kind;
            const char *start = at;
            at = skip_token(lexer, at, &kind);
            add_token(lexer, start, at, kind);
            starts_line = false;
        }
    }
    add_token(lexer, at, at, TOKEN_END);
}

Text *text_new(const char *bytes, guint size, const Dialect *dialect, const char *search_path)
{
    Text *text = g_new(Text, 1);
    *text = (Text){bytes,
                   size,
                   dialect,
                   g_array_sized_new(false, false, sizeof(Token), size / 4),
                   g_array_new(false, false, sizeof(guint)),
                   line_map_new(dialect->is_clang, search_path)};
    g_autoptr(GArray) open_brackets = g_array_new(false, false, sizeof(guint));
    Lexer lexer = {.text = text, .end = bytes + size, .open_brackets = open_brackets};
    read_tokens(&lexer);
    for (const char *at = bytes; (at = line_end(&lexer, at)) < lexer.end; at++) {
        guint offset = at - bytes;
        g_array_append_val(text->newlines, offset);
    }
    return text;
}

void text_free(Text *text)
{
    g_array_unref(text->tokens);
    g_array_unref(text->newlines);
    line_map_free(text->map);
    g_free(text);
}

bool token_is_any(const Text *text, guint index, const char *const *spellings)
{
    for (; *spellings; spellings++)
        if (token_is(text, index, *spellings))
            return true;
    return false;
}

bool token_is_pragma(const Text *text, guint index, const char *const *openings)
{
    if (token_kind(text, index) != TOKEN_DIRECTIVE)
        return false;
    const char *at = text->bytes + token_at(text, index)->start + 1;
    at += strspn(at, " \t");
    if (strncmp(at, "pragma", strlen("pragma")) != 0)
        return false;
    at += strlen("pragma");
    at += strspn(at, " \t");
    for (; *openings; openings++)
        if (strncmp(at, *openings, strlen(*openings)) == 0 &&
            !is_word_character(at[strlen(*openings)]))
            return true;
    return false;
}

guint text_find_pragma(const Text *text, const char *const *openings)
{
    for (guint i = 1; i < text->tokens->len; i++)
        if (!token_at(text, i)->is_system && token_is_pragma(text, i, openings))
            return i;
    return 0;
}

char *text_spell(const Text *text, guint first, guint last)
{
    GString *out = g_string_new(NULL);
    for (guint i = first; i <= last; i++) {
        const Token *token = token_at(text, i);
        if (i > first && token->start > token_end(text, i - 1))
            g_string_append_c(out, ' ');
        g_string_append_len(out, text->bytes + token->start, token->length);
    }
    return g_string_free(out, false);
}

/* How many elements start at or before the offset. Each element's first field is its start. */
static guint count_up_to(GArray *array, guint offset)
{
    G_STATIC_ASSERT(offsetof(Token, start) == 0 && offsetof(Marker, start) == 0);
    size_t element_size = g_array_get_element_size(array);
    guint low = 0, high = array->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (*(const guint *)(array->data + middle * element_size) <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

guint text_token_at_offset(const Text *text, guint offset)
{
    return count_up_to(text->tokens, offset) - 1;
}

Place text_place(const Text *text, guint token)
{
    guint offset = token_at(text, token)->start;
    guint markers = count_up_to(text->map->markers, offset);
    guint line = count_up_to(text->newlines, offset);
    if (markers == 0)
        return (Place){"", line + 1};
    const Marker *marker = &g_array_index(text->map->markers, Marker, markers - 1);
    return (Place){marker->file, marker->line + line - count_up_to(text->newlines, marker->end)};
}
