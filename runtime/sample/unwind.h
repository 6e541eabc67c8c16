/* Walks the call chain that a signal has interrupted. It stops where a frame makes no sense. */
#ifndef RUNTIME_SAMPLE_UNWIND_H
#define RUNTIME_SAMPLE_UNWIND_H

#include "frame_rules.h"

/* One for each thread, zeroed at first. Samples meet the same callers again and again. */
struct unwind_cache {
    struct known_address {
        uint64_t address;
        struct module *module;
        struct frame_rules rules;
    } known[256];
};

struct unwinder {
    /* The present frame: an address within its instruction, and its module or NULL. */
    uint64_t address;
    struct module *module;

    const struct frame_rules *rules;
    struct registers registers;
    struct unwind_cache *cache;
    struct peeker peeker;
};

/* Signals must be blocked. */
void unwind_begin(struct unwinder *unwinder, const ucontext_t *context, struct unwind_cache *cache);
/* Moves to the caller. False if there is none. */
bool unwind_step(struct unwinder *unwinder);

#endif
