/* The calls of <instr.h> that steer the tracer, and the moments at which the runtime calls us. */
#include "control.h"
#include "interpose.h"
#include "node.h"
#include "own_thread.h"
#include "process.h"
#include "recorders.h"
#include "run.h"
#include "section.h"
#include "settings.h"
#include "timers.h"

#include <string.h>

bool user_is_recorded;

EXPORTED void __instr_pause(void)
{
    control_pause(true);
}

EXPORTED void __instr_resume(void)
{
    control_pause(false);
}

/* Makes this process's node, if it has none yet. False also inside the tracer's own work. */
static bool has_node(void)
{
    struct section section;
    if (!section_open(&section))
        return false;
    section_close(&section);
    return true;
}

EXPORTED void __instr_flush(void)
{
    if (!has_node())
        return;
    uint64_t mask = signals_block();
    threads_flush_all(false);
    signals_restore(mask);
    node_sync();
}

EXPORTED int __instr_node(void)
{
    return has_node() || (process_is_traced() && node_is_ours()) ? (int)run.last_node : -1;
}

static void apply_thread_name(struct buffer *buffer)
{
    this_cursor->thread->has_own_name = own_thread && *own_thread->name;
    if (this_cursor->thread->has_own_name)
        memcpy(buffer->ring->thread_name, own_thread->name, sizeof own_thread->name);
}

EXPORTED void __instr_thread_name(const char *name)
{
    struct own_thread *own = name && process_is_traced() ? own_thread_get() : NULL;
    if (own) {
        memset(own->name, 0, sizeof own->name);
        struct text text = TEXT_IN(own->name);
        text_add(&text, name);
        /* Not in the middle of a character. */
        while (text.length && (name[text.length] & 0xC0) == 0x80)
            own->name[--text.length] = '\0';
    }
    struct section section;
    if (own && section_open(&section)) {
        apply_thread_name(section.buffer);
        section_close(&section);
    }
    user_note_text(INSTR_NOTE_THREAD_NAME, name);
}

static void start(void)
{
    own_thread_start();
    user_is_recorded = settings.classes & CLASS_USER;
}

const struct recorder user_recorder = {
    .start = start,
    .after_fork = timers_after_fork,
    .thread_begins = apply_thread_name,
};
