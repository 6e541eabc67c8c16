/* Any bytes as a trace file, through everything that reads one. Checksums count as right. */
#include "analysis/call_tree.h"
#include "analysis/chronicle.h"
#include "analysis/fate.h"
#include "analysis/profile.h"
#include "analysis/remarks.h"
#include "annexes/annexes.h"
#include "export/exporters.h"
#include "export/merged.h"
#include "import/trace_open.h"
#include "waits/critical_path.h"
#include "waits/one_clock.h"
#include "waits/waits.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void read_every_way(Trace *trace)
{
    trace_correct_clocks(trace);
    g_autoptr(Profile) profile = profile_new(trace);
    g_autoptr(CallTree) tree = call_tree_new(trace);
    if (profile->totals.cost.calls != tree->totals.cost.calls ||
        profile->totals.cost.self_ns != tree->totals.cost.self_ns)
        abort();
    g_autoptr(Chronicle) chronicle = chronicle_new_last(trace, 50);
    for (struct entry entry; chronicle_next(chronicle, &entry);)
        continue;
    FOR_EACH_THREAD (thread, trace)
        g_array_unref(thread_last_stack(trace, thread));

    g_autoptr(Output) output = output_open("/dev/null", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Annexes) annexes = annexes_new(trace, profile, NULL, &error);
    if (annexes)
        annexes_write(annexes, NULL, output, TABLE_TEXT, UINT64_MAX);
    g_autoptr(CallPaths) paths = call_paths_new(trace);
    g_autoptr(GPtrArray) gaps = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_unref(waits_add_up(trace, paths, gaps));
    g_ptr_array_unref(critical_path_add_up(trace, paths, gaps));
    exporter *const exporters[] = {export_chrome, export_perfetto,   export_callgrind,
                                   export_flame,  export_speedscope, export_pprof,
                                   export_folded};
    for (size_t i = 0; i < G_N_ELEMENTS(exporters); i++) {
        g_autoptr(GPtrArray) remarks = trace_remarks(trace);
        struct conversion conversion = {trace, output, .max_events = NO_EVENT_LIMIT,
                                        .remarks = remarks};
        exporters[i](&conversion);
        g_clear_error(&conversion.error);
    }
    export_merged(trace, output);
    trace->focus.since_ns = trace_duration_ns(trace) / 2;
    trace->focus.min_duration_ns = 100;
    export_merged(trace, output);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = memfd_create("trace", 0);
    if (write(fd, data, size) != (ssize_t)size)
        abort();
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(Trace) trace = trace_open((const char *[]){path, NULL}, NULL);
    if (trace)
        read_every_way(trace);
    close(fd);
    return 0;
}
