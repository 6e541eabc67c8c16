/* The function table and the flame graph of a range, from the analyses that the commands use. */
#include "analysis/overhead.h"
#include "analysis/profile.h"
#include "cache.h"
#include "viewer.h"

#define CACHED_AS "profile"

enum {
    FLAME_COLUMNS = 4000, /* paths narrower than one of these are left out */
};

static Profile *cached_profile(const Trace *trace, const char *key)
{
    g_autoptr(GPtrArray) pieces = cache_load(key, CACHED_AS);
    size_t size = trace->functions->len * sizeof(struct cost);
    if (!pieces || pieces->len != 2 || g_bytes_get_size(pieces->pdata[0]) != size ||
        g_bytes_get_size(pieces->pdata[1]) != sizeof(struct totals))
        return NULL;
    Profile *profile = g_new(Profile, 1);
    profile->costs = g_memdup2(g_bytes_get_data(pieces->pdata[0], NULL), size);
    memcpy(&profile->totals, g_bytes_get_data(pieces->pdata[1], NULL), sizeof profile->totals);
    profile->totals.is_compensated = false;
    return profile;
}

static Profile *profile_in_focus(Viewer *viewer)
{
    Trace *trace = viewer->trace;
    bool is_whole = focus_has_all_events(&trace->focus) && !trace->focus.lacks_threads;
    const char *key = is_whole ? viewer_summary(viewer)->cache_key : NULL;
    Profile *profile = cached_profile(trace, key);
    if (profile)
        return profile;
    profile = profile_new(trace);
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(
        pieces, g_bytes_new_static(profile->costs, trace->functions->len * sizeof(struct cost)));
    g_ptr_array_add(pieces, g_bytes_new_static(&profile->totals, sizeof profile->totals));
    cache_store(key, CACHED_AS, pieces);
    return profile;
}

bool answer_table(Viewer *viewer, const Question *question, GString *json)
{
    struct focus before = viewer_narrow_focus(viewer, question);
    g_autoptr(Profile) profile = profile_in_focus(viewer);
    viewer->trace->focus = before;

    json_open(json, NULL, '{');
    json_number(json, "work", profile->totals.work.all_ns);
    json_open(json, "rows", '[');
    for (guint function = 0; function < viewer->trace->functions->len; function++) {
        const struct cost *cost = &profile->costs[function];
        if (!cost->calls && !cost->total_ns)
            continue;
        json_open(json, NULL, '[');
        JSON_NUMBERS(json, function, cost->calls, cost->total_ns, cost->self_ns, cost->unfinished,
                     cost->is_estimate, cost_is_mostly_overhead(cost, &profile->totals));
        json_close(json, ']');
    }
    json_close(json, ']');
    json_close(json, '}');
    return true;
}

/* Each path follows its parent, which it names by its place in the list, counted from 1. */
bool answer_flame(Viewer *viewer, const Question *question, GString *json)
{
    struct focus before = viewer_narrow_focus(viewer, question);
    g_autoptr(CallTree) tree = call_tree_new(viewer->trace);
    viewer->trace->focus = before;

    uint64_t least_ns = MAX(tree->totals.cost.self_ns / FLAME_COLUMNS, 1);
    g_autofree struct {
        uint32_t place, depth;
    } *shown = g_malloc0_n(tree->paths->len, sizeof *shown);
    json_open(json, NULL, '[');
    for (uint32_t number = 1, count = 0; number < tree->paths->len; number++) {
        const struct path *path = call_tree_path(tree, number);
        if ((path->parent != ROOT_PATH && !shown[path->parent].place) ||
            shown[path->parent].depth == MOST_ROWS || path->cost.total_ns < least_ns)
            continue;
        shown[number].place = ++count;
        shown[number].depth = shown[path->parent].depth + 1;
        json_open(json, NULL, '[');
        JSON_NUMBERS(json, shown[path->parent].place, path->function, path->cost.calls,
                     path->cost.total_ns, path->cost.self_ns);
        json_close(json, ']');
    }
    json_close(json, ']');
    return true;
}
