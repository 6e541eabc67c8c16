#include <setjmp.h>

static jmp_buf target;
void protect(void (*body)(void)) { if (!setjmp(target)) body(); }
void fail(void) { longjmp(target, 1); }
