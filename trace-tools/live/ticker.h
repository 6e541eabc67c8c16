/* The process behind the tick clock. See instr_ticker in instr_control.h. */
#ifndef LIVE_TICKER_H
#define LIVE_TICKER_H

#include <glib.h>
#include <stdbool.h>

/* Starts one that lasts as long as this process, whatever it becomes by exec, and is not its child.
 * It puts the way to the ticker into the environment. */
bool ticker_start(GError **error);

#endif
