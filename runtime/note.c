#include "note.h"

#include "names.h"
#include "process.h"
#include "section.h"

/* Each slot's stamp follows from the last, so if a handler records in between, the rest fail. */
__attribute__((always_inline)) static inline bool commit_note(unsigned type, const uint8_t *bytes,
                                                              size_t size, bool is_timed)
{
    struct cursor *cursor = this_cursor;
    uint64_t state = cursor->state;
    uint64_t mask = cursor->mask;
    uint64_t *slot = cursor_slot(cursor, state);
    bool is_short = !is_timed && size <= INSTR_SHORT_NOTE_BYTES;
    size_t count = is_short ? 0 : instr_slots_for_bytes(size);
    uint64_t elapsed = 0;
    if (unlikely((state >> 32 & mask) + count > mask ||
                 !(is_timed ? cursor_read_clock(cursor, &elapsed) : cursor_is_armed(cursor))))
        return false;
    for (size_t i = 0; i < count; i++, state += ONE_STAMP)
        if (unlikely(
                !exchange_slot(slot++, state | INSTR_SLOT_EMPTY, note_bytes_slot(bytes, size, i))))
            return false;
    uint64_t word = is_short ? instr_short_note_slot(type, leading_bytes(bytes, size), size)
                             : cursor_time(cursor, elapsed) | instr_note_code(type, size);
    return cursor_commit(cursor, state, slot, word, 0);
}

__attribute__((noinline)) static void note_slowly(unsigned type, const void *bytes, size_t size)
{
    struct section section;
    if (cursor_is_paused(this_cursor) || !section_open(&section))
        return;
    buffer_note(section.buffer, type, bytes, size);
    section_close(&section);
}

void note_record(unsigned type, const void *bytes, size_t size)
{
    if (process_is_traced() && !commit_note(type, bytes, size, true))
        note_slowly(type, bytes, size);
}

void note_attach(unsigned type, const void *bytes, size_t size)
{
    if (process_is_traced() && !commit_note(type, bytes, size, false))
        note_slowly(type, bytes, size);
}

uint32_t note_name(unsigned *site, const char *where)
{
    uint32_t id = names_known_id(__atomic_load_n(site, __ATOMIC_ACQUIRE));
    struct section section;
    if ((id && !process_has_unnoticed_fork()) || !section_open(&section))
        return id;
    id = names_id_of_site(site, where, "");
    section_close(&section);
    return id;
}
