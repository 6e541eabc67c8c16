#include "command.h"
#include "export/merged.h"

static bool write_merged(Trace *trace, Output *output, GError **error)
{
    if (trace->has_folds && !focus_has_all_events(&trace->focus) &&
        !focus_needs_events(&trace->focus)) {
        g_set_error(
            error, TRACE_ERROR, 0,
            "%s has stored totals, of which only nodes and threads can be chosen for a merge",
            trace->path);
        return false;
    }
    export_merged(trace, output);
    return true;
}

const struct command merge_command = {
    .name = "merge",
    .operands = "-o FILE [TRACE...]",
    .summary = "One portable, indexed, compressed file, which every command reads",
    .example = "instr merge -o run.trc",
    .options = {output_option},
    .write = write_merged,
    .many_traces = true,
    .needs_output_file = true,
};
