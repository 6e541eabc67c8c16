/* Perfetto's protobuf: a packet sequence for each thread, with interned names and time deltas. */
#include "exporters.h"
#include "protobuf.h"
#include "tracks.h"

/* Field numbers and values from perfetto_trace.proto. */
/* clang-format off */
enum {
    TRACE_PACKET = 1,
    PACKET_SNAPSHOT = 6, PACKET_TIME = 8, PACKET_SEQUENCE = 10, PACKET_EVENT = 11,
    PACKET_INTERNED = 12, PACKET_FLAGS = 13, PACKET_DEFAULTS = 59, PACKET_TRACK = 60,
    FLAG_STATE_CLEARED = 1, FLAG_USES_STATE = 2,
    TRACK_UUID = 1, TRACK_PROCESS = 3, TRACK_THREAD = 4,
    PROCESS_PID = 1, PROCESS_NAME = 6,
    THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5,
    DEFAULTS_EVENT = 11, DEFAULTS_CLOCK = 58,
    SNAPSHOT_CLOCK = 1, CLOCK_ID = 1, CLOCK_TIME = 2, CLOCK_INCREMENTAL = 3,
    BOOT_CLOCK = 6, SEQUENCE_CLOCK = 64,
    EVENT_ANNOTATION = 4, EVENT_TYPE = 9, EVENT_NAME_ID = 10, EVENT_TRACK = 11,
    EVENT_CATEGORY = 22, EVENT_NAME = 23, EVENT_LOCATION_ID = 34,
    SLICE_BEGIN = 1, SLICE_END = 2,
    ANNOTATION_BOOL = 2, ANNOTATION_NAME = 10,
    INTERNED_NAME = 2, INTERNED_LOCATION = 4,
    ENTRY_ID = 1, ENTRY_TEXT = 2, LOCATION_FILE = 2, LOCATION_LINE = 4,
};
/* clang-format on */

struct writer {
    Trace *trace;
    Output *output;
    uint32_t sequence; /* also the uuid of the present track */
    uint64_t time_ns;
    uint32_t *interned_in; /* for each function, the last sequence that has its name */
};

static void write_packet(struct writer *writer, GByteArray *packet)
{
    g_autoptr(GByteArray) framed = proto_message(NULL, TRACE_PACKET, packet);
    output_bytes(writer->output, framed->data, framed->len);
}

static void write_track(struct writer *writer, unsigned field, GByteArray *description)
{
    GByteArray *track = proto_number(NULL, TRACK_UUID, ++writer->sequence);
    write_packet(writer,
                 proto_message(NULL, PACKET_TRACK, proto_message(track, field, description)));
}

static void write_in_sequence(struct writer *writer, GByteArray *packet, unsigned flags)
{
    proto_number(packet, PACKET_SEQUENCE, writer->sequence);
    write_packet(writer, proto_number(packet, PACKET_FLAGS, flags));
}

static void begin_process(void *context, const struct track *process)
{
    GByteArray *description = proto_number(NULL, PROCESS_PID, process->pid);
    write_track(context, TRACK_PROCESS, proto_text(description, PROCESS_NAME, process->name));
}

static GByteArray *clock_at_zero(unsigned id)
{
    GByteArray *clock = proto_number(proto_number(NULL, CLOCK_ID, id), CLOCK_TIME, 0);
    return proto_number(clock, CLOCK_INCREMENTAL, id == SEQUENCE_CLOCK);
}

static void begin_thread(void *context, const struct track *thread)
{
    struct writer *writer = context;
    GByteArray *description = proto_number(NULL, THREAD_PID, thread->pid);
    proto_text(proto_number(description, THREAD_TID, thread->tid), THREAD_NAME, thread->name);
    write_track(writer, TRACK_THREAD, description);

    GByteArray *defaults = proto_number(NULL, DEFAULTS_CLOCK, SEQUENCE_CLOCK);
    proto_message(defaults, DEFAULTS_EVENT, proto_number(NULL, EVENT_TRACK, writer->sequence));
    GByteArray *snapshot = proto_message(NULL, SNAPSHOT_CLOCK, clock_at_zero(BOOT_CLOCK));
    proto_message(snapshot, SNAPSHOT_CLOCK, clock_at_zero(SEQUENCE_CLOCK));
    GByteArray *packet = proto_message(NULL, PACKET_DEFAULTS, defaults);
    write_in_sequence(writer, proto_message(packet, PACKET_SNAPSHOT, snapshot), FLAG_STATE_CLEARED);
    writer->time_ns = 0;
}

