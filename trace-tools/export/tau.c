/* TAU's trace: a file of records for each thread, and one of definitions for each node. */
#include "import/tau_format.h"
#include "tau_names.h"
#include "timeline.h"

#include <inttypes.h>
#include <math.h>

enum {
    INIT_ID = 60000,
    FLUSH_ID = 60001,
    CLOSE_ID = 60003,
    WALL_CLOCK_ID = 60005,
    SEND_ID = 60007,
    RECEIVE_ID = 60008,
    END_OF_RESERVED_IDS = 80000,
};

struct writer {
    struct conversion *conversion;
    uint64_t origin_ns;
    Output *records;
    struct tau_record last; /* the present thread's */

    /* Ids are the node's own, and are defined on their first use. */
    GString *definitions;
    uint32_t defined;
    int32_t last_id;
    struct function_id {
        const struct node *node;
        int32_t id;
    } * function_ids;
    const struct node *node;
    GHashTable *user_event_ids;
    GString *name;
    uint64_t note_ns;
};

static void finish_file(struct writer *writer, Output *file)
{
    if (!writer->conversion->error)
        output_finish(file, &writer->conversion->error);
    output_free(file);
}

static void define(struct writer *writer, int32_t id, const char *group, const char *name,
                   const char *kind)
{
    g_string_append_printf(writer->definitions, "%" PRId32 " %s 0 \"%s\" %s\n", id, group, name,
                           kind);
    writer->defined++;
}

static int32_t define_next(struct writer *writer, const char *group, const char *name,
                           const char *kind)
{
    if (++writer->last_id == INIT_ID)
        writer->last_id = END_OF_RESERVED_IDS;
    define(writer, writer->last_id, group, name, kind);
    return writer->last_id;
}

static void begin_process(void *context, const struct track *process)
{
    struct writer *writer = context;
    writer->node = process->node;
    writer->defined = 0;
    writer->last_id = 0;
    g_string_truncate(writer->definitions, 0);
    g_hash_table_remove_all(writer->user_event_ids);
    define(writer, INIT_ID, TAU_TRACER_GROUP, "EV_INIT", "none");
    define(writer, FLUSH_ID, TAU_TRACER_GROUP, "FLUSH", "EntryExit");
    define(writer, CLOSE_ID, TAU_TRACER_GROUP, "FLUSH_CLOSE", "none");
    define(writer, WALL_CLOCK_ID, TAU_TRACER_GROUP, "WALL_CLOCK", "none");
    if (!(writer->conversion->trace->note_groups & MESSAGE_NOTE_GROUPS))
        return;
    g_string_append_printf(writer->definitions,
                           "%d TAU_MESSAGE %d \"MESSAGE_SEND\" par\n"
                           "%d TAU_MESSAGE %d \"MESSAGE_RECV\" par\n",
                           SEND_ID, TAU_SEND_TAG, RECEIVE_ID, TAU_RECEIVE_TAG);
    writer->defined += 2;
}

static void end_process(void *context, const struct track *process)
{
    struct writer *writer = context;
    Output *file = folder_add(writer->conversion->folder, "events.%" PRIu32 ".edf",
                              process->node->head.number);
    output_printf(file,
                  "%" PRIu32 " dynamic_trace_events\n"
                  "# FunctionId Group Tag \"Name Type\" Parameters\n",
                  writer->defined);
    output_text(file, writer->definitions->str);
    finish_file(writer, file);
}

static inline void write_record(struct writer *writer, int32_t id, int64_t parameter,
                                uint64_t time_ns)
{
    struct tau_record record = {id, writer->last.node, writer->last.thread, parameter,
                                (writer->origin_ns + time_ns) / 1000};
    writer->last.time_us = record.time_us;
    writer->records->next = mempcpy(output_reserve(writer->records), &record, sizeof record);
}

/* TAU's tools know a thread's start and end by such a pair. */
static void write_boundary(struct writer *writer, int32_t id, int64_t parameter, uint64_t time_ns)
{
    write_record(writer, id, parameter, time_ns);
    write_record(writer, WALL_CLOCK_ID, (int64_t)(writer->last.time_us / 1000000), time_ns);
}

static void begin_thread(void *context, const struct track *track)
{
    struct writer *writer = context;
    const struct node *node = track->node;
    uint32_t number = node->head.number, thread = track->thread->number;
    if (number > UINT16_MAX || thread > UINT16_MAX)
        g_set_error(&writer->conversion->error, TRACE_ERROR, 0,
                    "TAU's trace format has no number for thread %" PRIu32 " of node %" PRIu32
                    "; its highest is %d",
                    thread, number, UINT16_MAX);
    writer->records = folder_add(writer->conversion->folder,
                                 "tautrace.%" PRIu32 ".0.%" PRIu32 ".trc", number, thread);
    writer->last = (struct tau_record){.node = (uint16_t)number, .thread = (uint16_t)thread};
    write_boundary(writer, INIT_ID, TAU_INIT_PARAMETER, node_start_ns(node));
}

