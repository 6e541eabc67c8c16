/* Work that is done thread by thread, on every core, by the team's member that reads the thread. */
#ifndef WAITS_EACH_THREAD_H
#define WAITS_EACH_THREAD_H

#include "reader/trace.h"

/* Also for the threads that the focus has set aside, in no set order. */
typedef void thread_visitor(void *context, const struct thread *thread);
void each_thread(const Trace *trace, thread_visitor *visit, void *context);

#endif
