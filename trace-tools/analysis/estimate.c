/*
 * A stand-in hangs under the nearest call that was timed, its anchor, even if it was called from a
 * counted function in between. Such calls are seen again, in their true place, as nested stand-ins.
 * So only what those do not explain is taken to be called from the anchor itself.
 */
#include "estimate.h"

#include "overhead.h"

#include <math.h>

/* Less than this part of a function's calls is taken for noise, or this if it was seen there. */
#define LEAST_SHARE 0.2
#define LEAST_SEEN_SHARE 0.03
/* A timed call's own work overlaps its probes, so it may seem this much shorter than it is. */
#define HIDDEN_NS 3.0
/* Beside a call that is deeper down, one that the anchor makes is this much sign of its own work.
 */
#define DIRECT_WEIGHT 8.0

struct estimate {
    const Trace *trace;
    PathTable *table;
    uint32_t count;  /* of the paths */
    double *factors; /* for each stand-in's path, what its numbers are to be multiplied by */
};

/* Of one function under one anchor. */
struct sightings {
    double as_root, as_nested;
    bool is_exact; /* called from the anchor itself, while it was still timed */
};

static struct sightings *sightings_of(GHashTable *all, uint32_t anchor, uint32_t function)
{
    void *key = (void *)((uint64_t)anchor << 32 | function);
    struct sightings *sightings = g_hash_table_lookup(all, key);
    if (!sightings)
        g_hash_table_insert(all, key, sightings = g_new0(struct sightings, 1));
    return sightings;
}

static void share_out_calls(const struct estimate *estimate)
{
    g_autoptr(GHashTable) all = g_hash_table_new_full(path_key_hash, NULL, NULL, g_free);
    for (uint32_t number = 1; number < estimate->count; number++) {
        const struct path *path = path_at(estimate->table, number);
        if (path->role == INSTR_ROLE_STAND_IN)
            sightings_of(all, path->anchor, path->function)->as_root += (double)path->cost.calls;
        else if (!path->role && trace_function(estimate->trace, path->function)->counted_calls)
            sightings_of(all, path->parent, path->function)->is_exact = true;
        else if (path->role && path_at(estimate->table, path->parent)->role == INSTR_ROLE_STAND_IN)
            sightings_of(all, path->anchor, path->function)->as_nested += (double)path->cost.calls;
    }
    for (uint32_t number = 1; number < estimate->count; number++) {
        const struct path *path = path_at(estimate->table, number);
        estimate->factors[number] = path->role ? estimate->factors[path->parent] : 1;
        if (path->role == INSTR_ROLE_STAND_IN) {
            const struct sightings *seen = sightings_of(all, path->anchor, path->function);
            double share = 1 - seen->as_nested / MAX(seen->as_root, 1);
            estimate->factors[number] =
                share >= (seen->is_exact ? LEAST_SEEN_SHARE : LEAST_SHARE) ? share : 0;
        }
    }
}

/* A function with counts and no stand-in to speak of is taken to go on as it did when timed. */
static void extend_exact_paths(struct estimate *estimate, const double *estimated_calls)
{
    uint32_t count = estimate->count;
    estimate->factors = g_renew(double, estimate->factors, 2 * (size_t)count);
    for (uint32_t number = 1; number < count; number++) {
        struct path path = *path_at(estimate->table, number);
        if (path.role || estimated_calls[path.function] > 0 ||
            !trace_function(estimate->trace, path.function)->counted_calls)
            continue;
        path.role = INSTR_ROLE_STAND_IN;
        path.anchor = path_at(estimate->table, path.parent)->anchor;
        path.cost.unfinished = 0;
        g_array_append_val(estimate->table->paths, path);
        estimate->factors[estimate->count++] = 1;
    }
}

static double *sum_estimated_calls(const struct estimate *estimate)
{
    double *sums = g_new0(double, estimate->trace->functions->len);
    for (uint32_t number = 1; number < estimate->count; number++) {
        const struct path *path = path_at(estimate->table, number);
        if (path->role)
            sums[path->function] += estimate->factors[number] * (double)path->cost.calls;
    }
    return sums;
}

