#include "command.h"
#include "export/exporters.h"

/* clang-format off */
#define FORMATS(X) \
    X(perfetto, "for ui.perfetto.dev") \
    X(chrome, "trace-event JSON")
/* clang-format on */

#define FORMAT_NAME(name, help) #name,
#define FORMAT_EXPORTER(name, help) export_##name,
#define FORMAT_HELP(name, help) " " #name " (" help ")"

static const char *const names[] = {FORMATS(FORMAT_NAME) NULL};
static void (*const exporters[])(Trace *, Output *) = {FORMATS(FORMAT_EXPORTER)};
static int chosen = -1;

static gboolean read_to(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    return parse_choice(option, value, names, &chosen, error);
}

static const GOptionEntry convert_options[] = {
    {"to", 0, 0, G_OPTION_ARG_CALLBACK, read_to, "One of:" FORMATS(FORMAT_HELP), "FORMAT"},
    {0},
};

static bool require_format(GError **error)
{
    return chosen >= 0 || read_to("--to", "is missing", NULL, error);
}

static bool write_converted(Trace *trace, Output *output, GError **error)
{
    (void)error;
    exporters[chosen](trace, output);
    return true;
}

const struct command convert_command = {
    .name = "convert",
    .operands = "--to FORMAT -o FILE [TRACE]",
    .summary = "The trace in another tool's format",
    .example = "instr convert --to perfetto -o run.pftrace",
    .options = {convert_options, output_option},
    .write = write_converted,
    .needs_output_file = true,
    .prepare = require_format,
};
