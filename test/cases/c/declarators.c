// Odd ways to declare a function, and braces that are no function's.
// flags: -std=gnu11
// calls: pick 1
// calls: row 1
// calls: pair 1
// calls: parenthesised 1
// calls: caf* 1
// calls: dollar$ 1
// calls: variadic 1
// calls: by_size 1
// calls: quiet 0
// calls: target 1
// rows: * 11
#include <stdarg.h>
#include <stdio.h>
#undef linux
static int one(void) { return 1; }
static int (*pick(int linux))(void) { return linux ? one : 0; }
static int (*row(void))[2] { static int r[2] = {3, 4}; return &r; }
static struct two { int a, b; } pair(void) { return (struct two){5, 6}; }
static int (parenthesised)(void) { return '{' + sizeof "}"; }
static int café(void) { return ({ int x = 7; x; }); }
static int dollar$(void) { switch (8) { case 8: { return 8; } } return 0; }
static int variadic(int n, ...) { va_list l; va_start(l, n); n = va_arg(l, int); va_end(l); return n; }
static int by_size(int n, int a[static n]) { return a[n - 1]; }
static int quiet(void) __attribute__((__no_instrument_function__));
static int quiet(void) { return 9; }
static int target(int naked, int interrupt) { return naked + interrupt; }
int main(void) {
    printf("%d %d %d %d %d\n", pick(1)(), (*row())[1], pair().b, parenthesised(), café());
    printf("%d %d %d %d %d\n", dollar$(), variadic(1, 2), by_size(2, (int[]){1, 2}), quiet(), target(1, 2));
}
