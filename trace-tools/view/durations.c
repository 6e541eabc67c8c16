/* How long the calls within a range took, without the tracer's work, and which took longest. */
#include "spread.h"
#include "viewer.h"

enum {
    STEP_BITS = 2, /* four buckets to each doubling */
    BUCKETS = 64 << STEP_BITS,
    SLOWEST = 20,
};

struct call {
    uint64_t start_ns, duration_ns;
    uint32_t track, row, function;
};

struct histogram {
    uint64_t counts[BUCKETS];
    struct call longest[BUCKETS];
    struct call slowest[SLOWEST]; /* the slowest first */
};

struct survey {
    const Summary *summary;
    const Question *question;
    struct function_bits bits;
    GMutex lock;
    struct histogram sum;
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

/* One track's. Until a call ends, its duration_ns is the tracer's work up to its start. */
struct walk {
    struct histogram histogram;
    struct call *open;
    size_t open_count, capacity;
    uint64_t work_ns;
};

static void walk_chunk(struct walk *walk, const struct survey *survey, guint track,
                       const struct chunk *chunk)
{
    const Question wanted = *survey->question;
    struct stack stack;
    g_auto(ChunkReader) reader;
    summary_open_chunk(survey->summary, chunk, &reader, &stack);
    uint32_t depth = stack.depth;
    while (walk->open_count && walk->open[walk->open_count - 1].row >= depth)
        walk->open_count--; /* their ends were lost to damage */
    const struct event *event;
    for (size_t count; (count = chunk_read(&reader, &event));) {
        if (walk->open_count + count > walk->capacity)
            walk->open =
                g_renew(struct call, walk->open, walk->capacity = 2 * (walk->open_count + count));
        struct call *top = walk->open + walk->open_count;
        for (; count && event->time_ns <= wanted.until_ns; count--, event++) {
            if (G_UNLIKELY(!event_is_call(event))) {
                walk->work_ns += event_end_ns(event) - event->time_ns;
            } else if (event_opens(event)) {
                if ((event->function == wanted.function || wanted.function == ANY) &&
                    (event->kind == EVENT_ENTER || event->kind == EVENT_STAND_IN) &&
                    event->time_ns >= wanted.since_ns)
                    *top++ =
                        (struct call){event->time_ns, walk->work_ns, track, depth, event->function};
                depth++;
            } else if (depth -= depth > 0, top > walk->open && top[-1].row == depth) {
                top--;
                top->duration_ns += event->time_ns - top->start_ns - walk->work_ns;
                count_in(&walk->histogram, bucket_of(top->duration_ns), 1, top);
                rank(&walk->histogram, top);
            }
        }
        walk->open_count = (size_t)(top - walk->open);
    }
}

static void survey_track(void *context, guint number)
{
    struct survey *survey = context;
    const struct track *track = &survey->summary->tracks[number];
    g_autofree struct walk *walk = g_new0(struct walk, 1);
    for (const struct chunk *chunk = track_chunk_at(track, survey->question->since_ns);
         chunk < track->end && chunk->start_ns <= survey->question->until_ns; chunk++) {
        if (record_may_enter(chunk->record, &survey->bits) ||
            (walk->open_count && chunk->record->lowest <= walk->open[walk->open_count - 1].row))
            walk_chunk(walk, survey, number, chunk);
        else
            walk->work_ns += chunk->record->work_ns;
    }
    g_free(walk->open);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&survey->lock);
    for (unsigned i = 0; i < BUCKETS; i++)
        if (walk->histogram.counts[i])
            count_in(&survey->sum, i, walk->histogram.counts[i], &walk->histogram.longest[i]);
    for (unsigned i = 0; i < SLOWEST; i++)
        rank(&survey->sum, &walk->histogram.slowest[i]);
}

static void write_call(GString *json, const char *key, const struct call *call)
{
    json_open(json, key, '{');
    json_number(json, "track", call->track);
    json_number(json, "row", call->row);
    json_number(json, "function", call->function);
    json_number(json, "start", call->start_ns);
    json_number(json, "duration", call->duration_ns);
    json_close(json, '}');
}

bool answer_durations(Viewer *viewer, const Question *question, GString *json)
{
    g_autofree struct survey *survey = g_new0(struct survey, 1);
    survey->summary = viewer_summary(viewer);
    survey->question = question;
    if (question->function == ANY)
        memset(&survey->bits, 0xFF, sizeof survey->bits);
    else
        function_bits_add(&survey->bits, (uint32_t)question->function);
    spread(survey->summary->track_count, survey_track, survey);

    json_open(json, NULL, '{');
    json_open(json, "buckets", '[');
    for (unsigned i = 0; i < BUCKETS; i++) {
        if (!survey->sum.counts[i])
            continue;
        json_open(json, NULL, '{');
        json_number(json, "from", bucket_start_ns(i));
        json_number(json, "to", bucket_start_ns(i + 1));
        json_number(json, "count", survey->sum.counts[i]);
        write_call(json, "longest", &survey->sum.longest[i]);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "slowest", '[');
    for (unsigned i = 0; i < SLOWEST && survey->sum.slowest[i].duration_ns; i++)
        write_call(json, NULL, &survey->sum.slowest[i]);
    json_close(json, ']');
    json_close(json, '}');
    return true;
}
