/* Reading the numbers of .eh_frame. Past the end they read as 0, and `failed` says so. */
#ifndef RUNTIME_SAMPLE_DWARF_BYTES_H
#define RUNTIME_SAMPLE_DWARF_BYTES_H

#include "modules.h"

struct dwarf_bytes {
    uint64_t next, end;
    bool failed;
};

static inline struct dwarf_bytes dwarf_bytes_at(const struct module *module, uint64_t address)
{
    bool inside = span_holds(module->frame_data, address);
    return (struct dwarf_bytes){address, inside ? module->frame_data.end : address, !inside};
}

static inline bool dwarf_has_more(const struct dwarf_bytes *bytes)
{
    return !bytes->failed && bytes->next < bytes->end;
}

/* Splits off the next `size` bytes. */
static inline struct dwarf_bytes dwarf_take(struct dwarf_bytes *bytes, uint64_t size)
{
    bytes->failed |= size > bytes->end - bytes->next;
    uint64_t start = bytes->next;
    bytes->next += bytes->failed ? 0 : size;
    return (struct dwarf_bytes){start, bytes->next, bytes->failed};
}

static inline uint64_t dwarf_unsigned(struct dwarf_bytes *bytes, unsigned size)
{
    struct dwarf_bytes taken = dwarf_take(bytes, size);
    uint64_t number = 0;
    const uint8_t *first = (const uint8_t *)taken.next;
    for (unsigned i = 0; first && !taken.failed && i < size; i++)
        number |= (uint64_t)first[i] << 8 * i % 64;
    return number;
}

static inline int64_t extend_sign(uint64_t number, uint64_t bits)
{
    return bits && bits < 64 ? (int64_t)(number << (64 - bits)) >> (64 - bits) : (int64_t)number;
}

static inline int64_t dwarf_signed(struct dwarf_bytes *bytes, unsigned size)
{
    return extend_sign(dwarf_unsigned(bytes, size), 8 * size);
}

static inline uint64_t dwarf_uleb(struct dwarf_bytes *bytes)
{
    uint64_t number = 0, byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 64; shift += 7) {
        byte = dwarf_unsigned(bytes, 1);
        number |= (byte & 0x7F) << shift;
    }
    return number;
}

static inline int64_t dwarf_sleb(struct dwarf_bytes *bytes)
{
    uint64_t start = bytes->next, number = dwarf_uleb(bytes);
    return extend_sign(number, 7 * (bytes->next - start));
}

#endif
