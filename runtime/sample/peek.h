/* Reading at addresses that may be wrong. The kernel is asked first, once for each page. */
#ifndef RUNTIME_SAMPLE_PEEK_H
#define RUNTIME_SAMPLE_PEEK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The pages that were readable a moment ago. Start each walk with a zeroed one. */
struct peeker {
    uint64_t pages[8];
    unsigned count;
};

bool peek_is_readable(struct peeker *peeker, uint64_t address, size_t size);
bool peek_word(struct peeker *peeker, uint64_t address, uint64_t *word);

#endif
