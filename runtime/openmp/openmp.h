/* The probes of OpenMP constructs. */
#ifndef RUNTIME_OPENMP_OPENMP_H
#define RUNTIME_OPENMP_OPENMP_H

#include "instr_openmp.h"

INSTR_OPENMP_INTERFACE

typedef struct __instr_omp_place Place;
typedef struct __instr_omp_scope Scope;

/* From now on, teams_reduction_begins is called as libomp is about to combine a reduction. */
void reductions_watch(void);
void teams_reduction_begins(void);

#endif