/* As when a flight recorder has kept none of a function's calls. */
static void add_missing_functions(struct estimate *estimate, const double *estimated_calls)
{
    const GPtrArray *functions = estimate->trace->functions;
    estimate->factors = g_renew(double, estimate->factors, estimate->count + functions->len);
    for (uint32_t function = 0; function < functions->len; function++) {
        struct path path = {.function = function, .role = INSTR_ROLE_STAND_IN, .cost.calls = 1};
        if (trace_function(estimate->trace, function)->counted_calls &&
            estimated_calls[function] <= 0) {
            g_array_append_val(estimate->table->paths, path);
            estimate->factors[estimate->count++] = 1;
        }
    }
}

static void fit_to_counts(struct estimate *estimate)
{
    g_autofree double *at_first = sum_estimated_calls(estimate);
    extend_exact_paths(estimate, at_first);
    g_autofree double *extended = sum_estimated_calls(estimate);
    add_missing_functions(estimate, extended);
    g_autofree double *sums = sum_estimated_calls(estimate);
    for (uint32_t number = 1; number < estimate->count; number++) {
        uint32_t function = path_at(estimate->table, number)->function;
        if (sums[function] > 0 && trace_function(estimate->trace, function)->counted_calls)
            estimate->factors[number] *=
                (double)trace_function(estimate->trace, function)->counted_calls / sums[function];
    }
}

static uint64_t whole(double number)
{
    return (uint64_t)llround(MIN(number, 0x1p62));
}

/* Rounds so that each function's calls keep their sum. A counted call has a gate and no probes. */
static void apply_factors(const struct estimate *estimate)
{
    g_autofree double *sums = g_new0(double, estimate->trace->functions->len);
    for (uint32_t number = 1; number < estimate->count; number++) {
        struct path *path = path_at(estimate->table, number);
        struct cost *cost = &path->cost;
        if (!path->role)
            continue;
        double factor = estimate->factors[number], *sum = &sums[path->function];
        uint64_t before = whole(*sum);
        *sum += factor * (double)cost->calls;
        cost->calls = whole(*sum) - before;
        uint64_t own_ns = cost->self_ns - MIN(cost->self_overhead_ns, cost->self_ns);
        cost->self_overhead_ns = ns_of(cost->calls, estimate->trace->count_cost_ps);
        cost->self_ns = whole(factor * (double)own_ns) + cost->self_overhead_ns;
        cost->is_estimate = cost->calls > 0;
    }
}

/* A long stand-in times only its first calls, so its self time holds the others' too. */
static bool *find_blind_paths(const struct estimate *estimate)
{
    bool *is_blind = g_new0(bool, estimate->count);
    for (uint32_t number = 1; number < estimate->count; number++) {
        const struct path *path = path_at(estimate->table, number);
        is_blind[path->parent] |= path->role == INSTR_ROLE_STAND_IN && path->parent != path->anchor;
    }
    return is_blind;
}

/* Of the stand-ins under one anchor. A direct call is the anchor's, or a blind path's. */
struct anchored {
    double direct_calls, deeper_calls, seen_ns, blind_ns;
};

static struct anchored *sum_by_anchor(const struct estimate *estimate, const bool *is_blind)
{
    struct anchored *sums = g_new0(struct anchored, estimate->count);
    for (uint32_t number = 1; number < estimate->count; number++) {
        const struct path *path = path_at(estimate->table, number);
        struct anchored *sum = &sums[path->anchor];
        if (!path->role)
            continue;
        bool is_direct = path->parent == path->anchor || is_blind[path->parent];
        *(is_direct ? &sum->direct_calls : &sum->deeper_calls) += (double)path->cost.calls;
        *(is_blind[number] ? &sum->blind_ns : &sum->seen_ns) += (double)path->cost.self_ns;
    }
    return sums;
}

/*
 * What the stand-ins have not seen goes to the blind paths, or stays with the anchor. Where those
 * make few of the calls, the small errors of all the deeper ones would make them a hot spot.
 */
static void share_out_unseen_time(const struct estimate *estimate)
{
    g_autofree bool *is_blind = find_blind_paths(estimate);
    g_autofree struct anchored *sums = sum_by_anchor(estimate, is_blind);
    for (uint32_t number = 1; number < estimate->count; number++) {
        struct path *path = path_at(estimate->table, number);
        if (!path->role || path->anchor == ROOT_PATH)
            continue;
        const struct anchored *sum = &sums[path->anchor];
        const struct cost *anchor = &path_at(estimate->table, path->anchor)->cost;
        double unseen_ns =
            (double)anchor->self_ns - (double)anchor->self_overhead_ns - sum->seen_ns;
        double hidden_ns_each = CLAMP(unseen_ns, 0, HIDDEN_NS * sum->deeper_calls) /
                                (sum->deeper_calls + DIRECT_WEIGHT * sum->direct_calls + 1);
        double left_ns = MAX(unseen_ns - hidden_ns_each * sum->deeper_calls, 0);
        struct cost *cost = &path->cost;
        if (is_blind[number] && left_ns < sum->blind_ns)
            cost->self_ns = whole((double)cost->self_ns * left_ns / sum->blind_ns);
        if (path->parent != path->anchor && !is_blind[path->parent])
            cost->self_ns += whole(hidden_ns_each * (double)cost->calls);
    }
}

