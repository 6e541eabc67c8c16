// Functions compiled for other processor features than the rest of the file take probes too.
// calls: scalar 1
// calls: cloned 1
// calls: declared 1
// calls: under_pragma 1
#include <stdio.h>
__attribute__((target("general-regs-only"))) static int scalar(int x) { return x + 1; }
__attribute__((target_clones("avx2", "default"))) int cloned(int x) { return x + 2; }
static int declared(int x) __attribute__((target("arch=core2")));
static int declared(int x) { return x + 3; }
#ifndef __clang__
#pragma GCC push_options
#pragma GCC target("no-sse")
#endif
static int under_pragma(int x) { return x + 4; }
#ifndef __clang__
#pragma GCC pop_options
#endif
int main(void) { printf("%d\n", scalar(1) + cloned(1) + declared(1) + under_pragma(1)); }
