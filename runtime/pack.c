#include "pack.h"

#include "sys.h"

#if defined(__x86_64__)
#include <immintrin.h>
#include <sys/platform/x86.h>

/*
 * Four plain entries and exits at a time. Each is first laid out in four bytes, as if it were wide
 * and had a code; one shuffle, chosen by which of them are, then squeezes out the unused bytes.
 * Another moves the entries that outlast the group to the top of the stack.
 */
enum {
    GROUP = 4,
    MASKS = 1 << GROUP,
    /* Below this, the tables are not worth making for a short program. */
    WORTHWHILE = 64,
};

static struct {
    _Alignas(16) uint8_t squeeze[MASKS * MASKS][16];
    _Alignas(16) uint8_t outlasting[MASKS][16];
    uint8_t packed_size[MASKS * MASKS];
    int8_t lowest[MASKS]; /* the depth's low point, and its change, over the group */
    int8_t change[MASKS];
} tables;

static void fill_squeeze(unsigned wide, unsigned enters)
{
    uint8_t *pattern = tables.squeeze[enters * MASKS + wide], size = 0;
    for (unsigned event = 0; event < GROUP; event++) {
        const bool used[4] = {true, wide >> event & 1, enters >> event & 1, enters >> event & 1};
        for (uint8_t byte = 0; byte < 4; byte++)
            if (used[byte])
                pattern[size++] = (uint8_t)(4 * event + byte);
    }
    tables.packed_size[enters * MASKS + wide] = size;
}

static void fill_outlasting(unsigned enters)
{
    int depth = 0, lowest = 0;
    uint8_t open[GROUP] = {0};
    for (unsigned event = 0; event < GROUP; event++) {
        if (enters >> event & 1)
            open[depth++ - lowest] = (uint8_t)event;
        else if (--depth < lowest)
            lowest = depth;
    }
    for (uint8_t byte = 0; byte < 16; byte++)
        tables.outlasting[enters][byte] = (uint8_t)(4 * open[byte / 4] + byte % 4);
    tables.lowest[enters] = (int8_t)lowest;
    tables.change[enters] = (int8_t)depth;
}

/* Threads that get here together write the same bytes. */
static bool groups_are_usable(void)
{
    static bool filled;
    if (!__atomic_load_n(&filled, __ATOMIC_ACQUIRE)) {
        if (!CPU_FEATURE_ACTIVE(SSE4_1))
            return false;
        for (unsigned enters = 0; enters < MASKS; enters++) {
            fill_outlasting(enters);
            for (unsigned wide = 0; wide < MASKS; wide++)
                fill_squeeze(wide, enters);
        }
        __atomic_store_n(&filled, true, __ATOMIC_RELEASE);
    }
    return true;
}

__attribute__((target("sse4.1"))) static size_t pack_groups(struct instr_packer *packer,
                                                            const uint64_t *slots, size_t count)
{
    const __m128i exit_code = _mm_set1_epi32(INSTR_SLOT_EXIT);
    const __m128i largest_narrow = _mm_set1_epi32(INSTR_NARROW_DELTAS - 1);
    const __m128i too_large = _mm_set1_epi32((int)~(INSTR_WIDE_DELTAS - 1U));
    uint64_t last_time = packer->time_ns - packer->epoch_ns;
    /* Differences of 32 bits are exact while times stay in the lower half, as epochs ensure. */
    if (last_time > INT32_MAX)
        return 0;

    __m128i earlier = _mm_set1_epi32((int)last_time);
    uint8_t *out = packer->out;
    uint32_t *top = packer->stack + packer->depth;
    const uint64_t *slot = slots, *end = slots + count - count % GROUP;
    for (; slot != end; slot += GROUP) {
        __m128 low = _mm_loadu_ps((const float *)slot),
               high = _mm_loadu_ps((const float *)slot + 4);
        __m128i codes = _mm_castps_si128(_mm_shuffle_ps(low, high, _MM_SHUFFLE(2, 0, 2, 0)));
        __m128i times = _mm_castps_si128(_mm_shuffle_ps(low, high, _MM_SHUFFLE(3, 1, 3, 1)));
        __m128i deltas = _mm_sub_epi32(times, _mm_alignr_epi8(times, earlier, 12));
        if (unlikely(!_mm_testz_si128(_mm_or_si128(deltas, _mm_srli_epi32(codes, 2)), too_large)))
            break;
        earlier = times;

        __m128i wide = _mm_cmpgt_epi32(deltas, largest_narrow);
        __m128i enters = _mm_cmpgt_epi32(codes, exit_code);
        /* Each mask is -1 or 0, so this adds the two flags. */
        __m128i heads = _mm_slli_epi32(_mm_sub_epi32(_mm_add_epi32(deltas, deltas), enters), 1);
        __m128i events = _mm_or_si128(_mm_sub_epi32(heads, wide), _mm_slli_epi32(codes, 16));
        size_t enter_bits = (unsigned)_mm_movemask_ps(_mm_castsi128_ps(enters));
        size_t shape = enter_bits * MASKS + (unsigned)_mm_movemask_ps(_mm_castsi128_ps(wide));
        _mm_storeu_si128((__m128i *)out,
                         _mm_shuffle_epi8(events, *(__m128i *)tables.squeeze[shape]));
        out += tables.packed_size[shape];
        _mm_storeu_si128((__m128i *)(top + tables.lowest[enter_bits]),
                         _mm_shuffle_epi8(codes, *(__m128i *)tables.outlasting[enter_bits]));
        top += tables.change[enter_bits];
    }
    packer->out = out;
    packer->depth = (uint32_t)(top - packer->stack);
    packer->events += (uint32_t)(slot - slots);
    packer->time_ns = packer->epoch_ns + (uint32_t)_mm_extract_epi32(earlier, 3);
    return (size_t)(slot - slots);
}

