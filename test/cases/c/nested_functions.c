// libclang rejects gcc's nested functions and other extensions; every function is still traced.
// only: gcc
// path: main;outer;add 3
// path: main;outer;old_style 1
// calls: odd_struct 1
// calls: half 1
// calls: after 1
#include <stdio.h>
static int outer(int n) {
    int sum = 0;
    void add(int x) { sum += x; }
    int old_style(a, b) int a; char *b; { return a + *b; }
    for (int i = 0; i < n; i++) add(i);
    return sum + old_style(1, "a") + (struct { int x; }){2}.x;
}
static int odd_struct(int n, struct { char bytes[n]; } *p) { return p ? 0 : n; }
static _Complex _Float32 half(_Complex _Float32 x) { return x / 2; }
static int after(void) { return 1; }
int main(void) { printf("%d %d %g %d\n", outer(3), odd_struct(2, 0), (double)__real__ half(3), after()); }
