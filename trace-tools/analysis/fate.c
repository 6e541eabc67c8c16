#include "fate.h"

#include "instr_control.h"
#include "reader/stream.h"

#include <inttypes.h>
#include <string.h>

const char *signal_name(uint32_t number)
{
    const char *abbreviation = sigabbrev_np((int)MIN(number, INT32_MAX));
    g_autofree char *name = abbreviation ? g_strconcat("SIG", abbreviation, NULL)
                                         : g_strdup_printf("SIG%" PRIu32, number);
    return g_intern_string(name);
}

const char *node_end_word(const struct node *node)
{
    static const char *const words[] = {[INSTR_END_EXIT] = "exit",
                                        [INSTR_END_IMMEDIATE_EXIT] = "_exit",
                                        [INSTR_END_SIGNAL] = "signal",
                                        [INSTR_END_EXEC] = "exec"};
    uint32_t end = node->status.end;
    if (end < G_N_ELEMENTS(words) && words[end])
        return words[end];
    return node->running ? "running" : "unknown";
}

char *node_end_phrase(const struct node *node)
{
    uint32_t code = node->status.end_code;
    switch (node->status.end) {
    case INSTR_END_EXIT:
        return g_strdup_printf("exited with status %" PRIu32, code);
    case INSTR_END_IMMEDIATE_EXIT:
        return g_strdup_printf("exited with status %" PRIu32 ", through _exit", code);
    case INSTR_END_SIGNAL:
        return g_strdup_printf("was killed by %s (signal %" PRIu32 ") in thread %" PRIu32,
                               signal_name(code), code, node->status.end_thread);
    case INSTR_END_EXEC:
        return g_strdup("was replaced by exec");
    default:
        if (node->running && node->status.held == INSTR_HELD)
            return g_strdup("is stopped before main, until `instr ctl` says continue");
        return g_strdup(node->running ? "is still running"
                                      : "left no record of its end: most likely SIGKILL, or else a "
                                        "fault with signals blocked, or an exit that bypassed the "
                                        "runtime");
    }
}

static void keep_unfinished(void *context, const struct event *events, size_t count)
{
    for (const struct event *event = events; event < events + count; event++) {
        if (event->kind == EVENT_UNFINISHED || event->kind == EVENT_STILL_OPEN)
            g_array_append_val((GArray *)context, event->function);
        else if (((GArray *)context)->len) /* that was at a damaged block, and not the end */
            g_array_set_size(context, 0);
    }
}

GArray *thread_last_stack(Trace *trace, const struct thread *thread)
{
    GArray *stack = g_array_new(false, false, sizeof(uint32_t));
    stream_feed(trace, part_since(thread, trace->focus.until_ns), keep_unfinished, stack);
    return stack;
}
