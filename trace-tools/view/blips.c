#include "blips.h"

#include <math.h>

Blips blips_new(Labels *labels, uint64_t cell_ns)
{
    return (Blips){labels,
                   cell_ns,
                   g_array_new(false, false, sizeof(struct blip)),
                   g_hash_table_new(NULL, NULL),
                   g_hash_table_new(NULL, NULL),
                   g_hash_table_new(g_str_hash, g_str_equal)};
}

void blips_clear(Blips *blips)
{
    g_array_unref(blips->all);
    g_hash_table_unref(blips->latest);
    g_hash_table_unref(blips->of_words);
    g_hash_table_unref(blips->of_counters);
}

/* Returns the blip that it has become part of, if it is the one to name that. Otherwise NULL. */
static struct blip *merge(Blips *blips, enum fact_shape shape, const struct blip *blip)
{
    void *lane = GUINT_TO_POINTER(blip->lane);
    guint latest = GPOINTER_TO_UINT(g_hash_table_lookup(blips->latest, lane));
    struct blip *sum = latest ? &g_array_index(blips->all, struct blip, latest - 1) : NULL;
    if (!sum || sum->end_ns / blips->cell_ns != blip->end_ns / blips->cell_ns) {
        g_array_append_vals(blips->all, blip, 1);
        g_hash_table_insert(blips->latest, lane, GUINT_TO_POINTER(blips->all->len));
        return &g_array_index(blips->all, struct blip, blips->all->len - 1);
    }
    sum->start_ns = MIN(sum->start_ns, blip->start_ns);
    sum->end_ns = blip->end_ns;
    sum->count += blip->count;
    if (shape == FACT_COUNTER) {
        sum->least = MIN(sum->least, blip->least);
        sum->most = MAX(sum->most, blip->most);
        sum->last = blip->last;
        return NULL;
    }
    sum->total_ns += blip->total_ns;
    if (blip->longest_ns <= sum->longest_ns)
        return NULL;
    sum->longest_ns = blip->longest_ns;
    return sum;
}

void blips_add(Blips *blips, const struct blip *blip)
{
    const struct label *lane = labels_get(blips->labels, blip->lane);
    struct blip *named = lane ? merge(blips, lane->shape, blip) : NULL;
    if (named)
        named->name = blip->name;
}

static uint32_t lane_of(Blips *blips, const struct fact *fact)
{
    bool is_counter = fact->shape == FACT_COUNTER;
    GHashTable *known = is_counter ? blips->of_counters : blips->of_words;
    guint found =
        GPOINTER_TO_UINT(g_hash_table_lookup(known, is_counter ? fact->name : fact->word));
    if (found)
        return found - 1;
    uint32_t lane =
        labels_number(blips->labels, fact->shape, fact->word, is_counter ? fact->name : "");
    if (lane != NO_LABEL)
        g_hash_table_insert(
            known, (char *)(is_counter ? labels_get(blips->labels, lane)->name : fact->word),
            GUINT_TO_POINTER(lane + 1));
    return lane;
}

static double value_of(struct fact_number number)
{
    return number.type == NUMBER_SIGNED     ? (double)number.as_signed
           : number.type == NUMBER_UNSIGNED ? (double)number.as_unsigned
                                            : number.as_real;
}

struct arrival {
    Blips *blips;
    uint64_t time_ns;
};

static void add_fact(void *context, const struct fact *fact)
{
    const struct arrival *arrival = context;
    Blips *blips = arrival->blips;
    if (fact->shape == FACT_ARGUMENT)
        return;
    uint32_t lane = lane_of(blips, fact);
    struct blip blip = {arrival->time_ns, arrival->time_ns, lane, lane, .count = 1};
    if (fact->shape == FACT_COUNTER) {
        blip.least = blip.most = blip.last = value_of(fact->number);
        if (!isfinite(blip.last))
            return;
    } else if (fact->shape == FACT_SPAN) {
        blip.longest_ns = blip.total_ns = MIN(fact->duration_ns, blip.end_ns);
        blip.start_ns -= blip.total_ns;
    }
    struct blip *named = lane == NO_LABEL ? NULL : merge(blips, fact->shape, &blip);
    if (named && fact->shape != FACT_COUNTER && *fact->name)
        named->name = labels_number(blips->labels, fact->shape, fact->word, fact->name);
}

void explain_event(Trace *trace, const struct node *node, const struct event *event,
                   fact_consumer *consume, void *context)
{
    if (event->kind == EVENT_NOTE)
        return note_explain(trace, node, event, consume, context);
    consume(context, &(struct fact){FACT_SPAN, event->kind == EVENT_FLUSH ? "flush" : "setup", "",
                                    .duration_ns = event->duration_ns});
}

void blips_add_event(Blips *blips, Trace *trace, const struct node *node, const struct event *event)
{
    if (!event_describes_call(event))
        explain_event(trace, node, event, add_fact, &(struct arrival){blips, event_end_ns(event)});
}

static int earlier_end_first(const void *first, const void *second)
{
    uint64_t a = ((const struct blip *)first)->end_ns, b = ((const struct blip *)second)->end_ns;
    return (a > b) - (a < b);
}

void blips_sort(GArray *blips)
{
    g_array_sort(blips, earlier_end_first);
}
