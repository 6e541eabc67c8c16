#include "cut_out.h"

#include "export/merged.h"
#include "import/trace_open.h"
#include "waits/one_clock.h"

#include <unistd.h>

Trace *trace_cut_out(Trace *whole, GError **error)
{
    g_autofree char *name = NULL;
    int fd = g_file_open_tmp("instr-XXXXXX", &name, error);
    if (fd < 0)
        return NULL;
    unlink(name); /* the descriptor stays open until we exit */
    g_autoptr(Output) output = output_new(name, dup(fd));
    export_merged(whole, output);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    Trace *part =
        output_finish(output, error) ? trace_open((const char *[]){path, NULL}, error) : NULL;
    if (!part)
        return NULL;
    trace_correct_clocks(part);
    g_free(part->path);
    part->path = g_strdup(whole->path);
    /* Its time counts from the first of the nodes that are left. */
    uint64_t lost_ns = node_start_ns(whole->nodes->pdata[0]) - node_start_ns(part->nodes->pdata[0]);
    part->focus.since_ns = whole->focus.since_ns - MIN(lost_ns, whole->focus.since_ns);
    if (whole->focus.until_ns != UINT64_MAX)
        part->focus.until_ns = whole->focus.until_ns - MIN(lost_ns, whole->focus.until_ns);
    return part;
}
