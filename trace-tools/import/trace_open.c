#include "trace_open.h"

#include "reader/loader.h"
#include "reader/ranks.h"
#include "reader/runs.h"
#include "tau_trace.h"

#include <inttypes.h>

static bool load_file(Trace *trace, const char *path, GError **error)
{
    g_auto(Scanner) scanner = {0};
    if (!scanner_open(&scanner, trace, path, error))
        return false;
    trace->bytes += scanner.file_size;
    if (scanner.header.kind == INSTR_FILE_BUFFERS) {
        g_set_error(error, TRACE_ERROR, 0, "%s: holds only a node's buffers; open its run", path);
        return false;
    }
    return scanner.header.kind == INSTR_FILE_NODE ? load_node_file(&scanner, error)
                                                  : load_merged_file(&scanner, error);
}

/* Nodes take their numbers in order, so a gap is a file that has been removed. */
static void note_gaps(Trace *trace, const char *folder, const GPtrArray *files)
{
    uint64_t expected = 0;
    FOR_EACH (char, path, files) {
        uint64_t number = node_file_number(path);
        if (number == expected + 1)
            trace_add_problem(trace, "%s: the file of node %" PRIu64 " is missing", folder,
                              expected);
        else if (number > expected)
            trace_add_problem(trace,
                              "%s: the files of nodes %" PRIu64 " to %" PRIu64 " are missing",
                              folder, expected, number - 1);
        expected = number + 1;
    }
}

static bool load_run(Trace *trace, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) files = run_node_files(folder, error);
    if (!files)
        return false;
    if (!files->len && is_tau_folder(folder))
        return load_tau_folder(trace, folder, error);
    if (!files->len) {
        g_set_error(error, TRACE_ERROR, 0,
                    "%s: no trace in this folder; run a program that was built with cc-instr",
                    folder);
        return false;
    }
    guint nodes_before = trace->nodes->len;
    g_autoptr(GError) failure = NULL;
    FOR_EACH (char, path, files) {
        g_autoptr(GError) file_error = NULL;
        if (load_file(trace, path, &file_error))
            continue;
        trace_add_problem(trace, "%s", file_error->message);
        if (!failure)
            failure = g_steal_pointer(&file_error);
    }
    if (trace->nodes->len == nodes_before) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (!node_is_of_job(trace->nodes->pdata[trace->nodes->len - 1]))
        note_gaps(trace, folder, files);
    return true;
}

static bool load(Trace *trace, const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return load_run(trace, path, error);
    return (is_tau_file(path) ? load_tau_file : load_file)(trace, path, error);
}

Trace *trace_open(const char *const *paths, GError **error)
{
    g_autofree char *title = g_strjoinv(", ", (char **)paths);
    g_autoptr(Trace) trace = trace_new(title);
    bool has_run = false;
    for (; *paths; paths++) {
        has_run |= g_file_test(*paths, G_FILE_TEST_IS_DIR);
        if (!load(trace, *paths, error))
            return NULL;
    }
    trace_settle(trace);
    note_missing_ranks(trace, has_run);
    return g_steal_pointer(&trace);
}
