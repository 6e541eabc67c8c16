/*
 * Perfetto's protobuf: a packet sequence for each thread, with interned names and time deltas, all
 * in compressed packets.
 */
#include "deflater.h"
#include "protobuf.h"
#include "timeline.h"

/* Field numbers and values from perfetto_trace.proto. */
/* clang-format off */
enum {
    TRACE_PACKET = 1,
    PACKET_SNAPSHOT = 6, PACKET_TIME = 8, PACKET_SEQUENCE = 10, PACKET_EVENT = 11,
    PACKET_INTERNED = 12, PACKET_FLAGS = 13, PACKET_COMPRESSED = 50, PACKET_CLOCK = 58,
    PACKET_DEFAULTS = 59, PACKET_TRACK = 60,
    FLAG_STATE_CLEARED = 1, FLAG_USES_STATE = 2,
    TRACK_UUID = 1, TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4, TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    PROCESS_PID = 1, PROCESS_NAME = 6, PROCESS_LABEL = 8,
    THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5,
    DEFAULTS_EVENT = 11, DEFAULTS_CLOCK = 58,
    SNAPSHOT_CLOCK = 1, CLOCK_ID = 1, CLOCK_TIME = 2, CLOCK_INCREMENTAL = 3,
    BOOT_CLOCK = 6, SEQUENCE_CLOCK = 64,
    EVENT_CATEGORY_ID = 3, EVENT_ANNOTATION = 4, EVENT_TYPE = 9, EVENT_NAME_ID = 10,
    EVENT_TRACK = 11, EVENT_CATEGORY = 22, EVENT_NAME = 23, EVENT_WHOLE_VALUE = 30,
    EVENT_LOCATION_ID = 34, EVENT_REAL_VALUE = 44, EVENT_FLOW = 47, EVENT_FLOW_END = 48,
    SLICE_BEGIN = 1, SLICE_END = 2, INSTANT = 3, COUNTER = 4,
    ANNOTATION_BOOL = 2, ANNOTATION_UNSIGNED = 3, ANNOTATION_SIGNED = 4, ANNOTATION_REAL = 5,
    ANNOTATION_TEXT = 6, ANNOTATION_NAME = 10,
    INTERNED_CATEGORY = 1, INTERNED_NAME = 2, INTERNED_LOCATION = 4,
    ENTRY_ID = 1, ENTRY_TEXT = 2, LOCATION_FILE = 2, LOCATION_LINE = 4,
};
/* clang-format on */

enum {
    LONGEST_CALL_PACKET = 64
};

struct interned {
    uint32_t sequence; /* the last that has the function's name */
    uint32_t category; /* its id, or 0 */
};

/* Slices of one track must nest, so spans that overlap go on different ones. */
struct lane {
    uint64_t uuid;
    uint64_t end_ns;
};

struct writer {
    Trace *trace;
    const GPtrArray *remarks;
    Deflater deflater;
    GString *packet;
    uint64_t last_uuid, process_uuid, thread_uuid;
    uint32_t sequence;
    uint64_t time_ns;
    struct interned *interned; /* for each function */
    GHashTable *counters;      /* the present node's tracks, by name */
    GArray *lanes;             /* the present thread's, by end */
    GString *flows;            /* fields for the next call that opens or closes */
};

static void write_compressed(void *output, const uint8_t *chunk, size_t size)
{
    g_autoptr(GString) framed = g_string_sized_new(size + 2 * INSTR_MAX_VARINT);
    PROTO_INNER (framed, TRACE_PACKET)
        PROTO_INNER (framed, PACKET_COMPRESSED)
            g_string_append_len(framed, (const char *)chunk, (gssize)size);
    output_bytes(output, framed->str, framed->len);
}

/* Writes and empties writer->packet. */
static void write_packet(struct writer *writer)
{
    GString *packet = writer->packet;
    uint8_t *to = deflater_reserve(&writer->deflater, packet->len + 1 + INSTR_MAX_VARINT);
    *to++ = TRACE_PACKET << 3 | WIRE_BYTES;
    writer->deflater.next = mempcpy(instr_put_varint(to, packet->len), packet->str, packet->len);
    g_string_truncate(packet, 0);
}

static void write_in_sequence(struct writer *writer, unsigned flags)
{
    proto_number(writer->packet, PACKET_SEQUENCE, writer->sequence);
    proto_number(writer->packet, PACKET_FLAGS, flags);
    write_packet(writer);
}

