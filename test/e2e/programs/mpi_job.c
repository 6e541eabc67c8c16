/*
 * Uses MPI in every way that Instr follows, in the parts that the arguments name. No two sends have
 * the same size, so a test can tell a wrong pair.
 */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d\n", __LINE__), abort()))

enum { ROOM = 1 << 16, MANY = 40 };

static int rank, ranks, next_size;
static char out[ROOM], in[MANY][ROOM];
static char **arguments;

static int fresh(void)
{
    return __atomic_add_fetch(&next_size, 1, __ATOMIC_RELAXED) * ranks + rank;
}

static void send_to(int peer, int tag, MPI_Comm comm)
{
    MPI_Send(out, fresh(), MPI_CHAR, peer, tag, comm);
}

static void receive_from(int peer, int tag, MPI_Comm comm)
{
    MPI_Recv(in[0], ROOM, MPI_CHAR, peer, tag, comm, MPI_STATUS_IGNORE);
}

static void post(int slot, int peer, int tag, MPI_Request *requests)
{
    MPI_Irecv(in[slot], ROOM, MPI_CHAR, peer, tag, WORLD, &requests[slot]);
}

static void ring_in(MPI_Comm comm)
{
    int own, size;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    MPI_Sendrecv(out, fresh(), MPI_CHAR, (own + 1) % size, 7, in[0], ROOM, MPI_CHAR,
                 MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
}

static void ring(void)
{
    ring_in(WORLD);
    MPI_Barrier(WORLD);
}

static void many_rings(void)
{
    for (int i = 0; i < 30000; i++) {
        next_size %= 97;
        ring_in(WORLD);
    }
}

static void send_modes(void)
{
    static char attached[4 * ROOM];
    MPI_Request requests[8];
    void *detached;
    int size;
    for (int i = 0; rank == 1 && i < 8; i++)
        post(i, 0, 1, requests);
    MPI_Barrier(WORLD);
    if (rank == 0) {
        MPI_Buffer_attach(attached, sizeof attached);
        MPI_Send(out, fresh(), MPI_CHAR, 1, 1, WORLD);
        MPI_Ssend(out, fresh(), MPI_CHAR, 1, 1, WORLD);
        MPI_Bsend(out, fresh(), MPI_CHAR, 1, 1, WORLD);
        MPI_Rsend(out, fresh(), MPI_CHAR, 1, 1, WORLD);
        MPI_Isend(out, fresh(), MPI_CHAR, 1, 1, WORLD, &requests[0]);
        MPI_Issend(out, fresh(), MPI_CHAR, 1, 1, WORLD, &requests[1]);
        MPI_Ibsend(out, fresh(), MPI_CHAR, 1, 1, WORLD, &requests[2]);
        MPI_Irsend(out, fresh(), MPI_CHAR, 1, 1, WORLD, &requests[3]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        MPI_Buffer_detach(&detached, &size);
    }
    for (int i = 8; rank == 1 && i--;)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

static void complete_all(int how, MPI_Request *requests)
{
    int indices[MANY], count, is_done;
    MPI_Status statuses[MANY];
    for (int left = MANY; left; left -= count) {
        count = 1;
        switch (how) {
        case 0: MPI_Wait(&requests[left - 1], statuses); break;
        case 1: MPI_Test(&requests[left - 1], &count, MPI_STATUS_IGNORE); break;
        case 2: MPI_Waitany(MANY, requests, indices, MPI_STATUS_IGNORE); break;
        case 3: MPI_Testany(MANY, requests, indices, &count, statuses); break;
        case 4: MPI_Waitsome(MANY, requests, &count, indices, MPI_STATUSES_IGNORE); break;
        case 5: MPI_Testsome(MANY, requests, &count, indices, statuses); break;
        case 6: MPI_Waitall(count = MANY, requests, statuses); break;
        case 7:
            MPI_Testall(MANY, requests, &is_done, MPI_STATUSES_IGNORE);
            count = is_done * MANY;
        }
    }
}

/* Receives of every pattern, which all could take the same messages, and end in any order. */
static void wildcards(void)
{
    MPI_Request requests[MANY];
    for (int how = 0; how < 8; how++) {
        for (int i = 0; i < MANY; i++) {
            int slot = i * 7 % MANY;
            if (rank == 0)
                MPI_Isend(out, fresh(), MPI_CHAR, 1, i % 3, WORLD, &requests[slot]);
            if (rank == 1)
                post(slot, i % 5 == 1 ? MPI_ANY_SOURCE : 0, i % 7 == 2 ? MPI_ANY_TAG : i % 3, requests);
        }
        if (rank < 2)
            complete_all(how, requests);
    }
}

static void persistent(void)
{
    MPI_Request requests[2];
    for (int i = 0; i < 2; i++) {
        if (rank == 0)
            (i ? MPI_Ssend_init : MPI_Send_init)(out, fresh(), MPI_CHAR, 1, 2, WORLD, &requests[i]);
        if (rank == 1)
            MPI_Recv_init(in[i], ROOM, MPI_CHAR, i ? 0 : MPI_ANY_SOURCE, 2, WORLD, &requests[i]);
    }
    for (int round = 0; rank < 2 && round < 3; round++) {
        if (round)
            MPI_Startall(2, requests);
        else
            MPI_Start(&requests[0]), MPI_Start(&requests[1]);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    for (int i = 0; rank < 2 && i < 2; i++)
        MPI_Request_free(&requests[i]);
}

static void probes(void)
{
    MPI_Request requests[4];
    MPI_Message first, second;
    MPI_Status status;
    int found = 0;
    for (int i = 0; rank == 0 && i < 4; i++)
        MPI_Isend(out, fresh(), MPI_CHAR, 1, 3, WORLD, &requests[i]);
    if (rank == 0)
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    if (rank != 1)
        return;
    MPI_Mprobe(MPI_ANY_SOURCE, 3, WORLD, &first, MPI_STATUS_IGNORE);
    while (!found)
        MPI_Improbe(0, MPI_ANY_TAG, WORLD, &found, &second, &status);
    MPI_Probe(0, 3, WORLD, MPI_STATUS_IGNORE);
    receive_from(0, 3, WORLD);
    for (found = 0; !found;)
        MPI_Iprobe(0, 3, WORLD, &found, &status);
    receive_from(0, 3, WORLD);
    MPI_Imrecv(in[1], ROOM, MPI_CHAR, &second, requests);
    MPI_Wait(requests, &status);
    MPI_Mrecv(in[0], ROOM, MPI_CHAR, &first, MPI_STATUS_IGNORE);
    MPI_Mprobe(MPI_PROC_NULL, 3, WORLD, &first, &status);
    MPI_Mrecv(in[0], ROOM, MPI_CHAR, &first, &status);
}

static void cancels(void)
{
    MPI_Request requests[5];
    MPI_Status status;
    int was_cancelled;
    if (rank == 1) {
        post(0, 0, 4, requests);
        post(1, 0, 4, requests);
        post(2, MPI_ANY_SOURCE, 4, requests);
        post(3, 0, 4, requests);
        post(4, 0, 4, requests);
        MPI_Cancel(&requests[0]);
        MPI_Cancel(&requests[2]);
        MPI_Request_free(&requests[2]);
    }
    MPI_Barrier(WORLD);
    for (int i = 0; rank == 0 && i < 3; i++)
        send_to(1, 4, WORLD);
    if (rank != 1)
        return;
    MPI_Wait(&requests[4], MPI_STATUS_IGNORE);
    MPI_Cancel(&requests[3]); /* too late */
    MPI_Wait(&requests[3], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[0], &status);
    MPI_Test_cancelled(&status, &was_cancelled);
    CHECK(was_cancelled);
}

static void exchanges(void)
{
    int next = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL, last = rank ? rank - 1 : MPI_PROC_NULL;
    int values[3] = {rank, rank, rank};
    MPI_Request request;
    MPI_Sendrecv_replace(values, 3, MPI_INT, next, 5, last, 5, WORLD, MPI_STATUS_IGNORE);
    CHECK(values[2] == (rank ? rank - 1 : 0));
    send_to(MPI_PROC_NULL, 5, WORLD);
    MPI_Irecv(in[0], 1, MPI_CHAR, MPI_PROC_NULL, 5, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
#if MPI_VERSION >= 4
    MPI_Sendrecv_c(out, fresh(), MPI_CHAR, next, 5, in[0], ROOM, MPI_CHAR, last, 5, WORLD,
                   MPI_STATUS_IGNORE);
#else
    MPI_Sendrecv(out, fresh(), MPI_CHAR, next, 5, in[0], ROOM, MPI_CHAR, last, 5, WORLD,
                 MPI_STATUS_IGNORE);
#endif
}

static void errors(void)
{
    MPI_Comm comm;
    int class;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    if (rank == 0) {
        CHECK(MPI_Send(out, 1, MPI_CHAR, ranks, 6, comm));
        CHECK(MPI_Send(out, 1, MPI_DATATYPE_NULL, 1, 6, comm));
        CHECK(MPI_Send(out, -1, MPI_CHAR, 1, 6, comm));
        CHECK(MPI_Bcast(out, 1, MPI_CHAR, ranks, comm));
        send_to(1, 66, comm);
        send_to(1, 66, comm);
        send_to(1, 6, comm);
    }
    if (rank == 1) {
        CHECK(MPI_Recv(in[0], -1, MPI_CHAR, 0, 6, comm, MPI_STATUS_IGNORE));
        MPI_Error_class(MPI_Recv(in[0], 1, MPI_CHAR, 0, 66, comm, MPI_STATUS_IGNORE), &class);
        CHECK(class == MPI_ERR_TRUNCATE);
        receive_from(0, 66, comm);
        receive_from(0, 6, comm);
    }
    MPI_Barrier(comm);
    ring_in(comm);
    MPI_Comm_free(&comm);
}

static void use_and_free(MPI_Comm comm, const char *name)
{
    MPI_Comm_set_name(comm, name);
    ring_in(comm);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
}

static void communicators(void)
{
    MPI_Comm made, half, bridge;
    MPI_Group group;
    MPI_Request request;
    int sum;
    MPI_Comm_dup(WORLD, &made);
    use_and_free(made, "dup");
    MPI_Comm_idup(WORLD, &made, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    use_and_free(made, "idup");
    MPI_Comm_split(WORLD, rank ? 0 : MPI_UNDEFINED, -rank, &made);
    if (rank)
        use_and_free(made, "others");
    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    MPI_Comm_group(half, &group);
    for (int i = 0; i < 2; i++) {
        MPI_Comm_create_group(WORLD, group, 0, &made);
        use_and_free(made, "group");
    }
    MPI_Intercomm_create(half, 0, WORLD, rank % 2 ? 2 : 1, 9, &bridge);
    if (rank == 0)
        send_to(0, 8, bridge);
    if (rank == 1)
        receive_from(1, 8, bridge);
    MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, rank == 0 ? MPI_ROOT : rank == 1 ? 1 : MPI_PROC_NULL,
               bridge);
    MPI_Intercomm_merge(bridge, rank % 2, &made);
    use_and_free(made, "merged");
    use_and_free(half, "half");
    ring_in(MPI_COMM_SELF);
}

static void transfers(void)
{
    void (*const parts[])(void) = {send_modes, wildcards, persistent, probes,
                                   cancels,    exchanges, errors,     communicators};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        parts[i]();
        MPI_Barrier(WORLD);
    }
}

static void collectives(void)
{
    int counts[] = {1, 2, 3}, own[] = {rank + 1, rank + 1, rank + 1}, places[] = {0, 8, 16}, yes = 1;
    MPI_Datatype types[] = {MPI_SHORT, MPI_SHORT, MPI_SHORT}, none = MPI_DATATYPE_NULL;
    MPI_Request request;
    MPI_Comm circle;
    char *to = in[0];
    MPI_Bcast(to, 5, MPI_INT, 1, WORLD);
    MPI_Gather(rank == 1 ? MPI_IN_PLACE : out, rank == 1 ? 99 : 2, rank == 1 ? none : MPI_INT, to, 2,
               rank == 1 ? MPI_INT : none, 1, WORLD);
    MPI_Gatherv(out, rank + 1, MPI_INT, to, rank == 1 ? counts : NULL, places, MPI_INT, 1, WORLD);
    MPI_Scatter(out, 2, MPI_INT, to, 2, MPI_INT, 1, WORLD);
    MPI_Scatterv(out, counts, places, MPI_INT, rank == 1 ? MPI_IN_PLACE : to, rank == 1 ? 0 : rank + 1,
                 MPI_INT, 1, WORLD);
    MPI_Allgather(MPI_IN_PLACE, 0, none, to, 2, MPI_INT, WORLD);
    MPI_Allgatherv(out, rank + 1, MPI_INT, to, counts, places, MPI_INT, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, 0, none, to, 2, MPI_INT, WORLD);
    MPI_Alltoallv(out, counts, places, MPI_INT, to, own, places, MPI_INT, WORLD);
    MPI_Alltoallw(out, counts, places, types, to, own, places, types, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, to, 3, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce(out, to, 3, MPI_INT, MPI_SUM, 1, WORLD);
    MPI_Reduce_scatter(out, to, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(out, to, 2, MPI_INT, MPI_SUM, WORLD);
    MPI_Scan(out, to, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Iexscan(out, to, 1, MPI_INT, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Cart_create(WORLD, 1, &ranks, &yes, 0, &circle);
    MPI_Neighbor_allgather(out, 1, MPI_INT, to, 1, MPI_INT, circle);
}

static void *thread_main(void *number)
{
    char *own = in[(long)number];
    MPI_Message message;
    for (int i = 0; i < 100; i++) {
        if (rank == 0)
            send_to(1, 1, WORLD);
        else if (i % 4)
            MPI_Recv(own, ROOM, MPI_CHAR, i % 2 ? 0 : MPI_ANY_SOURCE, 1, WORLD, MPI_STATUS_IGNORE);
        else if (MPI_Mprobe(0, 1, WORLD, &message, MPI_STATUS_IGNORE) == MPI_SUCCESS)
            MPI_Mrecv(own, ROOM, MPI_CHAR, &message, MPI_STATUS_IGNORE);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t all[3];
    for (long i = 0; i < 3; i++)
        pthread_create(&all[i], NULL, thread_main, (void *)i);
    for (int i = 0; i < 3; i++)
        pthread_join(all[i], NULL);
    exchanges();
}

static void hang(void)
{
    MPI_Request requests[2];
    if (rank == 0) {
        post(0, 1, 5, requests);
        post(1, MPI_ANY_SOURCE, 6, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Barrier(WORLD);
}

static void in_child(void)
{
}

static void forks(void)
{
    if (fork() == 0) {
        in_child();
        _exit(0);
    }
    wait(NULL);
}

static void spawn(void)
{
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL) {
        MPI_Comm_spawn(arguments[0], arguments + 1, 2, MPI_INFO_NULL, 0, WORLD, &other,
                       MPI_ERRCODES_IGNORE);
        send_to(rank, 1, other);
    } else {
        receive_from(rank, 1, other);
    }
    MPI_Comm_disconnect(&other);
}

static int say_goodbye(MPI_Comm comm, int key, void *value, void *state)
{
    send_to(0, 1, WORLD);
    return MPI_SUCCESS;
}

/* Rank 0 cannot get to MPI_Finalize until rank 1 is in it. */
static void goodbye(void)
{
    int key;
    if (rank == 0)
        return receive_from(1, 1, WORLD);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

static void before_init(void)
{
}

int main(int argc, char **argv)
{
#define PART(name) {#name, name}
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {PART(ring), PART(many_rings), PART(transfers), PART(collectives), PART(threads),
                 PART(hang), PART(forks),      PART(spawn),     PART(goodbye)};
    int level, is_stray;
    arguments = argv;
    before_init();
    if (strcmp(argv[1], "multiple") == 0)
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    else
        MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    for (int i = 1; i < argc; i++)
        for (size_t k = 0; k < sizeof parts / sizeof *parts; k++)
            if (strcmp(argv[i], parts[k].name) == 0)
                parts[k].run();
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &is_stray, MPI_STATUS_IGNORE);
    CHECK(!is_stray);
    return MPI_Finalize();
}
