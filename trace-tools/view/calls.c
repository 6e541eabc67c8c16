/* Single calls: the one under the pointer, and the next one with a name. */
#include "facts.h"

enum {
    MOST_ARGUMENT_BYTES = 64 << 10
};

/* Follows one row of one track, up to the end of the first call that fits. */
struct pursuit {
    const Summary *summary;
    uint64_t track, row, function, since_ns, until_ns;
    enum {
        BETWEEN_CALLS,
        IN_CALL,
        FOUND,
        MISSED
    } state;
    struct event opening, closing;
    uint64_t work_ns;
    struct stack callers;
    GString *arguments;
    bool may_get_arguments;
};

static void pursue_call_event(struct pursuit *pursuit, const struct event *event,
                              const struct stack *stack)
{
    if (!event_opens(event)) {
        pursuit->closing = *event;
        bool fits = pursuit->state == IN_CALL && event->time_ns >= pursuit->since_ns;
        /* A call that ends as the wanted one begins is not the one. */
        fits &= event->time_ns > pursuit->since_ns || pursuit->opening.time_ns == event->time_ns;
        pursuit->state = fits ? FOUND : BETWEEN_CALLS;
    } else if (event->time_ns > pursuit->until_ns) {
        pursuit->state = MISSED;
    } else if (pursuit->function == ANY || event->function == pursuit->function) {
        pursuit->state = IN_CALL;
        pursuit->opening = *event;
        pursuit->work_ns = 0;
        pursuit->may_get_arguments = true;
        memcpy(pursuit->callers.functions, stack->functions,
               MIN(pursuit->row, MOST_ROWS) * sizeof *stack->functions);
        g_string_truncate(pursuit->arguments, 0);
    }
}

static void pursue_through(struct pursuit *pursuit, const struct chunk *chunk)
{
    const Summary *summary = pursuit->summary;
    struct stack stack;
    g_auto(ChunkReader) reader;
    summary_open_chunk(summary, chunk, &reader, &stack);
    pursuit->may_get_arguments = false;
    const struct event *event;
    for (size_t count; pursuit->state < FOUND && (count = chunk_read(&reader, &event));) {
        for (; count && pursuit->state < FOUND; count--, event++) {
            if (event_is_call(event)) {
                if (stack_follow(&stack, event) == pursuit->row)
                    pursue_call_event(pursuit, event, &stack);
            } else if (event_is_tracer_work(event)) {
                pursuit->work_ns += event->duration_ns;
            } else if (event_describes_call(event) && stack.depth == pursuit->row + 1 &&
                       pursuit->arguments->len < MOST_ARGUMENT_BYTES) {
                write_facts(pursuit->arguments, summary->trace, &summary->tracks[pursuit->track],
                            event, stack.depth);
            }
        }
    }
}

/* Reads only the chunks in which the row changes, and the one after the call's start. */
static void pursue(struct pursuit *pursuit)
{
    const struct track *track = &pursuit->summary->tracks[pursuit->track];
    const struct chunk *chunk = track_chunk_at(track, pursuit->since_ns);
    if (chunk < track->end && chunk->record->depth > pursuit->row)
        while (chunk > track->chunks && (--chunk)->record->lowest > pursuit->row)
            continue;
    for (; chunk < track->end && pursuit->state < FOUND; chunk++) {
        const struct record *record = chunk->record;
        if (pursuit->state == BETWEEN_CALLS && chunk->start_ns > pursuit->until_ns)
            break;
        if (pursuit->may_get_arguments ||
            (record->lowest <= pursuit->row && record->highest > pursuit->row))
            pursue_through(pursuit, chunk);
        else
            pursuit->work_ns += record->work_ns;
    }
}

static const char *edge_word(const struct event *event)
{
    static const char *const words[EVENT_FLUSH] = {
        [EVENT_SUSPEND] = "suspended", [EVENT_RESUME] = "resumed",
        [EVENT_UNWIND] = "unwound",    [EVENT_ALREADY_OPEN] = "earlier",
        [EVENT_STILL_OPEN] = "later",  [EVENT_UNFINISHED] = "unfinished",
        [EVENT_STAND_IN] = "standIn",
    };
    return words[event->kind] ? words[event->kind] : "";
}

static void write_call(struct pursuit *pursuit, GString *json)
{
    g_autoptr(GString) arguments = pursuit->arguments = g_string_new(NULL);
    pursue(pursuit);
    if (pursuit->state != FOUND)
        return json_value(json, NULL, "null");
    json_open(json, NULL, '{');
    json_number(json, "track", pursuit->track);
    json_number(json, "row", pursuit->row);
    json_number(json, "function", pursuit->opening.function);
    json_number(json, "start", pursuit->opening.time_ns);
    json_number(json, "end", pursuit->closing.time_ns);
    json_number(json, "work", pursuit->work_ns);
    json_text(json, "opening", edge_word(&pursuit->opening));
    json_text(json, "closing", edge_word(&pursuit->closing));
    json_open(json, "callers", '[');
    for (uint32_t row = 0; row < MIN(pursuit->row, MOST_ROWS); row++)
        json_number(json, NULL, pursuit->callers.functions[row]);
    json_close(json, ']');
    json_open(json, "arguments", '[');
    g_string_append(json, arguments->str);
    json_close(json, ']');
    json_close(json, '}');
}

