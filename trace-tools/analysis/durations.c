#include "durations.h"

#include "calls.h"
#include "reader/parallel.h"
#include "reader/team.h"

/* The first two octaves have a bucket for each nanosecond. */
static inline unsigned bucket_of(uint64_t ns)
{
    unsigned shift = 63 - DURATION_STEP_BITS - (unsigned)__builtin_clzll(ns | DURATION_STEPS);
    return shift * DURATION_STEPS + (unsigned)(ns >> shift);
}

static uint64_t bucket_start_ns(unsigned bucket)
{
    unsigned shift = MAX(bucket / DURATION_STEPS, 1) - 1;
    return (uint64_t)(bucket - shift * DURATION_STEPS) << shift;
}

static uint64_t bucket_calls(const struct distribution *distribution, unsigned bucket)
{
    const uint64_t *octave = distribution->octaves[bucket / DURATION_STEPS];
    return octave ? octave[bucket % DURATION_STEPS] : 0;
}

static inline void add_to_bucket(struct distribution *distribution, unsigned bucket, uint64_t calls)
{
    uint64_t **octave = &distribution->octaves[bucket / DURATION_STEPS];
    if (G_UNLIKELY(!*octave))
        *octave = g_new0(uint64_t, DURATION_STEPS);
    (*octave)[bucket % DURATION_STEPS] += calls;
    distribution->calls += calls;
}

static inline struct distribution *widened(Durations *durations, uint32_t function, uint64_t min_ns,
                                           uint64_t max_ns)
{
    struct distribution **slot = &durations->of_function[function];
    if (G_UNLIKELY(!*slot)) {
        *slot = g_new0(struct distribution, 1);
        (*slot)->min_ns = UINT64_MAX;
    }
    (*slot)->min_ns = MIN((*slot)->min_ns, min_ns);
    (*slot)->max_ns = MAX((*slot)->max_ns, max_ns);
    return *slot;
}

/* What a nested stand-in stands for is covered by its function's own stand-ins. */
static void add_counted(Durations *durations, const struct call *call)
{
    uint64_t weight = instr_stand_in_weight(call->stand_in), ns = call->duration_ns;
    if (instr_stand_in_role(call->stand_in) != INSTR_ROLE_STAND_IN || weight < 2)
        return;
    uint64_t typical_ns = MIN((instr_stand_in_ns(call->stand_in, ns) - ns) / (weight - 1), ns);
    add_to_bucket(widened(durations, call->function, typical_ns, ns), bucket_of(typical_ns),
                  weight - 1);
}

static void add_call(void *context, const struct call *call)
{
    uint64_t ns = call->duration_ns;
    struct distribution *distribution = widened(context, call->function, ns, ns);
    add_to_bucket(distribution, bucket_of(ns), 1);
    if (G_UNLIKELY(call->is_cut || call->is_guess || call->stand_in)) {
        distribution->cut += call->is_cut;
        distribution->is_estimate |= call->is_guess || call->stand_in;
        add_counted(context, call);
    }
}

/* One octave of a distribution, with no pointers. Only the first says how many calls were cut. */
struct packed_octave {
    uint64_t function, octave, min_ns, max_ns, cut, is_estimate;
    uint64_t calls[DURATION_STEPS];
};

static GArray *pack(const Durations *durations)
{
    GArray *packed = g_array_new(false, false, sizeof(struct packed_octave));
    for (guint function = 0; function < durations->count; function++) {
        const struct distribution *from = durations->of_function[function];
        uint64_t cut = from ? from->cut : 0;
        for (unsigned i = 0; from && i < DURATION_OCTAVES; i++) {
            if (!from->octaves[i])
                continue;
            struct packed_octave octave = {function,          i,  from->min_ns, from->max_ns, cut,
                                           from->is_estimate, {0}};
            memcpy(octave.calls, from->octaves[i], sizeof octave.calls);
            g_array_append_val(packed, octave);
            cut = 0;
        }
    }
    return packed;
}

