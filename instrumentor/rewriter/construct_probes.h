/* The insertions that time OpenMP constructs. See instr_openmp.h. */
#ifndef INSTRUMENTOR_CONSTRUCT_PROBES_H
#define INSTRUMENTOR_CONSTRUCT_PROBES_H

#include "rewriter/plan.h"

/* Returns the declarations that they need in front of the unit. */
char *construct_probes_plan(const Plan *plan, const Functions *functions);

#endif
