/* The formats of `instr convert`. */
#ifndef EXPORT_EXPORTERS_H
#define EXPORT_EXPORTERS_H

#include "output/folder.h"
#include "reader/trace.h"

#define NO_EVENT_LIMIT UINT64_MAX

struct conversion {
    Trace *trace;
    Output *output; /* for a format that is one file */
    Folder *folder; /* for the others */
    uint64_t max_events;

    uint64_t events_written;
    GPtrArray *remarks; /* sentences on what the trace and the result leave out */
    GError *error;      /* once it is set, the result is discarded */
};

static inline bool conversion_has_failed(const struct conversion *conversion)
{
    return conversion->error || (conversion->output && conversion->output->failure);
}

/* All in one line, for a format's comment. Free it with g_free. */
static inline char *conversion_remarks(const struct conversion *conversion)
{
    GString *line = g_string_new(NULL);
    FOR_EACH (char, remark, conversion->remarks)
        g_string_append_printf(line, "%s%s", line->len ? " " : "", remark);
    return g_string_free(line, false);
}

/* The Unix time of the trace's time 0. */
static inline uint64_t trace_wall_origin_ns(const Trace *trace)
{
    const struct node *first = trace->nodes->pdata[0];
    return first->head.wall_ns - node_start_ns(first);
}

typedef void exporter(struct conversion *conversion);
exporter export_perfetto, export_chrome, export_otf2, export_tau, export_speedscope;
exporter export_tau_profile, export_pprof, export_folded, export_callgrind, export_flame;

#endif
