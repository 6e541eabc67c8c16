/* Rank 1 is late in one way after another. Rank 0 prints how long each has kept it waiting. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static int rank, word;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void dawdle(void)
{
    usleep(200000);
}

static void late_sender(void)
{
    if (rank)
        MPI_Send(&word, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
    else
        MPI_Recv(&word, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void late_receiver(void)
{
    if (rank)
        MPI_Recv(&word, 1, MPI_INT, 0, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Ssend(&word, 1, MPI_INT, 1, 2, MPI_COMM_WORLD);
}

static void late_exchange(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(&word, 1, MPI_INT, !rank, 3, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&rank, 1, MPI_INT, !rank, 3, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
}

static void late_sum(void)
{
    MPI_Allreduce(&rank, &word, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void late_root(void)
{
    MPI_Bcast(&word, 1, MPI_INT, 1, MPI_COMM_WORLD);
}

static void plant(const char *name, void (*step)(void))
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank)
        dawdle();
    double own = now(), began[2];
    step();
    MPI_Gather(&own, 1, MPI_DOUBLE, began, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    if (!rank)
        printf("%s %.0f\n", name, began[1] - began[0]);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    plant("late_sender", late_sender);
    plant("late_receiver", late_receiver);
    plant("late_exchange", late_exchange);
    plant("late_sum", late_sum);
    plant("late_root", late_root);
    MPI_Finalize();
}
