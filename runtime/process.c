#include "process.h"

#include "control.h"
#include "cost.h"
#include "ending.h"
#include "flusher.h"
#include "interpose.h"
#include "message.h"
#include "names.h"
#include "node.h"
#include "node_create.h"
#include "probe.h"
#include "recorders.h"
#include "run.h"
#include "section.h"
#include "selective.h"
#include "settings.h"
#include "space.h"
#include "tick_clock.h"

#include <pthread.h>
#include <sys/auxv.h>

volatile enum process_mode process_mode;

/* Zero in a child that has not started the runtime again. */
static struct {
    struct lock lock;
    volatile bool is_set;
} * fork_mark;

bool process_has_unnoticed_fork(void)
{
    return fork_mark && !fork_mark->is_set;
}

void process_notice_fork(void)
{
    if (!process_has_unnoticed_fork())
        return;
    lock_take(&fork_mark->lock);
    if (process_has_unnoticed_fork()) {
        clock_after_fork();
        node_after_fork();
        names_after_fork();
        threads_after_fork();
        flusher_after_fork();
        space_after_fork();
        control_after_fork();
        cost_after_fork();
        selective_after_fork();
        ending_after_fork();
        signals_start();
        RECORDERS(after_fork);
        fork_mark->is_set = true;
    }
    lock_release(&fork_mark->lock);
}

static void in_forked_child(void)
{
    uint64_t mask = signals_block();
    /* Not every emulator wipes memory when asked to. An earlier handler may have beaten us. */
    if (!node_was_started_here())
        fork_mark->is_set = false;
    section_after_fork();
    process_notice_fork();
    /* `instr ctl` can resume only a process that has a file. */
    if (node_starts_paused())
        control_follow_in_section();
    signals_restore(mask);
}

INTERPOSE("2.34", pid_t, _Fork, (void))
{
    if (process_is_traced())
        section_before_fork();
    pid_t child = REAL(_Fork)();
    if (child == 0 && process_is_traced())
        in_forked_child();
    return child;
}

/* pthread_exit and cancellation skip the exits of C functions. */
static void in_exiting_thread(void *unused)
{
    (void)unused;
    RECORDERS(thread_ends);
    struct section section;
    if (!section_open(&section))
        return;
    probe_unwind_in(&section, 0);
    threads_note_exiting(section.thread);
    section_close(&section);
}

static bool start(char **argv)
{
    /* Whoever runs a set-uid program must not choose where it writes, nor learn what it did. */
    if (getauxval(AT_SECURE))
        return false;
    message_start();
    if (settings_say_off())
        return false;
    fork_mark = memory_map_wiped_on_fork(sizeof *fork_mark);
    if (!fork_mark || !threads_start(in_exiting_thread) ||
        pthread_atfork(section_before_fork, NULL, in_forked_child)) {
        message("cannot start: out of memory or thread keys; the program goes on untraced");
        return false;
    }
    fork_mark->is_set = true;
    settings_read();
    clock_start(settings.clock == INSTR_CLOCK_SYSTEM);
    if (settings.clock == INSTR_CLOCK_TICK)
        tick_clock_start();
    selective_follow_settings();
    node_note_command(argv);
    run_start(argv);
    node_start(control_starts_paused());
    ending_start();
    signals_start();
    return true;
}

/* Before the program's own constructors, also in a static link. glibc passes the arguments. */
__attribute__((constructor(1))) static void on_load(int argc, char **argv)
{
    (void)argc;
    int saved_errno = errno;
    real_functions();
    process_mode = start(argv) ? PROCESS_TRACED : PROCESS_NEVER_TRACED;
    if (process_is_traced()) {
        /* A program that a traced one has started goes on, or each would need a word of its own. */
        if (settings.start == START_STOPPED && run.last_node == INSTR_NO_NODE)
            control_hold();
        RECORDERS(start);
    }
    errno = saved_errno;
}
