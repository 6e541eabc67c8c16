/*
 * The thread behind INSTR_FLUSH_INTERVAL and INSTR_BUDGET: a program that hangs calls no probe that
 * could flush, and a counted function that turns slow calls none that could notice.
 * libc does not know of it, so it needs no malloc and does not keep the process alive.
 * Signals must be blocked.
 */
#ifndef RUNTIME_FLUSHER_H
#define RUNTIME_FLUSHER_H

/* Does nothing if it runs already, or has no work. */
void flusher_start(void);
/* Under a budget, once a gate is closed. */
void flusher_watch_gates(void);
void flusher_stop(void);
void flusher_after_fork(void);

#endif
