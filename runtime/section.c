#include "section.h"

#include "control.h"
#include "cost.h"
#include "ending.h"
#include "file.h"
#include "flusher.h"
#include "names.h"
#include "node.h"
#include "pause.h"
#include "process.h"
#include "recorders.h"

#include <sys/prctl.h>

enum {
    STACK_NEEDED = 1280
};

/* Set while libc runs on our behalf. It may call traced functions, such as the program's own
 * calloc, which the program itself did not call. */
static THREAD_LOCAL bool busy;
/* The buffer with the calls that were open at a fork; in the child, a private copy. */
static THREAD_LOCAL struct legacy {
    const struct buffer *buffer;
    uint32_t first_key;
} forking, inherited;

/* If the stack is about to overflow, it must do so while the program's handler can still run. */
__attribute__((noinline)) static void check_stack(void)
{
    volatile char room[STACK_NEEDED];
    room[0] = 0;
    (void)room;
}

void section_resume(struct buffer *buffer, uint32_t key)
{
    if (key && !names_known_id(key) && !buffer->work)
        buffer_begin_work(buffer, clock_ticks());
    buffer_record(buffer, instr_slot_code(INSTR_RECORD_RESUME, names_id_of_key(key)));
}

static struct thread *attach(uint64_t began_ticks)
{
    if (!node_open())
        return NULL;
    flusher_start();
    struct thread *thread = threads_attach(began_ticks);
    const struct buffer *parent = inherited.buffer;
    for (uint32_t i = 0; thread && parent && i < parent->packer.depth; i++)
        section_resume(&thread->buffer, names_key(parent->stack.ids[i], inherited.first_key));
    inherited.buffer = NULL;
    if (thread)
        RECORDERS(thread_begins, &thread->buffer);
    return thread;
}

static struct thread *lock_own_thread(uint64_t began_ticks)
{
    struct thread *thread = this_cursor->thread;
    if (!thread)
        return attach(began_ticks);
    lock_take(&thread->lock);
    cursor_disable(thread->cursor);
    buffer_begin_work(&thread->buffer, began_ticks);
    if (thread->buffer.paused)
        thread->buffer.packer.depth = thread->cursor->paused_depth;
    buffer_catch_up(&thread->buffer);
    return thread;
}

/* `requests` must have been read before any of what they ask for. */
static void follow_requests(struct thread *thread, uint64_t requests, bool has_new_filter)
{
    struct buffer *buffer = &thread->buffer;
    bool was_paused = buffer->paused;
    thread->cursor->requests = requests;
    pause_follow(buffer);
    if (buffer->paused && !was_paused && thread->selective.gates.own)
        gates_use(thread->selective.gates.open);
    if (has_new_filter)
        buffer_note(buffer, INSTR_NOTE_FILTER, NULL, 0);
    tick_review(buffer, thread->cursor);
}

bool section_open_briefly(struct section *section)
{
    if (!process_is_traced() || busy)
        return false;
    node_check_mapping();
    if (!node_is_recording() && !process_has_unnoticed_fork()) {
        /* This event is dropped, so no later one may be kept. */
        if (thread_has_recorded())
            cursor_disable(this_cursor);
        return false;
    }
    uint64_t began_ticks = clock_ticks();
    check_stack();
    section->signal_mask = signals_block();
    busy = true;
    int saved_errno = errno;
    process_notice_fork();
    ending_note_next_event();
    uint64_t requests = __atomic_load_n(&node_status->requests, __ATOMIC_ACQUIRE);
    bool has_new_filter = control_follow();
    section->thread = lock_own_thread(began_ticks);
    errno = saved_errno;
    if (!section->thread) {
        busy = false;
        signals_restore(section->signal_mask);
        return false;
    }
    section->buffer = &section->thread->buffer;
    follow_requests(section->thread, requests, has_new_filter);
    return true;
}

bool section_open(struct section *section)
{
    bool is_open = section_open_briefly(section);
    if (is_open && !section->thread->has_own_name)
        sys(SYS_prctl, PR_GET_NAME, section->buffer->ring->thread_name);
    return is_open;
}

void section_close(struct section *section)
{
    section->thread->cursor->paused_depth = section->buffer->packer.depth;
    if (node_writes_through()) {
        section->buffer->work = 0;
        buffer_flush(section->buffer);
    } else {
        buffer_end_work(section->buffer);
        if (node_is_recording())
            buffer_arm(section->buffer, section->thread->cursor);
    }
    lock_release(&section->thread->lock);
    busy = false;
    signals_restore(section->signal_mask);
}

void section_before_fork(void)
{
    struct section section;
    /* A child that forks again before its first event passes on what it has inherited. */
    forking = inherited;
    if (this_cursor->thread && section_open(&section)) {
        forking = (struct legacy){section.buffer, names_first_key};
        section_close(&section);
    }
}

void section_after_fork(void)
{
    /* If a signal handler forked, the probe that it interrupted will still look at the ring. */
    const struct buffer *parent = forking.buffer;
    if (parent && parent != inherited.buffer)
        file_replace_mapping(parent->ring, buffer_ring_bytes(parent), false);
    inherited = forking;
}
