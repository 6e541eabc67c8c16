/* Starts the runtime when it is loaded, and starts it again in a forked child. */
#ifndef RUNTIME_PROCESS_H
#define RUNTIME_PROCESS_H

#include <stdbool.h>

enum process_mode {
    PROCESS_STARTING,
    PROCESS_TRACED,
    PROCESS_NEVER_TRACED,
};
extern volatile enum process_mode process_mode __attribute__((visibility("hidden")));

/* False before the runtime has started, when even thread-local storage may not work yet. */
static inline bool process_is_traced(void)
{
    return process_mode == PROCESS_TRACED;
}

static inline bool process_is_never_traced(void)
{
    return process_mode == PROCESS_NEVER_TRACED;
}

/* clone runs no handlers, so its child finds out at its first event. */
bool process_has_unnoticed_fork(void);
/* Needs signals to be blocked. */
void process_notice_fork(void);

#endif
