/* Makes MPI calls that never wait, so that all that is added shows. Prints CPU time per call. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum { ROUNDS = 300000 };

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

int main(int argc, char **argv)
{
    int out = 0, in, flag, level, calls = 1;
    MPI_Request requests[2];
    MPI_Comm comm = MPI_COMM_WORLD;
    char option = argc > 2 ? argv[2][0] : 0;
    MPI_Init_thread(&argc, &argv, option == 'm' ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    if (option == 'd')
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    char what = argv[1][0];
    double start = cpu_ns();
    for (int i = 0; i < ROUNDS; i++) {
        if (what == 'b') {
            MPI_Send(&out, 1, MPI_INT, 0, 1, comm);
            MPI_Recv(&in, 1, MPI_INT, 0, 1, comm, MPI_STATUS_IGNORE);
            calls = 2;
        } else if (what == 'n' || what == 'w') {
            MPI_Irecv(&in, 1, MPI_INT, what == 'w' ? MPI_ANY_SOURCE : 0, 1, comm, &requests[0]);
            MPI_Isend(&out, 1, MPI_INT, 0, 1, comm, &requests[1]);
            MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
            calls = 3;
        } else if (what == 'e') {
            MPI_Sendrecv(&out, 1, MPI_INT, 0, 1, &in, 1, MPI_INT, 0, 1, comm, MPI_STATUS_IGNORE);
        } else if (what == 'c') {
            MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, comm);
        } else {
            MPI_Iprobe(0, 1, comm, &flag, MPI_STATUS_IGNORE);
        }
    }
    printf("%f\n", (cpu_ns() - start) / ROUNDS / calls);
    return MPI_Finalize();
}
