#include "command.h"
#include "reader/parallel.h"

static void count_nameless_calls(void *context, const struct event *events, size_t count)
{
    uint64_t nameless = 0;
    for (const struct event *event = events; event < events + count; event++)
        nameless += (event->kind == EVENT_ENTER) & (event->function == FUNCTION_UNKNOWN);
    if (nameless)
        __atomic_fetch_add((uint64_t *)context, nameless, __ATOMIC_RELAXED);
}

static bool write_verdict(Trace *trace, Output *output, GError **error)
{
    uint64_t nameless = 0;
    parallel_read(trace, count_nameless_calls,
                  (void *[MOST_WORKERS]){[0 ... MOST_WORKERS - 1] = &nameless});
    if (nameless)
        trace_add_problem(trace, "%s: the names of %s call%s are lost", trace->path,
                          FORMATTED(format_count, nameless), plural(nameless));
    if (trace->problems->len) {
        g_set_error(error, TRACE_ERROR, 0, "%s is not whole", trace->path);
        return false;
    }
    uint64_t events = trace_count(trace).events;
    output_printf(output, "%s is whole: %s event%s in %u node%s\n", trace->path,
                  FORMATTED(format_count, events), plural(events), trace->nodes->len,
                  plural(trace->nodes->len));
    return true;
}

const struct command check_command = {
    .name = "check",
    .operands = "[TRACE]",
    .summary = "Exit 0 if no event is lost or damaged, and otherwise say what is missing",
    .example = "instr check",
    .write = write_verdict,
};