/* For both a function's name and its place. Ids start at 1. */
static uint64_t interned_id(uint32_t function)
{
    return (uint64_t)function + 1;
}

static void intern(struct writer *writer, uint32_t number)
{
    const struct function *function = trace_function(writer->trace, number);
    GByteArray *name =
        proto_text(proto_number(NULL, ENTRY_ID, interned_id(number)), ENTRY_TEXT, function->name);
    GByteArray *place = proto_number(NULL, ENTRY_ID, interned_id(number));
    proto_number(proto_text(place, LOCATION_FILE, function->file), LOCATION_LINE, function->line);
    GByteArray *interned = proto_message(NULL, INTERNED_NAME, name);
    proto_message(interned, INTERNED_LOCATION, place);
    write_in_sequence(writer, proto_message(NULL, PACKET_INTERNED, interned), FLAG_USES_STATE);
    writer->interned_in[number] = writer->sequence;
}

static uint64_t step_to(struct writer *writer, uint64_t time_ns)
{
    uint64_t step_ns = time_ns - writer->time_ns;
    writer->time_ns = time_ns;
    return step_ns;
}

static void write_rare_event(struct writer *writer, uint64_t time_ns, GByteArray *event)
{
    GByteArray *packet = proto_number(NULL, PACKET_TIME, step_to(writer, time_ns));
    write_in_sequence(writer, proto_message(packet, PACKET_EVENT, event), FLAG_USES_STATE);
}

static void write_flush(struct writer *writer, const struct event *flush)
{
    GByteArray *begin = proto_number(NULL, EVENT_TYPE, SLICE_BEGIN);
    proto_text(proto_text(begin, EVENT_NAME, FLUSH_SLICE), EVENT_CATEGORY, FLUSH_CATEGORY);
    write_rare_event(writer, flush->time_ns, begin);
    write_rare_event(writer, flush->time_ns + flush->duration_ns,
                     proto_number(NULL, EVENT_TYPE, SLICE_END));
}

static void write_flagged_end(struct writer *writer, const struct event *event)
{
    GByteArray *flag = proto_text(NULL, ANNOTATION_NAME, closing_flag(event));
    GByteArray *end = proto_number(NULL, EVENT_TYPE, SLICE_END);
    proto_message(end, EVENT_ANNOTATION, proto_number(flag, ANNOTATION_BOOL, true));
    write_rare_event(writer, event->time_ns, end);
}

static void write_call_event(struct writer *writer, const struct event *event)
{
    bool opens = event_opens(event);
    if (G_UNLIKELY(writer->interned_in[event->function] != writer->sequence))
        intern(writer, event->function);
    uint8_t *packet = proto_begin_short((uint8_t *)output_reserve(writer->output), TRACE_PACKET);
    uint8_t *to = proto_put_number(packet, PACKET_TIME, step_to(writer, event->time_ns));
    to = proto_put_number(to, PACKET_SEQUENCE, writer->sequence);
    to = proto_put_number(to, PACKET_FLAGS, FLAG_USES_STATE);
    uint8_t *track_event = proto_begin_short(to, PACKET_EVENT);
    to = proto_put_number(track_event, EVENT_TYPE, opens ? SLICE_BEGIN : SLICE_END);
    if (opens) {
        to = proto_put_number(to, EVENT_NAME_ID, interned_id(event->function));
        to = proto_put_number(to, EVENT_LOCATION_ID, interned_id(event->function));
    }
    proto_end_short(track_event, to);
    proto_end_short(packet, to);
    writer->output->next = (char *)to;
}

static void write_events(void *context, const struct event *events, size_t count)
{
    for (const struct event *event = events; event < events + count; event++) {
        if (event->kind == EVENT_FLUSH)
            write_flush(context, event);
        else if (G_UNLIKELY(event->kind > EVENT_ENTER) && closing_flag(event))
            write_flagged_end(context, event);
        else if (!!event_is_call(event))
            write_call_event(context, event);
    }
}

void export_perfetto(Trace *trace, Output *output)
{
    static const struct timeline_writer steps = {begin_process, begin_thread, write_events};

    g_autofree uint32_t *interned_in = g_new0(uint32_t, trace->functions->len);
    struct writer writer = {.trace = trace, .output = output, .interned_in = interned_in};
    timeline_write(trace, output, &steps, &writer);
}
