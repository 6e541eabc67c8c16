/*
 * usage: counted COUNTERS THREADS [exit MICROSECONDS]
 * Threads call traced functions for ever, and count the calls in a mapped file.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static volatile long *counters;
#define STEP(n) static void step##n(void) { counters[n * 16]++; }
STEP(0) STEP(1) STEP(2) STEP(3)
static void (*const steps[])(void) = {step0, step1, step2, step3};

static void *spin(void *index) { for (;;) steps[(long)index](); }

int main(int argc, char **argv)
{
    int fd = open(argv[1], O_RDWR | O_CREAT | O_TRUNC, 0600);
    if (ftruncate(fd, 4096)) return 1;
    counters = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    puts("ready");
    fflush(stdout);
    pthread_t thread;
    for (long i = 0; i < atoi(argv[2]); i++) pthread_create(&thread, NULL, spin, (void *)i);
    if (argc > 4) { usleep(atoi(argv[4])); exit(0); }
    for (;;) pause();
}
