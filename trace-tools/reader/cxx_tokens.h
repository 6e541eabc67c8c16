/* C++ names and types as tokens, with the spellings of gcc and clang made one. */
#ifndef CXX_TOKENS_H
#define CXX_TOKENS_H

#include <glib.h>
#include <stdbool.h>

typedef struct CxxToken {
    char *text;
    bool follows_space;
    guint span; /* for an opening bracket, how far on its partner is; otherwise 0 */
} CxxToken;

/* Tokens from `first` up to, but not including, `end`. */
typedef struct {
    const CxxToken *first, *end;
} CxxRange;

/* Stands for a template parameter that has no name. */
#define CXX_UNNAMED "<anonymous>"

/* Takes any bytes. Brackets nest no deeper than recursion can safely follow. */
GArray *cxx_tokenize(const char *text);
CxxRange cxx_whole(const GArray *tokens);
CxxRange cxx_inside(const CxxToken *opening);

bool cxx_is(const CxxToken *token, const char *text);
bool cxx_is_word(const CxxToken *token);

/* The next token that is not inside this one's brackets. */
const CxxToken *cxx_next(const CxxToken *token);

/* The first such token outside brackets, or the range's end. */
const CxxToken *cxx_find(CxxRange range, const char *text);

/* One spelling for a type or value, whichever compiler wrote it. */
char *cxx_spell(CxxRange range);

#endif
