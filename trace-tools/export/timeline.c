#include "timeline.h"
#include "waits/call_paths.h"

#include "analysis/fate.h"
#include "arrows.h"
#include "output/format.h"
#include "thinning.h"

#include <inttypes.h>
#include <math.h>

enum {
    FIRST_SPARE_ID = 1 << 22, /* Linux gives out none this high */
    MOST_ARGUMENTS = 64,      /* on one slice */
    BATCH = 512,
};

struct timeline {
    struct conversion *conversion;
    const struct timeline_writer *writer;
    void *context;
    Thinning *thinning; /* or NULL */
    Arrows *arrows;     /* or NULL */
    struct arrow_ends tails, heads;
    GHashTable *taken_ids;
    bool has_threads;

    const struct node *node;
    uint64_t fact_ns;
    size_t depth;
    /* The arguments of the open calls wait for their ends, outermost first. */
    GArray *arguments;
    GArray *argument_depths;
};

const char *slice_category(const struct function *function)
{
    bool is_plain = function->kind != INSTR_NAME_REGION && function->kind != INSTR_NAME_LOOP;
    return is_plain ? NULL : function_kind_word(function);
}

static void clear_argument(void *argument)
{
    g_free((char *)((struct fact *)argument)->name);
    g_free((char *)((struct fact *)argument)->text);
}

/* The depth of the call that the last of the first `count` arguments belongs to, or 0. */
static size_t depth_before(const struct timeline *timeline, guint count)
{
    return count ? g_array_index(timeline->argument_depths, size_t, count - 1) : 0;
}

static guint first_own_argument(const struct timeline *timeline)
{
    guint first = timeline->arguments->len;
    while (depth_before(timeline, first) == timeline->depth)
        first--;
    return first;
}

/* False if there is no slice for it, or no room on that. */
static bool keep_argument(struct timeline *timeline, struct fact argument)
{
    if (!timeline->depth)
        return false;
    guint first = first_own_argument(timeline), end = timeline->arguments->len;
    if (end - first >= MOST_ARGUMENTS)
        return false;
    for (guint i = first; i < end; i++)
        if (g_str_equal(g_array_index(timeline->arguments, struct fact, i).name, argument.name))
            return false;
    argument.name = g_strdup(argument.name);
    argument.text = g_strdup(argument.text);
    g_array_append_val(timeline->arguments, argument);
    g_array_append_val(timeline->argument_depths, timeline->depth);
    return true;
}

static bool is_finite(struct fact_number number)
{
    return number.type == NUMBER_REAL ? isfinite(number.as_real) : number.type != NUMBER_NONE;
}

/* What cannot be shown in its own shape becomes an instant. */
static void show_fact(struct timeline *timeline, struct fact fact)
{
    if (!timeline->writer->write_fact)
        return;
    if (fact.shape == FACT_ARGUMENT && timeline->writer->write_end) {
        if (keep_argument(timeline, fact))
            return;
        fact.shape = FACT_INSTANT;
    }
    if (fact.shape == FACT_COUNTER && !is_finite(fact.number))
        fact.shape = FACT_INSTANT;
    fact.duration_ns = MIN(fact.duration_ns, timeline->fact_ns);
    timeline->conversion->events_written++;
    timeline->writer->write_fact(timeline->context, timeline->fact_ns, &fact);
}

static void take_fact(void *context, const struct fact *fact)
{
    struct timeline *timeline = context;
    if (!timeline->thinning || thinning_keeps_fact(timeline->thinning, fact))
        show_fact(timeline, *fact);
}

/* A call may complete many messages, and its arguments need different names. */
static void take_message_fact(void *context, const struct fact *fact)
{
    struct timeline *timeline = context;
    guint earlier = timeline->depth ? timeline->arguments->len - first_own_argument(timeline) : 0;
    g_autofree char *name = g_strdup_printf("%u. %s", earlier + 1, fact->name);
    struct fact argument = *fact;
    argument.shape = FACT_ARGUMENT;
    argument.name = name;
    if (timeline->thinning && !thinning_keeps_fact(timeline->thinning, &argument))
        return;
    if (!keep_argument(timeline, argument) && !timeline->thinning)
        show_fact(timeline, *fact);
}

static void show_arrows(struct timeline *timeline, struct arrow_ends *ends, bool is_at_call)
{
    for (; ends->next != ends->end &&
           (is_at_call ? ends->next->call_ns : ends->next->note_ns) <= timeline->fact_ns;
         ends->next++)
        timeline->writer->write_arrow(timeline->context, timeline->fact_ns, ends->next->id,
                                      ends == &timeline->tails);
}

