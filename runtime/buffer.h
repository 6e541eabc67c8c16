/*
 * One thread's way from ring to file: pack the slots, append the block, and only then stamp the
 * slots for the next lap. A kill at any point leaves each event in a committed block or in the
 * ring, and positions tell the reader which. The caller holds the thread's lock.
 */
#ifndef RUNTIME_BUFFER_H
#define RUNTIME_BUFFER_H

#include "clock.h"
#include "cursor.h"
#include "memory.h"

enum {
    BUFFER_BLOCK_SIZE = 192 << 10,
    BUFFER_FIRST_STACK = 8 << 10,
};

struct buffer {
    struct instr_ring *ring;
    size_t size;   /* of the ring, in slots */
    size_t packed; /* slots of this lap */
    unsigned laps;
    struct epoch epoch;
    struct instr_packer packer;
    struct id_array stack;
    unsigned work; /* the record that the tracer's work under way will get, or 0 */
    uint64_t work_began_ticks;

    /* The block being packed, as it will lie in the file. */
    struct instr_block block;
    struct instr_events_head head;
    uint8_t body[BUFFER_BLOCK_SIZE];
    uint32_t first_stack[BUFFER_FIRST_STACK];
};

static inline size_t buffer_ring_bytes(const struct buffer *buffer)
{
    return sizeof *buffer->ring + buffer->size * sizeof *buffer->ring->slots;
}

/* Gives a zeroed buffer, or one whose thread has died, to a thread. Work must have begun. */
bool buffer_assign(struct buffer *buffer, uint32_t thread, uint32_t tid);

/* The tracer's own time, from here to the next event or buffer_end_work, is recorded as such. */
void buffer_begin_work(struct buffer *buffer, uint64_t ticks);
void buffer_end_work(struct buffer *buffer);

/* Packs what the probe has stored, which brings packer.depth and stack up to date. */
void buffer_catch_up(struct buffer *buffer);
/* The slow way to store an event. Only for the owner, once it has caught up. */
void buffer_record(struct buffer *buffer, uint32_t code);
void buffer_note(struct buffer *buffer, unsigned type, const void *bytes, size_t size);
/* Writes what has been stored so far. The owner may be running its fast path meanwhile. */
void buffer_flush(struct buffer *buffer);

/* Lets the fast path go on where the slow path has stopped. */
void buffer_arm(const struct buffer *buffer, struct cursor *cursor);

#endif
