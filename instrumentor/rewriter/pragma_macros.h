/* clang expands macros in some pragmas when it compiles, but not in the output of -E. */
#ifndef INSTRUMENTOR_PRAGMA_MACROS_H
#define INSTRUMENTOR_PRAGMA_MACROS_H

#include "rewriter/text.h"

/* Removes the definitions that -dD left, and repeats around each pragma those that it uses. */
void pragma_macros_plan(const Text *text, GArray *edits);

#endif
