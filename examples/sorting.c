/* One function whose time depends on its arguments. See docs/arguments-and-loops.md. */
#include <stdio.h>
#include <stdlib.h>

enum method {
    INSERTION,
    LIBRARY
};

enum {
    MOST = 10000
};

static int compare(const void *left, const void *right)
{
    int a = *(const int *)left, b = *(const int *)right;
    return (a > b) - (a < b);
}

static void sort(int *numbers, int count, enum method method)
{
    if (method == LIBRARY) {
        qsort(numbers, (size_t)count, sizeof *numbers, compare);
        return;
    }
    for (int next = 1; next < count; next++) {
        int number = numbers[next], at = next;
        for (; at > 0 && numbers[at - 1] > number; at--)
            numbers[at] = numbers[at - 1];
        numbers[at] = number;
    }
}

static int *shuffled(int count)
{
    static int numbers[MOST];
    for (int i = 0; i < count; i++)
        numbers[i] = i * 7919 % count;
    return numbers;
}

int main(void)
{
    for (int count = 100; count <= MOST; count *= 10)
        sort(shuffled(count), count, INSERTION);
    for (int count = 100; count <= MOST; count *= 10)
        sort(shuffled(count), count, LIBRARY);
    puts("sorted");
    return 0;
}
