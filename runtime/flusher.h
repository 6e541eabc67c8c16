/*
 * The thread behind INSTR_FLUSH_INTERVAL: a program that hangs calls no probe that could flush.
 * libc does not know of it, so it needs no malloc and does not keep the process alive.
 * Signals must be blocked.
 */
#ifndef RUNTIME_FLUSHER_H
#define RUNTIME_FLUSHER_H

/* Does nothing if it runs already, or if no interval is set. */
void flusher_start(void);
void flusher_stop(void);
void flusher_after_fork(void);

#endif
