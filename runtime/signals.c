#include "signals.h"

#include "ending.h"
#include "interpose.h"
#include "sys.h"

typedef void handler_with_info(int number, siginfo_t *info, void *context);

static uint64_t caught;
static handler_with_info *volatile watched_handlers[NSIG];
static THREAD_LOCAL void *offered_stack;

static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    struct sigaction fatal = {.sa_handler = SIG_DFL}, ours = {0};
    /* The signal is sent again as it came, and arrives when we return, so that a core dump shows
     * the program's own registers and the signal's own cause. */
    ending_by_signal(number);
    REAL(sigaction)(number, &fatal, &ours);
    long pid = sys(SYS_getpid), tid = sys(SYS_gettid);
    /* A program that has got hold of our handler may call it with a number alone. */
    bool called_by_kernel = ours.sa_sigaction == on_fatal_signal && ours.sa_flags & SA_SIGINFO;
    if (!called_by_kernel || sys(SYS_rt_tgsigqueueinfo, pid, tid, number, info) < 0)
        sys(SYS_tgkill, pid, tid, number);
    /* sigsuspend and its like go back to a mask that blocks it. */
    if (called_by_kernel)
        sigdelset(&((ucontext_t *)context)->uc_sigmask, number);
}

static void stand_in(int number);

/* Stands in front of the program's own handler where SIG_DFL can come back behind our back. */
static void on_watched_signal(int number, siginfo_t *info, void *context)
{
    handler_with_info *handler = watched_handlers[number];
    /* SA_RESETHAND has just put it back, which a handler that raises the signal again relies on. */
    stand_in(number);
    handler(number, info, context);
    /* abort puts it back when the handler returns. */
    if (number == SIGABRT)
        ending_expect_abort();
}

static void stand_in(int number)
{
    struct sigaction action;
    if (number < 1 || number >= NSIG || !(caught & signal_bit(number)) ||
        REAL(sigaction)(number, NULL, &action))
        return;
    if (action.sa_handler == SIG_DFL) {
        action = (struct sigaction){.sa_sigaction = on_fatal_signal,
                                    .sa_flags = SA_SIGINFO | SA_ONSTACK};
        sigfillset(&action.sa_mask);
    } else if ((action.sa_flags & SA_RESETHAND || number == SIGABRT) &&
               action.sa_handler != SIG_IGN && action.sa_sigaction != on_watched_signal &&
               interposed_everywhere()) {
        watched_handlers[number] = action.sa_sigaction;
        action.sa_sigaction = on_watched_signal;
    } else {
        return;
    }
    REAL(sigaction)(number, &action, NULL);
}

/* Turns what the kernel had into what the program had set. */
static void disguise(int number, struct sigaction *action)
{
    if (action->sa_sigaction == on_fatal_signal)
        *action = (struct sigaction){.sa_handler = SIG_DFL};
    else if (action->sa_sigaction == on_watched_signal)
        action->sa_sigaction = watched_handlers[number];
}

void signals_start(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};
    static const int not_ours[] = {SIGKILL, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU,
                                   SIGCONT, SIGCHLD, SIGURG,  SIGWINCH};

    /* A host whose questions we cannot answer would see our handler, and for instance leave
     * Ctrl-C alone. The kernel spares process 1 the signals that it does not handle. */
    if (interposed_everywhere() && sys(SYS_getpid) != 1) {
        caught = UINT64_MAX;
        for (size_t i = 0; i < COUNT_OF(not_ours); i++)
            caught &= ~signal_bit(not_ours[i]);
    }
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        caught |= signal_bit(faults[i]);
    for (int number = 1; number < NSIG; number++)
        stand_in(number);
}

void signals_offer_stack(char *stack)
{
    stack_t present = {0}, ours = {.ss_sp = stack, .ss_size = SIGNAL_STACK_SIZE};
    sys(SYS_sigaltstack, NULL, &present);
    if (present.ss_flags & SS_DISABLE && sys(SYS_sigaltstack, &ours, NULL) == 0)
        offered_stack = stack;
}

INTERPOSE(FIRST_GLIBC, int, sigaltstack, (const stack_t *restrict stack, stack_t *restrict old))
{
    int result = REAL(sigaltstack)(stack, old);
    if (result == 0 && old && offered_stack && old->ss_sp == offered_stack)
        *old = (stack_t){.ss_flags = SS_DISABLE};
    return result;
}

INTERPOSE(FIRST_GLIBC, int, sigaction,
          (int number, const struct sigaction *restrict action, struct sigaction *restrict old))
{
    int result = REAL(sigaction)(number, action, old);
    if (result == 0 && old)
        disguise(number, old);
    if (result == 0 && action)
        stand_in(number);
    return result;
}

static sighandler_t after_signal(int number, sighandler_t replaced)
{
    struct sigaction old = {.sa_handler = replaced};
    if (replaced != SIG_ERR) {
        disguise(number, &old);
        stand_in(number);
    }
    return old.sa_handler;
}

INTERPOSE(FIRST_GLIBC, sighandler_t, signal, (int number, sighandler_t handler))
{
    return after_signal(number, REAL(signal)(number, handler));
}

/* What `signal` means under a strict -std. */
INTERPOSE(FIRST_GLIBC, sighandler_t, __sysv_signal, (int number, sighandler_t handler))
{
    return after_signal(number, REAL(__sysv_signal)(number, handler));
}
