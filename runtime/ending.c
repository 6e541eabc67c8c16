#include "ending.h"

#include "cost.h"
#include "interpose.h"
#include "message.h"
#include "node.h"
#include "recorders.h"
#include "run.h"
#include "section.h"

#include <sys/stat.h>

enum {
    SECONDS_TO_AWAIT_DEATH = 5
};

static int dying_tid;
static bool trace_announced;
static THREAD_LOCAL bool expects_abort;

static uint64_t run_size(void)
{
    static char path[PATH_MAX];
    uint64_t size = 0;
    for (uint32_t number = 0;; number++) {
        struct text text = TEXT_IN(path);
        struct stat status = {0};
        run_add_node_path(&text, number);
        if (sys(SYS_newfstatat, AT_FDCWD, path, &status, 0) < 0)
            return size;
        size += (uint64_t)status.st_size;
    }
}

static bool speaks_for_run(void)
{
    if (!node_is_ours() || !node_is_recording())
        return false;
    if (run.job.key)
        return run.last_node == 0 && (message_goes_to_terminal() || job_shows_on_terminal());
    return run.founder_pid == sys(SYS_getpid) && message_goes_to_terminal();
}

static void announce_trace(void)
{
    if (!speaks_for_run() || __atomic_exchange_n(&trace_announced, true, __ATOMIC_RELAXED))
        return;
    /* Its size is not known: other ranks may still be writing, and to other disks. */
    if (run.job.key)
        return message("trace in ", run.folder);
    static const char *const units[] = {" kB", " MB", " GB", " TB"};
    uint64_t tenths = run_size() / 100;
    size_t unit = 0;
    for (; tenths >= 10000 && unit + 1 < COUNT_OF(units); unit++)
        tenths /= 1000;
    char size[32];
    struct text text = TEXT_IN(size);
    text_add_number(&text, tenths / 10, 1);
    text_add_char(&text, '.');
    text_add_number(&text, tenths % 10, 1);
    message("trace in ", run.folder, " (", size, units[unit], ")");
}

/* Untraced, the process would be dead by now, so no other thread may end it in another way. The
 * wait is bounded because a debugger can withhold the signal. */
static void yield_to_dying_thread(bool dying)
{
    int tid = (int)sys(SYS_gettid), first = 0;
    if (__atomic_compare_exchange_n(&dying_tid, &first, dying ? tid : 0, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED) ||
        first == tid)
        return;
    struct timespec wait = {SECONDS_TO_AWAIT_DEATH, 0};
    sys(SYS_nanosleep, &wait, NULL);
}

/* `last_write`: the buffer file can go, at the price of slow recording if the process goes on. */
static void record(enum instr_end how, unsigned code, bool last_write)
{
    if (!node_is_ours())
        return;
    uint64_t mask = signals_block();
    yield_to_dying_thread(last_write && how == INSTR_END_SIGNAL);
    if (!node_give_up_if_truncated()) {
        RECORDERS(process_ends, how);
        cost_measure_load();
        const struct thread *thread = this_cursor->thread;
        node_set_end(how, code, thread ? thread->buffer.head.thread : 0, last_write);
        if (how != INSTR_END_UNKNOWN)
            threads_flush_all(true);
        if (last_write)
            node_close();
    }
    signals_restore(mask);
}

static void end(enum instr_end how, unsigned code)
{
    record(how, code, true);
    announce_trace();
}

/* Which of the two comes last depends on how the runtime was loaded. */
static int exit_status;
static bool handler_ran, destructor_ran;

static void exit_handler(int status, void *unused)
{
    (void)unused;
    exit_status = status & 0xFF;
    handler_ran = true;
    if (destructor_ran)
        end(INSTR_END_EXIT, (unsigned)exit_status);
}

__attribute__((destructor(1))) static void last_destructor(void)
{
    destructor_ran = true;
    if (handler_ran)
        end(INSTR_END_EXIT, (unsigned)exit_status);
}

static void quick_exit_handler(void)
{
    end(INSTR_END_IMMEDIATE_EXIT, (unsigned)exit_status);
}

void ending_start(void)
{
    on_exit(exit_handler, NULL);
    at_quick_exit(quick_exit_handler);
}

void ending_after_fork(void)
{
    dying_tid = 0;
}

void ending_by_signal(int number)
{
    end(INSTR_END_SIGNAL, (unsigned)number);
}

void ending_by_exec(void)
{
    record(INSTR_END_EXEC, 0, true);
}

void ending_undone(void)
{
    record(INSTR_END_UNKNOWN, 0, false);
}

void ending_expect_abort(void)
{
    record(INSTR_END_SIGNAL, SIGABRT, false);
    expects_abort = true;
    if (thread_has_recorded())
        cursor_disable(this_cursor);
}

void ending_note_next_event(void)
{
    if (expects_abort) {
        expects_abort = false;
        ending_undone();
    }
}

__attribute__((noreturn)) static void exit_now(int status)
{
    /* In a static program, exit itself ends here. */
    if (!handler_ran || !destructor_ran)
        end(INSTR_END_IMMEDIATE_EXIT, (unsigned)status & 0xFF);
    REAL(_exit)(status);
    __builtin_unreachable();
}

INTERPOSE(FIRST_GLIBC, void, _exit, (int status))
{
    exit_now(status);
}

INTERPOSE(FIRST_GLIBC, void, _Exit, (int status))
{
    exit_now(status);
}

INTERPOSE("2.24", void, quick_exit, (int status))
{
    exit_status = status & 0xFF;
    REAL(quick_exit)(status);
}

/* Its parent leaves by an _exit inside libc. */
INTERPOSE(FIRST_GLIBC, int, daemon, (int keep_folder, int keep_streams))
{
    end(INSTR_END_IMMEDIATE_EXIT, 0);
    int result = REAL(daemon)(keep_folder, keep_streams);
    ending_undone();
    return result;
}
