/*
 * Each metric for each function, with and without its callees. What a thread has used between two
 * readings goes to the calls that were open all that time. Nothing is known of the time after its
 * last reading, which therefore counts as neither on the CPU nor off it.
 */
#include "annex.h"
#include "instr_control.h"
#include "notes/metric_notes.h"

enum {
    /* Kept like a metric: the wall time that the readings of the CPU clock cover. */
    COVERED = INSTR_METRIC_COUNT,
    QUANTITIES,
    /* A reading that comes later than this after its entry may have waited for the CPU. */
    PROMPT_NS = 5000,
};

struct quantities {
    uint64_t of[QUANTITIES];
};

struct metrics {
    size_t functions;
    unsigned present;
    uint64_t *total[QUANTITIES], *self[QUANTITIES]; /* by function, once the metric is present */
    uint64_t *open;                                 /* how often a function is on the stack */
};

struct frame {
    uint32_t function;
    struct quantities start;
};

struct walk {
    Trace *trace;
    const struct thread *thread;
    struct metrics *metrics;
    GArray *frames;
    size_t started; /* the frames above these still await their entry's reading */
    uint64_t entry_ns;
    unsigned known; /* which of `last` have been read */
    struct quantities last, used;
    uint64_t tracer_ns; /* since the last reading */
};

#define FOR_EACH_BIT(index, bits)                                               \
    for (unsigned index##_left = (bits), index;                                 \
         index##_left && (index = (unsigned)__builtin_ctz(index##_left), true); \
         index##_left &= index##_left - 1)

static struct frame *frame_at(const struct walk *walk, size_t index)
{
    return &g_array_index(walk->frames, struct frame, index);
}

static void start_frames(struct walk *walk)
{
    for (; walk->started < walk->frames->len; walk->started++) {
        struct frame *frame = frame_at(walk, walk->started);
        frame->start = walk->used;
        walk->metrics->open[frame->function]++;
    }
}

static void close_frame(struct walk *walk)
{
    start_frames(walk);
    const struct frame *frame = frame_at(walk, --walk->started);
    if (--walk->metrics->open[frame->function] == 0)
        FOR_EACH_BIT (i, walk->metrics->present)
            walk->metrics->total[i][frame->function] += walk->used.of[i] - frame->start.of[i];
    g_array_set_size(walk->frames, (guint)walk->started);
}

static void charge(struct walk *walk, unsigned quantity, uint64_t value)
{
    struct metrics *metrics = walk->metrics;
    unsigned bit = 1U << quantity;
    if (!(metrics->present & bit)) {
        metrics->present |= bit;
        metrics->total[quantity] = g_new0(uint64_t, metrics->functions);
        metrics->self[quantity] = g_new0(uint64_t, metrics->functions);
    }
    uint64_t *last = &walk->last.of[quantity];
    uint64_t used = walk->known & bit && value > *last ? value - *last : 0;
    *last = MAX(*last, value);
    walk->known |= bit;
    if (quantity == INSTR_METRIC_cpu || quantity == COVERED)
        used -= MIN(used, walk->tracer_ns);
    walk->used.of[quantity] += used;
    if (walk->started)
        metrics->self[quantity][frame_at(walk, walk->started - 1)->function] += used;
}

static void take_reading(struct walk *walk, const struct event *note)
{
    struct metric_reading reading;
    if (note->note_type == INSTR_NOTE_COUNTERS_RESTART) {
        for (unsigned i = INSTR_FIRST_PERF_METRIC; i < INSTR_METRIC_COUNT; i++)
            walk->last.of[i] = 0;
        return;
    }
    if (!metric_note_decode(note, &reading))
        return trace_add_problem(walk->trace, "%s: a note of type %u makes no sense",
                                 walk->thread->node->path, note->note_type);
    if (reading.metrics & 1U << INSTR_METRIC_cpu) {
        /* Moved back to its entry, so that the reading's own time goes where its wall time does. */
        uint64_t lag_ns = walk->started < walk->frames->len ? note->time_ns - walk->entry_ns : 0;
        uint64_t *cpu_ns = &reading.values[INSTR_METRIC_cpu];
        *cpu_ns -= lag_ns < PROMPT_NS ? MIN(lag_ns, *cpu_ns) : 0;
        charge(walk, COVERED, note->time_ns - lag_ns);
    }
    FOR_EACH_BIT (metric, reading.metrics)
        charge(walk, metric, reading.values[metric]);
    walk->tracer_ns = 0;
    start_frames(walk);
}

static void consume(void *context, const struct event *events, size_t count)
{
    struct walk *walk = context;
    for (const struct event *event = events; event < events + count; event++) {
        if (event_is_tracer_work(event)) {
            walk->tracer_ns += event->duration_ns;
        } else if (event->kind == EVENT_NOTE) {
            if (INSTR_NOTE_GROUP(event->note_type) == INSTR_NOTE_GROUP(INSTR_NOTE_METRICS))
                take_reading(walk, event);
            else if (event->note_type == INSTR_NOTE_PAUSE)
                walk->known = 0;
        } else if (event_is_call(event) && event_opens(event)) {
            g_array_set_size(walk->frames, walk->frames->len + 1);
            frame_at(walk, walk->frames->len - 1)->function = event->function;
            walk->entry_ns = event->time_ns;
            if (event->kind != EVENT_ENTER && event->kind != EVENT_STAND_IN)
                start_frames(walk);
        } else if (event_is_call(event)) {
            /* Events may be missing after it, so the next reading only sets a base. */
            if (event->kind == EVENT_UNFINISHED)
                walk->known = 0;
            close_frame(walk);
        }
    }
}

/* Turns the covered time into the time off the CPU. */
static void subtract_cpu(uint64_t *const *columns, size_t functions)
{
    for (size_t i = 0; i < functions; i++)
        columns[COVERED][i] -= MIN(columns[COVERED][i], columns[INSTR_METRIC_cpu][i]);
}

static void *analyse(Trace *trace, const Profile *profile, GError **error)
{
    (void)profile, (void)error;
    struct metrics *metrics = g_new0(struct metrics, 1);
    metrics->functions = trace->functions->len;
    metrics->open = g_new0(uint64_t, metrics->functions);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));
    FOR_EACH_THREAD (thread, trace) {
        struct walk walk = {.trace = trace, .thread = thread, .metrics = metrics, .frames = frames};
        struct part part = part_whole(thread);
        part.keeps_every_name = true;
        if (part_has_notes(part, INSTR_NOTE_GROUP(INSTR_NOTE_METRICS)))
            stream_feed(trace, part, consume, &walk);
    }
    if (metrics->total[COVERED]) {
        subtract_cpu(metrics->total, metrics->functions);
        subtract_cpu(metrics->self, metrics->functions);
    }
    return metrics;
}

