#include "viewer.h"

#include "traffic.h"

enum {
    MOST_TRACKS = 1024, /* in one picture */
    MOST_PIECES = 2000000,
    MOST_ARROWS = 1000,
};

Viewer *viewer_new(Trace *trace)
{
    Viewer *viewer = g_new0(Viewer, 1);
    viewer->trace = trace;
    return viewer;
}

void viewer_free(Viewer *viewer)
{
    g_clear_pointer(&viewer->summary, summary_free);
    g_clear_pointer(&viewer->traffic, traffic_free);
    g_free(viewer);
}

const Summary *viewer_summary(Viewer *viewer)
{
    if (g_once_init_enter(&viewer->summary))
        g_once_init_leave(&viewer->summary, summary_new(viewer->trace));
    return viewer->summary;
}

uint64_t viewer_end_ns(const Viewer *viewer)
{
    const struct focus *focus = &viewer->trace->focus;
    return MAX(MIN(focus->until_ns, trace_duration_ns(viewer->trace)), focus->since_ns + 1);
}

struct focus viewer_narrow_focus(Viewer *viewer, const Question *question)
{
    struct focus *focus = &viewer->trace->focus, before = *focus;
    focus->since_ns = MAX(focus->since_ns, question->since_ns);
    focus->until_ns = MAX(MIN(focus->until_ns, question->until_ns), focus->since_ns);
    return before;
}

Question question_new(void)
{
    return (Question){.until_ns = ANY,
                      .step_ns = ANY,
                      .track = ANY,
                      .row = ANY,
                      .function = ANY,
                      .most_pieces = MOST_PIECES,
                      .most_arrows = MOST_ARROWS,
                      .tracks = g_array_new(false, false, sizeof(struct wanted_rows)),
                      .nodes = g_array_new(false, false, sizeof(uint32_t))};
}

void question_clear(Question *question)
{
    g_free(question->text);
    g_array_unref(question->tracks);
    g_array_unref(question->nodes);
}

static bool read_below(const char *text, uint64_t limit, uint64_t *number)
{
    return g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT64, number, NULL) && *number < limit;
}

/* TRACK-FIRST_ROW-ROWS */
static bool read_track(Question *question, const Summary *summary, const char *text)
{
    g_auto(GStrv) fields = g_strsplit(text, "-", 3);
    uint64_t track, first_row, rows;
    if (g_strv_length(fields) != 3 || !read_below(fields[0], summary->track_count, &track) ||
        !read_below(fields[1], MOST_ROWS, &first_row) ||
        !read_below(fields[2], MOST_ROWS - first_row + 1, &rows))
        return false;
    struct wanted_rows wanted = {track, first_row, rows, !rows};
    g_array_append_val(question->tracks, wanted);
    return true;
}

static bool read_node(Question *question, const Summary *summary, const char *text)
{
    uint64_t node;
    if (!read_below(text, summary->trace->nodes->len, &node))
        return false;
    g_array_append_vals(question->nodes, &(uint32_t){node}, 1);
    return true;
}

static bool read_list(Question *question, const Summary *summary, const char *text,
                      bool (*read_item)(Question *, const Summary *, const char *))
{
    g_auto(GStrv) items = g_strsplit(text ? text : "", ".", MOST_TRACKS);
    for (char **item = items; *item; item++)
        if (!read_item(question, summary, *item))
            return false;
    return true;
}

bool question_parse(Question *question, const Summary *summary, const char *query)
{
    g_autoptr(GHashTable) given = g_uri_parse_params(query, -1, "&", G_URI_PARAMS_WWW_FORM, NULL);
    if (!given)
        return false;
    const struct {
        const char *name;
        uint64_t *number, limit;
    } numbers[] = {
        {"since", &question->since_ns, ANY},
        {"until", &question->until_ns, ANY},
        {"step", &question->step_ns, ANY},
        {"track", &question->track, summary->track_count},
        {"row", &question->row, UINT32_MAX},
        {"function", &question->function, summary->trace->functions->len},
        {"backwards", &question->is_backwards, 2},
        {"exact", &question->is_exact, 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        const char *text = g_hash_table_lookup(given, numbers[i].name);
        if (text && !read_below(text, numbers[i].limit, numbers[i].number))
            return false;
    }
    question->text = g_strdup(g_hash_table_lookup(given, "text"));
    return question->since_ns <= question->until_ns && question->step_ns &&
           read_list(question, summary, g_hash_table_lookup(given, "tracks"), read_track) &&
           read_list(question, summary, g_hash_table_lookup(given, "nodes"), read_node);
}
