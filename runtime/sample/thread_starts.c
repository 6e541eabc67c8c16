/* Lets sampling see every thread start, also one that will never make a traced call. */
#include "interpose.h"
#include "sample.h"

/* Programs that were linked before these came into libc itself ask for an older version. */
#ifdef INSTR_STATIC
#define ALSO_IN(glibc_version, name)
#else
#define ALSO_IN(glibc_version, name)                                                         \
    EXPORTED __typeof__(__wrap_##name) __old_##name __attribute__((alias("__wrap_" #name))); \
    __asm__(".symver __old_" #name ", " #name "@GLIBC_" glibc_version);
#endif

/* Tail calls, which leave no frame of ours under the thread's own. */
static void *run_posix_thread(void *sampler)
{
    struct thread_start start = sampler_adopt(sampler);
    return start.posix(start.argument);
}

static int run_c11_thread(void *sampler)
{
    struct thread_start start = sampler_adopt(sampler);
    return start.c11(start.argument);
}

INTERPOSE("2.34", int, pthread_create,
          (pthread_t * thread, const pthread_attr_t *attributes, void *(*routine)(void *),
           void *argument))
{
    struct sampler *sampler =
        sampler_new((struct thread_start){.posix = routine, .argument = argument});
    if (!sampler)
        return REAL(pthread_create)(thread, attributes, routine, argument);
    int error = REAL(pthread_create)(thread, attributes, run_posix_thread, sampler);
    if (error)
        sampler_free(sampler);
    return error;
}
ALSO_IN(FIRST_GLIBC, pthread_create)

INTERPOSE("2.34", int, thrd_create, (pthread_t * thread, int (*routine)(void *), void *argument))
{
    struct sampler *sampler =
        sampler_new((struct thread_start){.c11 = routine, .argument = argument});
    if (!sampler)
        return REAL(thrd_create)(thread, routine, argument);
    int result = REAL(thrd_create)(thread, run_c11_thread, sampler);
    if (result)
        sampler_free(sampler);
    return result;
}

/* The first call installs glibc's handler for the signal that we share with it. */
INTERPOSE("2.34", int, pthread_cancel, (pthread_t thread))
{
    int error = REAL(pthread_cancel)(thread);
    sample_after_cancel();
    return error;
}
ALSO_IN(FIRST_GLIBC, pthread_cancel)