static void end_thread(void *context, const struct track *track)
{
    struct writer *writer = context;
    write_boundary(writer, CLOSE_ID, 0, track->node->end_ns);
    finish_file(writer, g_steal_pointer(&writer->records));
}

static void define_function(struct writer *writer, uint32_t number)
{
    const struct function *function = trace_function(writer->conversion->trace, number);
    g_autofree char *name = tau_function_name(function);
    g_string_printf(writer->name, "%s ", name); /* an empty type follows */
    writer->function_ids[number] = (struct function_id){
        writer->node, define_next(writer, tau_group(function), writer->name->str, "EntryExit")};
}

static void write_calls(void *context, const struct event *events, size_t count)
{
    struct writer *writer = context;
    for (const struct event *event = events; event < events + count; event++) {
        const struct function_id *function = &writer->function_ids[event->function];
        if (G_UNLIKELY(function->node != writer->node))
            define_function(writer, event->function);
        write_record(writer, function->id, event_opens(event) ? TAU_ENTRY : TAU_EXIT,
                     event->time_ns);
    }
    if (writer->records->failure && !writer->conversion->error)
        output_finish(writer->records, &writer->conversion->error);
}

static void write_tracer_work(void *context, const struct event *work)
{
    if (work->kind != EVENT_FLUSH)
        return;
    write_record(context, FLUSH_ID, TAU_ENTRY, work->time_ns);
    write_record(context, FLUSH_ID, TAU_EXIT, work->time_ns + work->duration_ns);
}

static int64_t nearest_whole(struct fact_number number)
{
    if (number.type != NUMBER_REAL)
        return number.type == NUMBER_UNSIGNED && number.as_signed < 0 ? INT64_MAX
                                                                      : number.as_signed;
    if (fabs(number.as_real) < 0x1p63)
        return llround(number.as_real);
    return number.as_real > 0 ? INT64_MAX : INT64_MIN;
}

static void write_fact(void *context, uint64_t time_ns, const struct fact *fact)
{
    struct writer *writer = context;
    struct fact_number value = tau_user_event(fact, writer->user_event_ids, writer->name);
    const char *name = writer->name->str;
    int32_t id = GPOINTER_TO_INT(g_hash_table_lookup(writer->user_event_ids, name));
    if (!id) {
        id = define_next(writer, "TAUEVENT", name, "TriggerValue");
        g_hash_table_insert(writer->user_event_ids, g_strdup(name), GINT_TO_POINTER(id));
    }
    write_record(writer, id, nearest_whole(value), time_ns);
}

static void write_message_size(void *context, const struct fact *fact)
{
    write_fact(context, ((struct writer *)context)->note_ns, fact);
}

static bool write_message(void *context, uint64_t time_ns, const struct message_note *note)
{
    struct writer *writer = context;
    const struct instr_message *is = &note->is;
    struct tau_message message = {(unsigned)is->peer, (unsigned)is->tag, (unsigned)is->bytes};
    writer->note_ns = time_ns;
    if ((note->type == INSTR_NOTE_SEND || note->type == INSTR_NOTE_RECEIVE) && is->peer >= 0)
        write_record(writer, note->type == INSTR_NOTE_SEND ? SEND_ID : RECEIVE_ID,
                     (int64_t)tau_pack_message(message), time_ns);
    else
        tau_explain_message(note, write_message_size, writer);
    return true;
}

void export_tau(struct conversion *conversion)
{
    static const struct timeline_writer steps = {.begin_process = begin_process,
                                                 .begin_thread = begin_thread,
                                                 .end_thread = end_thread,
                                                 .end_process = end_process,
                                                 .write_calls = write_calls,
                                                 .write_tracer_work = write_tracer_work,
                                                 .write_fact = write_fact,
                                                 .write_message = write_message};
    const Trace *trace = conversion->trace;
    g_autofree struct function_id *function_ids = g_new0(struct function_id, trace->functions->len);
    g_autoptr(GString) definitions = g_string_new(NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GHashTable) user_event_ids =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct writer writer = {.conversion = conversion,
                            .origin_ns = trace_wall_origin_ns(trace),
                            .definitions = definitions,
                            .function_ids = function_ids,
                            .user_event_ids = user_event_ids,
                            .name = name};
    timeline_write(conversion, &steps, &writer);
}
