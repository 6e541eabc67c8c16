#ifndef RUNTIME_TIMERS_H
#define RUNTIME_TIMERS_H

/* The time up to the fork is the parent's, and the child's CPU clock starts again. */
void timers_after_fork(void);

#endif