static void add_column(GArray *columns, const char *title, const char *for_people, bool is_time,
                       const uint64_t *values)
{
    unsigned width = (unsigned)MAX(for_people ? strlen(for_people) : 0, is_time ? 9 : 13);
    struct extra_column column = {
        title, {for_people, is_time ? format_duration : format_count, width}, values};
    g_array_append_val(columns, column);
}

static void add_columns(void *result, GArray *columns)
{
    const struct metrics *metrics = result;
    FOR_EACH_BIT (i, metrics->present & ~(1U << COVERED)) {
        bool is_cpu = i == INSTR_METRIC_cpu;
        const struct metric_names *names = &metric_names[i];
        add_column(columns, names->title, names->setting, is_cpu, metrics->total[i]);
        add_column(columns, names->self_title, is_cpu ? "self cpu" : NULL, is_cpu,
                   metrics->self[i]);
        if (is_cpu) {
            add_column(columns, "off_cpu_ns", "off cpu", true, metrics->total[COVERED]);
            add_column(columns, "off_cpu_self_ns", NULL, true, metrics->self[COVERED]);
        }
    }
}

static void free_metrics(void *result)
{
    struct metrics *metrics = result;
    for (size_t i = 0; i < QUANTITIES; i++) {
        g_free(metrics->total[i]);
        g_free(metrics->self[i]);
    }
    g_free(metrics->open);
    g_free(metrics);
}

const struct annex metric_annex = {
    .note_groups = INSTR_NOTE_GROUP(INSTR_NOTE_METRICS),
    .analyse = analyse,
    .add_columns = add_columns,
    .free = free_metrics,
};
