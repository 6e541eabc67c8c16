/*
 * Parameters whose type depends on the instantiation. The real compiler sorts them, by matching
 * their declared type and never their value, so no operator or conversion of the user's is run.
 */
#ifndef INSTRUMENTOR_DEPENDENT_ARGUMENTS_H
#define INSTRUMENTOR_DEPENDENT_ARGUMENTS_H

#include "rewriter/parameters.h"

void dependent_arguments_declare(const Text *text, CXTranslationUnit unit, GString *out);
/* `label` is the first two arguments of __instr_argument. */
void dependent_argument_append(const Parameter *parameter, const char *label, GString *out);

#endif
