/*
 * Reads keywords, attributes and pragmas from the tokens. libclang hides many of them, and drops
 * whole statements that it cannot parse.
 */
#ifndef INSTRUMENTOR_TRAITS_H
#define INSTRUMENTOR_TRAITS_H

#include "rewriter/function.h"

/* The declaration holds the token `name`, and ends at `last` but for attributes. */
Traits traits_of_declaration(const Text *text, guint name, guint last);
Traits traits_of_lambda(const Text *text, guint introducer, guint opening_brace);

/* Completes every function's traits, and finds its handlers and its calls that return twice. */
void traits_complete(Functions *functions);

guint start_of_declaration(const Text *text, guint token);
/* Whether the token is `for`, `goto`, or a `while` whose condition is not plainly false. */
bool is_loop(const Text *text, guint index);
bool has_loop(const Text *text, TokenRange range);
bool token_is_asm_keyword(const Text *text, guint index);
bool token_is_attribute_keyword(const Text *text, guint index);

#endif
