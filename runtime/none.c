/* Probes that do nothing, for a program that is linked without libc. */
#pragma GCC visibility push(default) /* also silences the libraries that a feature probe loads */
#include "instr_probe.h"

__thread char *__instr_gates;

unsigned __instr_enter(unsigned *site, const char *where)
{
    (void)site, (void)where;
    return 0;
}

unsigned __instr_enter_instance(unsigned *site, const char *where, const char *signature)
{
    (void)signature;
    return __instr_enter(site, where);
}

void __instr_exit(unsigned guard)
{
    (void)guard;
}

unsigned long __instr_here(void)
{
    return 0;
}

void __instr_back_at(unsigned long place)
{
    (void)place;
}
