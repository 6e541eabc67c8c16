/* usage: arguments CALLS -- calls a short function that has a loop of one turn. */
#include <stdlib.h>

__attribute__((noinline)) long step(long x, int turns, const char *word)
{
    do
        __asm__ volatile("" : "+r"(x) : "r"(word));
    while (--turns);
    return x + 1;
}

int main(int argc, char **argv)
{
    long calls = argc == 2 ? atol(argv[1]) : 0;
    for (long i = 0; i < calls;)
        i = step(i, argc - 1, "sixteen letters.");
    return 0;
}
