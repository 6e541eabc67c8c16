/* How long the calls that began in a range took, and which took longest. */
#include "analysis/calls.h"
#include "reader/parallel.h"
#include "viewer.h"

enum {
    STEP_BITS = 2, /* four buckets to each doubling */
    BUCKETS = 64 << STEP_BITS,
    SLOWEST = 20,
};

struct histogram {
    uint64_t counts[BUCKETS];
    struct call longest[BUCKETS];
    struct call slowest[SLOWEST]; /* the slowest first */
};

static unsigned bucket_of(uint64_t ns)
{
    unsigned shift = g_bit_storage(ns >> STEP_BITS | 1) - 1;
    return (shift << STEP_BITS) + (unsigned)(ns >> shift);
}

static uint64_t bucket_start_ns(unsigned bucket)
{
    unsigned shift = MAX(bucket >> STEP_BITS, 1) - 1;
    return (uint64_t)(bucket - (shift << STEP_BITS)) << shift;
}

static void rank(struct histogram *histogram, const struct call *call)
{
    for (int i = SLOWEST - 1; i >= 0 && histogram->slowest[i].duration_ns < call->duration_ns;
         i--) {
        if (i < SLOWEST - 1)
            histogram->slowest[i + 1] = histogram->slowest[i];
        histogram->slowest[i] = *call;
    }
}

static void count_in(struct histogram *histogram, unsigned bucket, uint64_t count,
                     const struct call *longest)
{
    if (!histogram->counts[bucket] || longest->duration_ns > histogram->longest[bucket].duration_ns)
        histogram->longest[bucket] = *longest;
    histogram->counts[bucket] += count;
}

static void take_call(void *histogram, const struct call *call)
{
    count_in(histogram, bucket_of(call->duration_ns), 1, call);
    rank(histogram, call);
}

static void absorb(struct histogram *sum, const struct histogram *other)
{
    for (unsigned i = 0; i < BUCKETS; i++)
        if (other->counts[i])
            count_in(sum, i, other->counts[i], &other->longest[i]);
    for (unsigned i = 0; i < SLOWEST; i++)
        rank(sum, &other->slowest[i]);
}

static struct histogram *histogram_new(Viewer *viewer, const Question *question)
{
    guint count = worker_count();
    struct histogram *histograms = g_new0(struct histogram, count);
    void *contexts[MOST_WORKERS];
    for (guint i = 0; i < count; i++)
        contexts[i] = &histograms[i];
    g_autofree bool *wanted = NULL;
    if (question->function != ANY) {
        wanted = g_new0(bool, viewer->trace->functions->len);
        wanted[question->function] = true;
    }
    struct focus before = viewer_narrow_focus(viewer, question);
    calls_read(viewer->trace, wanted, take_call, contexts);
    viewer->trace->focus = before;
    for (guint i = 1; i < count; i++)
        absorb(histograms, &histograms[i]);
    return histograms;
}

static void write_call(GString *json, const char *key, Viewer *viewer, const struct call *call)
{
    json_open(json, key, '{');
    json_number(json, "track", viewer_summary(viewer)->first_tracks[call->node] + call->thread);
    json_number(json, "row", call->depth - 1);
    json_number(json, "function", call->function);
    json_number(json, "start", call->start_ns);
    json_number(json, "duration", call->duration_ns);
    json_number(json, "isCut", call->is_cut);
    json_close(json, '}');
}

bool answer_durations(Viewer *viewer, const Question *question, GString *json)
{
    g_autofree struct histogram *sum = histogram_new(viewer, question);
    json_open(json, NULL, '{');
    json_open(json, "buckets", '[');
    for (unsigned i = 0; i < BUCKETS; i++) {
        if (!sum->counts[i])
            continue;
        json_open(json, NULL, '{');
        json_number(json, "from", bucket_start_ns(i));
        json_number(json, "to", bucket_start_ns(i + 1));
        json_number(json, "count", sum->counts[i]);
        write_call(json, "longest", viewer, &sum->longest[i]);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "slowest", '[');
    for (unsigned i = 0; i < SLOWEST && sum->slowest[i].duration_ns; i++)
        write_call(json, NULL, viewer, &sum->slowest[i]);
    json_close(json, ']');
    json_close(json, '}');
    return true;
}
