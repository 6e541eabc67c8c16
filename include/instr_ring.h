/*
 * A thread's buffer as it lies in the file, and the packer that turns it into an event block.
 * The runtime packs a ring when it is full; the reader packs what a dead process left in one.
 *
 * A slot is one word: a code in the low half and, in the high half, the time since the epoch.
 * An empty slot has all ones for its code and its stamp in place of the time. Stamps grow with
 * every lap, so a probe that a signal interrupted cannot store into a later lap.
 */
#ifndef INSTR_RING_H
#define INSTR_RING_H

#include "instr_format.h"

#define INSTR_SLOT_EMPTY UINT32_MAX
/* In instr_ring.checksum: between two laps, when the ring holds nothing new. */
#define INSTR_RING_IDLE UINT32_C(0x1D1E1D1E)

enum {
    INSTR_SLOT_EXIT = 1,
    /* The top four bits of a code are 0 for an exit or an id, and otherwise an instr_record. */
    INSTR_SLOT_VALUE_BITS = 28,
    /* In place of a record: a whole note, at the time of the event before. */
    INSTR_SLOT_SHORT_NOTE = 11,
    INSTR_SHORT_NOTE_BYTES = 6,
    /* A note whose bytes are in the slots just before. Those mean nothing without it, so a note
     * that a signal or a kill has interrupted leaves no trace. */
    INSTR_SLOT_NOTE = 12,
    INSTR_SLOT_BYTES = 13,
    INSTR_BYTES_PER_SLOT = 7,
    INSTR_SLOT_NOTE_TYPE_SHIFT = 20,
    /* A record whose type is in the low bits, and whose value is in the next slot. */
    INSTR_SLOT_TWO_WORDS = 14,
    /* The most that a slot packs to, a gap record and two more, without a note's bytes. */
    INSTR_MAX_PACKED_SLOT = 3 * (4 + INSTR_MAX_VARINT),
};

/*
 * The state of a thread at the start of a lap, and the lap's slots (a power of two). The ids of
 * its innermost open calls follow, with room for INSTR_MAX_FRAMES.
 */
struct instr_ring {
    char thread_name[INSTR_THREAD_NAME_SIZE];
    uint32_t checksum; /* of the fields below, without the slots */
    uint32_t thread;
    uint32_t tid;
    uint32_t depth;
    uint32_t stamp; /* of the first slot */
    uint32_t held;  /* how many of the open calls no block has yet; see instr_sieve.h */
    uint64_t position;
    uint64_t epoch_ns;
    uint64_t time_ns;
    uint64_t slots[];
};

_Static_assert(sizeof(struct instr_ring) == 64, "format");

static inline size_t instr_ring_bytes(size_t slots)
{
    return sizeof(struct instr_ring) + slots * sizeof(uint64_t) +
           INSTR_MAX_FRAMES * sizeof(uint32_t);
}

static inline uint32_t instr_frames_named(uint32_t depth)
{
    return depth < INSTR_MAX_FRAMES ? depth : INSTR_MAX_FRAMES;
}

static inline uint32_t instr_ring_checksum(const struct instr_ring *ring)
{
    size_t skipped = offsetof(struct instr_ring, thread);
    /* Odd, and so never INSTR_RING_IDLE. */
    return instr_checksum((const char *)ring + skipped, sizeof *ring - skipped) | 1;
}

static inline uint64_t instr_slot(uint32_t time_or_stamp, uint32_t code)
{
    return (uint64_t)time_or_stamp << 32 | code;
}

static inline uint32_t instr_slot_code(unsigned record, uint32_t value)
{
    return (uint32_t)record << INSTR_SLOT_VALUE_BITS | value;
}

static inline size_t instr_slots_for_bytes(size_t size)
{
    return (size + INSTR_BYTES_PER_SLOT - 1) / INSTR_BYTES_PER_SLOT;
}

