/* A node is read by one worker, thread after thread, so that sums of reals come out the same. */
#include "readings.h"

#include "reader/parallel.h"
#include "reader/team.h"

struct series {
    struct readings readings;
    uint64_t last_ns;
};

struct survey {
    Trace *trace;
    const struct grid *grid;
    GPtrArray *globs;
    GMutex lock;
    GArray *all;
};

struct node_survey {
    const struct survey *survey;
    const struct node *node;
    GHashTable *names;  /* the interned name, or NULL if it does not match */
    GHashTable *series; /* a set, by interval and name */
    uint64_t time_ns;
};

static long double value_of(struct fact_number number)
{
    return number.type == NUMBER_SIGNED     ? (long double)number.as_signed
           : number.type == NUMBER_UNSIGNED ? (long double)number.as_unsigned
                                            : number.as_real;
}

static guint series_hash(const void *data)
{
    const struct readings *readings = data;
    return readings->interval * 2654435761U + g_direct_hash(readings->name);
}

static gboolean same_series(const void *first, const void *second)
{
    const struct readings *a = first, *b = second;
    return a->interval == b->interval && a->name == b->name;
}

static const char *wanted_name(struct node_survey *survey, const char *name)
{
    const char *interned = NULL;
    if (!g_hash_table_lookup_extended(survey->names, name, NULL, (void **)&interned)) {
        interned = globs_match(survey->survey->globs, name) ? g_intern_string(name) : NULL;
        g_hash_table_insert(survey->names, g_strdup(name), (void *)interned);
    }
    return interned;
}

static void take_fact(void *context, const struct fact *fact)
{
    struct node_survey *survey = context;
    bool is_reading = fact->shape == FACT_COUNTER || g_str_equal(fact->word, "event");
    const char *name = is_reading && fact->number.type ? wanted_name(survey, fact->name) : NULL;
    if (!name)
        return;
    struct series first = {{(uint32_t)grid_interval(survey->survey->grid, survey->time_ns),
                            survey->node->head.number, 0, fact->number, fact->number, .name = name},
                           0};
    struct series *series = g_hash_table_lookup(survey->series, &first);
    if (!series)
        g_hash_table_add(survey->series, series = g_memdup2(&first, sizeof first));
    struct readings *readings = &series->readings;
    readings->count++;
    readings->sum += (double)value_of(fact->number);
    if (value_of(fact->number) < value_of(readings->min))
        readings->min = fact->number;
    if (value_of(fact->number) > value_of(readings->max))
        readings->max = fact->number;
    if (survey->time_ns >= series->last_ns)
        readings->last = fact->number;
    series->last_ns = MAX(series->last_ns, survey->time_ns);
}

static void take_events(void *context, const struct event *events, size_t count)
{
    struct node_survey *survey = context;
    for (const struct event *event = events; event < events + count; event++) {
        survey->time_ns = event->time_ns;
        if (event->kind == EVENT_NOTE && !event_is_argument(event))
            note_explain(survey->survey->trace, survey->node, event, take_fact, survey);
    }
}

static void survey_node(void *node, void *context)
{
    struct survey *survey = context;
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) series = g_hash_table_new_full(series_hash, same_series, g_free, NULL);
    struct node_survey own = {survey, node, names, series, 0};
    FOR_EACH (struct thread, thread, own.node->threads)
        if (part_has_notes(part_whole(thread), ~INSTR_NOTE_GROUP(INSTR_ARGUMENT_NOTES)))
            stream_feed(survey->trace, part_whole(thread), take_events, &own);
    GHashTableIter each;
    g_hash_table_iter_init(&each, series);
    g_mutex_lock(&survey->lock);
    for (void *readings; g_hash_table_iter_next(&each, &readings, NULL);)
        g_array_append_vals(survey->all, readings, 1);
    g_mutex_unlock(&survey->lock);
}

/* Each travels with its name after it. */
static void take_pooled(void *all, const void *bytes, size_t size)
{
    for (size_t at = 0; at < size;) {
        struct readings readings;
        memcpy(&readings, (const char *)bytes + at, sizeof readings);
        readings.name = g_intern_string((const char *)bytes + at + sizeof readings);
        at += sizeof readings + strlen(readings.name) + 1;
        g_array_append_val(all, readings);
    }
}

static void pool(GArray *all)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (guint i = 0; i < all->len; i++) {
        const struct readings *readings = &g_array_index(all, struct readings, i);
        g_byte_array_append(bytes, (const void *)readings, sizeof *readings);
        g_byte_array_append(bytes, (const void *)readings->name, (guint)strlen(readings->name) + 1);
    }
    team_pool(bytes->data, bytes->len, take_pooled, all);
}

static int in_order(const void *first, const void *second)
{
    const struct readings *a = first, *b = second;
    if (a->interval != b->interval)
        return a->interval < b->interval ? -1 : 1;
    return a->node != b->node ? (a->node < b->node ? -1 : 1) : strverscmp(a->name, b->name);
}

GArray *readings_new(Trace *trace, const struct grid *grid, const char *glob)
{
    g_autoptr(GPtrArray) globs = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(globs, g_strdup(glob));
    g_ptr_array_add(globs, g_strconcat(glob, " of thread *", NULL));
    g_ptr_array_add(globs, g_strconcat(glob, "_ns of thread *", NULL));
    struct survey survey = {trace, grid, globs,
                            .all = g_array_new(false, false, sizeof(struct readings))};
    GThreadPool *workers =
        g_thread_pool_new(survey_node, &survey, (int)worker_count(), false, NULL);
    FOR_EACH (struct node, node, trace->nodes)
        if (team_reads(node))
            g_thread_pool_push(workers, node, NULL);
    g_thread_pool_free(workers, false, true);
    g_mutex_clear(&survey.lock);
    pool(survey.all);
    g_array_sort(survey.all, in_order);
    return survey.all;
}
