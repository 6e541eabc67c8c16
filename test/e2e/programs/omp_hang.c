/* Thread 1 never comes to the barrier. It ends the program once the others are surely there. */
#include <omp.h>
#include <signal.h>
#include <unistd.h>

static _Atomic int arriving;

static void dawdle(void)
{
    while (arriving < 2)
        usleep(1000);
    usleep(500000);
    raise(SIGKILL);
}

int main(void)
{
#pragma omp parallel num_threads(3)
    {
        if (omp_get_thread_num() == 1)
            dawdle();
        arriving++;
#pragma omp barrier
    }
}
