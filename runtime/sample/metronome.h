/*
 * Sends a thread signals as it uses the CPU, never while it waits in a system call.
 *
 * A perf event has the rate that was asked for, but is kept to user mode: there it needs no
 * privilege, and cannot cause an EINTR. A CPU timer fires only on the kernel's ticks, and signals
 * when the thread is back in user mode. So the timer stands for the time in the kernel, and for all
 * time where perf events are not allowed.
 */
#ifndef RUNTIME_SAMPLE_METRONOME_H
#define RUNTIME_SAMPLE_METRONOME_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct metronome {
    uint64_t period_ns;
    int timer;
    void *perf_page;     /* a mapping that keeps the event alive with no descriptor, or NULL */
    uint64_t sampled_ns; /* the thread's CPU clock, as far as samples stand for it */
    uint64_t kernel_ns;  /* its time in the kernel, as ticks count it */
};

struct tick {
    uint64_t cpu_ns;
    unsigned flags; /* instr_sample_flags */
};

/* All are for the calling thread. Returns 0 or -errno. */
int metronome_start(struct metronome *metronome, int signal, uint64_t period_ns);
void metronome_stop(struct metronome *metronome);

bool metronome_has_sent(const siginfo_t *info);
/* What that signal stands for, which may be no time. */
struct tick metronome_read(struct metronome *metronome, const siginfo_t *info);

#endif
