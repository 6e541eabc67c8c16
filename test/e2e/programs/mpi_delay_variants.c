/* As mpi_delays.c, with the rarer calls, and in a communicator that reverses the ranks. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static int rank, word, words[2], which[2];
static MPI_Comm reversed;
static MPI_Request requests[2];
static MPI_Status statuses[2];

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void send_word(int tag)
{
    MPI_Send(&word, 1, MPI_INT, 1, tag, reversed);
}

static void probe(void)
{
    if (rank)
        return send_word(1);
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, statuses);
    MPI_Recv(&word, 1, MPI_INT, 0, 1, reversed, statuses);
}

static void matched_probe(void)
{
    MPI_Message message;
    if (rank)
        return send_word(2);
    MPI_Mprobe(MPI_ANY_SOURCE, 2, reversed, &message, statuses);
    MPI_Mrecv(&word, 1, MPI_INT, &message, statuses);
}

static void any_and_cancel(void)
{
    if (rank)
        return send_word(3);
    MPI_Irecv(words, 1, MPI_INT, MPI_ANY_SOURCE, 99, reversed, &requests[0]);
    MPI_Irecv(&word, 1, MPI_INT, 0, 3, reversed, &requests[1]);
    MPI_Waitany(2, requests, which, statuses);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], statuses);
}

static void persistent_receive(void)
{
    if (rank)
        return send_word(4);
    MPI_Recv_init(words, 1, MPI_INT, 0, MPI_ANY_TAG, reversed, requests);
    MPI_Startall(1, requests);
    MPI_Waitsome(1, requests, &word, which, statuses);
    MPI_Request_free(requests);
}

static void persistent_send(void)
{
    if (rank)
        return (void)MPI_Recv(&word, 1, MPI_INT, 1, 5, reversed, statuses);
    MPI_Ssend_init(&word, 1, MPI_INT, 0, 5, reversed, requests);
    MPI_Start(requests);
    MPI_Wait(requests, statuses);
    MPI_Request_free(requests);
}

static void swap(void)
{
    MPI_Sendrecv_replace(&word, 1, MPI_INT, rank, 6, rank, 6, reversed, statuses);
}

static void two_collectives(void)
{
    MPI_Ibarrier(MPI_COMM_WORLD, &requests[0]);
    MPI_Iallreduce(&rank, &word, 1, MPI_INT, MPI_SUM, reversed, &requests[1]);
    MPI_Waitall(2, requests, statuses);
}

static void broadcast(void)
{
    MPI_Ibcast(&word, 1, MPI_INT, 0, reversed, requests);
    MPI_Wait(requests, statuses);
}

static void duplicate(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(reversed, &copy);
    MPI_Comm_set_name(copy, "copy");
    MPI_Sendrecv(&rank, 1, MPI_INT, rank, 6, &word, 1, MPI_INT, rank, 6, copy, statuses);
    MPI_Comm_free(&copy);
}

static void plant(const char *name, void (*step)(void))
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank)
        usleep(300000);
    double own = now(), began[2];
    step();
    MPI_Gather(&own, 1, MPI_DOUBLE, began, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    if (!rank)
        printf("%s %.0f\n", name, began[1] - began[0]);
}

#define PLANT(step) plant(#step, step)

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm_set_name(reversed, "reversed");
    PLANT(probe);
    PLANT(matched_probe);
    PLANT(any_and_cancel);
    PLANT(persistent_receive);
    PLANT(persistent_send);
    PLANT(swap);
    PLANT(two_collectives);
    PLANT(broadcast);
    PLANT(duplicate);
    MPI_Finalize();
}
