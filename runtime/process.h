/* Starts the runtime when it is loaded, and starts it again in a forked child. */
#ifndef RUNTIME_PROCESS_H
#define RUNTIME_PROCESS_H

#include <stdbool.h>

/* False before the runtime has started, when even thread-local storage may not work yet. */
bool process_is_traced(void);
bool process_is_never_traced(void);

/* clone runs no handlers, so its child finds out at its first event. */
bool process_has_unnoticed_fork(void);
/* Needs signals to be blocked. */
void process_notice_fork(void);

#endif
