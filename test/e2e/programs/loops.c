/* Every way into and out of a loop. Each calls in() inside its loops and out() outside them. */
#include <setjmp.h>
#include <stdio.h>

static int sum;
static void in(void) { sum = sum * 3 % 1001 + 1; }
static void out(void) { sum = sum * 5 % 1001 + 2; }
#define TWICE(body) for (int turn = 0; turn < 2; turn++) body
#define ONCE(body) do { body; } while (0)

int leaves(int how)
{
    for (int i = 0; i < 3; i++) {
        in();
        if (how == 0) continue;
        if (how == 1) break;
        if (how == 2) goto done;
        return 1;
    }
    out();
done:
    out();
    return 0;
}

void nested(int n)
{
    while (n--) for (int j = 0; j < 2; j++) do in(); while (0);
    out();
    do in(); while (++n < 1);out();
}

void unbraced(int n)
{
    if (n) for (int i = 0; i < 2; i++) if (i) in(); else in();
    else while (n++ < 2) in();
    if (n) TWICE(in()); else out();
    switch (n) case 1 ? 1 : 2: TWICE(switch (turn) { case 0: in(); break; default: in(); });
    out();
}

void macros(void)
{
    ONCE(out(); TWICE(in()); TWICE({ in(); }));
    do out(); while (0);
    int value = ({ int i = 0; while (i < 2) in(), i++; i; }) + 1;
    struct { int bits : 3; } local = {value ? 1 : 2};
    ({ __label__ again; for (;;) { again: in(); if (local.bits--) goto again; break; } });
    out();
}

void enters(int middle)
{
    int i = 0;
    if (middle) goto inside;
    for (; i < 2; i++) {
        in();
        if (i < 5) inside: in(); else out();
        if (middle == 2) goto second;
        if (middle == 3) goto done;
        if (middle == 4) return;
    }
    out();
    while (i++ < 4) { second: in(); }
done:
    out();
}

void duff(int count)
{
    int turns = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { in();
    case 3:      in();
    case 2:      in();
    case 1:      in();
            } while (--turns > 0);
    }
    out();
}

void computed(void)
{
    static void *const steps[] = {&&step, &&step, &&done};
    int at = 0;
    for (;;) {
        goto *steps[at++];
    step:
        in();
    }
done:
    out();
}

void assembly(void)
{
    for (;;) {
        in();
#ifdef __x86_64__
        __asm__ goto("jmp %l0" : : : : done);
#else
        __asm__ goto("b %l0" : : : : done);
#endif
    }
done:
    out();
}

static jmp_buf place;
static void jump(void) { longjmp(place, 1); }

void jumps(void)
{
    if (!setjmp(place))
        for (;;) in(), jump();
    out();
    for (volatile int i = 0; i < 2; i++) {
        if (!setjmp(place)) jump();
        in();
    }setjmp(place);
    out();
}

void pragmas(void)
{
#pragma GCC unroll 2
    for (int i = 0; i < 4; i++) in();
#ifdef __clang__
#pragma clang loop unroll(disable)
#else
#pragma GCC ivdep
#endif
    for (int i = 0; i < 4; i++) in();
    if (sum) _Pragma("GCC unroll 2") TWICE(in()); else out();
    {
#pragma STDC FP_CONTRACT OFF
        TWICE(in());
    }
    out();
}

void unsafe(int middle)
{
    if (setjmp(place)) return;
    if (middle) goto inside;
    while (middle--) { inside: out(); }
}

int main(void)
{
    for (int how = 0; how < 5; how++)
        leaves(how), enters(how), duff(how + 4);
    nested(2), unbraced(0), unbraced(1), macros(), computed(), assembly(), jumps(), pragmas();
    unsafe(1);
    printf("%d\n", sum);
}
