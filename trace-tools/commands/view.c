#include "command.h"
#include "focus_options.h"
#include "instr_quantity.h"
#include "output/format.h"
#include "view/cut_out.h"
#include "view/server.h"
#include "view/standalone.h"

#include <stdlib.h>

enum {
    DEFAULT_PAGE_BYTES = 10000000
};

static uint64_t chosen_port, chosen_max_size;
static gboolean chosen_no_browser;

static gboolean read_port(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    if (g_ascii_string_to_unsigned(value, 10, 0, UINT16_MAX, &chosen_port, NULL))
        return true;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "%s %s: expected a number up to 65535", option, value);
    return false;
}

static gboolean read_max_size(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    if (instr_parse_size(value, &chosen_max_size) && chosen_max_size)
        return true;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "%s %s: expected a size, such as 2M", option, value);
    return false;
}

static const GOptionEntry view_options[] = {
    {"port", 0, 0, G_OPTION_ARG_CALLBACK, read_port, "Listen on this port (default: any free one)",
     "N"},
    {"no-browser", 0, 0, G_OPTION_ARG_NONE, &chosen_no_browser, "Only print the address", NULL},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &chosen_output,
     "Write one self-contained page, and serve nothing", "FILE"},
    {"max-size", 0, 0, G_OPTION_ARG_CALLBACK, read_max_size,
     "The most that this page may take (default: 10 MB)", "SIZE"},
    {0},
};

static bool refuse_usage(const char *mistake, GError **error)
{
    g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, mistake);
    return false;
}

static bool check_usage(char **operands, GError **error)
{
    if (g_strv_length(operands) > 1)
        return refuse_usage("give one trace; `instr merge` joins several", error);
    if (chosen_max_size && !chosen_output)
        return refuse_usage("--max-size is for the page that -o FILE writes", error);
    if (chosen_port && chosen_output)
        return refuse_usage("-o FILE serves nothing, so it has no use for --port", error);
    return true;
}

static bool write_page(Viewer *viewer, GError **error)
{
    g_autoptr(Output) output = command_open_output(viewer->trace, chosen_output, error);
    g_autoptr(GPtrArray) dropped = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) page =
        output ? standalone_page(viewer, chosen_max_size ?: DEFAULT_PAGE_BYTES, dropped, error)
               : NULL;
    if (!page)
        return false;
    output_bytes(output, page->str, page->len);
    if (!output_finish(output, error))
        return false;
    tell("wrote %s (%s)%s", chosen_output, FORMATTED(format_size, page->len),
         dropped->len ? "" : ", with no detail dropped");
    FOR_EACH (char, sentence, dropped)
        tell("%s", sentence);
    tell_problems(viewer->trace);
    summary_cache(viewer_summary(viewer));
    return true;
}

static bool is_set(const char *variable)
{
    return g_getenv(variable) && *g_getenv(variable);
}

/* Without a display, xdg-open would start a browser in the terminal. */
static void open_browser(Server *server)
{
    if (!is_set("BROWSER") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY")) {
        unsigned port = server_port(server);
        tell("no display here; to open it on your own machine, run there: "
             "ssh -L %u:127.0.0.1:%u %s",
             port, port, g_get_host_name());
        return;
    }
    g_autofree char *address = server_ticket_address(server);
    g_autoptr(GString) line = g_string_new(is_set("BROWSER") ? g_getenv("BROWSER") : "xdg-open");
    if (!g_string_replace(line, "%s", address, 1))
        g_string_append_printf(line, " %s", address);
    g_autoptr(GError) failure = NULL;
    if (!g_spawn_command_line_async(line->str, &failure))
        tell("open that address yourself, as no browser has started: %s", failure->message);
}

static void *prepare_summary(void *viewer)
{
    summary_cache(viewer_summary(viewer));
    return NULL;
}

static bool serve(Viewer *viewer, GError **error)
{
    g_autoptr(Server) server = server_new(viewer, (uint16_t)chosen_port, error);
    if (!server)
        return false;
    tell_problems(viewer->trace);
    GThread *preparer = g_thread_new("summary", prepare_summary, viewer);
    g_autofree char *address = server_address(server);
    printf("%s\n", address);
    fflush(stdout);
    if (!chosen_no_browser)
        open_browser(server);
    tell("Ctrl-C ends it");
    server_run(server);
    g_thread_join(preparer);
    return true;
}

static int run_view(char **operands, GError **error)
{
    g_autoptr(Trace) trace =
        check_usage(operands, error) ? command_open_trace(operands, error) : NULL;
    if (trace && focus_picks_events(&trace->focus)) {
        g_autoptr(Trace) whole = trace;
        trace = trace_cut_out(whole, error);
    }
    if (!trace)
        return EXIT_FAILURE;
    g_autoptr(Viewer) viewer = viewer_new(trace);
    return (chosen_output ? write_page : serve)(viewer, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command view_command = {
    .name = "view",
    .operands = "[TRACE]",
    .summary = "The timeline, in a browser",
    .example = "instr view            # or, to send it to someone: instr view -o page.html",
    .options = {view_options, focus_options},
    .run = run_view,
};