/* From when on an entry may be that of a call with an arrow's tail. */
static uint64_t next_early_tail_ns(const struct timeline *timeline)
{
    const struct arrow_ends *tails = &timeline->tails;
    return timeline->writer->has_tails_before_calls && tails->next != tails->end
               ? tails->next->call_ns
               : UINT64_MAX;
}

static void show_note(struct timeline *timeline, const struct event *event)
{
    const struct timeline_writer *writer = timeline->writer;
    struct message_note note;
    bool is_message = message_note_read(event, &note);
    if (is_message && writer->write_message && !timeline->thinning &&
        writer->write_message(timeline->context, event->time_ns, &note))
        return;
    if (is_message && (note.type == INSTR_NOTE_SEND || note.type == INSTR_NOTE_RECEIVE))
        show_arrows(timeline, note.type == INSTR_NOTE_SEND ? &timeline->tails : &timeline->heads,
                    false);
    if (writer->write_fact)
        note_explain(timeline->conversion->trace, timeline->node, event,
                     is_message && writer->write_end ? take_message_fact : take_fact, timeline);
}

static void show_flag(struct timeline *timeline, const struct event *event)
{
    static const char *const flags[EVENT_FLUSH] = {[EVENT_SUSPEND] = "suspended",
                                                   [EVENT_UNWIND] = "unwound",
                                                   [EVENT_UNFINISHED] = "unfinished",
                                                   [EVENT_STAND_IN] = "mostly_counted"};
    const char *flag = flags[event->kind];
    if (flag)
        show_fact(timeline, (struct fact){.shape = FACT_ARGUMENT, .word = "flag", .name = flag});
}

static void show_calls(struct timeline *timeline, const struct event *events, size_t count)
{
    timeline->conversion->events_written += count;
    timeline->writer->write_calls(timeline->context, events, count);
}

static void show_end(struct timeline *timeline, const struct event *end)
{
    show_flag(timeline, end);
    guint first = first_own_argument(timeline), count = timeline->arguments->len - first;
    timeline->depth--;
    if (!count)
        return show_calls(timeline, end, 1);
    timeline->conversion->events_written++;
    timeline->writer->write_end(timeline->context, end,
                                &g_array_index(timeline->arguments, struct fact, first), count);
    g_array_set_size(timeline->arguments, first);
    g_array_set_size(timeline->argument_depths, first);
}

static void show_event(struct timeline *timeline, const struct event *event)
{
    timeline->fact_ns = event->time_ns;
    if (event->kind == EVENT_NOTE) {
        show_note(timeline, event);
    } else if (event_is_tracer_work(event)) {
        timeline->writer->write_tracer_work(timeline->context, event);
    } else if (event_opens(event)) {
        if (event->time_ns >= next_early_tail_ns(timeline) &&
            function_is_mpi(trace_function(timeline->conversion->trace, event->function)))
            show_arrows(timeline, &timeline->tails, true);
        timeline->depth++;
        show_calls(timeline, event, 1);
        show_flag(timeline, event);
    } else {
        show_end(timeline, event);
    }
}

/* Plain entries, and exits of calls with no arguments, go to the writer in runs. */
static void show_all(struct timeline *timeline, const struct event *event, const struct event *end)
{
    while (event < end) {
        const struct event *first = event;
        size_t depth = timeline->depth, waiting = depth_before(timeline, timeline->arguments->len);
        uint64_t until_ns = next_early_tail_ns(timeline);
        for (; event < end && event->kind <= EVENT_ENTER && depth + event->kind > waiting &&
               event->time_ns < until_ns;
             event++)
            depth += 2 * (size_t)event->kind - 1;
        timeline->depth = depth;
        show_calls(timeline, first, (size_t)(event - first));
        if (event < end)
            show_event(timeline, event++);
    }
}

static void show_kept(struct timeline *timeline, struct event *event, const struct event *end)
{
    for (; event < end; event++)
        if (thinning_keeps(timeline->thinning, event))
            show_event(timeline, event);
}

