/* The calls of <instr.h> that are one note each, or for a payload a series of them. */
#include "interpose.h"
#include "message.h"
#include "note.h"
#include "sys.h"
#include "user.h"

#include <string.h>

uint8_t *user_put_name(uint8_t *note, struct user_name *name)
{
    return instr_put_varint(note, name ? note_name(&name->site, name->where) : 0);
}

void user_misuse(enum instr_misuse misuse, struct user_name *name)
{
    static bool was_printed[INSTR_MISUSE_KINDS];
    if (!__atomic_exchange_n(&was_printed[misuse], true, __ATOMIC_RELAXED))
        message(instr_misuse_text(misuse)->phrase, name ? ": " : "", name ? name->text : "",
                " (`instr report` lists every misuse)");
    /* A filter may keep the region's own name out of the trace. */
    uint8_t note[2 * INSTR_MAX_VARINT];
    bool is_region = name && name->kind == INSTR_NAME_REGION;
    uint8_t *end = user_put_name(note, is_region ? user_label(name->text) : name);
    *end++ = (uint8_t)misuse;
    note_record(INSTR_NOTE_MISUSE, note, (size_t)(end - note));
}

static void note_number(enum instr_user_note type, const char *name, enum instr_user_number kind,
                        uint64_t bits)
{
    if (!user_is_recorded)
        return;
    uint8_t note[3 * INSTR_MAX_VARINT];
    uint8_t *end = user_put_name(note, user_label(name));
    *end++ = (uint8_t)kind;
    note_record(type, note, (size_t)(instr_put_varint(end, bits) - note));
}

static uint64_t bits_of_real(double value)
{
    uint64_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return __builtin_bswap64(bits);
}

#define NUMBER_ENTRIES(what, type)                                                 \
    EXPORTED void __instr_##what##_signed(const char *name, long value)            \
    {                                                                              \
        note_number(type, name, INSTR_USER_SIGNED, instr_zigzag(value));           \
    }                                                                              \
    EXPORTED void __instr_##what##_unsigned(const char *name, unsigned long value) \
    {                                                                              \
        note_number(type, name, INSTR_USER_UNSIGNED, value);                       \
    }                                                                              \
    EXPORTED void __instr_##what##_real(const char *name, double value)            \
    {                                                                              \
        note_number(type, name, INSTR_USER_REAL, bits_of_real(value));             \
    }

NUMBER_ENTRIES(event, INSTR_NOTE_EVENT)
NUMBER_ENTRIES(counter, INSTR_NOTE_COUNTER)

EXPORTED void __instr_event_bytes(const char *text, const void *bytes, unsigned long size)
{
    enum {
        PIECE = 2000
    };
    if (!user_is_recorded)
        return;
    struct user_name *name = user_label(text);
    if (size && (!bytes || size > INSTR_MAX_PAYLOAD)) {
        user_misuse(bytes ? INSTR_MISUSE_TOO_LONG : INSTR_MISUSE_NULL, name);
        size = bytes ? INSTR_MAX_PAYLOAD : 0;
    }
    uint8_t note[3 * INSTR_MAX_VARINT + PIECE];
    _Static_assert(sizeof note <= INSTR_MAX_NOTE, "a piece is one note");
    size_t offset = 0;
    do {
        size_t length = size - offset < PIECE ? size - offset : PIECE;
        uint8_t *piece =
            instr_put_varint(instr_put_varint(user_put_name(note, name), size), offset);
        if (length)
            memcpy(piece, (const char *)bytes + offset, length);
        note_record(INSTR_NOTE_PAYLOAD, note, (size_t)(piece - note) + length);
    } while ((offset += PIECE) < size);
}

void user_note_text(enum instr_user_note type, const char *text)
{
    if (!user_is_recorded)
        return;
    size_t length = 0;
    while (text && length < INSTR_MAX_NOTE && text[length])
        length++;
    if (!text || text[length])
        user_misuse(text ? INSTR_MISUSE_TOO_LONG : INSTR_MISUSE_NULL, NULL);
    if (text)
        note_record(type, text, length);
}

EXPORTED void __instr_mark(const char *text)
{
    user_note_text(INSTR_NOTE_MARK, text);
}
