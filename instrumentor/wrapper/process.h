/*
 * Child processes. After process_catch_signals, a fatal signal is passed on to the children and
 * makes every later start fail, so that the caller reaches its clean-up by the ordinary path.
 * A status is an exit code, or 128 plus the number of a signal.
 */
#ifndef INSTRUMENTOR_PROCESS_H
#define INSTRUMENTOR_PROCESS_H

#include "common/words.h"

#include <sys/types.h>

/* Files for the standard streams. NULL keeps ours. */
typedef struct {
    const char *in, *out, *err;
} Streams;

typedef struct {
    GPtrArray *argv;
    guint program_words;      /* those that must stay outside a response file */
    bool writes_dependencies; /* otherwise it does not see the variables that ask gcc for them */
} Invocation;

void invocation_clear(Invocation *invocation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Invocation, invocation_clear)

int process_run(const Invocation *invocation, Streams streams);

/* Becomes the program. Returns a status only on failure. */
int process_become(const Invocation *invocation);

/* A function that runs in a process of its own, beside ours. There is one at a time. */
typedef struct {
    pid_t pid; /* 0 once it has ended */
    int status;
} Background;

Background background_start(int (*function)(void *), void *data);
int background_wait(Background *background);
bool background_has_failed(Background *background);

void process_catch_signals(void);
/* The signal that was caught, or 0. */
int process_interruption(void);
void process_die_if_interrupted(void);

#endif
