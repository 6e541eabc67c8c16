/* `watched WHAT TIMES` repeats one operation, and prints the nanoseconds that each took. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void *volatile block;

__attribute__((noinline)) static void *call(void *argument)
{
    return block = argument;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    /* libc takes short cuts in a process that has never had a second thread. */
    pthread_t thread;
    pthread_create(&thread, NULL, call, NULL);
    pthread_join(thread, NULL);
    block = malloc(1 << 20);

    long times = atol(argv[2]), left = times;
    int fd = open("/dev/zero", O_RDONLY);
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (strcmp(argv[1], "locks") == 0)
        while (left--)
            pthread_mutex_lock(&mutex), pthread_mutex_unlock(&mutex);
    else if (strcmp(argv[1], "memory") == 0)
        while (left--)
            free(block = malloc(64));
    else if (strcmp(argv[1], "io") == 0)
        while (left-- && read(fd, &end, sizeof end) > 0) {}
    else
        while (left--)
            call(NULL);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%f\n", ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / times);
}