/* The time of counted calls was measured as their anchor's own, and cannot be more than that. */
static void take_time_from_anchors(const struct estimate *estimate)
{
    g_autofree double *wanted_ns = g_new0(double, estimate->count);
    g_autofree uint64_t *taken_ns = g_new0(uint64_t, estimate->count);
    for (uint32_t number = 1; number < estimate->count; number++) {
        const struct path *path = path_at(estimate->table, number);
        wanted_ns[path->anchor] += path->role ? (double)path->cost.self_ns : 0;
    }
    for (uint32_t number = estimate->count - 1; number != ROOT_PATH; number--) {
        struct path *path = path_at(estimate->table, number);
        double measured_ns = (double)path_at(estimate->table, path->anchor)->cost.self_ns;
        if (!path->role) {
            path->cost.self_ns -= MIN(taken_ns[number], path->cost.self_ns);
            continue;
        }
        if (path->anchor != ROOT_PATH && wanted_ns[path->anchor] > measured_ns)
            path->cost.self_ns =
                (uint64_t)((double)path->cost.self_ns * measured_ns / wanted_ns[path->anchor]);
        taken_ns[path->anchor] += path->cost.self_ns;
    }
}

/* A timed call may really have come from a counted one beside it, unless that calls nothing. */
static void mark_doubtful_paths(const struct estimate *estimate)
{
    g_autofree bool *may_hide_callers = g_new0(bool, estimate->count);
    for (uint32_t number = 1; number < estimate->count; number++) {
        const struct path *path = path_at(estimate->table, number);
        may_hide_callers[path->anchor] |=
            path->role && trace_function(estimate->trace, path->function)->kind != INSTR_NAME_LEAF;
    }
    for (uint32_t number = 1; number < estimate->count; number++) {
        struct path *path = path_at(estimate->table, number);
        const struct path *parent = path_at(estimate->table, path->parent);
        if (!path->role)
            path->cost.is_estimate =
                parent->role || parent->cost.is_estimate || may_hide_callers[path->parent];
    }
}

static GArray *join_roles(const struct estimate *estimate)
{
    g_autofree bool *is_kept = g_new0(bool, estimate->count);
    for (uint32_t number = estimate->count - 1; number != ROOT_PATH; number--) {
        const struct path *path = path_at(estimate->table, number);
        is_kept[number] |=
            !path->role || path->cost.calls || path->cost.self_ns || path->cost.unfinished;
        is_kept[path->parent] |= is_kept[number];
    }
    g_autoptr(PathTable) joined = path_table_new();
    g_autofree uint32_t *in_joined = g_new0(uint32_t, estimate->count);
    for (uint32_t number = 1; number < estimate->count; number++) {
        const struct path *path = path_at(estimate->table, number);
        if (!is_kept[number])
            continue;
        in_joined[number] =
            path_table_child(joined, in_joined[path->parent], path->function, INSTR_ROLE_EXACT);
        struct cost *cost = &path_at(joined, in_joined[number])->cost;
        cost_add(cost, &path->cost);
        cost->has_stand_ins |= path->role != INSTR_ROLE_EXACT;
        cost->is_estimate |= cost->has_stand_ins;
    }
    return g_array_ref(joined->paths);
}

GArray *estimate_paths(const Trace *trace, PathTable *table, bool is_whole)
{
    struct estimate estimate = {trace, table, table->paths->len, g_new0(double, table->paths->len)};
    share_out_calls(&estimate);
    if (is_whole)
        fit_to_counts(&estimate);
    apply_factors(&estimate);
    share_out_unseen_time(&estimate);
    take_time_from_anchors(&estimate);
    mark_doubtful_paths(&estimate);
    g_free(estimate.factors);
    return join_roles(&estimate);
}
