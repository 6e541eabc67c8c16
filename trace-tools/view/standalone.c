#include "standalone.h"

#include "assets.h"
#include "facts.h"
#include "output/format.h"
#include "traffic.h"

#include <zlib.h>

enum {
    /* Packed, a run or a blip takes no less than this, and the others are given a share. */
    LEAST_PIECE_BYTES = 2,
    BYTES_PER_FACT = 100,
    BYTES_PER_ARROW = 100,
    MOST_PIECES = 8000000, /* what a browser still opens with ease */
    ROOM_FOR_REMARKS = 1024,
};

static void append_base64(GString *to, const void *data, size_t size)
{
    g_autofree char *text = g_base64_encode(data, size);
    g_string_append(to, text);
}

/* In base64, no name can end the element that it stands in. */
static GString *packed_element(const char *id, const GString *json)
{
    uLongf size = compressBound(json->len);
    g_autofree Bytef *packed = g_malloc(size);
    compress2(packed, &size, (const Bytef *)json->str, json->len, 4);
    GString *element = g_string_new(NULL);
    g_string_printf(element, "<script type=\"text/plain\" id=\"%s\">", id);
    append_base64(element, packed, size);
    return g_string_append(element, "</script>\n");
}

/* A module in a data: address has no folder, so each gets a name in an import map. */
static void append_modules(GString *to)
{
    g_autoptr(GString) imports = g_string_new(NULL);
    for (const struct asset *asset = assets; asset->name; asset++) {
        if (!g_str_has_suffix(asset->name, ".js"))
            continue;
        g_autoptr(GString) source = g_string_new(asset->text);
        g_string_replace(source, "from './", "from '", 0);
        g_autoptr(GString) address = g_string_new("data:text/javascript;base64,");
        append_base64(address, source->str, source->len);
        json_text(imports, asset->name, address->str);
    }
    g_string_append_printf(to,
                           "<script type=\"importmap\">{\"imports\":{%s}}</script>\n"
                           "<script type=\"module\">import 'main.js';</script>\n",
                           imports->str);
}

static GString *page_with_code(void)
{
    g_autoptr(GString) code = g_string_new(
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:\">\n");
    g_string_append_printf(code, "<style>\n%s</style>\n", asset_named("style.css")->text);
    append_modules(code);
    GString *page = g_string_new(asset_named("index.html")->text);
    g_string_replace(page,
                     "<link rel=\"stylesheet\" href=\"style.css\">\n"
                     "<script type=\"module\" src=\"main.js\"></script>\n",
                     code->str, 1);
    return page;
}

static void add_element(GString *page, const GString *element)
{
    g_string_insert_len(page, g_strrstr(page->str, "</body>") - page->str, element->str,
                        (gssize)element->len);
}

static void add_json(GString *page, const char *id, const GString *json)
{
    g_autoptr(GString) element = packed_element(id, json);
    add_element(page, element);
}

static void add_answer(GString *page, Viewer *viewer, const char *id, answerer *answer)
{
    g_auto(Question) question = question_new();
    g_autoptr(GString) json = g_string_new(NULL);
    answer(viewer, &question, json);
    add_json(page, id, json);
}

/* Each track gets an equal share of what those before it have left. */
static void add_facts(GString *page, Viewer *viewer, size_t most_facts, GPtrArray *dropped)
{
    const Summary *summary = viewer_summary(viewer);
    g_autoptr(GString) json = g_string_new("[");
    size_t left = most_facts;
    bool all_fit = true;
    for (guint i = 0; i < summary->track_count; i++) {
        size_t share = left / (summary->track_count - i), room = share;
        all_fit &= write_facts_between(json, summary, &summary->tracks[i],
                                       viewer->trace->focus.since_ns, viewer_end_ns(viewer), &room);
        left -= share - room;
    }
    json_close(json, ']');
    add_json(page, "facts-data", json);
    if (!all_fit)
        g_ptr_array_add(dropped,
                        g_strdup_printf("Only %s of the arguments, marks and values have their "
                                        "texts in this page.",
                                        FORMATTED(format_count, most_facts - left)));
}

