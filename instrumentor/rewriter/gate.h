/* The test in front of a probe, which decides whether the runtime is called at all. */
#ifndef INSTRUMENTOR_GATE_H
#define INSTRUMENTOR_GATE_H

#include "rewriter/function.h"

void gate_declare(const Dialect *dialect, GString *out);
/* The test's function, whose name ends in `suffix`. */
void gate_define(const Dialect *dialect, const char *suffix, const char *attributes, GString *out);
/* Appends an expression that is true if this call is to be recorded. It may count the call. */
void gate_append_test(Traits traits, const char *site, GString *out);

#endif
