/*
 * What is on screen. Each chunk is taken from the coarsest level whose cells are no wider than a
 * column. Where there is none it is decoded, but such a chunk is so wide that few are on screen.
 */
#include "painter.h"
#include "spread.h"

enum {
    DECODED = LEVELS,
    /* Beyond this, wider cells are used, and the page asks again once it is at rest. */
    MOST_DECODED_EVENTS = 4000000,
    EVENTS_PER_NOTE = 50, /* in cost */
};

struct picture {
    const Summary *summary;
    const Question *question;
    uint64_t widest_cell_ns;
    int room;
    GString **parts; /* for each track, and then for each node */
};

static bool is_full(struct picture *picture)
{
    return g_atomic_int_get(&picture->room) < 0;
}

static unsigned level_for(const struct picture *picture, const struct chunk *chunk)
{
    unsigned level = 0, finest = chunk->record->levels - 1;
    while (level < finest && level_cell_ns(chunk, level) > picture->question->step_ns)
        level++;
    return level_cell_ns(chunk, level) <= picture->widest_cell_ns ? level : DECODED;
}

static bool has_merged_blips(const struct record *record)
{
    FOR_EACH_BLIP (blip, record, record->levels - 1)
        if (blip->count > 1)
            return true;
    return false;
}

static bool is_on_screen(const Question *question, const struct chunk *chunk)
{
    return chunk->start_ns <= question->until_ns && chunk->record->end_ns >= question->since_ns;
}

static bool node_needs_events(const struct chunk *chunk)
{
    return chunk->record->has_node_blips && has_merged_blips(chunk->record);
}

/* Adds what it would cost to decode each chunk, by the power of two of its finest cells. */
static void add_costs(const Question *question, const struct track *track, bool is_for_node,
                      uint64_t costs[64])
{
    for (const struct chunk *chunk = track_chunk_at(track, question->since_ns);
         chunk < track->end && is_on_screen(question, chunk); chunk++) {
        uint64_t cell_ns = level_cell_ns(chunk, chunk->record->levels - 1);
        if (cell_ns > question->step_ns && (!is_for_node || node_needs_events(chunk)))
            costs[g_bit_storage(cell_ns) - 1] +=
                chunk->events + chunk->record->notes * EVENTS_PER_NOTE;
    }
}

static uint64_t affordable_cell_ns(const Summary *summary, const Question *question)
{
    uint64_t costs[64] = {0}, sum = 0;
    for (guint i = 0; i < question->tracks->len; i++) {
        uint32_t track = g_array_index(question->tracks, struct wanted_rows, i).track;
        add_costs(question, &summary->tracks[track], false, costs);
    }
    for (guint i = 0; i < question->nodes->len; i++) {
        const guint *first = &summary->first_tracks[g_array_index(question->nodes, uint32_t, i)];
        for (guint track = first[0]; track < first[1]; track++)
            add_costs(question, &summary->tracks[track], true, costs);
    }
    for (int power = 62; power >= 0; power--)
        if ((sum += costs[power]) > MOST_DECODED_EVENTS)
            return UINT64_C(2) << power;
    return question->step_ns;
}

/* `outline` may be NULL. */
static void decode(const struct picture *picture, const struct chunk *chunk, Outline *outline,
                   Blips *blips)
{
    const Question *question = picture->question;
    struct stack unused;
    g_auto(ChunkReader) reader;
    summary_open_chunk(picture->summary, chunk, &reader, outline ? &outline->stack : &unused);
    const struct event *event;
    for (size_t count; (count = chunk_read(&reader, &event));) {
        bool is_past = event->time_ns > question->until_ns;
        if (is_past && !chunk->record->notes)
            break;
        for (const struct event *end = event + count; event < end; event++) {
            if (outline && !is_past && (event = outline_add_calls(outline, event, end)) == end)
                break;
            if (!event_is_call(event))
                blips_add_event(blips, picture->summary->trace, chunk->part.thread->node, event);
        }
    }
}

