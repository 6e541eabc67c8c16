/* One INSTR_NOTE_SAMPLE, checked and resolved. */
#ifndef SYMBOLS_SAMPLE_H
#define SYMBOLS_SAMPLE_H

#include "frame.h"
#include "instr_sample_notes.h"
#include "reader/blocks.h"

struct sample {
    uint64_t cpu_ns;
    uint64_t flags;
    struct bytes chain; /* in the note */
};

/* False if the note makes no sense. */
bool sample_read(struct bytes note, struct sample *sample);

/* The native_frames of a chain that sample_read has accepted, outermost first. Free the array. */
GPtrArray *sample_frames(const Trace *trace, const struct node *node, struct bytes chain);

#endif
