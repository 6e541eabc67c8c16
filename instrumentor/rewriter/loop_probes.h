/* The insertions that time a function's outer loops. */
#ifndef INSTRUMENTOR_LOOP_PROBES_H
#define INSTRUMENTOR_LOOP_PROBES_H

#include "rewriter/plan.h"

/* Appends what must stand at the top of the function to `declarations`. */
void loop_probes_plan(Plan *plan, const Function *function, GString *declarations);

/* An expression for the innermost guard at a token of the function that is not 0. */
char *loop_probes_guard_at(const Function *function, guint token);

/* As reports show it. */
char *loop_name(const Text *text, const Function *function, guint index);

/* The number of the timed loop around a token, from 1; or 0. */
guint loop_probes_find(const Function *function, guint token);

#endif
