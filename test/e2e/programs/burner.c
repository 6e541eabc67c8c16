/* A library that is never instrumented. -DNAME renames its last function. */
#include "burn.h"

#define APART __attribute__((noinline))

APART static void heavy(void) { BURN(600); }
APART static void light(void) { BURN(200); }

void split(void)
{
    heavy();
    light();
    __asm__ volatile("");
}

#ifndef NAME
#define NAME burn
#endif
APART void NAME(long ms) { BURN(ms); }
