/* For a program that is linked without libc. */
#pragma GCC visibility push(default)
#include "instr_arguments.h"

void __instr_argument(unsigned *site, const char *where, unsigned form, const void *value)
{
    (void)site, (void)where, (void)form, (void)value;
}

void __instr_enum_argument(unsigned *site, const char *where, unsigned form, const void *value,
                           unsigned *enumeration_site, const char *enumerations,
                           const char *signature)
{
    (void)enumeration_site, (void)enumerations, (void)signature;
    __instr_argument(site, where, form, value);
}
