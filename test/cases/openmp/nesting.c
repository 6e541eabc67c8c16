// flags: -fopenmp -Wall
// calls: omp for nesting.c:26 8
// calls: omp barrier nesting.c:26 8
// calls: omp barrier nesting.c:50 0
// calls: omp single nesting.c:54 1
// calls: omp barrier nesting.c:54 3
// calls: omp barrier nesting.c:53 3
// calls: omp critical nesting.c:57 3
// calls: omp master nesting.c:59 1
// calls: omp parallel nesting.c:128 4
// calls: omp task nesting.c:36 20
// calls: omp taskwait nesting.c:39 20
// calls: omp * nesting.c:70 0
// calls: omp * nesting.c:72 0
// calls: omp * nesting.c:135 0
// calls: omp * nesting.c:138 0
// calls: omp * nesting.c:139 0
// calls: omp barrier nesting.c:89 4
#include <omp.h>
#include <stdio.h>

static int total;

static void orphan(void)
{
#pragma omp for reduction(+ : total)
    for (int i = 0; i < 10; i++)
        total += i;
}

static int fibonacci(int n)
{
    int first, second;
    if (n < 2)
        return n;
#pragma omp task default(none) shared(first) firstprivate(n)
    first = fibonacci(n - 1);
    second = fibonacci(n - 2);
#pragma omp taskwait
    return first + second;
}

static void in_one_team(void)
{
    int copies = 0, count = 0, cells[6] = {0};
#pragma omp parallel default(none) shared(count, cells, total) reduction(+ : copies) num_threads(3)
    {
        int copied = 0;
        orphan();
#pragma omp for nowait
        for (int i = 0; i < 6; i++)
            cells[i] = i;
#pragma omp barrier
#pragma omp single copyprivate(copied)
        copied = cells[5];
        copies += copied;
#pragma omp critical(counting)
        count++;
#pragma omp master
        total++;
#pragma omp barrier
#pragma omp single
#pragma omp taskgroup
#pragma omp taskloop default(none) shared(count) num_tasks(2)
        for (int i = 0; i < 4; i++)
#pragma omp critical(counting)
            count += fibonacci(1);
#pragma omp single
        {
#pragma omp task untied
            {
#pragma omp taskwait
                count += fibonacci(7);
            }
        }
    }
    printf("%d %d %d\n", copies, count, total);
}

static void statements(int yes)
{
    int count = 0;
    // clang-format off
    if (!yes)
#pragma omp parallel num_threads(2)
        count = -1;
    else
        for (int round = 0; round < 2; round++)
#pragma omp parallel num_threads(2)
#pragma omp for reduction(+ : count)
            for (int i = 0; i < 4; i++)
                if (i == 1) continue; else count++;
    switch (yes) {
    case 0:
        goto later;
#pragma omp parallel num_threads(2) reduction(+ : count)
        do count++; while (0);
    case 1:
#pragma omp parallel num_threads(2) reduction(+ : count)
        { again: if (++count < 3) goto again; }
    later:
#pragma omp parallel num_threads(1)
        ;
    }
    // clang-format on
    printf("%d\n", count);
}

#pragma omp declare target
static int on_device(void)
{
    int sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(2)
    for (int i = 0; i < 4; i++)
        sum += i;
    return sum;
}
#pragma omp end declare target

int main(void)
{
    int sum = 0;
    orphan();
    in_one_team();
    statements(1);
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
    {
#pragma omp critical
        sum += omp_get_level();
    }
#pragma omp parallel num_threads(4)
    orphan();
#pragma omp target teams distribute parallel for reduction(+ : sum) map(tofrom : sum)
    for (int i = 0; i < 4; i++)
        sum += i;
#pragma omp target map(tofrom : sum)
#pragma omp parallel num_threads(1)
    sum += on_device();
#pragma omp parallel master num_threads(2)
    sum++;
#pragma omp parallel num_threads(2)
#pragma omp loop bind(parallel)
    for (int i = 0; i < 1; i++)
        sum++;
    printf("%d %d\n", sum, total);
}