static void add_packed(void *durations, const void *bytes, size_t size)
{
    const struct packed_octave *octave = bytes;
    for (; size; size -= sizeof *octave, octave++) {
        struct distribution *sum =
            widened(durations, (uint32_t)octave->function, octave->min_ns, octave->max_ns);
        sum->cut += octave->cut;
        sum->is_estimate |= octave->is_estimate;
        for (unsigned i = 0; i < DURATION_STEPS; i++)
            add_to_bucket(sum, (unsigned)octave->octave * DURATION_STEPS + i, octave->calls[i]);
    }
}

static Durations *durations_empty(const Trace *trace)
{
    Durations *durations = g_new(Durations, 1);
    *durations =
        (Durations){trace->functions->len, g_new0(struct distribution *, trace->functions->len)};
    return durations;
}

Durations *durations_new(Trace *trace, const bool *wanted)
{
    Durations *sum = durations_empty(trace);
    void *workers[MOST_WORKERS] = {sum};
    guint count = worker_count();
    for (guint i = 1; i < count; i++)
        workers[i] = durations_empty(trace);
    calls_read(trace, wanted, add_call, workers);
    for (guint i = 1; i < count; i++) {
        g_autoptr(GArray) packed = pack(workers[i]);
        add_packed(sum, packed->data, packed->len * sizeof(struct packed_octave));
        durations_free(workers[i]);
    }
    if (team.size > 1) {
        g_autoptr(GArray) packed = pack(sum);
        team_pool(packed->data, packed->len * sizeof(struct packed_octave), add_packed, sum);
    }
    for (guint i = 0; i < sum->count; i++)
        if (sum->of_function[i] && trace_function(trace, i)->counted_calls)
            sum->of_function[i]->is_estimate = true;
    return sum;
}

void durations_free(Durations *durations)
{
    for (guint function = 0; function < durations->count; function++) {
        for (unsigned i = 0; durations->of_function[function] && i < DURATION_OCTAVES; i++)
            g_free(durations->of_function[function]->octaves[i]);
        g_free(durations->of_function[function]);
    }
    g_free(durations->of_function);
    g_free(durations);
}

uint64_t distribution_percentile(const struct distribution *distribution, unsigned permille)
{
    uint64_t rank = (uint64_t)(((unsigned __int128)distribution->calls * permille + 999) / 1000);
    if (rank >= distribution->calls)
        return distribution->max_ns;
    if (rank <= 1)
        return distribution->min_ns;
    unsigned bucket = bucket_of(distribution->min_ns);
    for (uint64_t seen = 0; (seen += bucket_calls(distribution, bucket)) < rank;)
        bucket++;
    uint64_t start_ns = bucket_start_ns(bucket);
    uint64_t middle_ns = start_ns + (bucket_start_ns(bucket + 1) - start_ns) / 2;
    return CLAMP(middle_ns, distribution->min_ns, distribution->max_ns);
}

/* The bucket after a bin that is `width` buckets wide, or as wide in proportion among the first. */
static unsigned end_of_bin(unsigned bucket, unsigned width)
{
    if (bucket < DURATION_STEPS)
        width =
            MAX(MIN(width, DURATION_STEPS) >> (DURATION_STEP_BITS + 1 - g_bit_storage(bucket)), 1);
    return (bucket / width + 1) * width;
}

static unsigned count_bins(unsigned first, unsigned last, unsigned width)
{
    unsigned count = 0;
    for (unsigned bucket = first; bucket <= last; bucket = end_of_bin(bucket, width))
        count++;
    return count;
}

GArray *distribution_histogram(const struct distribution *distribution, unsigned most_bins)
{
    unsigned first = bucket_of(distribution->min_ns), last = bucket_of(distribution->max_ns);
    unsigned width = 1;
    while (width <= last && count_bins(first, last, width) > most_bins)
        width *= 2;
    GArray *bins = g_array_new(false, false, sizeof(struct duration_bin));
    for (unsigned bucket = first; bucket <= last;) {
        unsigned end = MIN(end_of_bin(bucket, width), last + 1);
        struct duration_bin bin = {MAX(bucket_start_ns(bucket), distribution->min_ns),
                                   end > last ? distribution->max_ns + 1 : bucket_start_ns(end), 0};
        while (bucket < end)
            bin.calls += bucket_calls(distribution, bucket++);
        g_array_append_val(bins, bin);
    }
    return bins;
}
