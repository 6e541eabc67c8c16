#include "command.h"
#include "reader/loader.h"
#include "reader/printable.h"
#include "reader/runs.h"

#include <glib/gstdio.h>
#include <unistd.h>

static uint64_t chosen_keep = UINT64_MAX;
static gboolean is_dry_run;

static gboolean read_keep(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused;
    return parse_count(option, value, &chosen_keep, error);
}

static const GOptionEntry clean_options[] = {
    {"keep", 0, 0, G_OPTION_ARG_CALLBACK, read_keep, "How many of the newest runs stay", "N"},
    {"dry-run", 'n', 0, G_OPTION_ARG_NONE, &is_dry_run, "Only say what would be removed", NULL},
    {0},
};

static bool remove_file(const char *path, GError **error)
{
    if (g_unlink(path) == 0 || errno == ENOENT)
        return true;
    g_set_error(error, TRACE_ERROR, 0, "cannot remove %s: %s", path, g_strerror(errno));
    return false;
}

/* Its buffer file is named by the trace, which is not trusted: it must say that it is one. */
static bool remove_node(const struct node *node, GError **error)
{
    g_autoptr(Trace) scratch = trace_new("");
    g_auto(Scanner) buffers = {0};
    if (node->status.buffers_elsewhere && node_open_buffers(&buffers, scratch, node))
        g_unlink(node->buffer_path);
    g_autofree char *filter = node_filter_path(node->path);
    return remove_file(filter, error) && remove_file(node->path, error);
}

/* Only files that are traces go, so the folder stays if it holds anything else. */
static bool remove_run(const struct run *run, Output *output, GError **error)
{
    g_autoptr(Trace) nodes = run_identities(run->path);
    g_autofree char *name = printable(run->path);
    FOR_EACH (struct node, node, nodes->nodes) {
        if (node->running) {
            output_printf(output, "kept %s: it is still running\n", name);
            return true;
        }
    }
    FOR_EACH (struct node, node, nodes->nodes)
        if (!is_dry_run && !remove_node(node, error))
            return false;
    bool is_gone = is_dry_run || g_rmdir(run->path) == 0;
    if (is_gone || nodes->nodes->len)
        output_printf(output, "%s %s (%s)%s\n", is_dry_run ? "would remove" : "removed", name,
                      FORMATTED(format_size, run->bytes),
                      is_gone ? "" : ", but for other files in it");
    return true;
}

static int run_clean(char **operands, GError **error)
{
    if (chosen_keep == UINT64_MAX || g_strv_length(operands) > 1) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                    "give --keep N, and at most one folder of runs");
        return EXIT_FAILURE;
    }
    g_autoptr(GArray) runs = runs_in(*operands ? *operands : default_runs_folder(), error);
    if (!runs)
        return EXIT_FAILURE;
    g_autoptr(Output) output = output_standard();
    bool removed = true;
    uint64_t kept = 0;
    for (guint i = 0; i < runs->len && removed; i++) {
        const struct run *run = &g_array_index(runs, struct run, i);
        /* An empty folder does not take the place of a run that is worth keeping. */
        if (kept < chosen_keep)
            kept += run->nodes > 0;
        else if (!g_file_test(run->path, G_FILE_TEST_IS_SYMLINK))
            removed = remove_run(run, output, error);
    }
    return output_finish(output, removed ? error : NULL) && removed ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command clean_command = {
    .name = "clean",
    .operands = "--keep N [FOLDER]",
    .summary = "Remove all but the newest runs of a folder of runs",
    .example = "instr clean --keep 3",
    .options = {clean_options},
    .run = run_clean,
};