static Question whole_picture(Viewer *viewer)
{
    const Summary *summary = viewer_summary(viewer);
    Question question = question_new();
    question.since_ns = viewer->trace->focus.since_ns;
    question.until_ns = viewer_end_ns(viewer);
    question.is_exact = true;
    for (uint32_t i = 0; i < summary->track_count; i++) {
        struct wanted_rows wanted = {i, 0, MIN(track_depth(&summary->tracks[i]), MOST_ROWS), true};
        g_array_append_val(question.tracks, wanted);
    }
    for (uint32_t i = 0; i < viewer->trace->nodes->len; i++)
        g_array_append_val(question.nodes, i);
    return question;
}

static void add_messages(GString *page, Viewer *viewer, size_t most_arrows, GPtrArray *dropped)
{
    add_answer(page, viewer, "traffic-data", answer_traffic);
    add_answer(page, viewer, "matrix-data", answer_matrix);
    g_auto(Question) question = whole_picture(viewer);
    question.most_arrows = most_arrows;
    g_autoptr(GString) json = g_string_new(NULL);
    answer_arrows(viewer, &question, json);
    add_json(page, "arrows-data", json);
    if (viewer->traffic->stride > 1 || viewer->traffic->count > most_arrows)
        g_ptr_array_add(dropped, g_strdup_printf("Only a sample of the %s messages have arrows.",
                                                 FORMATTED(format_count, viewer->traffic->count)));
}

static GString *picture_within(Viewer *viewer, const Question *question, size_t room)
{
    g_autoptr(GString) json = g_string_new(NULL);
    if (!answer_picture(viewer, question, json))
        return NULL;
    g_autoptr(GString) element = packed_element("picture-data", json);
    return element->len <= room ? g_steal_pointer(&element) : NULL;
}

/* Bisects on the power of two of a column's time, but a small trace is tried whole at once. */
static GString *finest_picture(Viewer *viewer, size_t room, uint64_t *step_ns)
{
    g_auto(Question) question = whole_picture(viewer);
    question.most_pieces = MIN(room / LEAST_PIECE_BYTES, MOST_PIECES);
    GString *best = NULL;
    int too_fine = -1, fits = (int)g_bit_storage(question.until_ns - question.since_ns);
    int power = trace_count(viewer->trace).events / 2 < question.most_pieces ? 0 : fits * 2 / 3;
    for (; too_fine + 1 < fits; power = (too_fine + fits) / 2) {
        question.step_ns = UINT64_C(1) << power;
        g_autoptr(GString) element = picture_within(viewer, &question, room);
        if (!element) {
            too_fine = power;
            continue;
        }
        if (best)
            g_string_free(best, true);
        best = g_steal_pointer(&element);
        *step_ns = question.step_ns;
        fits = power;
    }
    return best;
}

GString *standalone_page(Viewer *viewer, uint64_t most_bytes, GPtrArray *dropped, GError **error)
{
    g_autoptr(GString) page = page_with_code();
    add_answer(page, viewer, "about-data", answer_about);
    add_answer(page, viewer, "table-data", answer_table);
    add_answer(page, viewer, "flame-data", answer_flame);
    size_t room = most_bytes - MIN(page->len, most_bytes);
    add_messages(page, viewer, room / BYTES_PER_ARROW, dropped);
    add_facts(page, viewer, room / BYTES_PER_FACT, dropped);

    uint64_t step_ns = 1, taken = page->len + ROOM_FOR_REMARKS;
    g_autoptr(GString) picture =
        taken < most_bytes ? finest_picture(viewer, most_bytes - taken, &step_ns) : NULL;
    if (!picture) {
        g_set_error(error, TRACE_ERROR, 0,
                    "a page of %s has no room for the timeline, as all else takes %s; "
                    "raise --max-size",
                    FORMATTED(format_size, most_bytes), FORMATTED(format_size, taken));
        return NULL;
    }
    add_element(page, picture);
    if (step_ns > 1)
        g_ptr_array_add(dropped, g_strdup_printf("To fit in %s, this page has times to %s, and "
                                                 "calls shorter than %s are merged. The table and "
                                                 "flame graph of its whole time have every call.",
                                                 FORMATTED(format_size, most_bytes),
                                                 FORMATTED(format_duration, step_ns),
                                                 FORMATTED(format_duration, 2 * step_ns)));
    g_autoptr(GString) sentences = g_string_new("[");
    FOR_EACH (char, sentence, dropped)
        json_text(sentences, NULL, sentence);
    json_close(sentences, ']');
    add_json(page, "dropped-data", sentences);
    return g_steal_pointer(&page);
}
