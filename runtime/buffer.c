#include "buffer.h"

#include "block.h"
#include "cost.h"
#include "node.h"
#include "pack.h"
#include "probe.h"
#include "settings.h"
#include "space.h"

#include <string.h>

enum {
    /* Threads start small, so that thousands of them, or an empty program, cost little. */
    SMALL_RING = 2 << 10,
    LAPS_BEFORE_GROWING = 8,
    LARGE_RING = 32 << 10,
    /* An event, the record of the work before it, and an epoch for each. */
    SLOTS_FOR_AN_EVENT = 7,
    SMALLEST_BATCH = 32,
    LARGEST_BATCH = BUFFER_FIRST_STACK / 2,
};

void buffer_catch_up(struct buffer *buffer)
{
    size_t limit;
    do {
        if (block_room(buffer) < SMALLEST_BATCH && !block_write(buffer, buffer->packed, false))
            return;
        size_t batch = block_room(buffer) < LARGEST_BATCH ? block_room(buffer) : LARGEST_BATCH;
        if (!id_array_reserve(&buffer->stack, buffer->packer.depth + batch)) {
            node_stop(-ENOMEM);
            return;
        }
        buffer->packer.stack = buffer->stack.ids;
        limit = buffer->packed + batch < buffer->size ? buffer->packed + batch : buffer->size;
        buffer->packed =
            settings.min_duration_ns
                ? sift(&buffer->sieve, &buffer->packer, buffer->ring->slots, buffer->packed, limit,
                       buffer->size)
                : pack(&buffer->packer, buffer->ring->slots, buffer->packed, limit, buffer->size);
    } while (buffer->packed >= limit && buffer->packed < buffer->size);
}

void buffer_flush(struct buffer *buffer)
{
    buffer_catch_up(buffer);
    const char *name = buffer->ring->thread_name;
    if (buffer->packer.events ||
        strncmp(buffer->head.thread_name, name, INSTR_THREAD_NAME_SIZE) != 0)
        block_write(buffer, buffer->packed, false);
}

