/* Makes another compiler's preprocessed text fit for libclang, without moving any token. */
#ifndef INSTRUMENTOR_PARSER_INPUT_H
#define INSTRUMENTOR_PARSER_INPUT_H

#include "rewriter/text.h"

/* text->size bytes, for g_free. */
char *parser_input_copy(const Text *text);

/* Stand-ins for what the real compiler has built in and libclang lacks. */
char *parser_input_preamble(const Dialect *dialect);

#endif
