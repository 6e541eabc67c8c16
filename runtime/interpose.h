/*
 * Standing in front of libc. INTERPOSE defines our version of a function, and REAL is the next.
 *
 * The shared runtime exports the name twice. Under libc's symbol version it catches the calls of
 * every library, provided that it is loaded before libc. Under our own version it catches those
 * of instrumented code even when it is not, as in a host that is not instrumented.
 * The static runtime uses the linker's --wrap.
 */
#ifndef RUNTIME_INTERPOSE_H
#define RUNTIME_INTERPOSE_H

#include "instr_interposed.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

/* The symbol version of a function that glibc added in `version`, before it came to AArch64. */
#ifdef __x86_64__
#define EARLY_GLIBC(version) version
#else
#define EARLY_GLIBC(version) "2.17"
#endif
#define FIRST_GLIBC EARLY_GLIBC("2.2.5")

/* What longjmp becomes under _FORTIFY_SOURCE. */
extern __typeof__(longjmp) __longjmp_chk;

/* Only older standards declare it. */
extern __typeof__(signal) bsd_signal;

/* Our threads.h hides the standard one. */
extern int thrd_create(pthread_t *thread, int (*routine)(void *), void *argument);

struct real_functions {
#define REAL_FIELD(name) __typeof__(name) *(name);
    INSTR_INTERPOSED(REAL_FIELD)
    REAL_FIELD(clock_gettime)
};

const struct real_functions *real_functions(void);
#define REAL(name) (real_functions()->name)

/* False if it may have come with dlopen, into a program that is already under way. */
bool loaded_at_start(void);
/* Whether the calls of code that is not instrumented reach us too. */
bool interposed_everywhere(void);

#ifdef INSTR_STATIC
#define INTERPOSE(glibc_version, type, name, parameters) EXPORTED type __wrap_##name parameters
#else
#define INTERPOSE(glibc_version, type, name, parameters)                            \
    EXPORTED type __also_##name parameters __attribute__((alias("__wrap_" #name))); \
    __asm__(".symver __wrap_" #name ", " #name "@@INSTR_0");                        \
    __asm__(".symver __also_" #name ", " #name "@GLIBC_" glibc_version);            \
    EXPORTED type __wrap_##name parameters
#endif

#endif
