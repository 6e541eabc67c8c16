#include "private_signal.h"

#include "interrupted.h"
#include "machine.h"
#include "metronome.h"
#include "sys.h"

enum {
    HAS_RESTORER = 0x04000000
};

/* As the kernel has it. libc's sigaction refuses this signal. */
struct kernel_action {
    union {
        sighandler_t plain;
        void (*handler)(int number, siginfo_t *info, void *context);
    };
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static tick_handler *on_tick;
static struct kernel_action theirs;

static void swap_action(const struct kernel_action *action, struct kernel_action *old)
{
    sys(SYS_rt_sigaction, PRIVATE_SIGNAL, action, old, sizeof action->mask);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    const ucontext_t *interrupted = context;
    if (metronome_has_sent(info)) {
        on_tick(info, interrupted);
        interrupted_call_go_on(context);
    } else if (theirs.plain == SIG_DFL) {
        swap_action(&theirs, NULL);
        sys(SYS_tgkill, sys(SYS_getpid), sys(SYS_gettid), number);
    } else if (theirs.plain != SIG_IGN) {
        /* A cancellation does not return, and its clean-up runs under this mask. */
        signals_restore(interrupted->uc_sigmask.__val[0]);
        theirs.handler(number, info, context);
    }
}

void private_signal_take(tick_handler *handler)
{
    struct kernel_action present = {0};
    swap_action(NULL, &present);
    if (present.handler == on_signal)
        return;
    on_tick = handler;
    theirs = present;
    struct kernel_action ours = {
        .handler = on_signal,
        .flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | HAS_RESTORER,
        .restorer = machine_return_from_signal,
        .mask = ~signal_bit(SIGBUS), /* by which the runtime learns of a truncated file */
    };
    swap_action(&ours, NULL);
}