static void begin_process(void *context, const struct track *process)
{
    struct writer *writer = context;
    GString *packet = writer->packet;
    PROTO_INNER (packet, PACKET_TRACK) {
        proto_number(packet, TRACK_UUID, writer->process_uuid = ++writer->last_uuid);
        PROTO_INNER (packet, TRACK_PROCESS) {
            proto_number(packet, PROCESS_PID, process->pid);
            proto_text(packet, PROCESS_NAME, process->name);
            FOR_EACH (char, remark, writer->remarks)
                proto_text(packet, PROCESS_LABEL, remark);
        }
    }
    write_packet(writer);
    g_hash_table_remove_all(writer->counters);
}

static void add_clock_at_zero(GString *snapshot, unsigned id)
{
    PROTO_INNER (snapshot, SNAPSHOT_CLOCK) {
        proto_number(snapshot, CLOCK_ID, id);
        proto_number(snapshot, CLOCK_TIME, 0);
        proto_number(snapshot, CLOCK_INCREMENTAL, id == SEQUENCE_CLOCK);
    }
}

static void begin_thread(void *context, const struct track *thread)
{
    struct writer *writer = context;
    GString *packet = writer->packet;
    PROTO_INNER (packet, PACKET_TRACK) {
        proto_number(packet, TRACK_UUID, writer->thread_uuid = ++writer->last_uuid);
        PROTO_INNER (packet, TRACK_THREAD) {
            proto_number(packet, THREAD_PID, thread->pid);
            proto_number(packet, THREAD_TID, thread->tid);
            proto_text(packet, THREAD_NAME, thread->name);
        }
    }
    write_packet(writer);

    PROTO_INNER (packet, PACKET_DEFAULTS) {
        proto_number(packet, DEFAULTS_CLOCK, SEQUENCE_CLOCK);
        PROTO_INNER (packet, DEFAULTS_EVENT)
            proto_number(packet, EVENT_TRACK, writer->thread_uuid);
    }
    PROTO_INNER (packet, PACKET_SNAPSHOT) {
        add_clock_at_zero(packet, BOOT_CLOCK);
        add_clock_at_zero(packet, SEQUENCE_CLOCK);
    }
    writer->sequence++;
    write_in_sequence(writer, FLAG_STATE_CLEARED);
    writer->time_ns = 0;
    g_array_set_size(writer->lanes, 0);
    g_string_truncate(writer->flows, 0);
}

/* For both a function's name and its place. Ids start at 1. */
static uint64_t interned_id(uint32_t function)
{
    return (uint64_t)function + 1;
}

static void add_entry(GString *interned, unsigned field, uint64_t id, const char *text)
{
    PROTO_INNER (interned, field) {
        proto_number(interned, ENTRY_ID, id);
        proto_text(interned, ENTRY_TEXT, text);
    }
}

static void intern(struct writer *writer, uint32_t number)
{
    const struct function *function = trace_function(writer->trace, number);
    const char *category = slice_category(function);
    GString *packet = writer->packet;
    PROTO_INNER (packet, PACKET_INTERNED) {
        if (category)
            add_entry(packet, INTERNED_CATEGORY, function->kind, category);
        add_entry(packet, INTERNED_NAME, interned_id(number), function->name);
        PROTO_INNER (packet, INTERNED_LOCATION) {
            proto_number(packet, ENTRY_ID, interned_id(number));
            proto_text(packet, LOCATION_FILE, function->file);
            proto_number(packet, LOCATION_LINE, function->line);
        }
    }
    write_in_sequence(writer, FLAG_USES_STATE);
    writer->interned[number] = (struct interned){writer->sequence, category ? function->kind : 0};
}

static uint64_t step_to(struct writer *writer, uint64_t time_ns)
{
    uint64_t step_ns = time_ns - writer->time_ns;
    writer->time_ns = time_ns;
    return step_ns;
}

/* `uuid` is 0 for the thread's own track. The event's other fields go into writer->packet. */
static size_t begin_event(struct writer *writer, unsigned type, uint64_t time_ns, uint64_t uuid)
{
    GString *packet = writer->packet;
    bool is_past = time_ns < writer->time_ns;
    if (is_past)
        proto_number(packet, PACKET_CLOCK, BOOT_CLOCK);
    proto_number(packet, PACKET_TIME, is_past ? time_ns : step_to(writer, time_ns));
    size_t begun = proto_begin(packet, PACKET_EVENT);
    proto_number(packet, EVENT_TYPE, type);
    if (uuid)
        proto_number(packet, EVENT_TRACK, uuid);
    return begun;
}

