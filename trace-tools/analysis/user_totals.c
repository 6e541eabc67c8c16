#include "user_totals.h"

#include "reader/parallel.h"

#include <math.h>
#include <string.h>

enum {
    MOST_MARKS = 100000 /* different texts, so that memory does not grow with the events */
};

struct tally {
    Trace *trace;
    const struct node *node;
    uint64_t part; /* its place in the order of nodes, threads and blocks */
    UserTotals *totals;
    GHashTable *by_name[USER_TOPICS];
};

static guint total_hash(const void *total)
{
    return g_str_hash(((const struct user_total *)total)->name);
}

static gboolean total_equal(const void *first, const void *second)
{
    const struct user_total *a = first, *b = second;
    return a->misuse == b->misuse && g_str_equal(a->name, b->name);
}

static void total_free(void *total)
{
    g_free(((struct user_total *)total)->name);
    g_free(total);
}

static struct user_total *total_of(struct tally *tally, enum user_topic topic, const char *name,
                                   enum instr_misuse misuse)
{
    struct user_total key = {(char *)name, misuse, .first_ns = UINT64_MAX};
    struct user_total *total = g_hash_table_lookup(tally->by_name[topic], &key);
    if (!total && topic == USER_MARKS && tally->totals->of[topic]->len >= MOST_MARKS) {
        key.name = "(other marks)";
        total = g_hash_table_lookup(tally->by_name[topic], &key);
    }
    if (!total) {
        key.name = g_strdup(key.name);
        total = g_memdup2(&key, sizeof key);
        g_hash_table_add(tally->by_name[topic], total);
        g_ptr_array_add(tally->totals->of[topic], total);
    }
    return total;
}

/* It holds every 64-bit integer exactly. */
static long double widen(struct fact_number number)
{
    return number.type == NUMBER_SIGNED     ? (long double)number.as_signed
           : number.type == NUMBER_UNSIGNED ? (long double)number.as_unsigned
                                            : number.as_real;
}

static void add_number(struct user_total *total, struct fact_number number, uint64_t time_ns)
{
    long double value = widen(number);
    bool is_first = !total->numbers++ || isnan(widen(total->least));
    if (is_first || value < widen(total->least))
        total->least = number;
    if (is_first || value > widen(total->most))
        total->most = number;
    if (time_ns >= total->last_ns)
        total->last = number;
    total->sum += value;
    total->has_reals |= number.type == NUMBER_REAL;
}

static enum user_topic topic_of(enum instr_user_note type)
{
    switch (type) {
    case INSTR_NOTE_COUNTER:
        return USER_COUNTERS;
    case INSTR_NOTE_MARK:
        return USER_MARKS;
    case INSTR_NOTE_TIMER_START:
    case INSTR_NOTE_TIMER_STOP:
        return USER_TIMERS;
    case INSTR_NOTE_MISUSE:
        return USER_MISUSES;
    default:
        return USER_EVENTS;
    }
}

static void add_note(struct tally *tally, const struct user_note *note, uint64_t time_ns)
{
    g_autofree char *text = note->type == INSTR_NOTE_MARK ? user_note_text(note) : NULL;
    struct user_total *total =
        total_of(tally, topic_of(note->type), text ? text : note->name, note->misuse);
    if (note->number.type)
        add_number(total, note->number, time_ns);
    if (note->type == INSTR_NOTE_PAYLOAD)
        total->bytes += (uint64_t)(note->bytes.end - note->bytes.next);
    if (!note->is_nested) {
        total->wall_ns += note->wall_ns;
        total->cpu_ns += note->cpu_ns;
    }
    total->longest_ns = MAX(total->longest_ns, note->wall_ns);
    total->starts += note->type == INSTR_NOTE_TIMER_START;
    total->count += note->type != INSTR_NOTE_TIMER_START && !note->offset;
    total->first_ns = MIN(total->first_ns, time_ns);
    if (time_ns >= total->last_ns) {
        total->last_ns = time_ns;
        total->last_part = tally->part;
    }
}

static void consume(void *context, const struct event *events, size_t count)
{
    struct tally *tally = context;
    struct user_note note;
    for (const struct event *event = events; event < events + count; event++)
        if (event->kind == EVENT_NOTE && event->note_type != INSTR_NOTE_THREAD_NAME &&
            user_note_read(tally->trace, tally->node, event, &note))
            add_note(tally, &note, event->time_ns);
}