static void add_stored_blips(Blips *blips, const struct chunk *chunk, unsigned level)
{
    FOR_EACH_BLIP (blip, chunk->record, MIN(level, chunk->record->levels - 1U))
        blips_add(blips, blip);
}

/* Spans are noted where they end. */
static void add_later_spans(const Question *question, const struct chunk *chunk,
                            const struct chunk *end, Blips *blips)
{
    for (; chunk < end; chunk++)
        if (chunk->record->earliest_ns <= question->until_ns)
            add_stored_blips(blips, chunk, LEVELS);
}

static void write_blip(GString *json, Labels *labels, const struct blip *blip)
{
    const struct label *lane = labels_get(labels, blip->lane),
                       *name = labels_get(labels, blip->name);
    json_open(json, NULL, '[');
    JSON_NUMBERS(json, blip->start_ns, blip->end_ns, blip->count);
    if (lane->shape == FACT_COUNTER) {
        json_number(json, NULL, blip->lane);
        json_real(json, NULL, blip->least);
        json_real(json, NULL, blip->most);
        json_real(json, NULL, blip->last);
    } else {
        json_text(json, NULL, lane->word);
        json_text(json, NULL, name ? name->name : "");
        json_number(json, NULL, blip->total_ns);
    }
    json_close(json, ']');
}

static void write_blips(struct picture *picture, const Blips *blips, bool of_node, GString *json)
{
    static const char *const keys[] = {
        [FACT_INSTANT] = "marks", [FACT_COUNTER] = "counters", [FACT_SPAN] = "spans"};
    for (enum fact_shape shape = 0; shape < G_N_ELEMENTS(keys); shape++) {
        json_open(json, keys[shape], '[');
        for (guint i = 0; i < blips->all->len; i++) {
            const struct blip *blip = &g_array_index(blips->all, struct blip, i);
            const struct label *lane = labels_get(blips->labels, blip->lane);
            if (lane->shape == shape && lane->is_of_node == of_node &&
                blip->start_ns <= picture->question->until_ns &&
                (blip->end_ns >= picture->question->since_ns || shape == FACT_COUNTER) &&
                g_atomic_int_add(&picture->room, -1) > 0)
                write_blip(json, blips->labels, blip);
        }
        json_close(json, ']');
    }
}

/* At the first chunk, and after damage, the outline does not have the chunk's stack. */
static void take_up_stack(const struct picture *picture, const struct chunk *chunk,
                          Outline *outline)
{
    uint32_t rows = MIN(chunk->record->depth, MOST_ROWS);
    if (MIN(outline->stack.depth, MOST_ROWS) == rows)
        return;
    struct stack stack;
    record_stack(chunk->record, picture->summary->trace, &stack);
    outline_add_cell(outline,
                     &(struct outline_cell){chunk->start_ns, 0, rows, rows, stack.functions});
}

static void draw_track(struct picture *picture, struct wanted_rows wanted, GString *json)
{
    const Question *question = picture->question;
    const Summary *summary = picture->summary;
    const struct track *track = &summary->tracks[wanted.track];
    g_autoptr(Painter) painter = painter_new(question, wanted, &picture->room);
    g_auto(Blips) blips = blips_new(summary->labels, question->step_ns);
    g_autofree Outline *outline = g_new0(Outline, 1);
    outline_begin(outline, question->since_ns + 1, question->step_ns, painter_add_cell, painter);

    const struct chunk *chunk = track_chunk_at(track, question->since_ns);
    for (; chunk < track->end && is_on_screen(question, chunk) && !is_full(picture); chunk++) {
        take_up_stack(picture, chunk, outline);
        unsigned level = level_for(picture, chunk);
        if (level == DECODED) {
            decode(picture, chunk, outline, &blips);
            continue;
        }
        outline_add_stored(outline, record_section(chunk->record, SECTION_CELLS + level),
                           summary->trace->functions->len);
        add_stored_blips(&blips, chunk, level);
    }
    outline_end(outline);
    add_later_spans(question, chunk, track->end, &blips);

    json_number(json, "track", wanted.track);
    json_number(json, "firstRow", wanted.first_row);
    painter_finish(painter, json);
    write_blips(picture, &blips, false, json);
}

