/*
 * A signal that the program cannot see, block, wait for or handle: the one that glibc keeps for
 * cancelling threads. Whatever a metronome has not sent is passed on to glibc.
 */
#ifndef RUNTIME_SAMPLE_PRIVATE_SIGNAL_H
#define RUNTIME_SAMPLE_PRIVATE_SIGNAL_H

#include <signal.h>
#include <ucontext.h>

enum {
    PRIVATE_SIGNAL = 32
};

/* It runs with signals blocked, on the thread's signal stack. */
typedef void tick_handler(const siginfo_t *info, const ucontext_t *context);

/* Again whenever glibc may have installed its own handler. */
void private_signal_take(tick_handler *handler);

#endif
