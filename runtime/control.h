/* What `instr ctl` and <instr.h> ask of the node as a whole. See instr_control.h. */
#ifndef RUNTIME_CONTROL_H
#define RUNTIME_CONTROL_H

#include "cursor.h"

/* Both may be called outside a section only. */
void control_pause(bool paused);
/* Whether INSTR_START says so, and the nearest traced ancestor, if any, has not been resumed. */
bool control_starts_paused(void);
/* Waits until `instr ctl continue`. */
void control_hold(void);

/* The node's requests that control_follow has dealt with. */
extern uint64_t control_followed __attribute__((visibility("hidden")));

/* With signals blocked and no thread locked. True if it has changed the filter. */
bool control_follow(void);
void control_follow_in_section(void);

static inline void control_poll(void)
{
    if (unlikely(node_requests() != __atomic_load_n(&control_followed, __ATOMIC_ACQUIRE)))
        control_follow_in_section();
}

void control_after_fork(void);

#endif
