/*
 * The libc functions that the runtime stands in front of. The shared runtime exports each under
 * its own name. The static one defines __wrap_NAME, so a static link needs --wrap=NAME for each.
 */
#ifndef INSTR_INTERPOSED_H
#define INSTR_INTERPOSED_H

/* clang-format off */
#define INSTR_INTERPOSED(X) \
    X(sigaction) X(sigaltstack) X(signal) X(__sysv_signal) X(sysv_signal) X(bsd_signal) \
    X(ssignal) X(sigset) \
    X(swapcontext) X(_setjmp) X(__sigsetjmp) \
    X(longjmp) X(_longjmp) X(siglongjmp) X(__longjmp_chk) \
    X(_exit) X(_Exit) X(quick_exit) X(daemon) X(_Fork) \
    X(execve) X(execv) X(execvp) X(execvpe) X(execl) X(execlp) X(execle) X(fexecve) \
    X(posix_spawn) X(posix_spawnp) \
    X(pthread_create) X(thrd_create) X(pthread_cancel) \
    X(setuid) X(seteuid) X(setreuid) X(setresuid) X(chroot) \
    X(close) X(close_range) X(closefrom) X(dup2) X(dup3)
/* clang-format on */

/* Those that INSTR_EVENTS can have watched. */
#define INSTR_WATCHED(X)
#define INSTR_WATCHED_IF_LINKED(X)

#endif
