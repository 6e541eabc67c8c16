/* Has libclang parse a copy of the text in which every token keeps its offset. */
#ifndef INSTRUMENTOR_PARSE_H
#define INSTRUMENTOR_PARSE_H

#include "rewriter/text.h"

#include <clang-c/Index.h>

typedef struct {
    char *copy; /* what it has read */
    CXIndex index;

    CXTranslationUnit unit;
} Parse;

/* `flags` are the user's -f flags. Errors in the source are no failure. */
Parse *parse_new(const Text *text, const char *workspace, const GPtrArray *flags, GError **error);
void parse_free(Parse *parse);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parse, parse_free)

/* Whether libclang was spared the contents of the body that opens here. */
bool parse_omits_body(const Parse *parse, const Text *text, guint brace);

/* The message of the error that is most likely to have hidden what ends at that token. */
char *parse_error_before(const Parse *parse, const Text *text, guint token);

/* Disposes of a libclang string and returns a copy for g_free. */
char *take_string(CXString string);

/* The token at a location, or 0 if the location is null. */
guint token_of_location(const Text *text, CXSourceLocation location);
/* The last token of a range that ends at the location. */
guint token_before_location(const Text *text, CXSourceLocation location);
guint token_of_cursor(const Text *text, CXCursor cursor);
/* The identity of the function that a cursor declares or was instantiated from. */
guint identity_of_cursor(const Text *text, CXCursor cursor);

bool cursor_is_function(CXCursor cursor);
bool cursor_is_class(CXCursor cursor);
/* A constructor or a destructor. */
bool cursor_is_structor(CXCursor cursor);

#endif