static void add_flows(struct writer *writer)
{
    g_string_append_len(writer->packet, writer->flows->str, (gssize)writer->flows->len);
    g_string_truncate(writer->flows, 0);
}

static void end_event(struct writer *writer, size_t begun)
{
    proto_end(writer->packet, begun);
    write_in_sequence(writer, FLAG_USES_STATE);
}

static void write_call_with_flows(struct writer *writer, const struct event *event)
{
    size_t begun = begin_event(writer, SLICE_END - event_opens(event), event->time_ns, 0);
    add_flows(writer);
    if (event_opens(event))
        proto_number(writer->packet, EVENT_NAME_ID, interned_id(event->function));
    end_event(writer, begun);
}

static void write_calls(void *context, const struct event *events, size_t count)
{
    struct writer *writer = context;
    for (const struct event *event = events; event < events + count; event++) {
        const struct interned *interned = &writer->interned[event->function];
        if (G_UNLIKELY(interned->sequence != writer->sequence))
            intern(writer, event->function);
        if (G_UNLIKELY(writer->flows->len)) {
            write_call_with_flows(writer, event);
            continue;
        }
        uint8_t *packet = proto_begin_short(
            deflater_reserve(&writer->deflater, LONGEST_CALL_PACKET), TRACE_PACKET);
        uint8_t *to = proto_put_number(packet, PACKET_TIME, step_to(writer, event->time_ns));
        to = proto_put_number(to, PACKET_SEQUENCE, writer->sequence);
        to = proto_put_number(to, PACKET_FLAGS, FLAG_USES_STATE);
        uint8_t *track_event = proto_begin_short(to, PACKET_EVENT);
        to = proto_put_number(track_event, EVENT_TYPE, SLICE_END - event_opens(event));
        if (event_opens(event)) {
            to = proto_put_number(to, EVENT_NAME_ID, interned_id(event->function));
            to = proto_put_number(to, EVENT_LOCATION_ID, interned_id(event->function));
            if (interned->category)
                to = proto_put_number(to, EVENT_CATEGORY_ID, interned->category);
        }
        proto_end_short(track_event, to);
        proto_end_short(packet, to);
        writer->deflater.next = to;
    }
}

static void add_annotation(GString *event, const char *name, const struct fact *fact)
{
    PROTO_INNER (event, EVENT_ANNOTATION) {
        proto_text(event, ANNOTATION_NAME, name);
        if (fact->text)
            proto_text(event, ANNOTATION_TEXT, fact->text);
        else if (fact->number.type == NUMBER_NONE)
            proto_number(event, ANNOTATION_BOOL, true);
        else if (fact->number.type == NUMBER_REAL)
            proto_real(event, ANNOTATION_REAL, fact->number.as_real);
        else
            proto_number(
                event, fact->number.type == NUMBER_SIGNED ? ANNOTATION_SIGNED : ANNOTATION_UNSIGNED,
                fact->number.as_unsigned);
    }
}

static void write_end(void *context, const struct event *end, const struct fact *arguments,
                      size_t count)
{
    struct writer *writer = context;
    size_t begun = begin_event(writer, SLICE_END, end->time_ns, 0);
    add_flows(writer);
    for (size_t i = 0; i < count; i++)
        add_annotation(writer->packet, arguments[i].name, &arguments[i]);
    end_event(writer, begun);
}

static void write_named(struct writer *writer, unsigned type, uint64_t time_ns, uint64_t uuid,
                        const struct fact *fact)
{
    size_t begun = begin_event(writer, type, time_ns, uuid);
    proto_text(writer->packet, EVENT_NAME, fact->name);
    proto_text(writer->packet, EVENT_CATEGORY, fact->word);
    if (fact->text || fact->number.type)
        add_annotation(writer->packet, "value", fact);
    end_event(writer, begun);
}

static void write_tracer_work(void *context, const struct event *work)
{
    if (work->kind != EVENT_FLUSH)
        return;
    const struct fact flush = {.word = TRACER_CATEGORY, .name = FLUSH_SLICE};
    write_named(context, SLICE_BEGIN, work->time_ns, 0, &flush);
    end_event(context, begin_event(context, SLICE_END, work->time_ns + work->duration_ns, 0));
}

