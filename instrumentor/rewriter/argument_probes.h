/* The code that hands a function's parameters to the runtime. See instr_arguments.h. */
#ifndef INSTRUMENTOR_ARGUMENT_PROBES_H
#define INSTRUMENTOR_ARGUMENT_PROBES_H

#include "rewriter/plan.h"

/* Appends a statement, to stand after the function's guard, if any argument is recorded. */
void argument_probes_append(Plan *plan, const Function *function, GString *out);

/* What those statements need in front of the unit; empty if there are none. */
char *argument_probes_declare(const Functions *functions);

#endif
