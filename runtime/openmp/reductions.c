/*
 * In a team of more than four, libomp combines a reduction in a barrier of its own, where no probe
 * in the source can reach. So a thread counts as having arrived when it calls this function.
 */
#include "openmp.h"
#include "sys.h"
#include "watch/hooks.h"

#ifdef INSTR_STATIC

/* libomp has no static form in the distributions. */
void reductions_watch(void)
{
}

#else

HOOK(int, __kmpc_reduce_nowait,
     (void *place, int thread, int count, size_t size, void *data, void (*combine)(void *, void *),
      void *lock))
{
    teams_reduction_begins();
    return NEXT(__kmpc_reduce_nowait)(place, thread, count, size, data, combine, lock);
}

void reductions_watch(void)
{
    static struct hook *const hooks[] = {HOOK_ADDRESS(__kmpc_reduce_nowait)};
    static struct hook_set set = {NULL, hooks, COUNT_OF(hooks), NULL};
    hooks_find(&set);
    if (hooks[0]->next)
        hooks_install(&set);
}

#endif