static uint64_t add_track(struct writer *writer, uint64_t parent, const char *name, bool is_counter)
{
    GString *packet = writer->packet;
    PROTO_INNER (packet, PACKET_TRACK) {
        proto_number(packet, TRACK_UUID, ++writer->last_uuid);
        proto_number(packet, TRACK_PARENT, parent);
        proto_text(packet, TRACK_NAME, name);
        if (is_counter)
            proto_end(packet, proto_begin(packet, TRACK_COUNTER));
    }
    write_packet(writer);
    return writer->last_uuid;
}

static void write_counter(struct writer *writer, uint64_t time_ns, const struct fact *fact)
{
    uint64_t uuid = GPOINTER_TO_SIZE(g_hash_table_lookup(writer->counters, fact->name));
    if (!uuid) {
        uuid = add_track(writer, writer->process_uuid, fact->name, true);
        g_hash_table_insert(writer->counters, g_strdup(fact->name), GSIZE_TO_POINTER(uuid));
    }
    size_t begun = begin_event(writer, COUNTER, time_ns, uuid);
    struct fact_number number = fact->number;
    if (number.type == NUMBER_REAL)
        proto_real(writer->packet, EVENT_REAL_VALUE, number.as_real);
    else if (number.type == NUMBER_UNSIGNED && number.as_unsigned > INT64_MAX)
        proto_real(writer->packet, EVENT_REAL_VALUE, (double)number.as_unsigned);
    else
        proto_number(writer->packet, EVENT_WHOLE_VALUE, number.as_unsigned);
    end_event(writer, begun);
}

/* Spans come in order of their ends. The lane that fell free last keeps the lanes fewest. */
static uint64_t take_lane(struct writer *writer, uint64_t start_ns, uint64_t end_ns)
{
    GArray *lanes = writer->lanes;
    guint free_lanes = 0;
    for (guint high = lanes->len; free_lanes < high;) {
        guint middle = free_lanes + (high - free_lanes) / 2;
        if (g_array_index(lanes, struct lane, middle).end_ns <= start_ns)
            free_lanes = middle + 1;
        else
            high = middle;
    }
    struct lane lane = {.end_ns = end_ns};
    if (free_lanes) {
        lane.uuid = g_array_index(lanes, struct lane, free_lanes - 1).uuid;
        g_array_remove_index(lanes, free_lanes - 1);
    } else {
        lane.uuid = add_track(writer, writer->thread_uuid, "spans", false);
    }
    g_array_append_val(lanes, lane);
    return lane.uuid;
}

static void write_span(struct writer *writer, uint64_t end_ns, const struct fact *fact)
{
    uint64_t start_ns = end_ns - fact->duration_ns, uuid = take_lane(writer, start_ns, end_ns);
    write_named(writer, SLICE_BEGIN, start_ns, uuid, fact);
    end_event(writer, begin_event(writer, SLICE_END, end_ns, uuid));
}

static void write_fact(void *context, uint64_t time_ns, const struct fact *fact)
{
    switch (fact->shape) {
    case FACT_COUNTER:
        return write_counter(context, time_ns, fact);
    case FACT_SPAN:
        return write_span(context, time_ns, fact);
    default:
        return write_named(context, INSTANT, time_ns, 0, fact);
    }
}

/* A tail goes on its call's beginning and a head on the end, which keeps them in order of time. */
static void write_arrow(void *context, uint64_t time_ns, uint64_t id, bool is_tail)
{
    (void)time_ns;
    proto_fixed(((struct writer *)context)->flows, is_tail ? EVENT_FLOW : EVENT_FLOW_END, id);
}

void export_perfetto(struct conversion *conversion)
{
    static const struct timeline_writer steps = {.begin_process = begin_process,
                                                 .begin_thread = begin_thread,
                                                 .write_calls = write_calls,
                                                 .write_tracer_work = write_tracer_work,
                                                 .write_fact = write_fact,
                                                 .write_end = write_end,
                                                 .write_arrow = write_arrow,
                                                 .has_tails_before_calls = true};
    Trace *trace = conversion->trace;
    g_autofree struct interned *interned = g_new0(struct interned, trace->functions->len);
    g_autoptr(GString) packet = g_string_new(NULL);
    g_autoptr(GString) flows = g_string_new(NULL);
    g_autoptr(GHashTable) counters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) lanes = g_array_new(false, false, sizeof(struct lane));
    struct writer writer = {.trace = trace,
                            .remarks = conversion->remarks,
                            .deflater = deflater_begin(write_compressed, conversion->output),
                            .packet = packet,
                            .interned = interned,
                            .counters = counters,
                            .lanes = lanes,
                            .flows = flows};
    timeline_write(conversion, &steps, &writer);
    deflater_end(&writer.deflater);
}