static int compare_totals(const void *first, const void *second)
{
    const struct user_total *a = *(void *const *)first, *b = *(void *const *)second;
    if (a->wall_ns != b->wall_ns)
        return a->wall_ns > b->wall_ns ? -1 : 1;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    if (a->first_ns != b->first_ns)
        return a->first_ns < b->first_ns ? -1 : 1;
    return strcmp(a->name, b->name);
}

static bool begin_part(void *context, struct part part)
{
    struct tally *tally = context;
    tally->node = part.thread->node;
    tally->part = ((uint64_t)tally->node->head.number << 44) +
                  ((uint64_t)part.thread->number << 28) + part.first_block;
    return part_has_notes(part, INSTR_NOTE_GROUP(INSTR_USER_NOTES));
}

static void add_total(struct user_total *sum, const struct user_total *other)
{
    bool is_later = other->last_ns != sum->last_ns ? other->last_ns > sum->last_ns
                                                   : other->last_part > sum->last_part;
    if (is_later) {
        sum->last_ns = other->last_ns;
        sum->last_part = other->last_part;
    }
    if (other->numbers) {
        bool is_first = !sum->numbers || isnan(widen(sum->least));
        if (is_first || widen(other->least) < widen(sum->least))
            sum->least = other->least;
        if (is_first || widen(other->most) > widen(sum->most))
            sum->most = other->most;
        if (!sum->numbers || is_later)
            sum->last = other->last;
    }
    sum->count += other->count;
    sum->first_ns = MIN(sum->first_ns, other->first_ns);
    sum->numbers += other->numbers;
    sum->sum += other->sum;
    sum->has_reals |= other->has_reals;
    sum->bytes += other->bytes;
    sum->starts += other->starts;
    sum->wall_ns += other->wall_ns;
    sum->cpu_ns += other->cpu_ns;
    sum->longest_ns = MAX(sum->longest_ns, other->longest_ns);
}

static struct tally *tally_new(Trace *trace)
{
    struct tally *tally = g_new(struct tally, 1);
    *tally = (struct tally){.trace = trace, .totals = g_new(UserTotals, 1)};
    for (int topic = 0; topic < USER_TOPICS; topic++) {
        tally->totals->of[topic] = g_ptr_array_new_with_free_func(total_free);
        tally->by_name[topic] = g_hash_table_new(total_hash, total_equal);
    }
    return tally;
}

/* Frees the rest of the tally. */
static UserTotals *tally_end(struct tally *tally)
{
    UserTotals *totals = tally->totals;
    for (int topic = 0; topic < USER_TOPICS; topic++)
        g_hash_table_unref(tally->by_name[topic]);
    g_free(tally);
    return totals;
}

UserTotals *user_totals_new(Trace *trace)
{
    struct tally *tallies[MOST_WORKERS] = {tally_new(trace)};
    guint count = worker_count();
    for (guint i = 1; i < count; i++)
        tallies[i] = tally_new(trace);
    g_autoptr(GArray) parts = trace_parts(trace, EVENTS_PER_PART);
    parallel_read_parts(trace, parts, begin_part, consume, (void **)tallies);
    for (guint i = 1; i < count; i++) {
        UserTotals *other = tally_end(tallies[i]);
        for (enum user_topic topic = 0; topic < USER_TOPICS; topic++)
            FOR_EACH (struct user_total, total, other->of[topic])
                add_total(total_of(tallies[0], topic, total->name, total->misuse), total);
        user_totals_free(other);
    }
    UserTotals *totals = tally_end(tallies[0]);
    for (int topic = 0; topic < USER_TOPICS; topic++)
        g_ptr_array_sort(totals->of[topic], compare_totals);
    return totals;
}

void user_totals_free(UserTotals *totals)
{
    for (int topic = 0; topic < USER_TOPICS; topic++)
        g_ptr_array_unref(totals->of[topic]);
    g_free(totals);
}

struct fact_number user_total_sum(const struct user_total *total)
{
    if (total->has_reals || total->sum < INT64_MIN || total->sum > UINT64_MAX)
        return (struct fact_number){NUMBER_REAL, .as_real = (double)total->sum};
    if (total->sum < 0)
        return (struct fact_number){NUMBER_SIGNED, .as_signed = (int64_t)total->sum};
    return (struct fact_number){NUMBER_UNSIGNED, .as_unsigned = (uint64_t)total->sum};
}