static void gather_for_node(struct picture *picture, const struct track *track, GArray *gathered)
{
    const Question *question = picture->question;
    g_auto(Blips) blips = blips_new(picture->summary->labels, question->step_ns);
    /* A counter keeps its value, so each one's last before the picture is wanted too. */
    g_auto(Blips) earlier = blips_new(picture->summary->labels, ANY);
    const struct chunk *chunk = track->chunks;
    for (; chunk < track->end && chunk->start_ns <= question->until_ns; chunk++) {
        if (!chunk->record->has_node_blips || blips.all->len > question->most_pieces)
            continue;
        if (!is_on_screen(question, chunk))
            add_stored_blips(&earlier, chunk, 0);
        else if (level_for(picture, chunk) == DECODED && node_needs_events(chunk))
            decode(picture, chunk, NULL, &blips);
        else
            add_stored_blips(&blips, chunk, level_for(picture, chunk));
    }
    add_later_spans(question, chunk, track->end, &blips);
    g_array_append_vals(gathered, earlier.all->data, earlier.all->len);
    g_array_append_vals(gathered, blips.all->data, blips.all->len);
}

static void draw_node(struct picture *picture, uint32_t node, GString *json)
{
    const Summary *summary = picture->summary;
    g_autoptr(GArray) gathered = g_array_new(false, false, sizeof(struct blip));
    for (guint i = summary->first_tracks[node]; i < summary->first_tracks[node + 1]; i++)
        gather_for_node(picture, &summary->tracks[i], gathered);
    blips_sort(gathered);
    g_auto(Blips) earlier = blips_new(summary->labels, ANY);
    g_auto(Blips) blips = blips_new(summary->labels, picture->question->step_ns);
    for (guint i = 0; i < gathered->len; i++) {
        const struct blip *blip = &g_array_index(gathered, struct blip, i);
        blips_add(blip->end_ns < picture->question->since_ns ? &earlier : &blips, blip);
    }
    g_array_prepend_vals(blips.all, earlier.all->data, earlier.all->len);
    json_number(json, "node", node);
    write_blips(picture, &blips, true, json);
}

static void draw_part(void *context, guint index)
{
    struct picture *picture = context;
    const GArray *tracks = picture->question->tracks, *nodes = picture->question->nodes;
    GString *json = picture->parts[index] = g_string_new("{");
    if (index < tracks->len)
        draw_track(picture, g_array_index(tracks, struct wanted_rows, index), json);
    else
        draw_node(picture, g_array_index(nodes, uint32_t, index - tracks->len), json);
    json_close(json, '}');
}

static void write_parts(GString *json, const char *key, GString **parts, guint count)
{
    json_open(json, key, '[');
    for (guint i = 0; i < count; i++) {
        json_value(json, NULL, parts[i]->str);
        g_string_free(parts[i], true);
    }
    json_close(json, ']');
}

bool answer_picture(Viewer *viewer, const Question *question, GString *json)
{
    if (question->until_ns == ANY || question->step_ns == ANY)
        return false;
    const Summary *summary = viewer_summary(viewer);
    guint tracks = question->tracks->len, nodes = question->nodes->len;
    g_autofree GString **parts = g_new(GString *, tracks + nodes + 1);
    struct picture picture = {summary, question,
                              question->is_exact ? question->step_ns
                                                 : affordable_cell_ns(summary, question),
                              (int)MIN(question->most_pieces, INT_MAX), parts};
    spread(tracks + nodes, draw_part, &picture);

    json_open(json, NULL, '{');
    json_number(json, "since", question->since_ns / question->step_ns * question->step_ns);
    json_number(json, "until", question->until_ns);
    json_number(json, "step", question->step_ns);
    json_number(json, "isRough", picture.widest_cell_ns > question->step_ns);
    write_parts(json, "tracks", parts, tracks);
    write_parts(json, "nodes", parts + tracks, nodes);
    json_close(json, '}');
    return !is_full(&picture);
}
