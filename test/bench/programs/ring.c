/* A ring of ranks: MESSAGES exchanges with CALLS short calls before each. */
#include <mpi.h>
#include <stdlib.h>

static volatile long sink;
__attribute__((noinline)) void step(void) { sink++; }

int main(int argc, char **argv)
{
    int rank, size, in;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (long messages = atol(argv[1]); messages--;) {
        for (long calls = atol(argv[2]); calls--;)
            step();
        MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, 0, &in, 1, MPI_INT, (rank + size - 1) % size, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
