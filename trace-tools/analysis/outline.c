/*
 * Lines wait in a buffer, in order. An *item* is a finished call, a mark or a repeat, with all
 * under it; its *shape* is a hash of all that must be the same. Each new item is compared with
 * those before it in its caller. A full buffer is given out whole, and folding starts afresh.
 */
#include "outline.h"

#include "notes/fact_text.h"

enum {
    MOST_LINES = 1 << 16,
    MOST_TEXT = 4 << 20,
    LONGEST_PERIOD = 64, /* in items */
    BATCH = 512,
};

struct item {
    uint64_t shape;
    uint64_t body_shape; /* of one round, if it repeats */
    uint64_t last_shape; /* of the last item in that */
    uint32_t period;     /* the items in one round, or 0 */
    uint32_t first_line;
    uint32_t first_text;
};

struct frame {
    struct line line; /* its duration has the clock at its opening taken off */
    uint32_t first_line, first_item, first_text;
};

struct outline {
    Trace *trace;
    bool folds;
    line_consumer *consume;
    void *context;
    struct line *lines;
    struct item *items;
    uint32_t line_count, item_count;
    GString *texts;       /* each with its terminator, after an empty one */
    struct frame *frames; /* the first stands for being outside every call */
    size_t depth, frame_room;
    size_t given_depth; /* the calls down to here have been given as LINE_BEGIN */
    GString *arguments; /* of the call that has just been entered */
    uint64_t paused_ns, note_ns;
};

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
    unsigned __int128 product =
        (unsigned __int128)((hash << 23 | hash >> 41) + value + 1) * UINT64_C(0x9E3779B97F4A7C15);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t shape_of_last(const struct outline *outline, uint32_t count)
{
    uint64_t shape = count;
    for (uint32_t i = outline->item_count - count; i < outline->item_count; i++)
        shape = mix(shape, outline->items[i].shape);
    return shape;
}

static uint32_t keep_text(struct outline *outline, const GString *text)
{
    uint32_t offset = (uint32_t)outline->texts->len;
    g_string_append_len(outline->texts, text->str, (gssize)text->len + 1);
    return offset;
}

static void give_lines(struct outline *outline)
{
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(uint32_t));
    size_t depth = outline->given_depth;
    for (uint32_t i = 0; i < outline->line_count; i++) {
        const struct line *line = &outline->lines[i];
        while (ends->len && g_array_index(ends, uint32_t, ends->len - 1) == i)
            g_array_set_size(ends, ends->len - 1);
        outline->consume(outline->context, line, outline->texts->str + line->text,
                         depth + ends->len);
        depth += line->kind == LINE_BEGIN;
        if (line->size > 1)
            g_array_append_vals(ends, &(uint32_t){i + line->size}, 1);
    }
    for (size_t i = outline->given_depth; i <= outline->depth; i++)
        outline->frames[i].first_item = 0;
    outline->given_depth = outline->depth;
    outline->line_count = outline->item_count = 0;
    g_string_truncate(outline->texts, 1);
}

/* The last `period` items become one more round of the repeat before them. */
static inline bool absorb(struct outline *outline, uint32_t period)
{
    const struct item *round = &outline->items[outline->item_count - period];
    struct item *repeat = &outline->items[outline->item_count - period - 1];
    struct line *head = &outline->lines[repeat->first_line];
    struct line *sums = head + (head->kind == LINE_REPEAT);
    const struct line *lines = &outline->lines[round->first_line];
    size_t count = outline->line_count - round->first_line;
    if (sums + count != lines)
        return false;
    for (size_t i = 0; i < count; i++) {
        sums[i].duration_ns += lines[i].duration_ns;
        sums[i].count += lines[i].count;
    }
    for (size_t i = 0; head != sums && i < count; i += lines[i].size)
        head->duration_ns += lines[i].duration_ns;
    repeat->shape = mix(repeat->body_shape, ++head->repeats);
    outline->line_count = round->first_line;
    outline->item_count -= period;
    if (outline->texts->len > round->first_text)
        g_string_truncate(outline->texts, round->first_text);
    return true;
}

/* If the last two rounds of `period` items are the same, the first becomes a repeat of one. */
static bool begin_repeat(struct outline *outline, uint32_t period)
{
    struct item *second = &outline->items[outline->item_count - period], *first = second - period;
    for (uint32_t i = 0; i < period; i++)
        if (first[i].shape != second[i].shape)
            return false;
    uint32_t size = second->first_line - first->first_line;
    if (size != outline->line_count - second->first_line)
        return false;
    struct line *head = &outline->lines[first->first_line];
    if (period > 1 || first->period) {
        memmove(head + 1, head, 2 * size * sizeof *head);
        outline->line_count++;
        *head = (struct line){head->time_ns, 0, 1, 1, .size = size + 1, .kind = LINE_REPEAT};
        for (uint32_t i = 1; i <= size; i += head[i].size)
            head->duration_ns += head[i].duration_ns;
        for (uint32_t i = 0; i < period; i++)
            second[i].first_line++;
    }
    first->body_shape = shape_of_last(outline, period);
    first->last_shape = second[period - 1].shape;
    first->period = period;
    memmove(first + 1, second, period * sizeof *first);
    outline->item_count -= period - 1;
    return absorb(outline, period);
}

static inline bool fold_once(struct outline *outline)
{
    uint32_t siblings = outline->item_count - outline->frames[outline->depth].first_item;
    const struct item *last = &outline->items[outline->item_count - 1];
    for (uint32_t period = 1; period < MIN(siblings, LONGEST_PERIOD + 1); period++) {
        const struct item *before = last - period;
        if (before->period == period && before->last_shape == last->shape &&
            before->body_shape == shape_of_last(outline, period) && absorb(outline, period))
            return true;
        if (before->shape == last->shape && 2 * period <= siblings && begin_repeat(outline, period))
            return true;
    }
    return false;
}

