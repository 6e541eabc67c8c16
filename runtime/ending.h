/*
 * Records how the process ends, and flushes every thread. Recording goes on afterwards, since
 * other threads and late destructors may still run.
 */
#ifndef RUNTIME_ENDING_H
#define RUNTIME_ENDING_H

void ending_start(void);
void ending_after_fork(void);

void ending_by_signal(int number);
void ending_by_exec(void);
void ending_undone(void); /* the exec has failed */

/* Records a death by SIGABRT, which the calling thread's next event takes back. */
void ending_expect_abort(void);
void ending_note_next_event(void);

#endif
