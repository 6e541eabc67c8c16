/* A row of ranks that swap their edges at each step. Rank 2 has more to do than the others. */
#include <mpi.h>
#include <time.h>

enum {
    STEPS = 6,
    EDGE = 512,
};

static int rank, ranks;

static inline __attribute__((no_instrument_function)) void take(long microseconds)
{
    nanosleep(&(struct timespec){0, 1000 * microseconds}, NULL);
}

static void assemble(void)
{
    take(2500);
}

static void smooth(int level)
{
    take((rank == 2 ? 5200 : 2000 + 250 * rank) >> level);
}

static void solve(int level)
{
    smooth(level);
    if (level < 2)
        solve(level + 1);
}

static void swap_edges(void)
{
    static double out[EDGE], in[EDGE];
    int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int right = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    MPI_Request sends[2];
    MPI_Isend(out, EDGE / 2, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &sends[0]);
    MPI_Isend(out, EDGE / 4, MPI_DOUBLE, left, 2, MPI_COMM_WORLD, &sends[1]);
    MPI_Recv(in, EDGE, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(in, EDGE, MPI_DOUBLE, right, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
}

static void time_step(void)
{
    assemble();
    solve(0);
    swap_edges();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int step = 0; step < STEPS; step++)
        time_step();
    MPI_Finalize();
    return 0;
}
