/*
 * The functions that stand in front of MPI's. The recording is under the PMPI names, so that it
 * also sees what comes through a profiling layer of the program's own, or through Fortran's
 * bindings.
 */
#include "call.h"

#include "instr_probe.h"
#include "lock.h"

const struct message_services *services;
bool follows_messages, is_threaded;
THREAD_LOCAL bool ignores_calls;

static struct lock lock;
static THREAD_LOCAL unsigned lock_depth; /* an error handler may call MPI */

void calls_lock(void)
{
    if (unlikely(is_threaded) && lock_depth++ == 0)
        lock_take(&lock);
}

void calls_unlock(void)
{
    if (unlikely(is_threaded) && lock_depth && --lock_depth == 0)
        lock_release(&lock);
}

/* NOLINTBEGIN(clang-analyzer-core.CallAndMessage): the callee reads only the words that it takes */
static int pass_to(mpi_entry *entry, const struct call *call)
{
    const word *a = call->arguments;
    if (call->arity <= 7)
        return entry(a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
    return entry(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]);
}
/* NOLINTEND(clang-analyzer-core.CallAndMessage) */

int forward_in_order(struct call *call)
{
    return pass_to(real[call->function], call);
}

int forward(struct call *call)
{
    calls_unlock();
    int result = forward_in_order(call);
    calls_lock();
    return result;
}

static bool is_started;

/* Until the library is there, as it may not be for a program that looks for it by a weak symbol. */
__attribute__((cold)) static void start(void)
{
    int saved_errno = errno;
    library_find();
    services = __instr_message_services();
    __atomic_store_n(&is_started, real[FUNCTION_Init] != NULL, __ATOMIC_RELEASE);
    errno = saved_errno;
}

static const struct {
    const char *where;
    call_handler *handler;
} rows[] = {
#define ROW(name, arity, handler, traits) {"0\tMPI_" #name "\t", handler},
    TRACED_FUNCTIONS(ROW)};

static int dispatch(struct call *call, bool is_pmpi)
{
    enum {
        SOME_ERROR = 16
    };
    static unsigned sites[COUNT_OF(rows)];
    enum function_number function = call->function;
    if (unlikely(!__atomic_load_n(&is_started, __ATOMIC_ACQUIRE)))
        start();
    if (unlikely(layer[function]) && !is_pmpi)
        return pass_to(layer[function], call);
    if (unlikely(!real[function]))
        return SOME_ERROR;
    if (unlikely(!services || ignores_calls))
        return forward_in_order(call);

    unsigned guard = services->enter(&sites[function], rows[function].where);
    call_handler *handler = rows[function].handler;
    calls_lock();
    int result = follows_messages || handler == handle_init ? handler(call) : forward(call);
    calls_unlock();
    if (guard)
        __instr_exit(guard);
    return result;
}

/* clang-format off */
#define EACH_1(F) F(0)
#define EACH_2(F) EACH_1(F), F(1)
#define EACH_3(F) EACH_2(F), F(2)
#define EACH_4(F) EACH_3(F), F(3)
#define EACH_5(F) EACH_4(F), F(4)
#define EACH_6(F) EACH_5(F), F(5)
#define EACH_7(F) EACH_6(F), F(6)
#define EACH_8(F) EACH_7(F), F(7)
#define EACH_9(F) EACH_8(F), F(8)
#define EACH_10(F) EACH_9(F), F(9)
#define EACH_11(F) EACH_10(F), F(10)
#define EACH_12(F) EACH_11(F), F(11)
#define EACH_0(F) EACH_1(F) /* a register that the callee then ignores */
#define PARAMETER(index) word argument_##index
#define ARGUMENT(index) call.arguments[index] = argument_##index

/* Field by field, since clearing the unused arguments would take as long as all the rest. */
#define ENTRY(symbol, is_pmpi, number, count, its_traits) \
    __attribute__((visibility("default"))) int symbol(EACH_##count(PARAMETER)) \
    { \
        struct call call; \
        EACH_##count(ARGUMENT); \
        call.function = number; \
        call.arity = count; \
        call.traits = its_traits; \
        call.has_noted_end = false; \
        return dispatch(&call, is_pmpi); \
    }
#define ENTRIES(name, arity, handler, traits) \
    ENTRY(MPI_##name, false, FUNCTION_##name, arity, traits) \
    ENTRY(PMPI_##name, true, FUNCTION_##name, arity, traits)
TRACED_FUNCTIONS(ENTRIES)
/* clang-format on */