/* `bytes` has the first of them in its lowest bits. */
static inline uint64_t instr_bytes_slot(uint64_t bytes)
{
    return (bytes >> 24 << 32) | instr_slot_code(INSTR_SLOT_BYTES, bytes & 0xFFFFFF);
}

static inline uint64_t instr_slot_bytes(uint64_t slot)
{
    return slot >> 32 << 24 | (slot & 0xFFFFFF);
}

static inline uint32_t instr_note_code(unsigned type, size_t size)
{
    return instr_slot_code(INSTR_SLOT_NOTE, type << INSTR_SLOT_NOTE_TYPE_SHIFT | (uint32_t)size);
}

static inline uint64_t instr_short_note_slot(unsigned type, uint64_t bytes, size_t size)
{
    uint32_t value = type << INSTR_SLOT_NOTE_TYPE_SHIFT | (uint32_t)size << 16 | (uint16_t)bytes;
    return (bytes >> 16 << 32) | instr_slot_code(INSTR_SLOT_SHORT_NOTE, value);
}

/* `out` needs room for eight bytes more than is packed. */
struct instr_packer {
    uint8_t *out;
    uint32_t *stack; /* the open calls' ids, or NULL; needs room for one more with each slot */
    uint32_t depth;
    uint32_t events;
    uint32_t note_groups;
    uint64_t epoch_ns;
    uint64_t time_ns; /* of the last event */
};

static inline uint8_t *instr_pack_event(uint8_t *out, uint64_t delta, bool coded, uint32_t code)
{
    size_t wide = delta >= INSTR_NARROW_DELTAS;
    size_t flags = wide * INSTR_PACKED_WIDE + (size_t)coded * INSTR_PACKED_CODED;
    *(instr_u16 *)out = (uint16_t)((delta << INSTR_PACKED_FLAG_BITS) + flags);
    *(instr_u16 *)(out + 1 + wide) = (uint16_t)code;
    return out + 1 + flags;
}

static inline void instr_pack_record(struct instr_packer *packer, uint64_t delta, unsigned record,
                                     uint64_t value)
{
    packer->out = instr_put_varint(instr_pack_event(packer->out, delta, true, record), value);
}

/* Moves to this time, but never back. Returns the part that the event has to carry. */
static inline uint64_t instr_pack_move(struct instr_packer *packer, uint64_t time_ns)
{
    uint64_t delta = time_ns > packer->time_ns ? time_ns - packer->time_ns : 0;
    packer->time_ns += delta;
    if (delta < INSTR_WIDE_DELTAS)
        return delta;
    uint64_t narrow = delta % INSTR_NARROW_DELTAS;
    instr_pack_record(packer, 0, INSTR_RECORD_GAP, delta - narrow);
    return narrow;
}

static inline uint64_t instr_pack_time(struct instr_packer *packer, uint64_t slot)
{
    return instr_pack_move(packer, packer->epoch_ns + (slot >> 32));
}

static inline void instr_pack_record_at(struct instr_packer *packer, uint64_t time_ns,
                                        unsigned record, uint64_t value)
{
    instr_pack_record(packer, instr_pack_move(packer, time_ns), record, value);
    packer->events++;
}

