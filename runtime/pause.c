#include "pause.h"

#include "recorders.h"
#include "threads.h"

static void begin(struct buffer *buffer, uint64_t at_ns)
{
    uint32_t depth = buffer->packer.depth;
    buffer_backdate(buffer, at_ns);
    if (depth)
        buffer_record(buffer, instr_slot_code(INSTR_RECORD_SUSPEND, 0));
    buffer_note(buffer, INSTR_NOTE_PAUSE, NULL, 0);
    buffer->packer.depth = depth;
    buffer->paused = true;
}

static void end(struct buffer *buffer, uint64_t at_ns)
{
    uint32_t depth = buffer->packer.depth;
    uint64_t began_ns = buffer->packer.time_ns;
    uint8_t bytes[INSTR_MAX_VARINT];
    uint8_t *bytes_end = instr_put_varint(bytes, at_ns > began_ns ? at_ns - began_ns : 0);
    buffer->paused = false;
    buffer->packer.depth = 0;
    buffer_backdate(buffer, at_ns);
    buffer_note(buffer, INSTR_NOTE_UNPAUSE, bytes, (size_t)(bytes_end - bytes));
    for (uint32_t i = 0; i < depth; i++)
        buffer_record(buffer, instr_slot_code(INSTR_RECORD_RESUME, buffer->stack.ids[i]));
}

/* A thread that was in a long call may come late, or have missed pauses: they count as one. */
void pause_follow(struct buffer *buffer)
{
    int64_t pause_clock = __atomic_load_n(&node_status->pause_clock, __ATOMIC_ACQUIRE);
    if (pause_clock == buffer->pause_clock)
        return;
    bool paused = instr_is_paused(pause_clock);
    uint64_t changed_ns = __atomic_load_n(&node_status->pause_changed_ns, __ATOMIC_RELAXED);
    unsigned work = buffer->work;
    buffer->work = 0;
    if (!buffer->paused) {
        uint64_t paused_ns = instr_paused_ns(pause_clock, changed_ns);
        uint64_t known_ns = (uint64_t)buffer->pause_clock;
        begin(buffer, changed_ns - (paused_ns > known_ns ? paused_ns - known_ns : 0));
    }
    if (!paused)
        end(buffer, changed_ns);
    buffer_backdate(buffer, 0);
    buffer->work = work;
    buffer->pause_clock = pause_clock;
}

/* The thread that a signal kills during a pause still shows where it stood. */
static void show_last_stack(enum instr_end how)
{
    struct thread *thread = this_cursor->thread;
    if (how != INSTR_END_SIGNAL || !thread || !thread->buffer.paused)
        return;
    struct buffer *buffer = &thread->buffer;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    lock_take(&thread->lock);
    cursor_disable(thread->cursor);
    buffer->packer.depth = thread->cursor->paused_depth;
    end(buffer, now_ns);
    buffer_backdate(buffer, 0);
    buffer->pause_clock = (int64_t)instr_paused_ns(buffer->pause_clock, now_ns);
    lock_release(&thread->lock);
}

const struct recorder pause_recorder = {.process_ends = show_last_stack};
