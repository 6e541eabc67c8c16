/* Questions that a stored profile cannot answer. */
#ifndef COMMANDS_NEEDS_H
#define COMMANDS_NEEDS_H

#include "reader/trace.h"

/* An error if a node has only totals. `user` is the command or option that needs more. */
static inline bool needs_events(const Trace *trace, const char *user, GError **error)
{
    FOR_EACH (struct node, node, trace->nodes) {
        if (node->head.mode == INSTR_MODE_PROFILE) {
            g_set_error(error, TRACE_ERROR, 0,
                        "%s: a profile has totals, and %s needs the calls themselves; run without "
                        "INSTR_MODE=profile",
                        node->path, user);
            return false;
        }
    }
    return true;
}

#endif
