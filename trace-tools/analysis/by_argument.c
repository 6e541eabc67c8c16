/* Reads each thread whole, since a call's arguments are known only from its entry on. */
#include "by_argument.h"

#include "notes/argument_notes.h"
#include "overhead.h"

#include <math.h>

#define OTHER_VALUES "(other values)"

/* With no value, it stands for the parameter, and its row is that of the other values. */
struct key {
    uint32_t function, parameter;
    uint64_t element;
    unsigned type;
    struct bytes value;
};

struct row {
    struct value_cost shown; /* first, so that a row is one */
    struct key key;
    uint64_t self_probes, total_probes;
    uint64_t open;   /* how often it is on the stack */
    unsigned values; /* of a parameter: how many have a row */
    bool is_wanted;
    uint8_t value[];
};

struct frame {
    uint64_t start_ns, callees_ns;
    uint64_t first_probe, callees_probes;
    uint32_t function;
    guint first_row; /* in open_rows */
};

struct split {
    Trace *trace;
    const char *name;
    unsigned most_values;
    GHashTable *by_key;
    GPtrArray *rows;

    const struct node *node;
    GArray *frames;
    GPtrArray *open_rows;
    uint64_t tracer_ns, probes;
};

static size_t value_size(const struct key *key)
{
    return (size_t)(key->value.end - key->value.next);
}

static guint key_hash(const void *data)
{
    const struct key *key = data;
    guint hash = (key->function * 31 + key->parameter) * 31 + (guint)key->element;
    for (size_t i = 0; i < value_size(key); i++)
        hash = (hash ^ key->value.next[i]) * 16777619;
    return hash;
}

static gboolean key_equal(const void *first, const void *second)
{
    const struct key *a = first, *b = second;
    return a->function == b->function && a->parameter == b->parameter && a->element == b->element &&
           a->type == b->type && value_size(a) == value_size(b) &&
           !memcmp(a->value.next, b->value.next, value_size(a));
}

static void row_free(void *data)
{
    struct row *row = data;
    g_free(row->shown.parameter);
    g_free(row->shown.value);
    g_free(row);
}

static void describe(void *context, const struct fact *fact)
{
    struct row *row = context;
    char number[FACT_NUMBER_SIZE];
    row->shown.parameter = g_strdup(fact->name);
    if (!value_size(&row->key)) {
        row->shown.value = g_strdup(OTHER_VALUES);
        return;
    }
    row->shown.value = g_strdup(fact->text ? fact->text : fact_number_text(number, fact->number));
    row->shown.is_numeral =
        !fact->text && (fact->number.type != NUMBER_REAL || isfinite(fact->number.as_real));
}

/* NULL if the note makes no sense. */
static struct row *add_row(struct split *split, const struct key *key, const struct event *note)
{
    const struct function *parameter = trace_function(split->trace, key->parameter);
    struct row *row = g_malloc0(sizeof *row + value_size(key));
    memcpy(row->value, key->value.next, value_size(key));
    row->key = *key;
    row->key.value = (struct bytes){row->value, row->value + value_size(key)};
    row->shown.function = trace_function(split->trace, key->function);
    row->shown.type = parameter->file;
    note_explain(split->trace, split->node, note, describe, row);
    if (!row->shown.parameter) {
        g_free(row);
        return NULL;
    }
    row->is_wanted = !split->name || g_str_equal(split->name, parameter->name) ||
                     g_str_equal(split->name, row->shown.parameter);
    g_hash_table_insert(split->by_key, &row->key, row);
    g_ptr_array_add(split->rows, row);
    return row;
}

static struct row *find_row(struct split *split, struct key key, const struct event *note)
{
    struct row *row = g_hash_table_lookup(split->by_key, &key);
    if (row)
        return row;
    struct key of_parameter = {key.function, key.parameter, key.element, 0,
                               (struct bytes){key.value.next, key.value.next}};
    struct row *others = g_hash_table_lookup(split->by_key, &of_parameter);
    if (!others)
        others = add_row(split, &of_parameter, note);
    if (!others || !others->is_wanted)
        return NULL;
    if (others->values == split->most_values)
        return others;
    others->values++;
    return add_row(split, &key, note);
}

