/*
 * What instrumented code calls in the runtime. The instrumentor puts these declarations in front
 * of preprocessed source, so they are valid C89 and C++11 and need no other header.
 *
 * Every function here keeps errno and is safe in any thread and in a signal handler. They may be
 * called before the runtime has started (from an ifunc resolver), and then do nothing. Such early
 * code must reach them through a pointer in data, since the PLT may not be relocated yet.
 */
#ifndef INSTR_PROBE_H
#define INSTR_PROBE_H

#ifdef __cplusplus
extern "C" {
#endif

/*
 * A site is one `unsigned` for each function or template instantiation, zero at load and written
 * by the runtime alone. A function whose site holds this value skips its probes.
 *
 * A site that is negative as an int leads to a gate: the long at that offset from the thread's
 * __instr_gates. The function takes 2^30 from it, in one instruction or else atomically, and skips
 * its probes unless the result is negative. Code may also leave that to __instr_enter.
 */
enum {
    __instr_site_off = 1
};

extern __thread char *__instr_gates __attribute__((__tls_model__("initial-exec")));

/*
 * Records a call. `where` is "LINE\tNAME\tFILE", and is read only on the first call.
 * Returns the guard for __instr_exit: 0 if nothing was recorded.
 */
unsigned __instr_enter(unsigned *site, const char *where) __attribute__((__nothrow__));

/* The same for a template instantiation. `signature` tells it from the others. */
unsigned __instr_enter_instance(unsigned *site, const char *where, const char *signature)
    __attribute__((__nothrow__));

/* Ends the call of a non-zero guard, and any deeper calls that a jump has skipped. */
void __instr_exit(unsigned guard) __attribute__((__nothrow__));

/* Where this thread stands. Take it before a call that returns twice, such as setjmp or vfork. */
unsigned long __instr_here(void) __attribute__((__nothrow__));

/*
 * Says that control is back at `place`, which ends the calls that a jump has skipped. `place` is
 * a value of __instr_here, or a guard (as in a catch block); 0 is ignored.
 */
void __instr_back_at(unsigned long place) __attribute__((__nothrow__));

#ifdef __cplusplus
}
#endif

#endif
