/* The start and the end of MPI, at both of which each rank compares its clock with that of rank 0.
 */
#include "communicators.h"

#include <time.h>

enum {
    ROUND_TRIPS = 10,
    BUSY_POLLS = 200,
    YIELDING_POLLS = 2000,
    NAP_NS = 100000,
};

static int rank, ranks;
static word private_world; /* so that the program can never receive what we send */

/* MPI's own wait may spin, and the rank that it waits for may need this core. */
static void await(word *request)
{
    int is_done = 0;
    for (unsigned polls = 0; PMPI(Test, request, &is_done, abi.no_status) == SUCCESS && !is_done;
         polls += polls < YIELDING_POLLS) {
        if (polls == YIELDING_POLLS)
            sys(SYS_nanosleep, (&(struct timespec){0, NAP_NS}), NULL);
        else if (polls >= BUSY_POLLS)
            sys(SYS_sched_yield);
    }
}

static void pass_time(enum function_number function, int peer, uint64_t *time_ns)
{
    word request = 0;
    real[function]((word)time_ns, sizeof *time_ns, abi.byte, peer, 0, private_world, &request);
    await(&request);
}

static void answer_clocks(void)
{
    for (int peer = 1; peer < ranks; peer++) {
        for (int trip = 0; trip < ROUND_TRIPS; trip++) {
            uint64_t time_ns;
            pass_time(FUNCTION_Irecv, peer, &time_ns);
            time_ns = services->now_ns();
            pass_time(FUNCTION_Isend, peer, &time_ns);
        }
    }
}

static void ask_clock(void)
{
    struct instr_message best = {.after_ns = UINT64_MAX};
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        struct instr_message this = {.before_ns = services->now_ns()};
        pass_time(FUNCTION_Isend, 0, &this.peer_ns);
        pass_time(FUNCTION_Irecv, 0, &this.peer_ns);
        this.after_ns = services->now_ns();
        if (this.after_ns - this.before_ns < best.after_ns - best.before_ns)
            best = this;
    }
    note_at_end(&(struct call){0}, INSTR_NOTE_CLOCK, &best);
}

/* All leave together, so that the order of the measurements does not look like an imbalance. */
static void compare_clocks(void)
{
    if (rank == 0)
        answer_clocks();
    else
        ask_clock();
    word request = 0;
    PMPI(Ibarrier, private_world, &request);
    await(&request);
}

static int copy_nothing(word communicator, int key, void *state, void *in, void *out, int *copies)
{
    (void)communicator, (void)key, (void)state, (void)in, (void)out;
    *copies = false;
    return SUCCESS;
}

/* The first attribute of MPI_COMM_SELF is deleted last, after those of the program, whose
 * callbacks may send a message that another rank needs before it can get here. */
static int at_finalize(void)
{
    compare_clocks();
    return PMPI(Comm_free, &private_world);
}

static void start_clocks(void)
{
    int key;
    PMPI(Comm_dup, abi.world, &private_world);
    PMPI(Comm_create_keyval, copy_nothing, at_finalize, &key, NULL);
    PMPI(Comm_set_attr, abi.self, key, NULL);
    compare_clocks();
    if (rank == 0)
        services->roll_remove();
}

static void note_world(struct call *call)
{
    note_at_end(call, INSTR_NOTE_WORLD,
                &(struct instr_message){.peer = rank, .size = (uint64_t)ranks});
}

int handle_init(struct call *call)
{
    if (!abi.telltale)
        services->message((const char *const[]){
            "this MPI is like neither Open MPI nor MPICH; recording its calls without messages",
            NULL});
    if (!abi.telltale || ranks)
        return forward(call);
    services->roll_answer();
    int result = forward(call), level = 0;
    if (result != SUCCESS)
        return result;
    PMPI(Comm_rank, abi.world, &rank);
    PMPI(Comm_size, abi.world, &ranks);
    PMPI(Query_thread, &level);
    if (services->roll_is_full((uint32_t)ranks))
        start_clocks();
    is_threaded = level == THREAD_MULTIPLE;
    follows_messages = communicators_start();
    note_world(call);
    return result;
}

int handle_finalize(struct call *call)
{
    note_world(call);
    int result = forward(call);
    follows_messages = false;
    return result;
}