/* Packs as many of the slots as it can, and returns their number. */
static size_t pack_many(struct instr_packer *packer, const uint64_t *slots, size_t count)
{
    if (count < WORTHWHILE || (uint32_t)slots[WORTHWHILE - 1] == INSTR_SLOT_EMPTY ||
        !groups_are_usable())
        return 0;
    return pack_groups(packer, slots, count);
}

#else

static size_t pack_many(struct instr_packer *packer, const uint64_t *slots, size_t count)
{
    (void)packer, (void)slots, (void)count;
    return 0;
}

#endif

/* Packs a whole note of a few slots, with no long time before it. Returns its slots, or else 0. */
static inline size_t pack_small_note(uint8_t **out, uint64_t *time, uint32_t *note_groups,
                                     const uint64_t *slots, size_t count)
{
    enum {
        MOST_SLOTS = 8
    };
    size_t last = 0;
    uint64_t slot = __atomic_load_n(slots, __ATOMIC_ACQUIRE);
    while ((uint32_t)slot >> INSTR_SLOT_VALUE_BITS == INSTR_SLOT_BYTES) {
        if (++last >= count || last == MOST_SLOTS)
            return 0;
        slot = __atomic_load_n(&slots[last], __ATOMIC_ACQUIRE);
    }
    unsigned type = (uint8_t)(slot >> INSTR_SLOT_NOTE_TYPE_SHIFT), size = (uint16_t)slot;
    int64_t since = (int64_t)((slot >> 32) - *time);
    uint64_t delta = since > 0 ? (uint64_t)since : 0;
    if ((uint32_t)slot >> INSTR_SLOT_VALUE_BITS != INSTR_SLOT_NOTE || type < INSTR_FIRST_NOTE ||
        instr_slots_for_bytes(size) != last || delta >= INSTR_WIDE_DELTAS)
        return 0;
    uint8_t *to = instr_pack_event(*out, delta, true, type);
    *to++ = (uint8_t)size;
    for (size_t i = 0; i < last; i++)
        *(instr_u64 *)(to + i * INSTR_BYTES_PER_SLOT) = instr_slot_bytes(slots[i]);
    *out = to + size;
    *time += delta;
    *note_groups |= INSTR_NOTE_GROUP(type);
    return last + 1;
}

