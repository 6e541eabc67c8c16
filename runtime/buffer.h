/*
 * One thread's way from ring to file: pack the slots, append the block, and only then stamp the
 * slots for the next lap. A kill at any point leaves each event in a committed block or in the
 * ring, and positions tell the reader which. The caller holds the thread's lock.
 */
#ifndef RUNTIME_BUFFER_H
#define RUNTIME_BUFFER_H

#include "clock.h"
#include "cursor.h"
#include "fold.h"
#include "instr_sieve.h"
#include "memory.h"
#include "tick_clock.h"

enum {
    BUFFER_BLOCK_SIZE = 192 << 10,
    BUFFER_FIRST_STACK = 8 << 10,
    BUFFER_MOST_HELD = 4 << 10, /* bytes that may pass from one block to the next */
};

struct buffer {
    struct instr_ring *ring;
    size_t size;   /* of the ring, in slots */
    size_t packed; /* slots of this lap */
    unsigned laps;
    uint32_t owner; /* the first thread that it was given to */
    struct epoch epoch;
    struct instr_packer packer;
    struct id_array stack;
    unsigned work; /* the record that the tracer's work under way will get, or 0 */
    uint64_t work_began_ticks;
    uint64_t backdated_ns;
    bool paused;         /* the packer's stack is kept up, but the ring and blocks have none */
    int64_t pause_clock; /* the node's, as far as it has been followed */
    struct tick_use tick;
    struct fold fold;

    /* The block being packed, as it will lie in the file. */
    struct instr_block block;
    struct instr_events_head head;
    uint8_t body[BUFFER_BLOCK_SIZE];
    uint32_t first_stack[BUFFER_FIRST_STACK];
    struct instr_sieve sieve;
    uint8_t held[BUFFER_MOST_HELD];
};

static inline size_t buffer_ring_bytes(const struct buffer *buffer)
{
    return instr_ring_bytes(buffer->size);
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
void buffer_enter(struct buffer *buffer, uint32_t id, uint64_t stand_in);
void buffer_note(struct buffer *buffer, unsigned type, const void *bytes, size_t size);
/* The events from here on get this time, until it is set to 0. */
void buffer_backdate(struct buffer *buffer, uint64_t time_ns);
/* Writes what has been stored so far. The owner may be running its fast path meanwhile. */
void buffer_flush(struct buffer *buffer);

/* Lets the fast path go on where the slow path has stopped. */
void buffer_arm(const struct buffer *buffer, struct cursor *cursor);
void buffer_arm_clock(const struct buffer *buffer, struct cursor *cursor);

#endif
