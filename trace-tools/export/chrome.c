/*
 * Chrome's trace-event JSON. Calls are B and E events in the order of time, which every reader
 * nests alike, and an E repeats the name, without which speedscope ignores it.
 */
#include "output/format.h"
#include "timeline.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

struct writer {
    Output *output;
    GPtrArray *names; /* a piece for each function, from the time to the event's end */
    GString *rest;    /* the same part of an event that is no call */
    uint64_t spans;
    bool has_events;
    /* An event's text up to the time's last six digits, which changes once a millisecond. */
    char opening[80];
    size_t opening_length;
    size_t track_length;
    uint64_t opening_ms;
};

#define LARGEST_EXACT (INT64_C(1) << 53) /* in JavaScript */
#define PHASE_PREFIX ",\n{\"ph\":\""

static void write_metadata(struct writer *writer, const char *kind, const struct track *track)
{
    g_autoptr(GString) name = append_json_string(g_string_new(NULL), track->name);
    output_printf(writer->output,
                  "%s{\"ph\":\"M\",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32
                  ",\"name\":\"%s\",\"args\":{\"name\":%s}}",
                  writer->has_events ? ",\n" : "", track->pid, track->tid, kind, name->str);
    writer->has_events = true;
}

static void begin_process(void *context, const struct track *process)
{
    write_metadata(context, "process_name", process);
}

static void begin_thread(void *context, const struct track *thread)
{
    struct writer *writer = context;
    write_metadata(writer, "thread_name", thread);
    writer->track_length = (size_t)snprintf(
        writer->opening, sizeof writer->opening,
        PHASE_PREFIX "B\",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 ",\"ts\":", thread->pid,
        thread->tid);
    writer->opening_length = writer->track_length;
    writer->opening_ms = 0;
}

/* Times are microseconds with three decimals. */
static inline char *write_opening(struct writer *writer, char phase, uint64_t time_ns)
{
    uint64_t ms = time_ns / 1000000;
    if (G_UNLIKELY(ms != writer->opening_ms)) {
        writer->opening_ms = ms;
        char *end = writer->opening + writer->track_length;
        end = ms ? format_decimal(end, ms) : end;
        writer->opening_length = (size_t)(end - writer->opening);
    }
    char *to = output_reserve(writer->output);
    memcpy(to, writer->opening, sizeof writer->opening);
    to[strlen(PHASE_PREFIX)] = phase;
    to += writer->opening_length;
    uint32_t rest_ns = (uint32_t)(time_ns % 1000000);
    to = ms ? format_thousand(to, rest_ns / 1000) : format_decimal(to, rest_ns / 1000);
    *to++ = '.';
    return format_thousand(to, rest_ns % 1000);
}

static void write_calls(void *context, const struct event *events, size_t count)
{
    struct writer *writer = context;
    Output *output = writer->output;
    for (const struct event *event = events; event < events + count; event++) {
        output->next = write_opening(writer, event_opens(event) ? 'B' : 'E', event->time_ns);
        output_piece(output, writer->names->pdata[event->function]);
    }
}

static void name_event(GString *rest, const char *name, const char *category)
{
    append_json_string(g_string_assign(rest, ",\"name\":"), name);
    if (category)
        append_json_string(g_string_append(rest, ",\"cat\":"), category);
}

static void write_event(struct writer *writer, char phase, uint64_t time_ns)
{
    writer->output->next = write_opening(writer, phase, time_ns);
    output_bytes(writer->output, writer->rest->str, writer->rest->len);
    output_char(writer->output, '}');
}

static bool fits_json(struct fact_number number)
{
    if (number.type == NUMBER_REAL)
        return isfinite(number.as_real);
    if (number.type == NUMBER_UNSIGNED)
        return number.as_unsigned <= LARGEST_EXACT;
    return number.as_signed >= -LARGEST_EXACT && number.as_signed <= LARGEST_EXACT;
}

