/* <instr.h> for a program that is linked without libc. */
#include "traced/instr_traced.h"

#define UNUSED __attribute__((unused))
#define NOTHING(name, ...)           \
    void __instr_##name(__VA_ARGS__) \
    {                                \
    }

unsigned long __instr_scope_enter(void **cache UNUSED, const char *name UNUSED,
                                  const char *file UNUSED, unsigned line UNUSED)
{
    return 0;
}

int __instr_node(void)
{
    return -1;
}

NOTHING(scope_leave, unsigned long *scope UNUSED)
NOTHING(region_begin, void **cache UNUSED, const char *name UNUSED, const char *file UNUSED,
        unsigned line UNUSED)
NOTHING(region_end, const char *name UNUSED)
NOTHING(event_signed, const char *name UNUSED, long value UNUSED)
NOTHING(event_unsigned, const char *name UNUSED, unsigned long value UNUSED)
NOTHING(event_real, const char *name UNUSED, double value UNUSED)
NOTHING(counter_signed, const char *name UNUSED, long value UNUSED)
NOTHING(counter_unsigned, const char *name UNUSED, unsigned long value UNUSED)
NOTHING(counter_real, const char *name UNUSED, double value UNUSED)
NOTHING(event_bytes, const char *name UNUSED, const void *bytes UNUSED, unsigned long size UNUSED)
NOTHING(mark, const char *text UNUSED)
NOTHING(timer_start, const char *name UNUSED)
NOTHING(timer_stop, const char *name UNUSED)
NOTHING(pause, void)
NOTHING(resume, void)
NOTHING(flush, void)
NOTHING(thread_name, const char *name UNUSED)
