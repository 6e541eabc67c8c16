/* INSTR_SAMPLE: each thread has a sampler, which records its call chain at each tick. */
#ifndef RUNTIME_SAMPLE_SAMPLE_H
#define RUNTIME_SAMPLE_SAMPLE_H

#include <signal.h>
#include <stdbool.h>

/* What a new thread is to run. */
struct thread_start {
    union {
        void *(*posix)(void *argument);
        int (*c11)(void *argument);
    };
    void *argument;
};

struct sampler;

/* For a thread that is about to be made. NULL if it is not to be sampled. */
struct sampler *sampler_new(struct thread_start start);
void sampler_free(struct sampler *sampler);
/* In that thread, which then owns the sampler. */
struct thread_start sampler_adopt(struct sampler *sampler);

/* The new image would die of our signal. Returns whether to resume if the exec fails. */
bool sample_stop_for_exec(void);
void sample_resume(void);

void sample_after_cancel(void);

/* Whether this is the SIGIO that a perf event sends when the kernel's queue of signals is full. */
bool sample_has_overflowed(const siginfo_t *info);

#endif