static void append_value(GString *to, const struct fact *fact)
{
    char number[FACT_NUMBER_SIZE];
    if (fact->shape == FACT_COUNTER ||
        (!fact->text && fact->number.type && fits_json(fact->number)))
        g_string_append(to, fact_number_text(number, fact->number));
    else if (fact->text || fact->number.type)
        append_json_string(to, fact->text ? fact->text : fact_number_text(number, fact->number));
    else
        g_string_append(to, "true");
}

static void write_end(void *context, const struct event *end, const struct fact *arguments,
                      size_t count)
{
    struct writer *writer = context;
    GString *rest = writer->rest;
    const struct piece *name = writer->names->pdata[end->function];
    g_string_truncate(g_string_assign(rest, name->text), name->length - strlen("}"));
    g_string_append(rest, ",\"args\":{");
    for (size_t i = 0; i < count; i++) {
        append_json_string(rest, arguments[i].name);
        g_string_append_c(rest, ':');
        append_value(rest, &arguments[i]);
        g_string_append_c(rest, i + 1 < count ? ',' : '}');
    }
    write_event(writer, 'E', end->time_ns);
}

static void write_tracer_work(void *context, const struct event *work)
{
    struct writer *writer = context;
    if (work->kind != EVENT_FLUSH)
        return;
    name_event(writer->rest, FLUSH_SLICE, TRACER_CATEGORY);
    write_event(writer, 'B', work->time_ns);
    write_event(writer, 'E', work->time_ns + work->duration_ns);
}

static void write_fact(void *context, uint64_t time_ns, const struct fact *fact)
{
    struct writer *writer = context;
    GString *rest = writer->rest;
    name_event(rest, fact->name, fact->word);
    if (fact->text || fact->number.type) {
        append_value(g_string_append(rest, ",\"args\":{\"value\":"), fact);
        g_string_append_c(rest, '}');
    }
    switch (fact->shape) {
    case FACT_COUNTER:
        return write_event(writer, 'C', time_ns);
    case FACT_SPAN:
        g_string_append(rest, ",\"id\":");
        g_string_append(rest, FORMATTED(format_decimal, ++writer->spans));
        write_event(writer, 'b', time_ns - fact->duration_ns);
        return write_event(writer, 'e', time_ns);
    default:
        g_string_append(rest, ",\"s\":\"t\"");
        return write_event(writer, 'i', time_ns);
    }
}

static void write_arrow(void *context, uint64_t time_ns, uint64_t id, bool is_tail)
{
    struct writer *writer = context;
    name_event(writer->rest, "message", "message");
    g_string_append(writer->rest, is_tail ? ",\"id\":" : ",\"bp\":\"e\",\"id\":");
    g_string_append(writer->rest, FORMATTED(format_decimal, id));
    write_event(writer, is_tail ? 's' : 'f', time_ns);
}

void export_chrome(struct conversion *conversion)
{
    static const struct timeline_writer steps = {.begin_process = begin_process,
                                                 .begin_thread = begin_thread,
                                                 .write_calls = write_calls,
                                                 .write_tracer_work = write_tracer_work,
                                                 .write_fact = write_fact,
                                                 .write_end = write_end,
                                                 .write_arrow = write_arrow};
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) rest = g_string_new(NULL);
    FOR_EACH (struct function, function, conversion->trace->functions) {
        name_event(rest, function->name, slice_category(function));
        g_ptr_array_add(names, piece_new(g_string_append(rest, "}")->str));
    }
    struct writer writer = {.output = conversion->output, .names = names, .rest = rest};
    output_text(writer.output, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    timeline_write(conversion, &steps, &writer);
    g_autofree char *remarks = conversion_remarks(conversion);
    append_json_string(g_string_assign(rest, ",\"otherData\":{\"remarks\":"), remarks);
    output_printf(writer.output, "\n]%s}\n", *remarks ? g_string_append(rest, "}")->str : "");
}
