/*
 * speedscope's JSON, an evented profile for each thread. It is read for its sums as much as for
 * its order, so a thread's clock stands still while the tracer works, as in `report`.
 */
#include "output/format.h"
#include "timeline.h"

#include <inttypes.h>

struct writer {
    Output *output;
    GPtrArray *openings; /* for each function, a piece that closes it and one that opens it */
    bool has_profiles, has_events;
    uint64_t paused_ns, start_ns, end_ns;
};

static void write_string(Output *output, const char *key, const char *text)
{
    g_autoptr(GString) field = append_json_string(g_string_new(key), text);
    output_text(output, field->str);
}

static void begin_thread(void *context, const struct track *thread)
{
    struct writer *writer = context;
    g_autofree char *name =
        g_strdup_printf("node %" PRIu32 ": %s", thread->node->head.number, thread->name);
    output_text(writer->output, writer->has_profiles ? ",\n" : "");
    write_string(writer->output, "{\"type\":\"evented\",\"unit\":\"nanoseconds\",\"name\":", name);
    output_text(writer->output, ",\"events\":[");
    *writer = (struct writer){writer->output, writer->openings, .has_profiles = true};
}

static void end_thread(void *context, const struct track *thread)
{
    (void)thread;
    struct writer *writer = context;
    output_printf(writer->output, "],\"startValue\":%" PRIu64 ",\"endValue\":%" PRIu64 "}",
                  writer->start_ns, writer->end_ns);
}

static void write_calls(void *context, const struct event *events, size_t count)
{
    struct writer *writer = context;
    Output *output = writer->output;
    for (const struct event *event = events; event < events + count; event++) {
        writer->end_ns = event->time_ns - writer->paused_ns;
        if (writer->has_events)
            output_char(output, ',');
        else
            writer->start_ns = writer->end_ns;
        writer->has_events = true;
        output_piece(output, writer->openings->pdata[2 * event->function + event_opens(event)]);
        output->next = format_decimal(output_reserve(output), writer->end_ns);
        output_char(output, '}');
    }
}

static void skip_tracer_work(void *context, const struct event *work)
{
    ((struct writer *)context)->paused_ns += work->duration_ns;
}

/* The title is the only place for remarks. */
static void write_title(const struct conversion *conversion)
{
    const struct node *first = conversion->trace->nodes->pdata[0];
    g_autofree char *remarks = conversion_remarks(conversion);
    g_autofree char *title = g_strconcat(first->command, *remarks ? ": " : "", remarks, NULL);
    write_string(conversion->output, "\"name\":", title);
}

void export_speedscope(struct conversion *conversion)
{
    static const struct timeline_writer steps = {.begin_thread = begin_thread,
                                                 .end_thread = end_thread,
                                                 .write_calls = write_calls,
                                                 .write_tracer_work = skip_tracer_work};
    Output *output = conversion->output;
    g_autoptr(GPtrArray) openings = g_ptr_array_new_with_free_func(g_free);
    output_text(output, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
                        "\"exporter\":\"instr\",\"shared\":{\"frames\":[");
    for (guint number = 0; number < conversion->trace->functions->len; number++) {
        const struct function *function = trace_function(conversion->trace, number);
        write_string(output, number ? ",\n{\"name\":" : "\n{\"name\":", function->name);
        write_string(output, ",\"file\":", function->file);
        output_printf(output, ",\"line\":%" PRIu32 "}", function->line);
        for (const char *type = "CO"; *type; type++) {
            g_autofree char *text =
                g_strdup_printf("\n{\"type\":\"%c\",\"frame\":%u,\"at\":", *type, number);
            g_ptr_array_add(openings, piece_new(text));
        }
    }
    output_text(output, "]},\"profiles\":[\n");
    timeline_write(conversion, &steps, &(struct writer){.output = output, .openings = openings});
    output_text(output, "],\n");
    write_title(conversion);
    output_text(output, "}\n");
}
