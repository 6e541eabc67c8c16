#include "signals.h"

#include "ending.h"
#include "interpose.h"
#include "node.h"
#include "sample/sample.h"
#include "threads.h"

enum {
    SMALLEST_USABLE_STACK = 4 << 10
};

typedef void handler_with_info(int number, siginfo_t *info, void *context);

static uint64_t caught;
static handler_with_info *volatile watched_handlers[NSIG];
static THREAD_LOCAL void *offered_stack;
static THREAD_LOCAL stack_t replaced_stack; /* the program's, while the offered one stands for it */

/* Whether returning from the handler runs the faulting instruction again. */
static bool will_recur(int number, const siginfo_t *info)
{
    return (number == SIGSEGV || number == SIGILL || number == SIGFPE ||
            (number == SIGBUS && info->si_code != BUS_MCEERR_AO)) &&
           info->si_code > 0 && info->si_code != SI_KERNEL;
}

static bool recover_from_truncation(const siginfo_t *info)
{
    return node_give_up_if_truncated() &&
           (node_header_holds(info->si_addr) || threads_replace_ring_at(info->si_addr));
}

/* The signal comes again as it came, when we return, so that a core dump shows the program's own
 * registers and the signal's own cause. */
static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    struct sigaction ours = {0};
    REAL(sigaction)(number, NULL, &ours);
    /* A program that has got hold of our handler may call it with a number alone. */
    bool has_info = ours.sa_sigaction == on_fatal_signal && ours.sa_flags & SA_SIGINFO;
    bool recurs = has_info && will_recur(number, info);
    if (recurs && number == SIGBUS && recover_from_truncation(info))
        return;
    if (has_info && sample_has_overflowed(info))
        return;

    ending_by_signal(number);
    REAL(sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    long pid = sys(SYS_getpid), tid = sys(SYS_gettid);
    if (!recurs && (!has_info || sys(SYS_rt_tgsigqueueinfo, pid, tid, number, info) < 0))
        sys(SYS_tgkill, pid, tid, number);
    /* sigsuspend and its like go back to a mask that blocks it. */
    if (has_info)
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

static uint64_t signals_to_catch(void)
{
    uint64_t faults = signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGFPE) |
                      signal_bit(SIGILL) | signal_bit(SIGABRT) | signal_bit(SIGTRAP) |
                      signal_bit(SIGSYS);
    uint64_t not_ours = signal_bit(SIGKILL) | signal_bit(SIGSTOP) | signal_bit(SIGTSTP) |
                        signal_bit(SIGTTIN) | signal_bit(SIGTTOU) | signal_bit(SIGCONT) |
                        signal_bit(SIGCHLD) | signal_bit(SIGURG) | signal_bit(SIGWINCH);
    /* A host whose questions we cannot answer would see our handler, and for instance leave
     * Ctrl-C alone. The kernel spares process 1 the signals that it does not handle. */
    return interposed_everywhere() && sys(SYS_getpid) != 1 ? ~not_ours : faults;
}

static void stand_aside(int number)
{
    struct sigaction action;
    if (REAL(sigaction)(number, NULL, &action) == 0 && action.sa_sigaction == on_fatal_signal)
        REAL(sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

void signals_start(void)
{
    uint64_t changed = caught ^ signals_to_catch();
    caught ^= changed;
    for (int number = 1; number < NSIG; number++)
        if (changed & signal_bit(number))
            (caught & signal_bit(number) ? stand_in : stand_aside)(number);
}

void signals_offer_stack(char *stack)
{
    stack_t present = {0}, ours = {.ss_sp = stack, .ss_size = SIGNAL_STACK_SIZE};
    sys(SYS_sigaltstack, NULL, &present);
    if (present.ss_flags & SS_DISABLE && sys(SYS_sigaltstack, &ours, NULL) == 0)
        offered_stack = stack;
}

void signals_withdraw_stack(const char *stack)
{
    stack_t present = {0}, none = {.ss_flags = SS_DISABLE};
    if (offered_stack != stack)
        return;
    offered_stack = NULL;
    if (sys(SYS_sigaltstack, NULL, &present) == 0 && present.ss_sp == stack)
        sys(SYS_sigaltstack, &none, NULL);
}

/* Older headers promise that 2 KiB hold a signal. With wider registers, ours would be fatal. */
static bool is_too_small(const stack_t *stack)
{
    return stack->ss_size < SMALLEST_USABLE_STACK && !(stack->ss_flags & SS_DISABLE);
}

INTERPOSE(FIRST_GLIBC, int, sigaltstack, (const stack_t *restrict stack, stack_t *restrict old))
{
    if (!offered_stack)
        return REAL(sigaltstack)(stack, old);
    uint64_t mask = signals_block();
    int result = REAL(sigaltstack)(stack, old);
    if (result == 0 && old && old->ss_sp == offered_stack)
        *old = replaced_stack.ss_size ? replaced_stack : (stack_t){.ss_flags = SS_DISABLE};
    if (result == 0 && stack) {
        replaced_stack = is_too_small(stack) ? *stack : (stack_t){0};
        if (replaced_stack.ss_size)
            sys(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL);
        signals_offer_stack(offered_stack);
    }
    signals_restore(mask);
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

#define INTERPOSE_SIGNAL(function)                                                     \
    INTERPOSE(FIRST_GLIBC, sighandler_t, function, (int number, sighandler_t handler)) \
    {                                                                                  \
        return after_signal(number, REAL(function)(number, handler));                  \
    }

INTERPOSE_SIGNAL(signal)
INTERPOSE_SIGNAL(__sysv_signal) /* what `signal` means under a strict -std */
INTERPOSE_SIGNAL(sysv_signal)
INTERPOSE_SIGNAL(bsd_signal)
INTERPOSE_SIGNAL(ssignal)
INTERPOSE_SIGNAL(sigset)
