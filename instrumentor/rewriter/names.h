/* Spells the names of functions from libclang's cursors, the same in every unit. */
#ifndef INSTRUMENTOR_NAMES_H
#define INSTRUMENTOR_NAMES_H

#include "rewriter/function.h"
#include "rewriter/parse.h"

/* `outer` is the function in whose body the declaration stands, or NULL. */
char *names_qualify(const Text *text, CXCursor declaration, const Function *outer);
void names_fill(const Text *text, CXCursor cursor, const Function *outer, Function *function);

/* "(int, char *)", or "<T>(T)" */
char *names_of_lambda_parameters(const Text *text, CXCursor lambda);

#endif
