/* The probes of OpenMP constructs for a program that is linked without libc. */
#include "openmp.h"

#define UNUSED __attribute__((unused))
#define NOTHING(name, ...)               \
    void __instr_omp_##name(__VA_ARGS__) \
    {                                    \
    }

unsigned __instr_omp_enter(Place *place UNUSED)
{
    return 0;
}

void __instr_omp_fork(Scope *scope, Place *place UNUSED)
{
    scope->__team = 0;
}

NOTHING(exit, unsigned *guard UNUSED)
NOTHING(join, Scope *scope UNUSED)
NOTHING(begin, Scope *scope UNUSED, Scope *of_fork UNUSED)
NOTHING(end, Scope *scope UNUSED)
NOTHING(arrive, Scope *scope UNUSED, Place *place UNUSED, unsigned kind UNUSED)
NOTHING(leave, Scope *scope UNUSED)
NOTHING(share, Scope *scope UNUSED, Place *work UNUSED, Place *barrier UNUSED, unsigned kind UNUSED)
NOTHING(finish, Scope *scope UNUSED)
NOTHING(ask, Scope *scope UNUSED, Place *place UNUSED, unsigned lock UNUSED)
NOTHING(take, Scope *scope UNUSED, Scope *of_asking UNUSED, Place *place UNUSED)
NOTHING(release, Scope *scope UNUSED)
