/* What the probe offers to the rest of the runtime. */
#ifndef RUNTIME_PROBE_H
#define RUNTIME_PROBE_H

#include "instr_probe.h"

#include <stdbool.h>
#include <stdint.h>

struct section;

/*
 * If set, which must happen as the runtime starts, it runs just after each entry and just before
 * each exit that is timed, outside any section. Probes then take a slower path.
 */
extern void (*probe_observer)(void);

/* The calling thread's depth, if that can be told without a section. */
bool probe_known_depth(uint32_t *depth);

/* Both end the calls that are deeper than `depth`, if there are any. */
void probe_unwind(uint32_t depth);
void probe_unwind_in(struct section *section, uint32_t depth);

#endif
