/* Judges what an inline function calls, which decides whether it is trivial. */
#ifndef INSTRUMENTOR_CALLS_H
#define INSTRUMENTOR_CALLS_H

#include "rewriter/function.h"
#include "rewriter/parse.h"

/* Takes one cursor from the body of `caller`. Sets TRAIT_REAL_CALL or adds to its callees. */
void calls_note(const Text *text, CXCursor cursor, Function *caller);

#endif
