#include "rewriter/gate.h"

#include "instr_probe.h"
#include "instr_totals.h"

_Static_assert(__instr_site_off == 1 && INSTR_ONE_CALL == 0x40000000, "as the code below has it");

/*
 * One statement, which the inliner takes for one instruction, and whose branches fuse with their
 * tests. It reaches thread-local storage only for a site with a gate: a resolver may have none.
 * The subtraction is one instruction, so a signal handler's calls are not lost.
 */
static const char in_assembly[] =
    "__asm__ __inline__ goto(\""
    "{movslq %0, %%r11|movsxd r11, %0}; {cmp $1, %%r11|cmp r11, 1}; je .Linstr%=;"
    "{test %%r11, %%r11|test r11, r11}; jns %l1;"
    "{mov __instr_gates@GOTTPOFF(%%rip), %%r10|mov r10, qword ptr [rip + __instr_gates@GOTTPOFF]};"
    "{add %%fs:(%%r10), %%r11|add r11, qword ptr fs:[r10]};"
    "{subq $0x40000000, (%%r11)|sub qword ptr [r11], 0x40000000}; js %l1;"
    ".Linstr%=:\" : : \"m\"(*__site) : \"r10\", \"r11\", \"cc\" : __open);"
    "return 0; __open: return 1;";

static const char in_c[] =
    "int __value = (int)*__site; return __value >= 0 ? __value != 1 : "
    "__atomic_sub_fetch((long *)(__instr_gates + __value), 0x40000000, 0) < 0;";

static bool takes_assembly(const Dialect *dialect)
{
    return dialect_defines(dialect, "__x86_64__") &&
           dialect->compiler_version >= (dialect->is_clang ? 14 : 9);
}

void gate_declare(const Dialect *dialect, GString *out)
{
    if (!takes_assembly(dialect))
        g_string_append_printf(out,
                               "extern %s__thread char *__instr_gates "
                               "__attribute__((__tls_model__(\"initial-exec\")));",
                               dialect->is_cxx ? "\"C\" " : "");
}

void gate_define(const Dialect *dialect, const char *suffix, const char *attributes, GString *out)
{
    g_string_append_printf(out,
                           "static __inline__ __attribute__((%s, __no_instrument_function__)) "
                           "int __instr_is_open%s(unsigned *__site) { %s }",
                           attributes, suffix, takes_assembly(dialect) ? in_assembly : in_c);
}

void gate_append_test(Traits traits, const char *site, GString *out)
{
    g_string_append_printf(out, "__builtin_expect(__instr_is_open%s(&%s), 0)",
                           traits & TRAIT_OWN_TARGET ? "_unforced" : "", site);
}
