/*
 * Time that calls alone cannot explain: most of it is spent inside libc.
 *
 *     cc-instr -O2 -g sampling.c -o sampling
 *     instr run --sample 1000 -- ./sampling
 *     instr report
 *
 * The last two lines also work if it is built with plain cc.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORDS = 400000,
    WORD_SIZE = 24,
};

static char words[WORDS][WORD_SIZE];

static void invent_words(void)
{
    for (int i = 0; i < WORDS; i++)
        snprintf(words[i], WORD_SIZE, "%.12f", drand48());
}

static void sort_words(void)
{
    qsort(words, WORDS, WORD_SIZE, (int (*)(const void *, const void *))strcmp);
}

int main(void)
{
    invent_words();
    sort_words();
    printf("from %s to %s\n", words[0], words[WORDS - 1]);
    return 0;
}
