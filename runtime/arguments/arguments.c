/* Turns a parameter into a note. See instr_arguments.h. */
#include "instr_arguments.h"

#include "cursor.h"
#include "instr_probe.h"
#include "interpose.h"
#include "names.h"
#include "note.h"
#include "peek.h"
#include "sys.h"

#include <float.h>
#include <string.h>

enum {
    WIDE_SIZE = 16,
    LONG_DOUBLE_BYTES = LDBL_MANT_DIG == 64 ? 10 : 16, /* without its padding */
    HEAD_ROOM = 2 * INSTR_MAX_VARINT,
};

typedef uint32_t __attribute__((may_alias, aligned(1))) any_u32;

static inline uint8_t *put_head(uint8_t *out, uint32_t label, unsigned form)
{
    unsigned element = form >> INSTR_FORM_ELEMENT_SHIFT;
    out = instr_put_varint(out, 2 * (uint64_t)label + (element != 0));
    return element ? instr_put_varint(out, element - 1) : out;
}

static inline uint64_t read_integer(const void *value, size_t size, bool is_signed)
{
    if (size == 8)
        return is_signed ? instr_zigzag((int64_t) * (const instr_u64 *)value)
                         : *(const instr_u64 *)value;
    if (size == 4)
        return is_signed ? instr_zigzag((int32_t) * (const any_u32 *)value)
                         : *(const any_u32 *)value;
    if (size == 2)
        return is_signed ? instr_zigzag((int16_t) * (const instr_u16 *)value)
                         : *(const instr_u16 *)value;
    return is_signed ? instr_zigzag(*(const int8_t *)value) : *(const uint8_t *)value;
}

static enum instr_string_end read_string(uintptr_t address, uint8_t *to, size_t *length)
{
    struct peeker peeker = {0};
    for (*length = 0;; ++*length, address++) {
        if ((!*length || address % PEEKED_PAGE == 0) && !peek_is_readable(&peeker, address, 1))
            break;
        to[*length] = *(const uint8_t *)address;
        if (!to[*length])
            return INSTR_STRING_WHOLE;
        if (*length == INSTR_LONGEST_STRING)
            break;
    }
    return *length ? INSTR_STRING_CUT : INSTR_STRING_UNREADABLE;
}

__attribute__((noinline)) static void record_string(uint32_t label, unsigned form,
                                                    uintptr_t address)
{
    uint8_t bytes[HEAD_ROOM + INSTR_LONGEST_STRING + 2];
    uint8_t *ending = put_head(bytes, label, form), *text = ending + 1;
    size_t length;
    *ending = read_string(address, text, &length);
    uint8_t *end =
        *ending == INSTR_STRING_UNREADABLE ? instr_put_varint(text, address) : text + length;
    note_attach(INSTR_ARGUMENT_STRING, bytes, (size_t)(end - bytes));
}

static inline bool starts_a_page(const void *value)
{
    return (uintptr_t)value % PEEKED_PAGE == 0;
}

/* A reference may be null after all, or just past the end of a mapping. */
static bool is_readable(const void *value)
{
    bool is_just_above = (uintptr_t)value - (uintptr_t)__builtin_frame_address(0) < PEEKED_PAGE;
    return (uintptr_t)value >= PEEKED_PAGE &&
           (!starts_a_page(value) || is_just_above ||
            peek_is_readable(&(struct peeker){0}, (uintptr_t)value, 1));
}

static void record(uint32_t label, unsigned form, const void *value, uint32_t enumeration)
{
    unsigned type = (uint8_t)form;
    size_t size = (uint8_t)(form >> INSTR_FORM_SIZE_SHIFT);
    if (unlikely(!label || size > WIDE_SIZE || !is_readable(value)))
        return;
    if (type == INSTR_ARGUMENT_STRING)
        return record_string(label, form, *(const instr_u64 *)value);

    uint8_t bytes[HEAD_ROOM + 2 * INSTR_MAX_VARINT], *end = put_head(bytes, label, form);
    if (type == INSTR_ARGUMENT_REAL) {
        size = size == sizeof(long double) ? LONG_DOUBLE_BYTES : size;
        end = (uint8_t *)memcpy(end, value, size) + size;
    } else if (size == WIDE_SIZE) {
        *end++ = type == INSTR_ARGUMENT_SIGNED;
        end = (uint8_t *)memcpy(end, value, size) + size;
        type = INSTR_ARGUMENT_WIDE;
    } else {
        end = instr_put_varint(end, read_integer(value, size, type == INSTR_ARGUMENT_SIGNED));
        if (enumeration)
            end = instr_put_varint(end, enumeration);
    }
    note_attach(type, bytes, (size_t)(end - bytes));
}

