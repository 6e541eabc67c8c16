/* The block that a buffer packs its events into, and where it goes. The thread's lock is held. */
#ifndef RUNTIME_BLOCK_H
#define RUNTIME_BLOCK_H

#include "buffer.h"

/* How many more slots the block surely holds. */
size_t block_room(const struct buffer *buffer);

/* Both return false if the recording has stopped. */
bool block_begin(struct buffer *buffer, uint64_t position);
/*
 * Writes the block as covering the ring up to `slot`, and begins the next. With `may_hold`, the
 * open calls that may yet turn out too short are held for that one.
 */
bool block_write(struct buffer *buffer, size_t slot, bool may_hold);

#endif
