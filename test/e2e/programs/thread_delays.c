/* Thread 1 is late in one way after another. Thread 0 prints how long each has kept it waiting. */
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static pthread_barrier_t barrier;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static double began[3][2];

static void at_omp_barrier(void)
{
#pragma omp barrier
}

static void at_pthread_barrier(void)
{
    pthread_barrier_wait(&barrier);
}

static void at_mutex(void)
{
    if (!omp_get_thread_num())
        pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

static void plant(double *times, void (*step)(void))
{
    if (omp_get_thread_num())
        usleep(200000);
    times[omp_get_thread_num()] = omp_get_wtime();
    step();
}

int main(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num())
            pthread_mutex_lock(&mutex);
        plant(began[0], at_omp_barrier);
        plant(began[1], at_pthread_barrier);
        plant(began[2], at_mutex);
    }
    const char *names[] = {"at_omp_barrier", "at_pthread_barrier", "at_mutex"};
    for (int i = 0; i < 3; i++)
        printf("%s %.0f\n", names[i], (began[i][1] - began[i][0]) * 1e9);
}