/* The varint of a number below 2^28, which takes `size` bytes. The first is the lowest. */
static inline uint64_t short_varint(uint32_t number, unsigned size)
{
    number += (number & ~0x3FFFU) * 3;
    number += number & 0x3F803F80;
    return number | UINT64_C(0x808080) >> (32 - 8 * size);
}

/* Most arguments are small integers, whose note is made in a register and takes one slot. */
__attribute__((always_inline)) static inline bool
commit_small_integer(const unsigned *site, unsigned form, const void *value)
{
    unsigned type = (uint8_t)form, size = form >> INSTR_FORM_SIZE_SHIFT; /* huge for a pack */
    if (unlikely(type > INSTR_ARGUMENT_ADDRESS || size > sizeof(uint64_t) || starts_a_page(value)))
        return false;
    struct cursor *cursor = this_cursor;
    uint64_t state = cursor->state, *slot = cursor_slot(cursor, state);
    uint64_t label = names_known_id(__atomic_load_n(site, __ATOMIC_RELAXED));
    uint64_t number = read_integer(value, size, type == INSTR_ARGUMENT_SIGNED);
    if (unlikely(!label || 2 * label >= 1 << 14 || number >= 1 << 28 || !cursor_is_armed(cursor)))
        return false;
    unsigned number_size = number < 1 << 7 ? 1 : number < 1 << 14 ? 2 : number < 1 << 21 ? 3 : 4;
    uint64_t head =
        2 * label + (2 * label & 0x3F80) + 0x80; /* no id is small enough for one byte */
    uint64_t bytes = head | short_varint((uint32_t)number, number_size) << 16;
    return cursor_commit(cursor, state, slot, instr_short_note_slot(type, bytes, 2 + number_size),
                         0);
}

__attribute__((noinline)) static void record_any(unsigned *site, const char *where, unsigned form,
                                                 const void *value)
{
    if (!commit_small_integer(site, form, value))
        record(note_name(site, where), form, value, 0);
}

/* The commonest forms get code of their own, in which the form is a constant. */
EXPORTED void __instr_argument(unsigned *site, const char *where, unsigned form, const void *value)
{
    enum {
        INT = INSTR_ARGUMENT_SIGNED | sizeof(int) << INSTR_FORM_SIZE_SHIFT,
        LONG = INSTR_ARGUMENT_SIGNED | sizeof(long) << INSTR_FORM_SIZE_SHIFT,
        SIZE = INSTR_ARGUMENT_UNSIGNED | sizeof(size_t) << INSTR_FORM_SIZE_SHIFT,
    };
    bool is_done = form == INT    ? commit_small_integer(site, INT, value)
                   : form == LONG ? commit_small_integer(site, LONG, value)
                                  : form == SIZE && commit_small_integer(site, SIZE, value);
    if (unlikely(!is_done))
        record_any(site, where, form, value);
}

static bool is_named_in(const char *signature, const char *where)
{
    while (*where++ != '\t')
        continue;
    size_t length = 0, signature_length = strlen(signature);
    while (where[length] != '\t')
        length++;
    if (signature_length < length + strlen("= ]"))
        return false;
    const char *tail = signature + signature_length - length - strlen("= ]");
    return !strncmp(tail, "= ", 2) && !strncmp(tail + 2, where, length);
}

static uint32_t name_enumeration(unsigned *site, const char *where, const char *signature)
{
    unsigned key = __atomic_load_n(site, __ATOMIC_RELAXED);
    if (key == __instr_site_off)
        return 0;
    while (!key && signature && *where && !is_named_in(signature, where))
        where += strlen(where) + 1;
    if (key || *where)
        return note_name(site, where);
    __atomic_store_n(site, __instr_site_off, __ATOMIC_RELAXED);
    return 0;
}

EXPORTED void __instr_enum_argument(unsigned *site, const char *where, unsigned form,
                                    const void *value, unsigned *enumeration_site,
                                    const char *enumerations, const char *signature)
{
    uint32_t enumeration = name_enumeration(enumeration_site, enumerations, signature);
    record(note_name(site, where), form, value, enumeration);
}
