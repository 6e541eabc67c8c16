#include "analysis/remarks.h"
#include "command.h"
#include "export/exporters.h"
#include "output/format.h"

enum {
    /* What a viewer that runs in a browser's 2 GB still opens with ease. */
    BROWSER_EVENTS = 4000000
};

struct format {
    const char *name;
    exporter *write;
    enum {
        BROWSER_TIMELINE,
        TIMELINE,
        SUMS,
    } holds;
    const char *folder_names; /* see folder_open; NULL if it is one file */
};

/* clang-format off */
#define FORMATS(X) \
    X("perfetto", export_perfetto, BROWSER_TIMELINE, NULL) \
    X("chrome", export_chrome, BROWSER_TIMELINE, NULL) \
    X("otf2", export_otf2, TIMELINE, "traces(\\.otf2|\\.def)?|\\d+\\.(evt|def)") \
    X("tau", export_tau, TIMELINE, "tautrace(\\.\\d+){3}\\.trc|events\\.\\d+\\.edf") \
    X("tau-profile", export_tau_profile, SUMS, "profile(\\.\\d+){3}") \
    X("pprof", export_pprof, SUMS, NULL) \
    X("speedscope", export_speedscope, BROWSER_TIMELINE, NULL) \
    X("folded", export_folded, SUMS, NULL) \
    X("callgrind", export_callgrind, SUMS, NULL) \
    X("flame", export_flame, SUMS, NULL)
/* clang-format on */

#define FORMAT_ROW(...) {__VA_ARGS__},
#define FORMAT_NAME(name, ...) name,
#define FORMAT_HELP(name, ...) " " name

static const struct format formats[] = {FORMATS(FORMAT_ROW)};
static int chosen = -1;
static uint64_t chosen_max_events = NO_EVENT_LIMIT;
static char *chosen_folder;

static gboolean read_to(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    static const char *const names[] = {FORMATS(FORMAT_NAME) NULL};
    return parse_choice(option, value, names, &chosen, error);
}

static gboolean read_max_events(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    return parse_count(option, value, &chosen_max_events, error);
}

static const GOptionEntry convert_options[] = {
    {"to", 0, 0, G_OPTION_ARG_CALLBACK, read_to, "One of:" FORMATS(FORMAT_HELP), "FORMAT"},
    {"max-events", 0, 0, G_OPTION_ARG_CALLBACK, read_max_events,
     "Keep only the longest calls, up to N events; a call is two", "N"},
    {0},
};

/* A format that writes a folder takes -o for itself, so that no file is opened there. */
static bool prepare_convert(GError **error)
{
    if (chosen < 0)
        return read_to("--to", "is missing", NULL, error);
    if (!formats[chosen].folder_names)
        return true;
    chosen_folder = g_steal_pointer(&chosen_output);
    if (!g_str_equal(chosen_folder, "-"))
        return true;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "--to %s writes several files; name a folder for them with -o",
                formats[chosen].name);
    return false;
}

static Folder *open_folder(const Trace *trace, const struct format *format, GError **error)
{
    g_autoptr(Folder) folder = folder_open(chosen_folder, format->folder_names, error);
    FOR_EACH (struct node, node, trace->nodes) {
        if (folder && folder_replaces(folder, node->path)) {
            g_set_error(error, TRACE_ERROR, 0,
                        "%s holds the trace that is being read; choose another output",
                        chosen_folder);
            return NULL;
        }
    }
    return g_steal_pointer(&folder);
}

static void tell_conversion(const struct format *format, const struct conversion *conversion,
                            guint first)
{
    for (guint i = first; i < conversion->remarks->len; i++)
        tell("%s", (char *)conversion->remarks->pdata[i]);
    bool is_limited = conversion->max_events != NO_EVENT_LIMIT;
    if (format->holds == SUMS && is_limited)
        tell("%s holds sums and no events, so --max-events leaves nothing out", format->name);
    if (format->holds != SUMS && !is_limited && !conversion->events_written)
        tell("the timeline is empty, since there are no events to show");
    if (format->holds == BROWSER_TIMELINE && !is_limited &&
        conversion->events_written > BROWSER_EVENTS)
        tell("%s events may be too many for a viewer; --max-events %d keeps the longest calls",
             FORMATTED(format_count, conversion->events_written), BROWSER_EVENTS / 2);
}

static bool write_converted(Trace *trace, Output *output, GError **error)
{
    const struct format *format = &formats[chosen];
    g_autoptr(Folder) folder = NULL;
    if (format->folder_names && !(folder = open_folder(trace, format, error)))
        return false;
    g_autoptr(GPtrArray) remarks = trace_remarks(trace);
    guint told_elsewhere = remarks->len;
    struct conversion conversion = {trace, output, folder, chosen_max_events, .remarks = remarks};
    format->write(&conversion);
    if (conversion.error) {
        g_propagate_error(error, conversion.error);
        return false;
    }
    if (!conversion_has_failed(&conversion))
        tell_conversion(format, &conversion, told_elsewhere);
    return !folder || folder_finish(folder, error);
}

const struct command convert_command = {
    .name = "convert",
    .operands = "--to FORMAT -o FILE [TRACE]",
    .summary = "The trace in another tool's format",
    .example = "instr convert --to perfetto -o run.pftrace",
    .options = {convert_options, output_option},
    .write = write_converted,
    .needs_output_file = true,
    .prepare = prepare_convert,
};
