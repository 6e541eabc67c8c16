/* Heat spreads along a rod that is cut among the ranks, unevenly. docs/waits.md finds the fault. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CELLS = 500000,
    STEPS = 8,
    SWEEPS = 8, /* in each step */
};

static int rank, size;

static void exchange_edges(double *rod, int cells)
{
    int left = rank ? rank - 1 : MPI_PROC_NULL, right = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(&rod[1], 1, MPI_DOUBLE, left, 0, &rod[cells + 1], 1, MPI_DOUBLE, right, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&rod[cells], 1, MPI_DOUBLE, right, 1, &rod[0], 1, MPI_DOUBLE, left, 1,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void relax(double *rod, int cells)
{
    double before = rod[0];
    for (int i = 1; i <= cells; i++) {
        double own = rod[i];
        rod[i] = (before + 2 * own + rod[i + 1]) / 4;
        before = own;
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int cells = rank == size - 1 ? 10 * CELLS : CELLS; /* the planted imbalance */
    double *rod = calloc((size_t)cells + 2, sizeof *rod);
    if (!rod)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    rod[0] = rank ? 0 : 100;
    for (int step = 0; step < STEPS; step++) {
        for (int sweep = 0; sweep < SWEEPS; sweep++)
            relax(rod, cells);
        exchange_edges(rod, cells);
    }
    if (!rank)
        printf("next to the flame: %.1f degrees\n", rod[1]);
    free(rod);
    return MPI_Finalize();
}
