/*
 * INSTR_FILTER: which functions to record, with the meaning that a selection has at build time.
 * The caller blocks signals and holds one lock around all of these.
 */
#ifndef RUNTIME_FILTER_H
#define RUNTIME_FILTER_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Replaces the filter, and prints what it cannot honour. `value` is as select/setting.h has it, or
 * empty for no filter. Returns NULL, or a sentence that lasts until the next call; the old filter
 * then stays.
 */
const char *filter_set(const char *value);

bool filter_is_set(void);
/* The arguments are those of a probe. `signature` may be empty or NULL. */
bool filter_keeps(const char *where, const char *signature);

#endif
