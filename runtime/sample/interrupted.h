/*
 * A CPU timer that expires on the way into a sleep signals when the sleep ends. If something that
 * the program does not handle ends it, such as SIGCHLD, the kernel would go on with the call, but
 * our handler turns that into EINTR.
 */
#ifndef RUNTIME_SAMPLE_INTERRUPTED_H
#define RUNTIME_SAMPLE_INTERRUPTED_H

#include <ucontext.h>

/* Takes such an EINTR back. Call it last in the handler: it may sleep, and unblock signals. */
void interrupted_call_go_on(ucontext_t *context);

#endif
