// Every way to call setjmp keeps its value and closes the skipped calls, also in an untraced function.
// flags: -Wall -Wextra
// path: main;forms;leap 4
// path: main;forms;landed 4
// path: main;leap 1
// path: main;landed 1
// calls: other 1
#include <setjmp.h>
#include <stdio.h>
static jmp_buf plain;
static sigjmp_buf masked;
static void *builtin[5];
static __attribute__((noinline)) void leap(int how) {
    if (how == 0) longjmp(plain, 7);
    if (how == 1) siglongjmp(masked, 8);
    __builtin_longjmp(builtin, 1);
}
static void landed(int value) { printf("%d\n", value); }
static void forms(void) {
    switch (setjmp(plain)) { case 0: leap(0); break; case 7: landed(7); }
    while (sigsetjmp(masked, 1) != 8) leap(1);
    landed(8);
    if (__builtin_setjmp(builtin)) landed(1); else leap(2);
    { if ((setjmp)(plain)) goto back; }
    leap(0);
back:
    landed(0);
}
__attribute__((no_instrument_function)) static void untraced(void) { if (setjmp(plain)) landed(2); else leap(0); }
static const char *other(void) { return "not a context"; }
int main(void) {
    struct { const char *(*vfork)(void); } table = {other};
    forms();
    untraced();
    puts(table.vfork());
}