/* Of the lines from `first_line` on, the items under it having been taken into `shape`. */
static inline void add_item(struct outline *outline, uint64_t shape, uint32_t first_line,
                            uint32_t first_text)
{
    const struct line *line = &outline->lines[first_line];
    shape = mix(shape, (uint64_t)line->function << 32 | (uint32_t)line->kind << 16 |
                           (uint32_t)line->opened_by << 8 | line->closed_by);
    for (const char *at = outline->texts->str + line->text; *at; at++)
        shape = mix(shape, (uint8_t)*at);
    outline->items[outline->item_count++] =
        (struct item){shape, .first_line = first_line, .first_text = first_text};
    while (outline->folds && fold_once(outline))
        continue;
}

static inline void make_room(struct outline *outline)
{
    if (G_UNLIKELY(outline->line_count >= MOST_LINES || outline->texts->len >= MOST_TEXT))
        give_lines(outline);
}

static inline void open_call(struct outline *outline, const struct event *event)
{
    make_room(outline);
    struct line line = {event->time_ns,
                        0,
                        1,
                        1,
                        event->function,
                        1,
                        .kind = LINE_BEGIN,
                        .opened_by = (uint8_t)event->kind,
                        .closed_by = EVENT_EXIT};
    outline->lines[outline->line_count] = line;
    line.duration_ns = outline->paused_ns - event->time_ns;
    outline->frames[++outline->depth] = (struct frame){
        line, outline->line_count++, outline->item_count, (uint32_t)outline->texts->len};
}

static inline void close_call(struct outline *outline, const struct event *event)
{
    bool was_given = outline->depth == outline->given_depth;
    if (was_given)
        give_lines(outline);
    struct frame *frame = &outline->frames[outline->depth--];
    uint64_t duration_ns = frame->line.duration_ns + event->time_ns - outline->paused_ns;
    struct line *line = was_given ? &frame->line : &outline->lines[frame->first_line];
    line->duration_ns = duration_ns;
    line->closed_by = (uint8_t)event->kind;
    line->kind = was_given ? LINE_END : LINE_CALL;
    if (was_given)
        return outline->consume(outline->context, line, "", --outline->given_depth);
    line->size = outline->line_count - frame->first_line;
    uint64_t shape = shape_of_last(outline, outline->item_count - frame->first_item);
    outline->item_count = frame->first_item;
    add_item(outline, shape, frame->first_line, frame->first_text);
}

static void take_fact(void *context, const struct fact *fact)
{
    struct outline *outline = context;
    bool is_mark = g_str_equal(fact->word, "mark");
    if (!is_mark && !g_str_equal(fact->word, "event"))
        return;
    make_room(outline);
    g_autoptr(GString) words = g_string_new(NULL);
    list_fact(words, fact);
    uint32_t text = keep_text(outline, words);
    outline->lines[outline->line_count] = (struct line){outline->note_ns,
                                                        0,
                                                        1,
                                                        1,
                                                        .size = 1,
                                                        .text = text,
                                                        .kind = is_mark ? LINE_MARK : LINE_EVENT};
    add_item(outline, 0, outline->line_count++, text);
}

/* The newest line is that of their call, unless they have lost it. */
static void attach_arguments(struct outline *outline)
{
    if (outline->depth > outline->given_depth &&
        outline->frames[outline->depth].first_line == outline->line_count - 1)
        outline->lines[outline->line_count - 1].text = keep_text(outline, outline->arguments);
    g_string_truncate(outline->arguments, 0);
}

static void take_events(struct outline *outline, const struct node *node,
                        const struct event *events, size_t count)
{
    if (outline->depth + count >= outline->frame_room) {
        outline->frame_room = 2 * (outline->depth + count);
        outline->frames = g_renew(struct frame, outline->frames, outline->frame_room);
    }
    for (const struct event *event = events; event < events + count; event++) {
        if (G_UNLIKELY(event_is_tracer_work(event))) {
            outline->paused_ns += event->duration_ns;
            continue;
        }
        if (G_UNLIKELY(event_is_argument(event))) {
            if (outline->arguments->len < MOST_TEXT)
                note_explain(outline->trace, node, event, list_fact, outline->arguments);
            continue;
        }
        if (G_UNLIKELY(outline->arguments->len))
            attach_arguments(outline);
        if (event_is_call(event)) {
            (event_opens(event) ? open_call : close_call)(outline, event);
        } else if (event->note_type >= INSTR_USER_NOTES && event->note_type < INSTR_WATCH_NOTES) {
            outline->note_ns = event->time_ns;
            note_explain(outline->trace, node, event, take_fact, outline);
        }
    }
}

void outline_thread(Trace *trace, const struct thread *thread, bool folds, line_consumer *consume,
                    void *context, const int *stop)
{
    /* A new repeat takes a line before it frees one. */
    g_autofree struct line *lines = g_new(struct line, MOST_LINES + 2);
    g_autofree struct item *items = g_new(struct item, MOST_LINES + 2);
    g_autoptr(GString) texts = g_string_new_len("", 1), arguments = g_string_new(NULL);
    struct outline outline = {trace,
                              folds,
                              consume,
                              context,
                              lines,
                              items,
                              .texts = texts,
                              .frames = g_new0(struct frame, 1),
                              .arguments = arguments};
    g_autoptr(Stream) stream = stream_new(trace, part_whole(thread));
    struct event events[BATCH];
    for (size_t count; !*stop && (count = stream_read(stream, events, BATCH));)
        take_events(&outline, thread->node, events, count);
    give_lines(&outline);
    g_free(outline.frames);
}
