/* What <instr.h> calls in the runtime. It is in a folder that only cc-instr shows to the compiler.
 */
#ifndef INSTR_TRACED_H
#define INSTR_TRACED_H

#ifdef __clang__
#define INSTR_ENTRY_ __attribute__((__nothrow__, __visibility__("default")))
#else
#define INSTR_ENTRY_ __attribute__((__nothrow__, __visibility__("default"), __noplt__))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A cache that is zero at load, or NULL unless the name is a literal; the name; its file and line.
 */
INSTR_ENTRY_ unsigned long __instr_scope_enter(void **, const char *, const char *, unsigned);
INSTR_ENTRY_ void __instr_scope_leave(unsigned long *);
INSTR_ENTRY_ void __instr_region_begin(void **, const char *, const char *, unsigned);
INSTR_ENTRY_ void __instr_region_end(const char *);

INSTR_ENTRY_ void __instr_event_signed(const char *, long);
INSTR_ENTRY_ void __instr_event_unsigned(const char *, unsigned long);
INSTR_ENTRY_ void __instr_event_real(const char *, double);
INSTR_ENTRY_ void __instr_counter_signed(const char *, long);
INSTR_ENTRY_ void __instr_counter_unsigned(const char *, unsigned long);
INSTR_ENTRY_ void __instr_counter_real(const char *, double);
INSTR_ENTRY_ void __instr_event_bytes(const char *, const void *, unsigned long);
INSTR_ENTRY_ void __instr_mark(const char *);

INSTR_ENTRY_ void __instr_timer_start(const char *);
INSTR_ENTRY_ void __instr_timer_stop(const char *);

INSTR_ENTRY_ void __instr_pause(void);
INSTR_ENTRY_ void __instr_resume(void);
INSTR_ENTRY_ void __instr_flush(void);
INSTR_ENTRY_ int __instr_node(void);
INSTR_ENTRY_ void __instr_thread_name(const char *);

#ifdef __cplusplus
}
#endif

#endif
