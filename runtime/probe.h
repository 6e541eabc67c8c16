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

/* A guard is its call's depth, and may have this bit. */
#define GUARD_OF_STAND_IN 0x80000000U

static inline uint32_t guard_depth(unsigned guard)
{
    return guard & ~GUARD_OF_STAND_IN;
}

/* Records an entry whatever the filter says. `site` holds a key or 0. See instr_stand_in. */
unsigned probe_enter(unsigned *site, const char *where, const char *signature, uint64_t stand_in);
/* The work of an entry, for a cursor whose ring is not the trace's. */
unsigned probe_rehearse_entry(void);

/* The calling thread's depth, if that can be told without a section. */
bool probe_known_depth(uint32_t *depth);

/* Both end the calls that are deeper than `depth`, if there are any. */
void probe_unwind(uint32_t depth);
void probe_unwind_in(struct section *section, uint32_t depth);

#endif
