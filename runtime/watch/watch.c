#include "watch.h"

#include "cursor.h"
#include "heap.h"
#include "message.h"
#include "recorders.h"
#include "settings.h"
#include "threads.h"
#include "waits.h"

uint64_t watch_now_ns(void)
{
    const struct cursor *cursor = this_cursor;
    uint64_t state = cursor->state, elapsed;
    if (cursor_read_clock(cursor, &elapsed)) {
        const volatile struct epoch *epoch = &cursor->thread->buffer.epoch;
        uint64_t ns = epoch->ns + (cursor_time(cursor, elapsed) >> 32);
        /* Otherwise a signal handler may have begun another epoch. */
        if (cursor->state == state)
            return ns;
    }
    return clock_ns(CLOCK_MONOTONIC);
}

void watch_record(enum instr_watch_note type, const uint64_t *numbers, size_t count)
{
    uint8_t bytes[WATCH_MOST_NUMBERS * INSTR_MAX_VARINT], *end = bytes;
    for (size_t i = 0; i < count; i++)
        end = instr_put_varint(end, numbers[i]);
    note_record(type, bytes, (size_t)(end - bytes));
}

static void start(void)
{
    if (settings.classes & (CLASS_LOCKS | CLASS_IO | CLASS_MEMORY) &&
        settings.mode == INSTR_MODE_PROFILE)
        return message("ignoring locks, io and memory: INSTR_MODE=profile keeps only calls");
    if (settings.classes & CLASS_LOCKS)
        locks_start();
    if (settings.classes & CLASS_IO)
        io_start();
    if (settings.classes & CLASS_MEMORY)
        allocations_start();
}

static void process_ends(enum instr_end how)
{
    if (how != INSTR_END_UNKNOWN)
        heap_note_size();
}

const struct recorder watch_recorder = {.start = start,
                                        .after_fork = heap_after_fork,
                                        .thread_ends = waits_thread_ends,
                                        .process_ends = process_ends};
