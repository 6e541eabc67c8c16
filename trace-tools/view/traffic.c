/* Messages: as arrows on the timeline, and as a matrix for a range. */
#include "traffic.h"

#include "viewer.h"
#include "waits/messages.h"

enum {
    MOST_KEPT = 2000000
};

/* Whether to keep it as one of `stride`, a power of two. A plain count would beat with the ranks.
 */
static bool is_kept(const struct arrow *arrow, uint64_t stride)
{
    return ((arrow->sent_ns + arrow->from_track) * UINT64_C(0x9E3779B97F4A7C15) >> 24 &
            (stride - 1)) == 0;
}

struct gathering {
    struct traffic *traffic;
    const Trace *trace;
    const CallPaths *paths;
    GHashTable *tracks; /* by thread */
};

static void thin_out(struct traffic *traffic)
{
    struct arrow *arrows = (struct arrow *)(void *)traffic->arrows->data;
    guint kept = 0;
    traffic->stride *= 2;
    for (guint i = 0; i < traffic->arrows->len; i++)
        if (is_kept(&arrows[i], traffic->stride))
            arrows[kept++] = arrows[i];
    g_array_set_size(traffic->arrows, kept);
}

static uint16_t row_of(const CallPaths *paths, const struct message_end *end)
{
    uint32_t level = call_paths_find(paths, end->call.path)->level;
    return CLAMP(level, 1, MOST_ROWS) - 1;
}

static void add_arrow(void *context, const struct message *message)
{
    const struct gathering *gathering = context;
    struct traffic *traffic = gathering->traffic;
    if (!message_end_is_in_focus(gathering->trace, gathering->paths, &message->from) ||
        !message_end_is_in_focus(gathering->trace, gathering->paths, &message->to))
        return;
    struct arrow arrow = {
        message->from.time_ns,
        message->to.time_ns,
        message->bytes,
        GPOINTER_TO_UINT(g_hash_table_lookup(gathering->tracks, message->from.thread)),
        GPOINTER_TO_UINT(g_hash_table_lookup(gathering->tracks, message->to.thread)),
        row_of(gathering->paths, &message->from),
        row_of(gathering->paths, &message->to),
        message->tag};
    traffic->count++;
    if (is_kept(&arrow, traffic->stride) && traffic->arrows->len < MOST_KEPT &&
        g_array_append_val(traffic->arrows, arrow)->len == MOST_KEPT)
        thin_out(traffic);
}

static struct traffic *traffic_new(const Summary *summary)
{
    struct traffic *traffic = g_new(struct traffic, 1);
    *traffic = (struct traffic){g_array_new(false, false, sizeof(struct arrow)), .stride = 1};
    g_autoptr(GHashTable) tracks = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < summary->track_count; i++)
        g_hash_table_insert(tracks, (void *)summary->tracks[i].thread, GUINT_TO_POINTER(i));
    Trace *trace = summary->trace;
    g_autoptr(Ranks) ranks = ranks_new(trace);
    g_autoptr(CallPaths) paths = call_paths_new(trace);
    if (trace->note_groups & MESSAGE_NOTE_GROUPS)
        messages_read_all(trace, ranks, paths, add_arrow,
                          &(struct gathering){traffic, trace, paths, tracks});
    return traffic;
}

void traffic_free(struct traffic *traffic)
{
    g_array_unref(traffic->arrows);
    g_free(traffic);
}

bool answer_traffic(Viewer *viewer, const Question *question, GString *json)
{
    (void)question;
    if (!viewer->traffic)
        g_atomic_pointer_set(&viewer->traffic, traffic_new(viewer_summary(viewer)));
    json_number(json, NULL, viewer->traffic->count);
    return true;
}

static bool is_asked_for(const Question *question, const bool *is_shown, const struct arrow *arrow)
{
    return MIN(arrow->sent_ns, arrow->received_ns) <= question->until_ns &&
           MAX(arrow->sent_ns, arrow->received_ns) >= question->since_ns &&
           (is_shown[arrow->from_track] || is_shown[arrow->to_track]);
}

/* Those with an end on one of the nodes. `traffic` must have been asked for first. */
bool answer_arrows(Viewer *viewer, const Question *question, GString *json)
{
    const struct traffic *traffic = g_atomic_pointer_get(&viewer->traffic);
    if (!traffic)
        return false;
    const Summary *summary = viewer_summary(viewer);
    g_autofree bool *is_shown = g_new0(bool, summary->track_count);
    for (guint i = 0; i < question->nodes->len; i++) {
        const guint *first = &summary->first_tracks[g_array_index(question->nodes, uint32_t, i)];
        for (guint track = first[0]; track < first[1]; track++)
            is_shown[track] = true;
    }
    const struct arrow *arrows = (const struct arrow *)(void *)traffic->arrows->data;
    uint64_t count = 0, stride = traffic->stride;
    for (guint i = 0; i < traffic->arrows->len; i++)
        count += is_asked_for(question, is_shown, &arrows[i]);
    for (; count > question->most_arrows; count /= 2)
        stride *= 2;

    json_open(json, NULL, '{');
    json_number(json, "stride", stride);
    json_open(json, "arrows", '[');
    for (guint i = 0; i < traffic->arrows->len; i++) {
        const struct arrow *arrow = &arrows[i];
        if (!is_asked_for(question, is_shown, arrow) || !is_kept(arrow, stride))
            continue;
        json_open(json, NULL, '[');
        JSON_NUMBERS(json, arrow->from_track, arrow->sent_ns, arrow->to_track, arrow->received_ns,
                     arrow->bytes);
        json_real(json, NULL, arrow->tag);
        JSON_NUMBERS(json, arrow->from_row, arrow->to_row);
        json_close(json, ']');
    }
    json_close(json, ']');
    json_close(json, '}');
    return true;
}

struct flow {
    uint32_t from, to; /* together its key */
    uint64_t messages, bytes;
};

static guint flow_hash(const void *key)
{
    const struct flow *flow = key;
    return flow->from * 65599 + flow->to;
}

static void add_to_flow(void *flows, const struct message *message)
{
    struct flow empty = {message->from.node, message->to.node, 0, 0};
    struct flow *flow = g_hash_table_lookup(flows, &empty);
    if (!flow)
        g_hash_table_add(flows, flow = g_memdup2(&empty, sizeof empty));
    flow->messages++;
    flow->bytes += message->bytes;
}

static void write_flow(void *key, void *unused, void *json)
{
    (void)unused;
    const struct flow *flow = key;
    json_open(json, NULL, '[');
    JSON_NUMBERS(json, flow->from, flow->to, flow->messages, flow->bytes);
    json_close(json, ']');
}

bool answer_matrix(Viewer *viewer, const Question *question, GString *json)
{
    g_autoptr(GHashTable) flows = g_hash_table_new_full(flow_hash, g_int64_equal, g_free, NULL);
    struct focus before = viewer_narrow_focus(viewer, question);
    messages_read(viewer->trace, add_to_flow, flows);
    viewer->trace->focus = before;
    json_open(json, NULL, '{');
    json_open(json, "flows", '[');
    g_hash_table_foreach(flows, write_flow, json);
    json_close(json, ']');
    json_close(json, '}');
    return true;
}