static void note_argument(struct split *split, const struct event *note)
{
    struct argument argument;
    if (!split->frames->len || !argument_read(split->node, note, &argument))
        return;
    uint32_t function = g_array_index(split->frames, struct frame, split->frames->len - 1).function;
    if (!focus_has_function(&split->trace->focus, function))
        return;
    struct row *row = find_row(split,
                               (struct key){function, argument.parameter, argument.element,
                                            note->note_type, argument.value},
                               note);
    if (row) {
        row->shown.cost.calls++;
        row->open++;
        g_ptr_array_add(split->open_rows, row);
    }
}

static void close_frame(struct split *split, uint64_t now_ns, bool is_unfinished)
{
    struct frame *frame = &g_array_index(split->frames, struct frame, split->frames->len - 1);
    uint64_t spent_ns = now_ns - frame->start_ns;
    uint64_t probes = ++split->probes - frame->first_probe;
    if (split->frames->len > 1) {
        frame[-1].callees_ns += spent_ns;
        frame[-1].callees_probes += probes;
    }
    while (split->open_rows->len > frame->first_row) {
        struct row *row = g_ptr_array_steal_index(split->open_rows, split->open_rows->len - 1);
        row->shown.cost.self_ns += spent_ns - frame->callees_ns;
        row->self_probes += probes - frame->callees_probes;
        row->shown.cost.unfinished += is_unfinished;
        if (--row->open == 0) {
            row->shown.cost.total_ns += spent_ns;
            row->total_probes += probes;
        }
    }
    g_array_set_size(split->frames, split->frames->len - 1);
}

static void consume(void *context, const struct event *events, size_t count)
{
    struct split *split = context;
    for (const struct event *event = events; event < events + count; event++) {
        uint64_t now_ns = event->time_ns - split->tracer_ns;
        if (event->kind == EVENT_NOTE) {
            if (INSTR_NOTE_GROUP(event->note_type) == INSTR_NOTE_GROUP(INSTR_ARGUMENT_NOTES))
                note_argument(split, event);
        } else if (!event_is_call(event)) {
            split->tracer_ns += tracer_work_of(event).all_ns;
        } else if (event_opens(event)) {
            struct frame frame = {
                now_ns, 0, ++split->probes, 0, event->function, split->open_rows->len};
            g_array_append_val(split->frames, frame);
        } else {
            close_frame(split, now_ns, event->kind == EVENT_UNFINISHED);
        }
    }
}

GPtrArray *costs_by_argument(Trace *trace, const char *name, unsigned most_values)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new(key_hash, key_equal);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));
    g_autoptr(GPtrArray) open_rows = g_ptr_array_new();
    GPtrArray *rows = g_ptr_array_new_with_free_func(row_free);
    struct split split = {trace, name, most_values, by_key, rows, NULL, frames, open_rows, 0, 0};
    FOR_EACH_THREAD (thread, trace) {
        split.node = thread->node;
        struct part part = part_whole(thread);
        part.keeps_every_name = true;
        if (part_has_notes(part, INSTR_NOTE_GROUP(INSTR_ARGUMENT_NOTES)))
            stream_feed(trace, part, consume, &split);
    }
    bool has_counts = false;
    FOR_EACH (struct function, function, trace->functions)
        has_counts |= function->counted_calls > 0;
    for (guint i = rows->len; i-- > 0;) {
        struct row *row = rows->pdata[i];
        row->shown.cost.self_overhead_ns = ns_of(row->self_probes, trace->event_cost_ps);
        row->shown.cost.total_overhead_ns = ns_of(row->total_probes, trace->event_cost_ps);
        row->shown.cost.is_estimate = row->shown.function->counted_calls ||
                                      (has_counts && row->shown.function->kind != INSTR_NAME_LEAF);
        if (!row->shown.cost.calls)
            g_ptr_array_remove_index_fast(rows, i);
    }
    return rows;
}
