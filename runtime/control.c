#include "control.h"

#include "file.h"
#include "message.h"
#include "run.h"
#include "section.h"
#include "selective.h"
#include "settings.h"
#include "text.h"

#include <linux/futex.h>
#include <string.h>

uint64_t control_followed;
static struct lock lock;
static uint8_t filters_followed;

void control_follow_in_section(void)
{
    struct section section;
    if (section_open(&section))
        section_close(&section);
}

void control_pause(bool paused)
{
    /* The first makes the node's header, and the second has this thread follow at once. */
    if (!this_cursor->thread)
        control_follow_in_section();
    if (!this_cursor->thread)
        return;
    instr_set_paused(node_status, paused, clock_ns(CLOCK_MONOTONIC));
    control_poll();
}

bool control_starts_paused(void)
{
    static char path[PATH_MAX];
    if (settings.start != START_PAUSED || run.last_node == INSTR_NO_NODE)
        return settings.start == START_PAUSED;
    struct text text = TEXT_IN(path);
    run_add_node_path(&text, run.last_node);
    struct instr_file_header header = {0};
    int fd = sys_open(path, O_RDONLY);
    sys(SYS_read, fd, &header, sizeof header);
    sys(SYS_close, fd);
    return !header.status.pause_clock || instr_is_paused(header.status.pause_clock);
}

void control_hold(void)
{
    uint64_t mask = signals_block();
    bool is_open = node_open();
    signals_restore(mask);
    if (!is_open || !__sync_bool_compare_and_swap(&node_status->held, 0, INSTR_HELD))
        return;
    char pid[16];
    struct text text = TEXT_IN(pid);
    text_add_number(&text, (uint64_t)sys(SYS_getpid), 1);
    if (message_goes_to_terminal())
        message("stopped before main; go on with `instr ctl ", pid, " continue`");
    while (__atomic_load_n(&node_status->held, __ATOMIC_ACQUIRE) == INSTR_HELD)
        sys(SYS_futex, &node_status->held, FUTEX_WAIT, INSTR_HELD, NULL);
}

static void read_filter(void)
{
    static char path[PATH_MAX + 8], value[256 << 10];
    struct text text = TEXT_IN(path);
    text_add(&text, "@");
    text_add(&text, node_file()->path);
    text.length -= strlen(".trc");
    text_add(&text, INSTR_FILTER_SUFFIX);
    sys_read_text(path + 1, value, sizeof value);
    bool has_globs = text_starts_with(value, INSTR_FILTER_GLOBS);
    const char *failure =
        selective_set_filter(has_globs ? value + strlen(INSTR_FILTER_GLOBS) : path);
    if (failure)
        message("ignoring the new filter: ", failure);
}

bool control_follow(void)
{
    if (node_requests() == __atomic_load_n(&control_followed, __ATOMIC_ACQUIRE))
        return false;
    lock_take(&lock);
    uint64_t requests = __atomic_load_n(&node_status->requests, __ATOMIC_ACQUIRE);
    uint8_t filters = node_status->filters, flushes = node_status->flushes;
    bool has_new_filter = filters != filters_followed;
    if (has_new_filter)
        read_filter();
    if (flushes != node_status->flushed) {
        threads_flush_all(false);
        node_sync();
    }
    filters_followed = filters;
    node_status->flushed = flushes;
    __atomic_store_n(&control_followed, requests, __ATOMIC_RELEASE);
    lock_release(&lock);
    return has_new_filter;
}

void control_after_fork(void)
{
    lock = (struct lock){0};
    control_followed = 0;
    filters_followed = 0;
}
