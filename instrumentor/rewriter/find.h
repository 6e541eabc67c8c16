/* Walks libclang's tree for the functions that are defined outside system headers. */
#ifndef INSTRUMENTOR_FIND_H
#define INSTRUMENTOR_FIND_H

#include "rewriter/function.h"
#include "rewriter/parse.h"

void find_functions(Functions *functions, const Parse *parse, bool with_mangled_names);

#endif