/* Packs any slot. Returns the slots used: 0 for one that is empty or makes no sense. */
static inline size_t instr_pack_slot(struct instr_packer *packer, uint64_t slot, uint64_t next_slot)
{
    uint32_t code = (uint32_t)slot;
    unsigned record = code >> INSTR_SLOT_VALUE_BITS;
    uint64_t value = code & INSTR_MAX_ID;
    size_t used = 1;
    if (record == INSTR_SLOT_TWO_WORDS) {
        record = (unsigned)value;
        value = next_slot;
        used = 2;
        if (record == INSTR_RECORD_EPOCH) {
            packer->epoch_ns = value;
            return used;
        }
        if (record != INSTR_RECORD_FLUSH && record != INSTR_RECORD_SETUP)
            return 0;
    } else if (code == INSTR_SLOT_EXIT) {
        packer->depth--;
    } else if (record == INSTR_RECORD_UNWIND || record == INSTR_RECORD_SUSPEND) {
        packer->depth = (uint32_t)value;
    } else if (record == INSTR_RECORD_RESUME || (record == 0 && value >= INSTR_FIRST_ID)) {
        if (packer->stack)
            packer->stack[packer->depth] = (uint32_t)value;
        packer->depth++;
    } else {
        return 0;
    }

    uint64_t delta = instr_pack_time(packer, slot);
    if (code <= UINT16_MAX)
        packer->out = instr_pack_event(packer->out, delta, code != INSTR_SLOT_EXIT, code);
    else
        instr_pack_record(packer, delta, record ? record : INSTR_RECORD_ENTER, value);
    packer->events++;
    return used;
}

/* Packs the note that ends in the slot at `index`. False if it makes no sense. */
static inline bool instr_pack_note(struct instr_packer *packer, const uint64_t *slots, size_t index)
{
    uint64_t slot = slots[index];
    unsigned type = (uint8_t)(slot >> INSTR_SLOT_NOTE_TYPE_SHIFT);
    bool is_short = (uint32_t)slot >> INSTR_SLOT_VALUE_BITS == INSTR_SLOT_SHORT_NOTE;
    size_t size = is_short ? slot >> 16 & 7 : (uint16_t)slot;
    size_t count = is_short ? 0 : instr_slots_for_bytes(size);
    if (type < INSTR_FIRST_NOTE || size > INSTR_MAX_NOTE || count > index)
        return false;
    for (size_t i = index - count; i < index; i++)
        if ((uint32_t)slots[i] >> INSTR_SLOT_VALUE_BITS != INSTR_SLOT_BYTES)
            return false;

    instr_pack_record(packer, is_short ? 0 : instr_pack_time(packer, slot), type, size);
    uint8_t *to = packer->out;
    *(instr_u64 *)to = slot >> 32 << 16 | (uint16_t)slot;
    for (size_t i = index - count; i < index; i++, to += INSTR_BYTES_PER_SLOT)
        *(instr_u64 *)to = instr_slot_bytes(slots[i]);
    packer->out += size;
    packer->note_groups |= INSTR_NOTE_GROUP(type);
    packer->events++;
    return true;
}

/* An entry whose slot has this record in its code, and follows one slot of bytes. */
static inline size_t instr_pack_stand_in(struct instr_packer *packer, const uint64_t *slots,
                                         size_t index)
{
    uint64_t entry = slots[index] ^ instr_slot_code(INSTR_RECORD_STAND_IN, 0);
    if (!index || (uint32_t)entry < INSTR_FIRST_ID)
        return 0;
    instr_pack_record(packer, 0, INSTR_RECORD_STAND_IN, instr_slot_bytes(slots[index - 1]));
    return instr_pack_slot(packer, entry, 0);
}

/* Packs the event at `index` of a ring of `size` slots. Returns the slots used, as above. */
static inline size_t instr_pack_at(struct instr_packer *packer, const uint64_t *slots, size_t index,
                                   size_t size)
{
    uint64_t slot = __atomic_load_n(&slots[index], __ATOMIC_ACQUIRE);
    switch ((uint32_t)slot >> INSTR_SLOT_VALUE_BITS) {
    case INSTR_SLOT_BYTES:
        return 1;
    case INSTR_RECORD_STAND_IN:
        return instr_pack_stand_in(packer, slots, index);
    case INSTR_SLOT_SHORT_NOTE:
    case INSTR_SLOT_NOTE:
        return instr_pack_note(packer, slots, index);
    case INSTR_SLOT_TWO_WORDS:
        return index + 1 < size ? instr_pack_slot(packer, slot, slots[index + 1]) : 0;
    default:
        return instr_pack_slot(packer, slot, 0);
    }
}

#endif
