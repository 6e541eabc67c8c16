/*
 * An OTF2 archive: a location for each thread, in a group for each node, on a tree node for each
 * host. Definitions are written as they are needed, which puts each before its first use.
 */
#include "otf2_mpi.h"
#include "timeline.h"
#include "waits/call_paths.h"

enum {
    CHUNK_SIZE = OTF2_CHUNK_SIZE_MIN,
    LONGEST_STRING = 60000, /* a record must fit in a chunk */
    MOST_STRINGS_KEPT = 100000,
    MACHINE = 0, /* the system tree's root */
};

/* Definitions of one kind, which are numbered in order. */
struct table {
    GHashTable *numbers; /* by text; each is one too high, so that none is NULL */
    uint32_t count;
};

struct writer {
    struct conversion *conversion;
    OTF2_Archive *archive;
    OTF2_GlobalDefWriter *definitions;
    OTF2_EvtWriter *events;
    OTF2_AttributeList *attributes;
    struct table strings, hosts, metrics, parameters, attribute_names;
    uint32_t *regions; /* for each function, one too high */
    uint32_t region_count, groups;
    uint64_t locations;
    GString *key;
    MpiRecords *mpi;
};

/* The library tells of every failure here, first of its cause. */
static OTF2_ErrorCode keep_error(void *context, const char *file, uint64_t line,
                                 const char *function, OTF2_ErrorCode code, const char *format,
                                 va_list arguments)
{
    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    struct conversion *conversion = context;
    if (code > OTF2_SUCCESS && !conversion->error)
        g_set_error(&conversion->error, TRACE_ERROR, 0, "cannot write %s: %s",
                    conversion->folder->path, OTF2_Error_GetDescription(code));
    return code;
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_last)
{
    (void)context, (void)type, (void)location, (void)caller, (void)is_last;
    return OTF2_FLUSH;
}

/* Refusing a second chunk makes the library write the first, where it would keep 128 MB. */
static void *allocate_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location,
                            void **chunk, uint64_t size)
{
    (void)context, (void)type, (void)location;
    return *chunk ? NULL : (*chunk = g_malloc(size));
}

static void free_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                       bool is_last)
{
    (void)context, (void)type, (void)location, (void)is_last;
    g_clear_pointer(chunk, g_free);
}

/* Sets `number`, and returns true if it is new and so has yet to be defined. */
static bool table_add(struct table *table, const char *text, uint32_t *number)
{
    if (!table->numbers)
        table->numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(table->numbers, text));
    if (!found)
        g_hash_table_insert(table->numbers, g_strdup(text), GUINT_TO_POINTER(++table->count));
    *number = (found ? found : table->count) - 1;
    return !found;
}

static OTF2_StringRef string(struct writer *writer, const char *text)
{
    uint32_t number;
    if (table_add(&writer->strings, text, &number)) {
        g_autofree char *start = g_utf8_make_valid(text, (gssize)strnlen(text, LONGEST_STRING));
        OTF2_GlobalDefWriter_WriteString(writer->definitions, number, start);
        if (g_hash_table_size(writer->strings.numbers) > MOST_STRINGS_KEPT)
            g_hash_table_remove_all(writer->strings.numbers);
    }
    return number;
}

/* The same for a definition that has a type as well as a name. */
static bool typed_add(struct writer *writer, struct table *table, const char *name, unsigned type,
                      uint32_t *number)
{
    g_string_assign(writer->key, name);
    g_string_append_c(writer->key, (char)('A' + type));
    return table_add(table, writer->key->str, number);
}

static OTF2_SystemTreeNodeRef host(struct writer *writer, const char *name)
{
    uint32_t number;
    if (table_add(&writer->hosts, name, &number))
        OTF2_GlobalDefWriter_WriteSystemTreeNode(writer->definitions, MACHINE + 1 + number,
                                                 string(writer, name), string(writer, "node"),
                                                 MACHINE);
    return MACHINE + 1 + number;
}

static void begin_process(void *context, const struct track *process)
{
    struct writer *writer = context;
    OTF2_GlobalDefWriter_WriteLocationGroup(
        writer->definitions, writer->groups++, string(writer, process->name),
        OTF2_LOCATION_GROUP_TYPE_PROCESS, host(writer, process->node->host),
        OTF2_UNDEFINED_LOCATION_GROUP);
}

static void begin_thread(void *context, const struct track *thread)
{
    struct writer *writer = context;
    writer->events = OTF2_Archive_GetEvtWriter(writer->archive, writer->locations);
    mpi_records_begin_thread(writer->mpi, thread->node, writer->events);
}

