/* Reading at addresses that may be wrong. The kernel is asked first, once for each page. */
#ifndef RUNTIME_PEEK_H
#define RUNTIME_PEEK_H

#include "instr_checksum.h"

#include <stdbool.h>

enum {
    PEEKED_PAGE = 4096
};

/* The pages that were readable a moment ago. Start each walk with a zeroed one. */
struct peeker {
    uint64_t pages[8];
    unsigned count;
    uint64_t latest; /* the address of one of them, or 0 */
};

bool peek_is_readable(struct peeker *peeker, uint64_t address, size_t size);

static inline bool peek_word(struct peeker *peeker, uint64_t address, uint64_t *word)
{
    if (address < PEEKED_PAGE)
        return false;
    if (address - peeker->latest > PEEKED_PAGE - sizeof *word) {
        if (!peek_is_readable(peeker, address, sizeof *word))
            return false;
        peeker->latest = address - address % PEEKED_PAGE;
    }
    *word = *(const instr_u64 *)address;
    return true;
}

#endif
