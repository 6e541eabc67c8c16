/* The ends of the arrows that stand for messages, by thread. It takes 48 bytes for each message. */
#ifndef EXPORT_ARROWS_H
#define EXPORT_ARROWS_H

#include "reader/trace.h"

struct arrow_end {
    uint64_t id; /* the same at both ends, from 1 */
    uint64_t note_ns;
    uint64_t call_ns; /* when the call began that holds the note */
};

/* One thread's tails or heads that are still to come, by time. */
struct arrow_ends {
    const struct arrow_end *next, *end;
};

typedef struct arrows Arrows;

Arrows *arrows_new(Trace *trace);
void arrows_free(Arrows *arrows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arrows, arrows_free)

struct arrow_ends arrows_of(const Arrows *arrows, const struct thread *thread, bool are_tails);

#endif