/* Its block may not be kept for good, and then nothing else would show that the lap is spent. */
static void end_lap(struct buffer *buffer)
{
    __atomic_store_n(&buffer->ring->checksum, INSTR_RING_IDLE, __ATOMIC_RELAXED);
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

/* `stamp` must be a multiple of the size, and above all that this buffer has used. */
static void begin_lap(struct buffer *buffer, uint32_t stamp)
{
    typedef uint64_t pair __attribute__((vector_size(16), aligned(8)));

    struct instr_ring *ring = buffer->ring;
    end_lap(buffer);
    pair empty = {instr_slot(stamp, INSTR_SLOT_EMPTY), instr_slot(stamp + 1, INSTR_SLOT_EMPTY)};
    pair *slots = (pair *)ring->slots, *end = slots + buffer->size / 2;
#pragma GCC unroll 4
    for (; slots != end; slots++, empty += instr_slot(2, 0))
        *slots = empty;
    ring->thread = buffer->head.thread;
    ring->tid = buffer->head.tid;
    ring->depth = buffer->paused ? 0 : buffer->packer.depth;
    ring->held = ring->depth - buffer->head.depth;
    uint32_t *frames = (uint32_t *)(void *)end, named = instr_frames_named(ring->depth);
    for (uint32_t i = 0; i < named; i++)
        frames[i] = buffer->stack.ids[ring->depth - named + i];
    ring->stamp = stamp;
    ring->position = buffer->head.first_position;
    ring->epoch_ns = buffer->packer.epoch_ns;
    ring->time_ns = buffer->packer.time_ns;
    __atomic_store_n(&ring->checksum, instr_ring_checksum(ring), __ATOMIC_RELEASE);
    buffer->packed = 0;
}

/* An interrupted probe may still try the old ring, so that stays mapped, with no stamp that fits.
 */
static bool take_ring(struct buffer *buffer, size_t size)
{
    static const struct instr_ring idle = {.checksum = INSTR_RING_IDLE};
    struct instr_ring *ring = node_add_mapped(&(struct node_area){.kind = INSTR_BLOCK_RING,
                                                                  .size = instr_ring_bytes(size),
                                                                  .opening = &idle,
                                                                  .opening_size = sizeof idle});
    if (!ring)
        return false;
    if (buffer->ring) {
        end_lap(buffer);
        memcpy(ring->thread_name, buffer->ring->thread_name, sizeof ring->thread_name);
        for (size_t i = buffer->packed; i < buffer->size; i++)
            buffer->ring->slots[i] = instr_slot(buffer->ring->stamp - 1, INSTR_SLOT_EMPTY);
    }
    buffer->ring = ring;
    buffer->size = size;
    return true;
}

static uint32_t next_stamp(const struct buffer *buffer)
{
    return buffer->ring->stamp + (uint32_t)buffer->size;
}

static bool drain(struct buffer *buffer)
{
    if (!block_write(buffer, buffer->size, true))
        return false;
    cost_measure(buffer, buffer->packed);
    tick_end_lap(buffer, buffer->packed);
    uint32_t stamp = next_stamp(buffer);
    if (buffer->size == SMALL_RING && ++buffer->laps == LAPS_BEFORE_GROWING &&
        space_take_large_ring(instr_ring_bytes(LARGE_RING))) {
        if (!take_ring(buffer, LARGE_RING))
            return false;
        stamp = (stamp + LARGE_RING - 1) & ~(uint32_t)(LARGE_RING - 1);
    }
    begin_lap(buffer, stamp);
    return true;
}

bool buffer_assign(struct buffer *buffer, uint32_t thread, uint32_t tid)
{
    uint32_t stamp = 0;
    if (buffer->ring) {
        stamp = next_stamp(buffer);
        buffer_catch_up(buffer);
        if (!block_write(buffer, buffer->size, false))
            return false;
        end_lap(buffer);
        buffer->work = INSTR_RECORD_SETUP;
    } else {
        buffer->stack = (struct id_array){buffer->first_stack, BUFFER_FIRST_STACK};
        buffer->owner = thread;
        buffer->sieve.shortest_ns = settings.min_duration_ns;
        if (!take_ring(buffer, SMALL_RING))
            return false;
    }

    const struct epoch *epoch = &buffer->epoch;
    buffer->epoch = clock_epoch();
    cost_measure(buffer, 1);
    uint64_t began = buffer->work_began_ticks;
    buffer->packer = (struct instr_packer){
        .stack = buffer->stack.ids,
        .epoch_ns = epoch->ns,
        .time_ns =
            epoch->ns - (began < epoch->ticks ? epoch_duration_ns(epoch, epoch->ticks - began) : 0),
    };
    buffer->head = (struct instr_events_head){.thread = thread, .tid = tid};
    buffer->laps = 0;
    buffer->paused = buffer->fold.is_active = buffer->tick.in_use = buffer->tick.is_dense = false;
    buffer->pause_clock =
        (int64_t)instr_paused_ns(node_status->pause_clock, buffer->packer.time_ns);
    if (!block_begin(buffer, 0))
        return false;
    begin_lap(buffer, stamp);
    return true;
}

/* The slot with the code goes last, so that a reader sees all of a record or none of it. */
static void store(struct buffer *buffer, uint32_t time_ns, uint32_t code, uint64_t value)
{
    uint64_t *slot = buffer->ring->slots + buffer->packed;
    if (code >> INSTR_SLOT_VALUE_BITS == INSTR_SLOT_TWO_WORDS)
        slot[1] = value;
    __atomic_store_n(slot, instr_slot(time_ns, code), __ATOMIC_RELEASE);
    buffer_catch_up(buffer);
}

/* The present, in ticks since the buffer's epoch, which is renewed if it has run out. */
static uint64_t elapsed_ticks(struct buffer *buffer)
{
    const uint32_t new_epoch = instr_slot_code(INSTR_SLOT_TWO_WORDS, INSTR_RECORD_EPOCH);
    if (buffer->backdated_ns) {
        if (buffer->packer.epoch_ns != buffer->backdated_ns)
            store(buffer, 0, new_epoch, buffer->backdated_ns);
        return 0;
    }
    uint64_t elapsed = clock_ticks() - buffer->epoch.ticks;
    if (elapsed < buffer->epoch.span)
        return elapsed;
    buffer->epoch = clock_epoch();
    store(buffer, 0, new_epoch, buffer->epoch.ns);
    elapsed = clock_ticks() - buffer->epoch.ticks;
    if (elapsed < buffer->epoch.span)
        return elapsed;
    /* We lost the processor just now, or this core's counter is a little behind. */
    return (int64_t)elapsed < 0 ? 0 : buffer->epoch.span - 1;
}

void buffer_backdate(struct buffer *buffer, uint64_t time_ns)
{
    buffer->backdated_ns = time_ns;
    buffer->epoch.span = 0;
}

void buffer_begin_work(struct buffer *buffer, uint64_t ticks)
{
    buffer->work = INSTR_RECORD_SETUP;
    buffer->work_began_ticks = ticks;
}

/* Makes room for an event with so many slots of bytes, and records the work that led up to it. */
static bool prepare(struct buffer *buffer, size_t byte_slots)
{
    if (buffer->size - buffer->packed < SLOTS_FOR_AN_EVENT + byte_slots ||
        block_room(buffer) < SMALLEST_BATCH + SLOTS_FOR_AN_EVENT) {
        if (!buffer->work)
            buffer_begin_work(buffer, clock_ticks());
        drain(buffer);
    }
    if (!node_is_recording())
        return false;
    if (!(settings.classes & CLASS_TRACER) || buffer->backdated_ns)
        buffer->work = 0;
    if (buffer->work) {
        const struct epoch *epoch = &buffer->epoch;
        uint64_t elapsed = elapsed_ticks(buffer);
        int64_t worked = (int64_t)(epoch->ticks + elapsed - buffer->work_began_ticks);
        uint32_t code = instr_slot_code(INSTR_SLOT_TWO_WORDS, buffer->work);
        buffer->work = 0;
        store(buffer, (uint32_t)epoch_duration_ns(epoch, elapsed), code,
              epoch_duration_ns(epoch, worked > 0 ? (uint64_t)worked : 0));
    }
    return true;
}

void buffer_end_work(struct buffer *buffer)
{
    if (buffer->work && !buffer->paused)
        prepare(buffer, 0);
    buffer->work = 0;
}

/* Changes the stack as the event would. */
static void record_nothing(struct buffer *buffer, uint32_t code)
{
    uint8_t unread[INSTR_MAX_PACKED_SLOT];
    struct instr_packer packer = buffer->packer;
    packer.out = unread;
    instr_pack_slot(&packer, code, 0);
    buffer->packer.depth = packer.depth;
    buffer_catch_up(buffer);
}

/* Stores an event after the slots of its bytes. */
static void record(struct buffer *buffer, uint32_t code, const void *bytes, size_t size)
{
    size_t count = instr_slots_for_bytes(size);
    if (!prepare(buffer, count))
        return;
    uint64_t elapsed = elapsed_ticks(buffer);
    for (size_t i = 0; i < count; i++)
        buffer->ring->slots[buffer->packed++] = note_bytes_slot(bytes, size, i);
    store(buffer, (uint32_t)epoch_duration_ns(&buffer->epoch, elapsed), code, 0);
}

void buffer_record(struct buffer *buffer, uint32_t code)
{
    if (buffer->paused)
        record_nothing(buffer, code);
    else
        record(buffer, code, NULL, 0);
}

void buffer_enter(struct buffer *buffer, uint32_t id, uint64_t stand_in)
{
    if (stand_in && !buffer->paused)
        record(buffer, instr_slot_code(INSTR_RECORD_STAND_IN, id), &stand_in, INSTR_BYTES_PER_SLOT);
    else
        buffer_record(buffer, id);
}

void buffer_note(struct buffer *buffer, unsigned type, const void *bytes, size_t size)
{
    if (!buffer->paused)
        record(buffer, instr_note_code(type, size), bytes, size);
}

void buffer_arm_clock(const struct buffer *buffer, struct cursor *cursor)
{
    cursor->origin = buffer->epoch.ticks + cursor->requests;
    cursor->scale = buffer->epoch.scale;
    *(probe_observer        ? &cursor->general_span
      : buffer->tick.in_use ? &cursor->tick_span
      : clock_is_system     ? &cursor->general_span
                            : &cursor->counter_span) = buffer->epoch.span;
}

void buffer_arm(const struct buffer *buffer, struct cursor *cursor)
{
    cursor->state =
        instr_slot(buffer->ring->stamp + (uint32_t)buffer->packed, buffer->packer.depth);
    cursor->slots = buffer->ring->slots;
    cursor->mask = buffer->size - 1;
    if (buffer->paused) {
        cursor->paused_stack = buffer->stack.ids;
        cursor->paused_room = (uint32_t)buffer->stack.capacity;
    } else {
        buffer_arm_clock(buffer, cursor);
    }
}