static uint32_t depth_at(const Summary *summary, const struct track *track, uint64_t time_ns)
{
    const struct chunk *chunk = track_chunk_at(track, time_ns);
    if (chunk == track->end)
        return 0;
    struct stack stack;
    g_auto(ChunkReader) reader;
    summary_open_chunk(summary, chunk, &reader, &stack);
    const struct event *event;
    for (size_t count; (count = chunk_read(&reader, &event)) && event->time_ns <= time_ns;)
        for (; count && event->time_ns <= time_ns; count--, event++)
            if (event_is_call(event))
                stack_follow(&stack, event);
    return stack.depth;
}

/* With no row, the innermost call at the range's start. */
bool answer_call(Viewer *viewer, const Question *question, GString *json)
{
    if (question->track == ANY)
        return false;
    const Summary *summary = viewer_summary(viewer);
    uint64_t row = question->row;
    if (row == ANY)
        row = depth_at(summary, &summary->tracks[question->track], question->since_ns) ?: 1;
    write_call(&(struct pursuit){summary, question->track, row - (question->row == ANY),
                                 question->function, question->since_ns,
                                 .until_ns = question->until_ns},
               json);
    return true;
}

/* Calls are ordered by these, in this order. */
struct position {
    uint64_t time_ns, track, row;
};

static bool is_before(struct position a, struct position b)
{
    return a.time_ns != b.time_ns ? a.time_ns < b.time_ns
           : a.track != b.track   ? a.track < b.track
                                  : a.row < b.row;
}

/* Narrows the stretch between two positions, from the side that it does not start at. */
struct search {
    const Summary *summary;
    bool *is_wanted;
    struct function_bits bits;
    bool is_backwards;
    struct position after, before;
    uint64_t found_function;
};

static void search_chunk(struct search *search, guint track, const struct chunk *chunk)
{
    if (!record_may_enter(chunk->record, &search->bits))
        return;
    struct stack stack;
    g_auto(ChunkReader) reader;
    summary_open_chunk(search->summary, chunk, &reader, &stack);
    const struct event *event;
    for (size_t count;
         (count = chunk_read(&reader, &event)) && event->time_ns <= search->before.time_ns;) {
        for (; count; count--, event++) {
            if (!event_is_call(event))
                continue;
            struct position here = {event->time_ns, track + 1, stack_follow(&stack, event)};
            if (event_opens(event) && search->is_wanted[event->function] &&
                is_before(search->after, here) && is_before(here, search->before)) {
                *(search->is_backwards ? &search->after : &search->before) = here;
                search->found_function = event->function;
            }
        }
    }
}

static void search_track(struct search *search, guint number)
{
    const struct track *track = &search->summary->tracks[number];
    if (!search->is_backwards) {
        for (const struct chunk *chunk = track_chunk_at(track, search->after.time_ns);
             chunk < track->end && chunk->start_ns <= search->before.time_ns; chunk++)
            search_chunk(search, number, chunk);
        return;
    }
    for (const struct chunk *end = track->end;
         end > track->chunks && end[-1].record->end_ns >= search->after.time_ns; end--)
        if (end[-1].start_ns <= search->before.time_ns)
            search_chunk(search, number, end - 1);
}

/* The nearest call to start after a position, or before it. With no track, any at that time. */
bool answer_find(Viewer *viewer, const Question *question, GString *json)
{
    if (question->function == ANY && !question->text)
        return false;
    const Summary *summary = viewer_summary(viewer);
    guint function_count = viewer->trace->functions->len;
    g_autofree bool *is_wanted = g_new0(bool, function_count);
    struct search search = {summary, is_wanted, .is_backwards = question->is_backwards,
                            .before = {ANY, ANY, ANY}, .found_function = ANY};
    g_autofree char *valid =
        question->function == ANY ? g_utf8_make_valid(question->text, -1) : NULL;
    g_autofree char *text = valid ? g_utf8_strdown(valid, -1) : NULL;
    for (uint32_t i = 0; i < function_count; i++) {
        g_autofree char *name =
            text ? g_utf8_strdown(trace_function(viewer->trace, i)->name, -1) : NULL;
        is_wanted[i] = text ? strstr(name, text) != NULL : i == question->function;
        if (is_wanted[i])
            function_bits_add(&search.bits, i);
    }
    /* Tracks count from 1 here, so that 0 is before them all. */
    struct position start = {question->since_ns, question->track + 1, question->row};
    if (question->track == ANY && search.is_backwards)
        start.track = ANY;
    *(search.is_backwards ? &search.before : &search.after) = start;
    for (guint i = 0; i < summary->track_count; i++)
        search_track(&search, i);

    struct position found = search.is_backwards ? search.after : search.before;
    if (search.found_function == ANY)
        json_value(json, NULL, "null");
    else
        write_call(&(struct pursuit){summary, found.track - 1, found.row, search.found_function,
                                     found.time_ns, .until_ns = found.time_ns},
                   json);
    return true;
}
