/* What the summary knows of one chunk. It is the same bytes in memory and in the cache. */
#ifndef VIEW_RECORD_H
#define VIEW_RECORD_H

#include "blips.h"
#include "outline.h"

enum {
    LEVELS = 4,
    LEVEL_RATIO = 5,
    FINEST_CELLS = 125, /* in a chunk, at the last level; level 0 has one */
};

/* Its sections follow it in this order. */
enum {
    SECTION_BLIPS = 0,                      /* struct blip; one section for each level */
    SECTION_STACK = SECTION_BLIPS + LEVELS, /* uint32_t: the functions open at the start */
    SECTION_SEEN,                           /* Outline.seen, as bits */
    SECTION_CELLS,                          /* one for each level */
    SECTIONS = SECTION_CELLS + LEVELS,
};

struct record {
    uint64_t earliest_ns; /* a span may begin before its chunk */
    uint64_t end_ns;
    uint64_t work_ns; /* the tracer's */
    uint64_t notes;
    uint32_t depth, lowest, highest;
    uint16_t levels; /* the finest are left out where they take too much room */
    uint16_t has_node_blips;
    uint32_t ends[SECTIONS];
};

/* `stack` is as for chunk_reader_open, and is left as it is at the chunk's end. */
GBytes *record_build(Trace *trace, Labels *labels, const struct chunk *chunk, struct stack *stack,
                     size_t most_bytes);
/* NULL if its sections do not lie within the bytes. */
const struct record *record_check(GBytes *bytes);

uint64_t level_cell_ns(const struct chunk *chunk, unsigned level);

static inline struct bytes record_section(const struct record *record, unsigned section)
{
    const uint8_t *first = (const uint8_t *)(record + 1);
    return (struct bytes){first + (section ? record->ends[section - 1] : 0),
                          first + record->ends[section]};
}

#define FOR_EACH_BLIP(item, record, level)                                                \
    for (const struct blip *item = (const void *)record_section(record, level).next,      \
                           *item##_end = (const void *)record_section(record, level).end; \
         item < item##_end; item++)

void record_stack(const struct record *record, const Trace *trace, struct stack *stack);

/* A set of functions that may be mistaken for a larger one. */
struct function_bits {
    uint8_t bytes[SEEN_SLOTS / 8];
};

void function_bits_add(struct function_bits *bits, uint32_t function);
bool record_may_enter(const struct record *record, const struct function_bits *bits);

#endif