static void end_thread(void *context, const struct track *thread)
{
    struct writer *writer = context;
    if (writer->conversion->error)
        return;
    mpi_records_catch_up(writer->mpi, NULL);
    uint64_t events = 0, location = writer->locations++;
    OTF2_EvtWriter_GetNumberOfEvents(writer->events, &events);
    OTF2_Archive_CloseEvtWriter(writer->archive, writer->events);
    /* Readers want a file of local definitions, if only an empty one. */
    OTF2_Archive_CloseDefWriter(writer->archive,
                                OTF2_Archive_GetDefWriter(writer->archive, location));
    OTF2_GlobalDefWriter_WriteLocation(writer->definitions, location, string(writer, thread->name),
                                       OTF2_LOCATION_TYPE_CPU_THREAD, events, writer->groups - 1);
}

static void define_region(struct writer *writer, uint32_t number)
{
    const struct function *function = trace_function(writer->conversion->trace, number);
    OTF2_StringRef name = string(writer, function->name);
    bool is_region = function->kind == INSTR_NAME_REGION;
    OTF2_RegionRole role = is_region                           ? OTF2_REGION_ROLE_CODE
                           : function->kind == INSTR_NAME_LOOP ? OTF2_REGION_ROLE_LOOP
                                                               : OTF2_REGION_ROLE_FUNCTION;
    OTF2_GlobalDefWriter_WriteRegion(
        writer->definitions, writer->region_count, name, name, string(writer, ""), role,
        is_region                   ? OTF2_PARADIGM_USER
        : function_is_mpi(function) ? OTF2_PARADIGM_MPI
                                    : OTF2_PARADIGM_COMPILER,
        OTF2_REGION_FLAG_NONE, string(writer, function->file), function->line, 0);
    writer->regions[number] = ++writer->region_count;
}

