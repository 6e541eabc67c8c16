/*
 * The format's checksum: the low half of XXH64 with seed 0. It is written out here because the
 * runtime may use no library, and chosen because it is fast without special instructions.
 */
#ifndef INSTR_CHECKSUM_H
#define INSTR_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

#define INSTR_PRIME_1 UINT64_C(0x9E3779B185EBCA87)
#define INSTR_PRIME_2 UINT64_C(0xC2B2AE3D27D4EB4F)
#define INSTR_PRIME_3 UINT64_C(0x165667B19E3779F9)
#define INSTR_PRIME_4 UINT64_C(0x85EBCA77C2B2AE63)
#define INSTR_PRIME_5 UINT64_C(0x27D4EB2F165667C5)

/* For access at any address. */
typedef uint16_t instr_u16 __attribute__((aligned(1), may_alias));
typedef uint32_t instr_u32 __attribute__((aligned(1), may_alias));
typedef uint64_t instr_u64 __attribute__((aligned(1), may_alias));

static inline uint64_t instr_rotate(uint64_t value, unsigned bits)
{
    return value << bits | value >> (64 - bits);
}

static inline uint64_t instr_stir(uint64_t lane, uint64_t word)
{
    return instr_rotate(lane + word * INSTR_PRIME_2, 31) * INSTR_PRIME_1;
}

static inline uint64_t instr_hash_stripes(const instr_u64 *words, size_t stripes)
{
    uint64_t a = INSTR_PRIME_1 + INSTR_PRIME_2, b = INSTR_PRIME_2, c = 0, d = -INSTR_PRIME_1;
    for (; stripes; stripes--, words += 4) {
        a = instr_stir(a, words[0]);
        b = instr_stir(b, words[1]);
        c = instr_stir(c, words[2]);
        d = instr_stir(d, words[3]);
    }
    const uint64_t lanes[] = {a, b, c, d};
    uint64_t hash =
        instr_rotate(a, 1) + instr_rotate(b, 7) + instr_rotate(c, 12) + instr_rotate(d, 18);
    for (int i = 0; i < 4; i++)
        hash = (hash ^ instr_stir(0, lanes[i])) * INSTR_PRIME_1 + INSTR_PRIME_4;
    return hash;
}

static inline uint32_t instr_checksum(const void *data, size_t size)
{
    uint64_t hash = size + (size >= 32 ? instr_hash_stripes(data, size / 32) : INSTR_PRIME_5);
    const uint8_t *end = (const uint8_t *)data + size, *next = end - size % 32;
    for (; end - next >= 8; next += 8) {
        hash ^= instr_stir(0, *(const instr_u64 *)next);
        hash = instr_rotate(hash, 27) * INSTR_PRIME_1 + INSTR_PRIME_4;
    }
    for (; end - next >= 4; next += 4) {
        hash ^= *(const instr_u32 *)next * INSTR_PRIME_1;
        hash = instr_rotate(hash, 23) * INSTR_PRIME_2 + INSTR_PRIME_3;
    }
    for (; next < end; next++)
        hash = instr_rotate(hash ^ *next * INSTR_PRIME_5, 11) * INSTR_PRIME_1;
    hash = (hash ^ hash >> 33) * INSTR_PRIME_2;
    hash = (hash ^ hash >> 29) * INSTR_PRIME_3;
    return (uint32_t)(hash ^ hash >> 32);
}

#endif
