#include "interrupted.h"

#include "peek.h"
#include "sys.h"

#include <time.h>

#if defined(__x86_64__)

enum {
    SYSCALL = 0x050F,
    SYSCALL_SIZE = 2,
    MOV_TO_EAX = 0xB8,
    MOV_SIZE = 5,
    LOOKED_AT = 16,
};

/* The kernel has overwritten the call's number, but libc loads it just before. -1 if unknown. */
static long failed_call(const greg_t *registers)
{
    const uint8_t *end = (const uint8_t *)registers[REG_RIP], *call = end - SYSCALL_SIZE;
    if (registers[REG_RAX] != -EINTR || registers[REG_RCX] != registers[REG_RIP] ||
        !peek_is_readable(&(struct peeker){0}, (uintptr_t)end - LOOKED_AT, LOOKED_AT) ||
        *(const instr_u16 *)call != SYSCALL)
        return -1;
    for (const uint8_t *at = call - MOV_SIZE; at >= end - LOOKED_AT; at--)
        if (at[0] == MOV_TO_EAX && !at[3] && !at[4])
            return *(const instr_u16 *)(at + 1);
    return -1;
}

/* The kernel has already wound the call back. */
static bool is_about_to_restart(const greg_t *registers)
{
    return registers[REG_RAX] == SYS_restart_syscall &&
           registers[REG_RCX] == registers[REG_RIP] + SYSCALL_SIZE &&
           peek_is_readable(&(struct peeker){0}, (uint64_t)registers[REG_RIP], SYSCALL_SIZE) &&
           *(const instr_u16 *)registers[REG_RIP] == SYSCALL;
}

extern __typeof__(sigaction) __wrap_sigaction;

static bool program_has_handler(uint64_t blocked)
{
    for (int number = 1; number < _NSIG; number++) {
        struct sigaction action = {0};
        int saved_errno = errno;
        __wrap_sigaction(number, NULL, &action); /* which hides the runtime's own */
        errno = saved_errno;
        if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
            !(blocked & signal_bit(number)))
            return true;
    }
    return false;
}

extern const char unblocked[] __attribute__((visibility("hidden"))),
    finished[] __attribute__((visibility("hidden")));

/* The kernel keeps the rest of a timed call until any handler returns, and then gives EINTR. */
__attribute__((noinline, used)) static long finish_call(uint64_t blocked)
{
    long result = SYS_rt_sigprocmask;
    register long size __asm__("r10") = sizeof blocked;
    __asm__ volatile("syscall; unblocked: mov %1, %%eax; syscall; finished:"
                     : "+a"(result)
                     : "i"(SYS_restart_syscall), "D"(SIG_SETMASK), "S"(&blocked), "d"(0L), "r"(size)
                     : "rcx", "r11", "memory");
    return result;
}

void interrupted_call_go_on(ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs;
    uint64_t blocked = context->uc_sigmask.__val[0];
    if (registers[REG_RIP] >= (greg_t)unblocked && registers[REG_RIP] < (greg_t)finished) {
        /* Another sample has come in between, and its return would lose the rest. */
        registers[REG_RAX] = finish_call(blocked);
        registers[REG_RIP] = (greg_t)finished;
        return;
    }
    if (is_about_to_restart(registers)) {
        registers[REG_RAX] = finish_call(blocked);
        registers[REG_RIP] += SYSCALL_SIZE;
        return;
    }
    long call = failed_call(registers);
    bool is_until = call == SYS_clock_nanosleep && registers[REG_RSI] & TIMER_ABSTIME;
    if (is_until || call == SYS_select || call == SYS_pselect6 || call == SYS_ppoll ||
        call == SYS_pause || call == SYS_rt_sigsuspend) {
        /* Nothing tells whether a handler has just run, and its EINTR must stay. */
        if (program_has_handler(is_until || call == SYS_pause ? blocked : 0))
            return;
        registers[REG_RAX] = call;
        registers[REG_RIP] -= SYSCALL_SIZE;
    } else if (call == SYS_nanosleep || call == SYS_clock_nanosleep || call == SYS_poll ||
               call == SYS_futex || call == SYS_restart_syscall) {
        registers[REG_RAX] = finish_call(blocked);
    }
}

#else

void interrupted_call_go_on(ucontext_t *context)
{
    (void)context;
}

#endif
