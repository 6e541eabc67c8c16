#include "thinning.h"

#include "output/format.h"

enum {
    POINTS_SHARE = 4 /* instants and counters may take this part of the limit from calls */
};

/* Anything that has a length. They are numbered in the order in which the streams begin them. */
struct slice {
    uint64_t duration_ns;
    uint64_t number;
};

/* The instants and counter values that have one word. */
struct points {
    uint64_t count;
    uint64_t kept;
    uint64_t credit;
};

struct thinning {
    bool only_calls;
    GArray *kept; /* first a heap with the least on top, and then in order of number */
    GHashTable *points;
    uint64_t slices;
    guint next_kept;
    size_t hidden_depth;
};

struct survey {
    Thinning *thinning;
    Trace *trace;
    const struct node *node;
    uint64_t room;
    struct slice *stack; /* with the start in place of the duration */
    size_t depth, capacity;
};

/* Of two that are equally long the earlier wins, so a caller always outranks its callees. */
static bool ranks_below(struct slice a, struct slice b)
{
    return a.duration_ns != b.duration_ns ? a.duration_ns < b.duration_ns : a.number > b.number;
}

static void heap_push(GArray *array, struct slice slice)
{
    size_t at = array->len;
    struct slice *heap = (struct slice *)(void *)g_array_append_val(array, slice)->data;
    for (; at && ranks_below(slice, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = slice;
}

static void heap_replace_top(GArray *array, struct slice slice)
{
    struct slice *heap = (struct slice *)(void *)array->data;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < array->len; at = child) {
        child += child + 1 < array->len && ranks_below(heap[child + 1], heap[child]);
        if (!ranks_below(heap[child], slice))
            break;
        heap[at] = heap[child];
    }
    heap[at] = slice;
}

static inline void offer(struct survey *survey, struct slice slice)
{
    GArray *kept = survey->thinning->kept;
    if (kept->len < survey->room)
        heap_push(kept, slice);
    else if (kept->len && ranks_below(g_array_index(kept, struct slice, 0), slice))
        heap_replace_top(kept, slice);
}

static struct points *points_of(Thinning *thinning, const char *word)
{
    struct points *points = g_hash_table_lookup(thinning->points, word);
    if (!points)
        g_hash_table_insert(thinning->points, (char *)word, points = g_new0(struct points, 1));
    return points;
}

static void survey_fact(void *context, const struct fact *fact)
{
    struct survey *survey = context;
    if (fact->shape == FACT_SPAN)
        offer(survey, (struct slice){fact->duration_ns, survey->thinning->slices++});
    else if (fact->shape != FACT_ARGUMENT)
        points_of(survey->thinning, fact->word)->count++;
}

static void survey_events(void *context, const struct event *events, size_t count)
{
    struct survey *survey = context;
    Thinning *thinning = survey->thinning;
    if (survey->depth + count > survey->capacity) {
        survey->capacity = 2 * (survey->depth + count);
        survey->stack = g_renew(struct slice, survey->stack, survey->capacity);
    }
    for (const struct event *event = events; event < events + count; event++) {
        if (G_UNLIKELY(!event_is_call(event))) {
            if (event->kind == EVENT_FLUSH && !thinning->only_calls)
                offer(survey, (struct slice){event->duration_ns, thinning->slices++});
            else if (event->kind == EVENT_NOTE && !thinning->only_calls)
                note_explain(survey->trace, survey->node, event, survey_fact, survey);
        } else if (event_opens(event)) {
            survey->stack[survey->depth++] = (struct slice){event->time_ns, thinning->slices++};
        } else {
            struct slice call = survey->stack[--survey->depth];
            offer(survey, (struct slice){event->time_ns - call.duration_ns, call.number});
        }
    }
}

static int rarer_first(const void *first, const void *second)
{
    const struct points *a = first, *b = second;
    return (a->count > b->count) - (a->count < b->count);
}

/* Each kind gets an equal share, and passes on what it does not need. */
static struct points share_among_points(Thinning *thinning, uint64_t room)
{
    g_autoptr(GList) kinds = g_list_sort(g_hash_table_get_values(thinning->points), rarer_first);
    struct points all = {0};
    guint left = g_hash_table_size(thinning->points);
    for (GList *kind = kinds; kind; kind = kind->next, left--) {
        struct points *points = kind->data;
        points->kept = MIN(points->count, (room - all.kept) / left);
        all.kept += points->kept;
        all.count += points->count;
    }
    return all;
}

static char *describe(const Thinning *thinning, struct points points)
{
    GString *text = g_string_new(NULL);
    const GArray *kept = thinning->kept;
    g_string_printf(text, "--max-events left out %s of %s calls and other slices",
                    FORMATTED(format_count, thinning->slices - kept->len),
                    FORMATTED(format_count, thinning->slices));
    if (kept->len && kept->len < thinning->slices)
        g_string_append_printf(
            text, ", none longer than %s",
            FORMATTED(format_duration, g_array_index(kept, struct slice, 0).duration_ns));
    if (points.kept < points.count)
        g_string_append_printf(text, ", and %s of %s instants and counter values",
                               FORMATTED(format_count, points.count - points.kept),
                               FORMATTED(format_count, points.count));
    return g_string_free(g_string_append(text, "."), false);
}

static int by_number(const void *first, const void *second)
{
    const struct slice *a = first, *b = second;
    return (a->number > b->number) - (a->number < b->number);
}

Thinning *thinning_new(struct conversion *conversion, bool only_calls)
{
    g_autoptr(Thinning) thinning = g_new0(Thinning, 1);
    GArray *kept = thinning->kept = g_array_new(false, false, sizeof(struct slice));
    thinning->points = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    thinning->only_calls = only_calls;

    uint64_t limit = conversion->max_events;
    struct survey survey = {thinning, conversion->trace, .room = MIN(limit / 2, G_MAXINT)};
    FOR_EACH_THREAD (thread, conversion->trace) {
        survey.node = thread->node;
        stream_feed(conversion->trace, part_whole(thread), survey_events, &survey);
    }
    g_free(survey.stack);

    struct points points =
        share_among_points(thinning, MAX(limit / POINTS_SHARE, limit - 2 * (uint64_t)kept->len));
    while (kept->len > (limit - points.kept) / 2) {
        struct slice last = g_array_index(kept, struct slice, kept->len - 1);
        heap_replace_top(g_array_set_size(kept, kept->len - 1), last);
    }
    if (kept->len == thinning->slices && points.kept == points.count)
        return NULL;
    g_ptr_array_add(conversion->remarks, describe(thinning, points));
    g_array_sort(kept, by_number);
    thinning->slices = 0;
    return g_steal_pointer(&thinning);
}

void thinning_free(Thinning *thinning)
{
    g_array_unref(thinning->kept);
    g_hash_table_unref(thinning->points);
    g_free(thinning);
}

static bool keeps_next_slice(Thinning *thinning)
{
    uint64_t number = thinning->slices++;
    bool keeps = thinning->next_kept < thinning->kept->len &&
                 g_array_index(thinning->kept, struct slice, thinning->next_kept).number == number;
    thinning->next_kept += keeps;
    return keeps;
}

bool thinning_keeps(Thinning *thinning, struct event *event)
{
    if (G_UNLIKELY(!event_is_call(event))) {
        if (event->kind == EVENT_FLUSH && !thinning->only_calls && !keeps_next_slice(thinning))
            event->kind = EVENT_SETUP;
        return true;
    }
    if (event_opens(event)) {
        thinning->hidden_depth += !keeps_next_slice(thinning) || thinning->hidden_depth;
        return !thinning->hidden_depth;
    }
    if (!thinning->hidden_depth)
        return true;
    thinning->hidden_depth--;
    return false;
}

bool thinning_keeps_fact(Thinning *thinning, const struct fact *fact)
{
    if (fact->shape == FACT_ARGUMENT)
        return !thinning->hidden_depth;
    if (fact->shape == FACT_SPAN)
        return keeps_next_slice(thinning);
    struct points *points = points_of(thinning, fact->word);
    points->credit += points->kept;
    if (points->credit < points->count)
        return false;
    points->credit -= points->count;
    return true;
}
