/* Tells from a body's tokens that it calls nothing. When in doubt, it calls something. */
#ifndef INSTRUMENTOR_LEAF_H
#define INSTRUMENTOR_LEAF_H

#include "rewriter/function.h"

bool is_leaf(const Text *text, const Function *function);

#endif
