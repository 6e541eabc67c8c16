#include "advice.h"

#include "instr_ring.h"
#include "overhead.h"
#include "reader/stem.h"

#include <math.h>

/* A probe also hinders the optimiser, which no clock of ours sees. So aim this much lower. */
#define MARGIN 0.6
/* How far off the estimate of the overhead may be, which the program's own time inherits. */
#define OVERHEAD_ERROR 0.1
/* Of a call's cost, what packing and writing add where a trace has too few flushes to say. */
#define USUAL_WRITING 0.2

enum {
    ENOUGH_FLUSHES = 16,
    USUAL_RING_SLOTS = 32 << 10,
};

struct model {
    double program_ns, least_program_ns;
    double call_ns, gate_ns;
    double setup_ns; /* such as following switches of stacks, which goes on with any selection */
    double threads;
};

static struct model make_model(const Trace *trace, const struct totals *totals)
{
    double probes_ns = 2e-3 * (double)trace->event_cost_ps;
    bool wrote_all =
        !trace->has_budget && !trace->has_folds && totals->work.flushes >= ENOUGH_FLUSHES;
    double writing_ns = (double)totals->work.flush_ns / (double)MAX(totals->cost.calls, 1);
    struct overhead overhead = overhead_of(trace, totals);
    double program_ns = (double)overhead.program_ns;
    double calling_ns = (double)ns_of(totals->cost.calls, trace->count_cost_ps);
    return (struct model){
        .program_ns = program_ns,
        .least_program_ns = MAX(program_ns - OVERHEAD_ERROR * (double)overhead.added_ns,
                                MIN(calling_ns, program_ns)),
        .call_ns = probes_ns + (wrote_all ? MIN(writing_ns, probes_ns) : USUAL_WRITING * probes_ns),
        .setup_ns = (double)(totals->work.all_ns - totals->work.flush_ns),
        .gate_ns = 1e-3 * (double)trace->count_cost_ps,
        .threads = (double)trace_count(trace).threads,
    };
}

/* An event takes more bytes the longer it has been since the last; most follow at once. */
static struct prediction predict(const struct model *model, uint64_t calls, uint64_t gated_calls)
{
    double added_ns =
        model->setup_ns + (double)calls * model->call_ns + (double)gated_calls * model->gate_ns;
    double gap_ns = (model->program_ns + added_ns) / (double)(2 * calls + 1);
    double call_bytes =
        4 + exp(-INSTR_NARROW_DELTAS / gap_ns) + 6 * exp(-INSTR_WIDE_DELTAS / gap_ns);
    double slots = MIN(2 * (double)calls, USUAL_RING_SLOTS * model->threads);
    double ring_bytes = model->threads * (double)instr_ring_bytes(2048) + 8 * slots;
    return (struct prediction){calls, (uint64_t)((double)calls * call_bytes + ring_bytes),
                               1 + added_ns / model->program_ns};
}

static void candidate_clear(void *candidate)
{
    g_free(((struct candidate *)candidate)->name);
}

static int most_calls_first(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    return a->calls != b->calls ? (a->calls < b->calls) - (a->calls > b->calls)
                                : strcmp(a->name, b->name);
}

/* The instantiations of a template or a generic lambda can only be left out together. */
static GHashTable *template_stems(const Trace *trace)
{
    GHashTable *stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (struct function, function, trace->functions)
        if (name_has_arguments(function->name) || strstr(function->name, "(lambda at "))
            g_hash_table_add(stems, name_stem(function->name));
    return stems;
}

static char *selectable_name(GHashTable *stems, const struct function *function)
{
    g_autofree char *stem = name_stem(function->name);
    return g_strdup(g_hash_table_contains(stems, stem) ? stem : function->name);
}

static GArray *gather(const Trace *trace, const Profile *profile)
{
    g_autoptr(GHashTable) stems = template_stems(trace);
    GArray *candidates = g_array_new(false, false, sizeof(struct candidate));
    g_array_set_clear_func(candidates, candidate_clear);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = FUNCTION_UNKNOWN + 1; i < trace->functions->len; i++) {
        const struct cost *cost = &profile->costs[i];
        if (!cost->calls)
            continue;
        struct candidate fresh = {.name = selectable_name(stems, trace_function(trace, i))};
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, fresh.name));
        if (place) {
            g_free(fresh.name);
        } else {
            place = g_array_append_val(candidates, fresh)->len;
            g_hash_table_insert(places, fresh.name, GUINT_TO_POINTER(place));
        }
        struct candidate *candidate = &g_array_index(candidates, struct candidate, place - 1);
        candidate->calls += cost->calls;
        candidate->total_ns += cost->total_ns - MIN(cost->total_overhead_ns, cost->total_ns);
    }
    g_array_sort(candidates, most_calls_first);
    return candidates;
}

Advice *advice_new(Trace *trace, uint64_t budget_ppm)
{
    g_autoptr(Profile) profile = profile_new(trace);
    struct model model = make_model(trace, &profile->totals);
    GArray *candidates = gather(trace, profile);
    double affordable = MARGIN * 1e-6 * (double)budget_ppm * model.least_program_ns / model.call_ns;
    uint64_t all = profile->totals.cost.calls, kept = all;
    guint count = 0, names = candidates->len;
    /* Leaving out a function that is called once saves nothing. */
    for (; count < names && (double)kept > affordable; count++) {
        uint64_t calls = g_array_index(candidates, struct candidate, count).calls;
        if (calls == 1)
            break;
        kept -= calls;
    }
    Advice *advice = g_new(Advice, 1);
    *advice = (Advice){.left_out = g_array_set_size(candidates, count),
                       .kept = names - count,
                       .program_ns = (uint64_t)model.program_ns,
                       .with_all = predict(&model, all, 0),
                       .rebuilt = predict(&model, kept, 0),
                       .filtered = predict(&model, kept, all - kept)};
    return advice;
}

void advice_free(Advice *advice)
{
    g_array_unref(advice->left_out);
    g_free(advice);
}
