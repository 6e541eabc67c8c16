/* A run of one thread's blocks that can be read alone, with its whole call stack. */
#ifndef READER_PARTS_H
#define READER_PARTS_H

#include "trace.h"

struct part {
    const struct thread *thread;
    size_t first_block;
    size_t end_block;
    bool keeps_every_path;   /* its stream follows only the times of the focus; see tree_focus.h */
    bool keeps_whole_blocks; /* those of the window, for notes that last across its edges */
    bool keeps_every_name; /* all but --function and --file, so that self times lack the callees' */
};

struct part part_whole(const struct thread *thread);
/* The shortest that has every event from `since_ns` on, and at least the last block. */
struct part part_since(const struct thread *thread, uint64_t since_ns);

/* Without the blocks that the trace's focus has no use for. */
struct part part_in_focus(const Trace *trace, struct part part);
/* Of one that has blocks. */
uint64_t part_start_ns(struct part part);

/* Whether it has a note of one of these INSTR_NOTE_GROUPs. */
bool part_has_notes(struct part part, uint32_t groups);

/* The whole trace as parts (struct part) of about `events` each. */
GArray *trace_parts(const Trace *trace, uint64_t events);
/* The same for totals: without what the stored ones have, and of one thread if `only` is given. */
GArray *trace_unfolded_parts(const Trace *trace, const struct thread *only, uint64_t events);

#endif
