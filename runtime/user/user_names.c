/* Finds a name by its text, since the program may build each in the same buffer. */
#include "memory.h"
#include "sys.h"
#include "text.h"
#include "user.h"

#include <string.h>

enum {
    SLOT_BITS = 17,
    ROOM = 32 << 20,
};

/* Slots are filled once, by an exchange, so no handler or fork ever finds half a name. */
static struct table {
    size_t names, used;
    uint32_t slots[1 << SLOT_BITS]; /* 0, or one more than an offset in `room` */
    _Alignas(struct user_name) char room[ROOM];
} * table;

_Static_assert(1 << SLOT_BITS >= 2 * INSTR_MAX_USER_NAMES, "a search must meet an empty slot");

__attribute__((noinline)) static struct table *make_table(void)
{
    struct table *made = memory_map(sizeof *made), *other = NULL;
    if (!made || __atomic_compare_exchange_n(&table, &other, made, false, __ATOMIC_ACQ_REL,
                                             __ATOMIC_ACQUIRE))
        return made;
    sys(SYS_munmap, made, sizeof *made);
    return other;
}

__attribute__((noinline)) static struct user_name *other_names(enum instr_name_kind kind)
{
#define OTHERS "(other names)"
    static struct user_name regions = {0, INSTR_NAME_REGION, OTHERS, "0r\t" OTHERS "\t"};
    static struct user_name labels = {0, INSTR_NAME_LABEL, OTHERS, "0n\t" OTHERS "\t"};
    user_misuse(INSTR_MISUSE_TOO_MANY_NAMES, NULL);
    return kind == INSTR_NAME_REGION ? &regions : &labels;
}

/* Returns the value for a slot, or 0 if there is no room. */
__attribute__((noinline)) static uint32_t make_name(enum instr_name_kind kind, const char *text,
                                                    size_t length, const char *file, unsigned line)
{
    size_t where_size = sizeof "4294967295r\t\t" + length + strlen(file);
    size_t size = instr_aligned(sizeof(struct user_name) + length + 1 + where_size);
    if (__atomic_fetch_add(&table->names, 1, __ATOMIC_RELAXED) >= INSTR_MAX_USER_NAMES)
        return 0;
    size_t offset = __atomic_fetch_add(&table->used, size, __ATOMIC_RELAXED);
    if (offset + size > ROOM)
        return 0;

    struct user_name *name = (struct user_name *)(table->room + offset);
    char *copy = memcpy(name + 1, text, length);
    struct text where = text_in(copy + length + 1, where_size);
    text_add_number(&where, line, 1);
    text_add_char(&where, INSTR_NAME_LETTERS[kind]);
    text_add_char(&where, '\t');
    for (size_t i = 0; i < length; i++)
        text_add_char(&where, copy[i] == '\t' ? ' ' : copy[i]);
    text_add_char(&where, '\t');
    text_add(&where, file);
    *name = (struct user_name){0, kind, copy, where.chars};
    return (uint32_t)offset + 1;
}

static inline bool is_named(const struct user_name *name, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (name->text[i] != text[i])
            return false;
    return !name->text[length];
}

static inline struct user_name *find(enum instr_name_kind kind, const char *text, size_t length,
                                     uint64_t hash, const char *file, unsigned line)
{
    struct table *names = __atomic_load_n(&table, __ATOMIC_ACQUIRE);
    if (unlikely(!names) && !(names = make_table()))
        return other_names(kind);
    uint32_t made = 0;
    for (uint64_t at = hash * UINT64_C(0x9E3779B97F4A7C15) >> (64 - SLOT_BITS);; at++) {
        uint32_t *slot = &names->slots[at % COUNT_OF(names->slots)];
        uint32_t value = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
        if (unlikely(!value)) {
            if (!made && !(made = make_name(kind, text, length, file, line)))
                return other_names(kind);
            if (__atomic_compare_exchange_n(slot, &value, made, false, __ATOMIC_ACQ_REL,
                                            __ATOMIC_ACQUIRE))
                return (struct user_name *)(names->room + made - 1);
        }
        struct user_name *name = (struct user_name *)(names->room + value - 1);
        if (likely(name->kind == kind && is_named(name, text, length)))
            return name;
    }
}

struct user_name *user_name_at(enum instr_name_kind kind, const char *text, const char *file,
                               unsigned line)
{
    if (unlikely(!text)) {
        user_misuse(INSTR_MISUSE_NULL, NULL);
        text = "(null)";
    }
    uint64_t hash = kind;
    size_t length = 0;
    for (; text[length] && length < INSTR_MAX_USER_NAME; length++)
        hash = hash * 257 + (uint8_t)text[length];
    struct user_name *name = find(kind, text, length, hash, file, line);
    if (unlikely(text[length]))
        user_misuse(INSTR_MISUSE_TOO_LONG, name);
    return name;
}
