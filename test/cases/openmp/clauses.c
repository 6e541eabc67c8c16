// flags: -fopenmp -Wall -lm
// calls: omp parallel clauses.c:43 3
// calls: omp for clauses.c:43 3
// calls: omp barrier clauses.c:43 3
// calls: omp for clauses.c:47 6
// calls: omp ordered clauses.c:60 8
// calls: omp ordered wait clauses.c:60 8
// calls: omp parallel clauses.c:69 1
// calls: omp for clauses.c:115 3
// calls: omp sections clauses.c:94 3
// calls: omp section clauses.c:97 1
// calls: omp barrier clauses.c:118 0
// calls: omp parallel clauses.c:118 1
// path: main;privates;omp parallel *;omp for *;change_global 3
#include <omp.h>
#include <stdio.h>

#define PRAGMA(text) _Pragma(#text)
#define EACH(kind, sum) PRAGMA(omp parallel for schedule(kind, 2) reduction(+ : sum))

int global = 5, bounds, conditions, own = 1;
#pragma omp threadprivate(own)

static int bound(void)
{
    __atomic_add_fetch(&bounds, 1, __ATOMIC_RELAXED);
    return 12;
}

static int condition(void)
{
    return ++conditions;
}

static void change_global(void)
{
    __atomic_store_n(&global, 6, __ATOMIC_RELAXED);
}

static void schedules(void)
{
    int sum = 0, owners[9], i, j;
#pragma omp parallel for schedule(static)
    for (i = 0; i < 9; i++)
        owners[i] = omp_get_thread_num();
    // clang-format off
    EACH(dynamic, sum) for (i = 0; i < 9; i++) sum += i; EACH(guided, sum) for (i = 9; i > 0; i--) sum++;
    // clang-format on
#pragma omp parallel for schedule(runtime), reduction(+ : sum), collapse(2) lastprivate(i, j)
    for (i = 0; i < 4; i++)
        for (j = 0; j < 5; j++)
            sum += i * j;
    printf("%d %d %d %d%d%d\n", sum, i, j, owners[2], owners[3], owners[8]);
#pragma omp parallel for schedule(auto) reduction(max : sum) if (condition())
    for (i = 0; i < bound(); i++)
        sum = sum > 100 * i ? sum : 100 * i;
    printf("%d %d %d\n", sum, bounds, conditions);
#pragma omp parallel for ordered schedule(monotonic : dynamic)
    for (i = 0; i < 8; i++)
#pragma omp ordered
        printf("%d ", i);
    int chain[9] = {1};
#pragma omp parallel for ordered(1) schedule(static, 1)
    for (i = 1; i < 9; i++) {
#pragma omp ordered depend(sink : i - 1)
        chain[i] = 2 * chain[i - 1];
#pragma omp ordered depend(source)
    }
#pragma omp parallel for if (parallel : sum < 0)
    for (i = 0; i < 2; i++)
        printf("%d %d\n", omp_get_num_threads(), chain[8]);
}

static void privates(void)
{
    int both = 7, last = 0, scratch = 1, step = 0, sum = 0, bins[3] = {0};
#pragma omp parallel for default(none) firstprivate(both) lastprivate(both, last) private(scratch) \
    linear(step : 2) reduction(+ : bins[ : 3])
    for (int i = 0; i < 9; i++) {
        scratch = i;
        both += scratch;
        last = step;
        step += 2;
        bins[i % 3] += i;
    }
    own = 4;
#pragma omp parallel for firstprivate(global) copyin(own) reduction(+ : sum) proc_bind(close)
    for (int i = 0; i < 9; i++)
        sum += global + own;
#pragma omp parallel for
    for (int i = 0; i < 9; i++)
        change_global();
    printf("%d %d %d %d %d %d\n", both, last, scratch, step, sum, bins[2]);
#pragma omp parallel sections reduction(+ : sum) lastprivate(last)
    {
        sum += 1;
#pragma omp section
        sum += 2;
#pragma omp section
        {
            last = 3;
        }
    }
    printf("%d %d\n", sum, last);
}

static void vectors(void)
{
    _Alignas(32) float values[96];
    float sum = 0;
    int i, total = 0, sums[8];
#pragma omp simd
    for (i = 0; i < 96; i++)
        values[i] = i;
#pragma omp parallel for simd reduction(+ : sum) simdlen(4) aligned(values : 32) if (i > 1)
    for (i = 0; i < 96; i++)
        sum += values[i];
#pragma omp parallel for reduction(inscan, + : total)
    for (int j = 0; j < 8; j++) {
        total += j;
#pragma omp scan inclusive(total)
        sums[j] = total;
    }
    printf("%g %d %d\n", sum, i, sums[5]);
}

int main(void)
{
    omp_set_num_threads(3);
    schedules();
    privates();
    vectors();
}
