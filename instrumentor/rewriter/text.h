/* Preprocessed source as tokens, with matched brackets and the place that each came from. */
#ifndef INSTRUMENTOR_TEXT_H
#define INSTRUMENTOR_TEXT_H

#include "common/dialect.h"
#include "rewriter/line_map.h"

#include <string.h>

/* Any other token is one character of punctuation, and that character is its kind. */
enum {
    TOKEN_END = 0, /* stands before the first token and after the last */
    TOKEN_WORD = 'w',
    TOKEN_LITERAL = 'l',
    TOKEN_DIRECTIVE = 'd', /* a whole line; never a line marker */
    TOKEN_SCOPE = 's',     /* :: */
    TOKEN_ARROW = 'a',
};

typedef struct {
    guint start, length;
    guint partner;            /* the matching bracket, or 0 */
    guint user_tokens_before; /* those outside system headers */
    char kind;                /* a digraph has the kind of the bracket it stands for */
    bool is_system;
} Token;

typedef struct {
    const char *bytes; /* borrowed; ends with a zero */
    guint size;
    const Dialect *dialect;
    GArray *tokens;
    GArray *newlines; /* their offsets */
    LineMap *map;
} Text;

typedef struct {
    const char *file;
    guint line;
} Place;

typedef struct {
    guint first, last;
} TokenRange;

Text *text_new(const char *bytes, guint size, const Dialect *dialect, const char *search_path);
void text_free(Text *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Text, text_free)

/* An index out of range, at either end, gives TOKEN_END. */
static inline const Token *token_at(const Text *text, guint index)
{
    return &g_array_index(text->tokens, Token, index < text->tokens->len ? index : 0);
}

static inline char token_kind(const Text *text, guint index)
{
    return token_at(text, index)->kind;
}

static inline guint token_end(const Text *text, guint index)
{
    return token_at(text, index)->start + token_at(text, index)->length;
}

static inline bool token_is(const Text *text, guint index, const char *spelling)
{
    const Token *token = token_at(text, index);
    return text->bytes[token->start] == spelling[0] &&
           strncmp(text->bytes + token->start, spelling, token->length) == 0 &&
           !spelling[token->length];
}

/* Each list ends with NULL. */
bool token_is_any(const Text *text, guint index, const char *const *spellings);
/* Whether it is a #pragma that starts with one of these, such as "clang fp". */
bool token_is_pragma(const Text *text, guint index, const char *const *openings);

/* The first such pragma outside system headers, or 0. */
guint text_find_pragma(const Text *text, const char *const *openings);

/* The tokens from `first` to `last`, with one space wherever the text has any. */
char *text_spell(const Text *text, guint first, guint last);

/* The last token that starts at or before the offset. */
guint text_token_at_offset(const Text *text, guint offset);
Place text_place(const Text *text, guint token);

#endif
