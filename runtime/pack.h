/* Packing a ring fast. With the write, it is nearly all that a call costs beyond the clock. */
#ifndef RUNTIME_PACK_H
#define RUNTIME_PACK_H

#include "instr_sieve.h"

/*
 * Packs the slots from `index` until `limit` or the first empty one, and returns where it stopped.
 * `size` is the ring's. The ring's owner may be adding events meanwhile.
 */
size_t pack(struct instr_packer *packer, const uint64_t *slots, size_t index, size_t limit,
            size_t size);
/* The same through a sieve. */
size_t sift(struct instr_sieve *sieve, struct instr_packer *packer, const uint64_t *slots,
            size_t index, size_t limit, size_t size);

#endif