/* A note for each such function, at the start of the first thread. */
static void show_counted_calls(struct timeline *timeline)
{
    FOR_EACH (struct function, function, timeline->conversion->trace->functions) {
        if (!function->counted_calls)
            continue;
        g_autofree char *name =
            g_strdup_printf("%s: %s calls are counted and not shown", function->name,
                            FORMATTED(format_count, function->counted_calls));
        struct fact note = {FACT_INSTANT, TRACER_CATEGORY, name,
                            .number = {NUMBER_UNSIGNED, .as_unsigned = function->counted_calls}};
        show_fact(timeline, note);
    }
}

static void take_step(struct timeline *timeline, track_step *step, const struct track *track)
{
    if (step)
        step(timeline->context, track);
}

static void show_thread(struct timeline *timeline, const struct track *track)
{
    struct conversion *conversion = timeline->conversion;
    take_step(timeline, timeline->writer->begin_thread, track);
    if (!timeline->has_threads && !conversion_has_failed(conversion))
        show_counted_calls(timeline);
    timeline->has_threads = true;
    timeline->tails = arrows_of(timeline->arrows, track->thread, true);
    timeline->heads = arrows_of(timeline->arrows, track->thread, false);
    g_autoptr(Stream) stream = stream_new(conversion->trace, part_whole(track->thread));
    struct event events[BATCH];
    for (size_t count;
         !conversion_has_failed(conversion) && (count = stream_read(stream, events, BATCH));) {
        if (timeline->thinning)
            show_kept(timeline, events, events + count);
        else
            show_all(timeline, events, events + count);
    }
    take_step(timeline, timeline->writer->end_thread, track);
}

static uint32_t unique_id(GHashTable *taken, uint32_t wanted)
{
    if (wanted == 0 || wanted >= FIRST_SPARE_ID ||
        g_hash_table_contains(taken, GUINT_TO_POINTER(wanted)))
        wanted = FIRST_SPARE_ID + g_hash_table_size(taken);
    g_hash_table_add(taken, GUINT_TO_POINTER(wanted));
    return wanted;
}

static char *process_name(const struct node *node)
{
    g_autofree char *program = g_path_get_basename(node->program);
    bool killed = node->status.end == INSTR_END_SIGNAL;
    return g_strdup_printf("%s (node %" PRIu32 "%s%s)", program, node->head.number,
                           killed ? ", killed by " : "",
                           killed ? signal_name(node->status.end_code) : "");
}

static void show_node(struct timeline *timeline, const struct node *node)
{
    g_autofree char *name = process_name(node);
    uint32_t pid = unique_id(timeline->taken_ids, node->head.pid);
    const struct track process = {pid, pid, name, node, NULL};
    timeline->node = node;
    take_step(timeline, timeline->writer->begin_process, &process);
    bool has_main_thread = false;
    FOR_EACH (struct thread, thread, node->threads) {
        if (conversion_has_failed(timeline->conversion))
            return;
        bool is_main = thread->tid == node->head.pid && !has_main_thread;
        has_main_thread |= is_main;
        g_autofree char *thread_name =
            g_strdup_printf("%s (thread %" PRIu32 ")", thread->name, thread->number);
        uint32_t tid = is_main ? pid : unique_id(timeline->taken_ids, thread->tid);
        show_thread(timeline, &(struct track){pid, tid, thread_name, node, thread});
    }
    take_step(timeline, timeline->writer->end_process, &process);
}

void timeline_write(struct conversion *conversion, const struct timeline_writer *writer,
                    void *context)
{
    g_autoptr(GHashTable) taken_ids = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(struct fact));
    g_autoptr(GArray) argument_depths = g_array_new(false, false, sizeof(size_t));
    g_array_set_clear_func(arguments, clear_argument);
    g_autoptr(Thinning) thinning = conversion->max_events == NO_EVENT_LIMIT
                                       ? NULL
                                       : thinning_new(conversion, !writer->write_fact);
    g_autoptr(Arrows) arrows =
        writer->write_arrow && !thinning ? arrows_new(conversion->trace) : NULL;
    if (thinning && writer->write_fact && conversion->trace->note_groups & MESSAGE_NOTE_GROUPS)
        g_ptr_array_add(
            conversion->remarks,
            g_strdup("Messages are not drawn under --max-events; --since and --until keep them."));
    struct timeline timeline = {.conversion = conversion,
                                .arrows = arrows,
                                .writer = writer,
                                .context = context,
                                .thinning = thinning,
                                .taken_ids = taken_ids,
                                .arguments = arguments,
                                .argument_depths = argument_depths};
    FOR_EACH (struct node, node, conversion->trace->nodes)
        if (!conversion_has_failed(conversion))
            show_node(&timeline, node);
}
