#include "spread.h"

#include "profile.h"
#include "reader/parallel.h"
#include "reader/team.h"

#include <inttypes.h>

struct survey {
    Trace *trace;
    Spread *spread;
    GMutex lock;
};

/* The outcome does not depend on the order in which they are added. */
static void add_spread(struct function_spread *sum, const struct function_spread *other)
{
    for (size_t i = 0; other->units && i < METRICS; i++) {
        struct extremes *ours = &sum->of[i], theirs = other->of[i];
        if (sum->units)
            theirs.min = ours->min = MIN(ours->min, theirs.min);
        if (!sum->units || theirs.max > ours->max ||
            (theirs.max == ours->max && theirs.max_unit < ours->max_unit))
            *ours = theirs;
    }
    cost_add(&sum->sum, &other->sum);
    sum->units += other->units;
}

static void add_cost(struct function_spread *sum, uint32_t unit, const struct cost *cost)
{
    struct function_spread one = {*cost, .units = 1};
    for (enum metric i = 0; i < METRICS; i++)
        one.of[i] = (struct extremes){cost_metric(cost, i), cost_metric(cost, i), unit};
    add_spread(sum, &one);
}

/* Goes by the tree's paths, since a thread may call few of a great many functions. */
static void add_thread(Trace *trace, const struct thread *thread, GHashTable *costs)
{
    g_autoptr(CallTree) tree = call_tree_of_thread(trace, thread);
    g_autoptr(Profile) profile = profile_of_tree(trace, tree);
    for (uint32_t number = 1; number < tree->paths->len; number++) {
        void *function = GUINT_TO_POINTER(call_tree_path(tree, number)->function);
        struct cost *cost = &profile->costs[GPOINTER_TO_UINT(function)];
        if (cost_is_empty(cost))
            continue;
        struct cost *sum = g_hash_table_lookup(costs, function);
        if (sum)
            cost_add(sum, cost);
        else
            g_hash_table_insert(costs, function, g_memdup2(cost, sizeof *cost));
        *cost = (struct cost){0};
    }
}

static void survey_unit(void *item, void *context)
{
    struct survey *survey = context;
    Spread *spread = survey->spread;
    const struct unit *unit = item;
    g_autoptr(GHashTable) costs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (const GSList *link = unit->threads; link; link = link->next)
        add_thread(survey->trace, link->data, costs);

    uint32_t number = (uint32_t)(unit - &g_array_index(spread->units, struct unit, 0));
    struct cost whole = {0};
    GHashTableIter each;
    g_hash_table_iter_init(&each, costs);
    g_mutex_lock(&survey->lock);
    for (void *function, *cost; g_hash_table_iter_next(&each, &function, &cost);) {
        struct share share = {number, GPOINTER_TO_UINT(function), *(struct cost *)cost};
        add_cost(&spread->functions[share.function], number, cost);
        cost_add(&whole, cost);
        if (spread->shares)
            g_array_append_val(spread->shares, share);
    }
    whole.total_ns = whole.self_ns;
    add_cost(&spread->whole, number, &whole);
    g_mutex_unlock(&survey->lock);
}

static void pool_spreads(void *sums, const void *bytes, size_t size)
{
    const struct function_spread *others = bytes;
    for (size_t i = 0; i < size / sizeof *others; i++)
        add_spread((struct function_spread *)sums + i, &others[i]);
}

static void pool_shares(void *shares, const void *bytes, size_t size)
{
    g_array_append_vals(shares, bytes, (guint)(size / sizeof(struct share)));
}

static void clear_unit(void *unit)
{
    g_slist_free(((struct unit *)unit)->threads);
}

/* As a unit of its own, a rank's short-lived child would pull every mean down. */
static struct unit *unit_of_node(GArray *units, GHashTable *ranks, const struct node *node)
{
    if (ranks && node->head.ranks) {
        char *rank = g_strdup_printf("%" PRIx64 " %" PRIu32, node->head.run_id, node->head.rank);
        void *found = NULL;
        if (g_hash_table_lookup_extended(ranks, rank, NULL, &found)) {
            g_free(rank);
            return &g_array_index(units, struct unit, GPOINTER_TO_UINT(found));
        }
        g_hash_table_insert(ranks, rank, GUINT_TO_POINTER(units->len));
    }
    g_array_append_val(units, (struct unit){.node = node});
    return &g_array_index(units, struct unit, units->len - 1);
}

static GArray *list_units(const Trace *trace, bool by_thread, bool joins_ranks)
{
    GArray *units = g_array_new(false, false, sizeof(struct unit));
    g_array_set_clear_func(units, clear_unit);
    g_autoptr(GHashTable) ranks =
        joins_ranks ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) : NULL;
    FOR_EACH (struct node, node, trace->nodes) {
        struct unit *unit = by_thread ? NULL : unit_of_node(units, ranks, node);
        FOR_EACH (struct thread, thread, node->threads)
            if (unit)
                unit->threads = g_slist_prepend(unit->threads, thread);
            else
                g_array_append_vals(units,
                                    &(struct unit){node, thread, g_slist_prepend(NULL, thread)}, 1);
    }
    return units;
}

Spread *spread_new(Trace *trace, bool by_thread, bool keeps_shares)
{
    guint count = trace->functions->len;
    Spread *spread = g_new(Spread, 1);
    *spread =
        (Spread){list_units(trace, by_thread, !keeps_shares), g_new0(struct function_spread, count),
                 .shares = keeps_shares ? g_array_new(false, false, sizeof(struct share)) : NULL};
    struct survey survey = {trace, .spread = spread};
    GThreadPool *pool = g_thread_pool_new(survey_unit, &survey, (int)worker_count(), false, NULL);
    for (guint i = 0; i < spread->units->len; i++)
        if (team_reads(g_array_index(spread->units, struct unit, i).node))
            g_thread_pool_push(pool, &g_array_index(spread->units, struct unit, i), NULL);
    g_thread_pool_free(pool, false, true);
    g_mutex_clear(&survey.lock);

    team_pool(spread->functions, count * sizeof spread->whole, pool_spreads, spread->functions);
    team_pool(&spread->whole, sizeof spread->whole, pool_spreads, &spread->whole);
    if (keeps_shares)
        team_pool(spread->shares->data, spread->shares->len * sizeof(struct share), pool_shares,
                  spread->shares);
    for (guint i = 0; i < count; i++)
        for (size_t metric = 0; metric < METRICS; metric++)
            if (spread->functions[i].units < spread->units->len)
                spread->functions[i].of[metric].min = 0;
    return spread;
}

void spread_free(Spread *spread)
{
    g_array_unref(spread->units);
    g_clear_pointer(&spread->shares, g_array_unref);
    g_free(spread->functions);
    g_free(spread);
}
