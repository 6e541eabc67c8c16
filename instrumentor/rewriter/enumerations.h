/* The labels that give the values of an enum their names. See instr_arguments.h. */
#ifndef INSTRUMENTOR_ENUMERATIONS_H
#define INSTRUMENTOR_ENUMERATIONS_H

#include "rewriter/parse.h"

/* Each appends string literals. */
void enumeration_append(const Text *text, CXCursor declaration, GString *out);
/* All that the user's files declare outside functions, each with its terminator. */
void enumerations_append_all(const Text *text, CXTranslationUnit unit, GString *out);

#endif
