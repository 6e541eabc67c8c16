#include "command.h"
#include "export/merged.h"

static bool write_merged(Trace *trace, Output *output, GError **error)
{
    (void)error;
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
