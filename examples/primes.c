/* Four threads count primes, each in its own range. The last has the most work. */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    THREADS = 4,
    NUMBERS_PER_THREAD = 20000
};

struct range {
    long first;
    long primes;
};

static bool is_prime(long number)
{
    for (long divisor = 2; divisor <= number / 2; divisor++)
        if (number % divisor == 0)
            return false;
    return number > 1;
}

static void *count_primes(void *argument)
{
    struct range *range = argument;
    for (long i = 0; i < NUMBERS_PER_THREAD; i++)
        range->primes += is_prime(range->first + i);
    return NULL;
}

static long wait_for_results(const pthread_t *threads, const struct range *ranges)
{
    long primes = 0;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        primes += ranges[i].primes;
    }
    return primes;
}

int main(void)
{
    pthread_t threads[THREADS];
    struct range ranges[THREADS];
    for (int i = 0; i < THREADS; i++) {
        ranges[i] = (struct range){.first = (long)i * NUMBERS_PER_THREAD};
        if (pthread_create(&threads[i], NULL, count_primes, &ranges[i]) != 0)
            return 1;
    }
    printf("%ld primes below %d\n", wait_for_results(threads, ranges),
           THREADS * NUMBERS_PER_THREAD);
    return 0;
}