/* Plain calls with small notes among them, such as their arguments, where no group would hold. */
__attribute__((noinline)) static size_t pack_among_notes(struct instr_packer *packer,
                                                         const uint64_t *slots, size_t count)
{
    uint64_t time = packer->time_ns - packer->epoch_ns;
    uint8_t *out = packer->out;
    uint32_t *top = packer->stack + packer->depth, note_groups = 0;
    const uint64_t *next = slots, *end = slots + count;
    for (; next < end; next++) {
        uint64_t slot = __atomic_load_n(next, __ATOMIC_ACQUIRE);
        uint64_t delta = (slot >> 32) - time;
        uint32_t code = (uint32_t)slot;
        if (code == INSTR_SLOT_EXIT && delta < INSTR_WIDE_DELTAS) {
            out = instr_pack_event(out, delta, false, 0);
            time = slot >> 32;
            top--;
        } else if (code <= UINT16_MAX && delta < INSTR_WIDE_DELTAS) {
            out = instr_pack_event(out, delta, true, code);
            time = slot >> 32;
            *top++ = code;
        } else if (code >> INSTR_SLOT_VALUE_BITS == INSTR_SLOT_SHORT_NOTE) {
            unsigned type = (uint8_t)(code >> INSTR_SLOT_NOTE_TYPE_SHIFT), size = code >> 16 & 7;
            *(instr_u32 *)out = INSTR_PACKED_CODED | type << 8 | size << 24;
            *(instr_u16 *)(out + 4) = (uint16_t)code;
            *(instr_u32 *)(out + 6) = (uint32_t)(slot >> 32);
            out += 4 + size;
            note_groups |= INSTR_NOTE_GROUP(type);
        } else {
            size_t used = pack_small_note(&out, &time, &note_groups, next, (size_t)(end - next));
            if (!used)
                break;
            next += used - 1;
            packer->events -= (uint32_t)used - 1;
        }
    }
    packer->out = out;
    packer->depth = (uint32_t)(top - packer->stack);
    packer->events += (uint32_t)(next - slots);
    packer->note_groups |= note_groups;
    packer->time_ns = packer->epoch_ns + time;
    return (size_t)(next - slots);
}

/* A run of notes that have bytes of their own, without trying the other two ways for each slot. */
__attribute__((noinline)) static size_t
pack_long_notes(struct instr_packer *packer, const uint64_t *slots, size_t index, size_t limit)
{
    struct instr_packer local = *packer;
    for (; index < limit; index++) {
        uint32_t code = (uint32_t)__atomic_load_n(&slots[index], __ATOMIC_ACQUIRE);
        unsigned record = code >> INSTR_SLOT_VALUE_BITS;
        if (record != INSTR_SLOT_BYTES &&
            (record != INSTR_SLOT_NOTE || !instr_pack_note(&local, slots, index)))
            break;
    }
    *packer = local;
    return index;
}

size_t pack(struct instr_packer *packer, const uint64_t *slots, size_t index, size_t limit,
            size_t size)
{
    enum {
        BEFORE_GROUPS_AGAIN = 256
    };
    /* A copy that no store can alias, so that it stays in registers. */
    struct instr_packer local = *packer;
    while (index < limit) {
        index += pack_many(&local, slots + index, limit - index);
        if (local.note_groups) {
            size_t count =
                limit - index < BEFORE_GROUPS_AGAIN ? limit - index : BEFORE_GROUPS_AGAIN;
            index += pack_among_notes(&local, slots + index, count);
            index = pack_long_notes(&local, slots, index, limit);
        }
        size_t used = index < limit ? instr_pack_at(&local, slots, index, size) : 0;
        if (!used)
            break;
        index += used;
    }
    *packer = local;
    return index;
}

enum {
    MOST_UNPAIRED = 32
};

/* Nearly all calls are short and plain. Dropping them here spares packing and taking them back. */
static size_t drop_short_pairs(uint64_t shortest_ns, const uint64_t *slots, size_t count,
                               uint64_t *kept, size_t *kept_count)
{
    uint64_t *top = kept;
    size_t index = 0;
    for (; index < count && top < kept + MOST_UNPAIRED; index++) {
        uint64_t slot = __atomic_load_n(&slots[index], __ATOMIC_ACQUIRE);
        if ((uint32_t)slot > INSTR_MAX_ID)
            break;
        if ((uint32_t)slot == INSTR_SLOT_EXIT && top > kept &&
            (uint32_t)top[-1] != INSTR_SLOT_EXIT && slot >> 32 < (top[-1] >> 32) + shortest_ns)
            top--;
        else
            *top++ = slot;
    }
    *kept_count = (size_t)(top - kept);
    return index;
}

size_t sift(struct instr_sieve *sieve, struct instr_packer *packer, const uint64_t *slots,
            size_t index, size_t limit, size_t size)
{
    for (size_t used = 1; used && index < limit; index += used) {
        uint64_t kept[MOST_UNPAIRED];
        size_t count;
        used = drop_short_pairs(sieve->shortest_ns, slots + index, limit - index, kept, &count);
        for (size_t i = 0; i < count; i++)
            instr_sieve_at(sieve, packer, kept, i, count);
        if (!used)
            used = instr_sieve_at(sieve, packer, slots, index, size);
    }
    return index;
}