static void write_calls(void *context, const struct event *events, size_t count)
{
    struct writer *writer = context;
    for (const struct event *event = events; event < events + count && !writer->conversion->error;
         event++) {
        if (G_UNLIKELY(!writer->regions[event->function]))
            define_region(writer, event->function);
        mpi_records_catch_up(writer->mpi, event);
        (event_opens(event) ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(
            writer->events, NULL, event->time_ns, writer->regions[event->function] - 1);
    }
}

static void write_tracer_work(void *context, const struct event *work)
{
    struct writer *writer = context;
    if (work->kind != EVENT_FLUSH || writer->conversion->error)
        return;
    mpi_records_catch_up(writer->mpi, NULL);
    OTF2_EvtWriter_BufferFlush(writer->events, NULL, work->time_ns,
                               work->time_ns + work->duration_ns);
}

static bool write_message(void *context, uint64_t time_ns, const struct message_note *note)
{
    struct writer *writer = context;
    return writer->conversion->error || mpi_records_write(writer->mpi, time_ns, note);
}

/* A value of any of these is the same eight bytes in their unions as in ours. */
static const OTF2_Type number_types[] = {[NUMBER_SIGNED] = OTF2_TYPE_INT64,
                                         [NUMBER_UNSIGNED] = OTF2_TYPE_UINT64,
                                         [NUMBER_REAL] = OTF2_TYPE_DOUBLE};

static void write_counter(struct writer *writer, uint64_t time_ns, const struct fact *fact)
{
    OTF2_Type type = number_types[fact->number.type];
    uint32_t metric;
    if (typed_add(writer, &writer->metrics, fact->name, type, &metric)) {
        OTF2_GlobalDefWriter_WriteMetricMember(
            writer->definitions, metric, string(writer, fact->name), string(writer, fact->word),
            OTF2_METRIC_TYPE_USER, OTF2_METRIC_ABSOLUTE_POINT, type, OTF2_BASE_DECIMAL, 0,
            string(writer, ""));
        OTF2_GlobalDefWriter_WriteMetricClass(writer->definitions, metric, 1, &metric,
                                              OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_CPU);
    }
    OTF2_EvtWriter_Metric(writer->events, NULL, time_ns, metric, 1, &type,
                          &(OTF2_MetricValue){.unsigned_int = fact->number.as_unsigned});
}

static OTF2_ParameterRef parameter(struct writer *writer, const char *name, OTF2_ParameterType type)
{
    uint32_t number;
    if (typed_add(writer, &writer->parameters, name, type, &number))
        OTF2_GlobalDefWriter_WriteParameter(writer->definitions, number, string(writer, name),
                                            type);
    return number;
}

static void write_text(struct writer *writer, uint64_t time_ns, const char *name, const char *text)
{
    OTF2_EvtWriter_ParameterString(writer->events, writer->attributes, time_ns,
                                   parameter(writer, name, OTF2_PARAMETER_TYPE_STRING),
                                   string(writer, text));
}

static void write_argument(struct writer *writer, uint64_t time_ns, const struct fact *fact)
{
    char spelled[FACT_NUMBER_SIZE];
    struct fact_number number = fact->number;
    if (fact->text || !number.type)
        write_text(writer, time_ns, fact->name, fact->text ? fact->text : "true");
    else if (number.type == NUMBER_REAL)
        write_text(writer, time_ns, fact->name, fact_number_text(spelled, number));
    else if (number.type == NUMBER_SIGNED)
        OTF2_EvtWriter_ParameterInt(writer->events, NULL, time_ns,
                                    parameter(writer, fact->name, OTF2_PARAMETER_TYPE_INT64),
                                    number.as_signed);
    else
        OTF2_EvtWriter_ParameterUnsignedInt(
            writer->events, NULL, time_ns,
            parameter(writer, fact->name, OTF2_PARAMETER_TYPE_UINT64), number.as_unsigned);
}

/* For the next event that is given the list. */
static void add_attribute(struct writer *writer, const char *name, OTF2_Type type, uint64_t bytes)
{
    uint32_t number;
    if (typed_add(writer, &writer->attribute_names, name, type, &number))
        OTF2_GlobalDefWriter_WriteAttribute(writer->definitions, number, string(writer, name),
                                            string(writer, ""), type);
    OTF2_AttributeList_AddAttribute(writer->attributes, number, type,
                                    (OTF2_AttributeValue){.uint64 = bytes});
}

/* The format has no instants and no spans. */
static void write_as_parameter(struct writer *writer, uint64_t time_ns, const struct fact *fact)
{
    if (fact->shape == FACT_SPAN)
        add_attribute(writer, "duration_ns", OTF2_TYPE_UINT64, fact->duration_ns);
    if (fact->text)
        add_attribute(writer, "value", OTF2_TYPE_STRING, string(writer, fact->text));
    else if (fact->number.type)
        add_attribute(writer, "value", number_types[fact->number.type], fact->number.as_unsigned);
    write_text(writer, time_ns, fact->word, fact->name);
}

static void write_fact(void *context, uint64_t time_ns, const struct fact *fact)
{
    struct writer *writer = context;
    if (writer->conversion->error)
        return;
    mpi_records_catch_up(writer->mpi, NULL);
    switch (fact->shape) {
    case FACT_COUNTER:
        return write_counter(writer, time_ns, fact);
    case FACT_ARGUMENT:
        return write_argument(writer, time_ns, fact);
    default:
        return write_as_parameter(writer, time_ns, fact);
    }
}

static void open_archive(struct writer *writer)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {allocate_chunk, free_chunk};
    const Trace *trace = writer->conversion->trace;
    OTF2_Archive *archive = writer->archive =
        OTF2_Archive_Open(writer->conversion->folder->staging_path, "traces", OTF2_FILEMODE_WRITE,
                          CHUNK_SIZE, CHUNK_SIZE, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_SetCreator(archive, "instr");
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    writer->definitions = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(writer->definitions, 1000000000, 0,
                                              trace_duration_ns(trace) + 1,
                                              trace_wall_origin_ns(trace));
    OTF2_StringRef machine = string(writer, "machine");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer->definitions, MACHINE, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
}

static OTF2_StringRef define_string(void *writer, const char *text)
{
    return string(writer, text);
}

static void close_archive(struct writer *writer)
{
    mpi_records_define(writer->mpi, writer->definitions, define_string, writer);
    g_autofree char *remarks = conversion_remarks(writer->conversion);
    OTF2_Archive_SetDescription(writer->archive, remarks);
    OTF2_Archive_CloseEvtFiles(writer->archive);
    OTF2_Archive_CloseDefFiles(writer->archive);
    OTF2_Archive_Close(writer->archive);
}

void export_otf2(struct conversion *conversion)
{
    static const struct timeline_writer steps = {.begin_process = begin_process,
                                                 .begin_thread = begin_thread,
                                                 .end_thread = end_thread,
                                                 .write_calls = write_calls,
                                                 .write_tracer_work = write_tracer_work,
                                                 .write_fact = write_fact,
                                                 .write_message = write_message};
    OTF2_Error_RegisterCallback(keep_error, conversion);
    g_autofree uint32_t *regions = g_new0(uint32_t, conversion->trace->functions->len);
    g_autoptr(GString) key = g_string_new(NULL);
    struct writer writer = {.conversion = conversion,
                            .attributes = OTF2_AttributeList_New(),
                            .regions = regions,
                            .key = key,
                            .mpi = mpi_records_new(conversion->trace)};
    open_archive(&writer);
    timeline_write(conversion, &steps, &writer);
    /* The library crashes if it is closed after a failed write. */
    if (!conversion->error)
        close_archive(&writer);

    OTF2_AttributeList_Delete(writer.attributes);
    mpi_records_free(writer.mpi);
    struct table *tables[] = {&writer.strings, &writer.hosts, &writer.metrics, &writer.parameters,
                              &writer.attribute_names};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_clear_pointer(&tables[i]->numbers, g_hash_table_unref);
}
