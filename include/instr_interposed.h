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

/*
 * Those that INSTR_EVENTS can have watched. The shared runtime does not export them. A static link
 * needs --wrap=NAME, and -u NAME so that it still takes each from the first archive that has it.
 */
#define INSTR_WATCHED_LOCKS(X) \
    X(pthread_mutex_lock) X(pthread_mutex_timedlock) X(pthread_mutex_clocklock) \
    X(pthread_mutex_unlock) X(mtx_lock) X(mtx_timedlock) X(mtx_unlock) \
    X(pthread_rwlock_rdlock) X(pthread_rwlock_timedrdlock) X(pthread_rwlock_clockrdlock) \
    X(pthread_rwlock_wrlock) X(pthread_rwlock_timedwrlock) X(pthread_rwlock_clockwrlock) \
    X(pthread_rwlock_unlock) \
    X(pthread_cond_wait) X(pthread_cond_timedwait) X(pthread_cond_clockwait) \
    X(pthread_cond_signal) X(pthread_cond_broadcast) \
    X(cnd_wait) X(cnd_timedwait) X(cnd_signal) X(cnd_broadcast) \
    X(pthread_barrier_wait) X(sem_wait) X(sem_timedwait) X(sem_clockwait) X(sem_post) \
    X(pthread_join) X(pthread_timedjoin_np) X(pthread_clockjoin_np) X(thrd_join)
#define INSTR_WATCHED_IO(X) \
    X(read) X(pread) X(pread64) X(readv) X(preadv) X(preadv64) X(preadv2) X(preadv64v2) \
    X(__read_chk) X(__pread_chk) X(__pread64_chk) \
    X(write) X(pwrite) X(pwrite64) X(writev) X(pwritev) X(pwritev64) X(pwritev2) X(pwritev64v2) \
    X(recv) X(recvfrom) X(recvmsg) X(recvmmsg) X(__recv_chk) X(__recvfrom_chk) \
    X(send) X(sendto) X(sendmsg) X(sendmmsg) \
    X(sendfile) X(sendfile64) X(copy_file_range) X(splice) X(fsync) X(fdatasync) \
    X(open) X(open64) X(openat) X(openat64) X(creat) X(creat64) \
    X(__open_2) X(__open64_2) X(__openat_2) X(__openat64_2) \
    X(fopen) X(fopen64) X(freopen) X(freopen64)
#define INSTR_WATCHED_MEMORY(X) X(malloc) X(calloc) X(realloc) X(free)
#define INSTR_WATCHED(X) INSTR_WATCHED_LOCKS(X) INSTR_WATCHED_IO(X) INSTR_WATCHED_MEMORY(X)
/* A program's own allocator may lack these, so the static runtime defines them, weakly. */
#define INSTR_WATCHED_IF_LINKED(X) \
    X(aligned_alloc) X(posix_memalign) X(memalign) X(valloc) X(pvalloc)
/* clang-format on */

#endif
