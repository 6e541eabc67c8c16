/*
 * Chrome's trace-event JSON. Calls are B and E events in the order of time, which every reader
 * nests alike, and an E repeats the name, without which speedscope ignores it.
 */
#include "exporters.h"
#include "output/format.h"
#include "tracks.h"

#include <inttypes.h>
#include <stdio.h>

struct writer {
    Output *output;
    GPtrArray *names; /* a piece for each function, from the comma after the time */
    bool has_events;
    /* An event's text up to the time's last six digits, which changes once a millisecond. */
    char opening[80];
    size_t opening_length;
    size_t track_length;
    uint64_t opening_ms;
};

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
        char *end = format_decimal(writer->opening + writer->track_length, ms);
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

static void write_flush(struct writer *writer, const struct event *event)
{
    for (int end = 0; end < 2; end++) {
        writer->output->next =
            write_opening(writer, "BE"[end], event -> time_ns + (end ? event->duration_ns : 0));
        output_text(writer->output,
                    ",\"name\":\"" FLUSH_SLICE "\",\"cat\":\"" FLUSH_CATEGORY "\"}");
    }
}

static void write_events(void *context, const struct event *events, size_t count)
{
    struct writer *writer = context;
    Output *output = writer->output;
    for (const struct event *event = events; event < events + count; event++) {
        if (G_UNLIKELY(!event_is_call(event))) {
            if (event->kind == EVENT_FLUSH)
                write_flush(writer, event);
            continue;
        }
        output->next = write_opening(writer, "EB"[event_opens(event)], event -> time_ns);
        output_piece(output, writer->names->pdata[event->function]);
        if (G_UNLIKELY(event->kind > EVENT_ENTER) && closing_flag(event))
            output_printf(output, ",\"args\":{\"%s\":true}", closing_flag(event));
        output_char(output, '}');
    }
}

void export_chrome(Trace *trace, Output *output)
{
    static const struct timeline_writer steps = {begin_process, begin_thread, write_events};

    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (struct function, function, trace->functions) {
        g_autoptr(GString) text = append_json_string(g_string_new(",\"name\":"), function->name);
        g_ptr_array_add(names, piece_new(text->str));
    }
    struct writer writer = {.output = output, .names = names};
    output_text(output, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    timeline_write(trace, output, &steps, &writer);
    output_text(output, "\n]}\n");
}
