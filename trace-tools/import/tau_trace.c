#include "tau_trace.h"

#include "instr_message_notes.h"
#include "instr_user_notes.h"
#include "spool.h"
#include "tau_events.h"
#include "tau_records.h"

#include <errno.h>
#include <inttypes.h>

#define MERGED_NAME "tau.trc"

/* Whose records a thread's file holds, whatever they say: a one-sided message names another. */
struct owner {
    uint32_t node;
    uint32_t thread;
};

struct channel {
    uint64_t key, messages;
};

struct load {
    Trace *trace;
    Spool *spool;
    char *events_path;
    GHashTable *events;
    GHashTable *channels;
};

/* The present file. */
struct source {
    const char *path;
    bool has_owner;
    struct owner owner; /* in a merged file, of the last record */
    SpooledThread *thread;
    uint64_t undefined, untimely;
};

/* TAU's context, which is nearly always 0, becomes the high half of the thread's number. */
static bool parse_owner(const char *path, struct owner *owner)
{
    g_autofree char *name = g_path_get_basename(path);
    g_auto(GStrv) words = g_strsplit(name, ".", 0);
    uint64_t numbers[3];
    if (g_strv_length(words) != 5 || !g_str_equal(words[0], "tautrace") ||
        !g_str_equal(words[4], "trc"))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (!g_ascii_string_to_unsigned(words[i + 1], 10, 0, i ? UINT16_MAX : INT32_MAX,
                                        &numbers[i], NULL))
            return false;
    *owner = (struct owner){(uint32_t)numbers[0], (uint32_t)(numbers[1] << 16 | numbers[2])};
    return true;
}

static char *find_events(const struct source *source)
{
    g_autofree char *folder = g_path_get_dirname(source->path);
    if (source->has_owner)
        return g_strdup_printf("%s/events.%" PRIu32 ".edf", folder, source->owner.node);
    size_t stem = strlen(source->path) - (g_str_has_suffix(source->path, ".trc") ? 4 : 0);
    g_autofree char *namesake = g_strdup_printf("%.*s.edf", (int)stem, source->path);
    if (g_file_test(namesake, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&namesake);
    return g_build_filename(folder, "tau.edf", NULL);
}

static bool load_events(struct load *load, const struct source *source, GError **error)
{
    g_autofree char *path = find_events(source);
    if (load->events && g_str_equal(path, load->events_path))
        return true;
    g_clear_pointer(&load->events, g_hash_table_unref);
    g_free(load->events_path);
    load->events_path = g_steal_pointer(&path);
    return (load->events = tau_events_read(load->trace, load->events_path, error)) != NULL;
}

static uint32_t id_of(Spool *spool, struct tau_event *event)
{
    if (G_UNLIKELY(!event->id))
        event->id = spool_name(spool, event->kind, event->name, event->file, event->line);
    return event->id;
}

static void add_user_event(SpooledThread *thread, uint32_t name, int64_t value)
{
    uint8_t note[3 * INSTR_MAX_VARINT];
    uint8_t *end = instr_put_varint(instr_put_varint(note, name), INSTR_USER_SIGNED);
    end = instr_put_varint(end, instr_zigzag(value));
    spool_note(thread, INSTR_NOTE_COUNTER, note, (size_t)(end - note));
}

/* The format has neither communicators nor requests, so a channel's messages pair in order. */
static void add_message(struct load *load, SpooledThread *thread, bool is_sent, uint64_t packed)
{
    struct tau_message message = tau_unpack_message(packed);
    uint64_t channel = (uint64_t)spooled_node(thread)->head.number << 33 | (uint64_t)is_sent << 32 |
                       message.peer << 16 | message.tag;
    struct channel *known = g_hash_table_lookup(load->channels, &channel);
    if (!known) {
        known = g_memdup2(&(struct channel){channel, 0}, sizeof *known);
        g_hash_table_add(load->channels, known);
    }
    const struct instr_message is = {.communicator = INSTR_WORLD,
                                     .peer = message.peer,
                                     .tag = message.tag,
                                     .sequence = ++known->messages,
                                     .bytes = message.bytes};
    enum instr_message_note type = is_sent ? INSTR_NOTE_SEND : INSTR_NOTE_RECEIVE;
    uint8_t note[INSTR_MAX_MESSAGE_FIELDS];
    spool_note(thread, type, note, (size_t)(instr_put_message(note, type, &is) - note));
}

static void add_record(struct load *load, SpooledThread *thread, struct tau_event *event,
                       int64_t parameter)
{
    Spool *spool = load->spool;
    switch (event->meaning) {
    case TAU_FUNCTION:
        if (parameter == TAU_ENTRY || parameter == TAU_EXIT)
            (parameter == TAU_ENTRY ? spool_enter : spool_exit)(thread, id_of(spool, event));
        break;
    case TAU_FLUSH:
        (parameter == TAU_ENTRY ? spool_begin_flush : spool_end_flush)(thread);
        break;
    case TAU_USER_EVENT:
        add_user_event(thread, id_of(spool, event), parameter);
        break;
    case TAU_SEND:
    case TAU_RECEIVE:
        add_message(load, thread, event->meaning == TAU_SEND, (uint64_t)parameter);
        break;
    case TAU_CLOSE:
        spooled_node(thread)->status.end = INSTR_END_EXIT;
        break;
    case TAU_IGNORED:
        break;
    }
}

static void take_record(struct load *load, struct source *source,
                        const struct tau_wide_record *record)
{
    struct tau_event *event = g_hash_table_lookup(load->events, &record->id);
    if (G_UNLIKELY(!event || record->time_us > INT64_MAX / 1000)) {
        source->undefined++;
        return;
    }
    if (!source->has_owner &&
        (record->node != source->owner.node || record->thread != source->owner.thread)) {
        source->owner = (struct owner){record->node, record->thread};
        source->thread = NULL;
    }
    if (!source->thread)
        source->thread =
            spool_thread(load->spool, source->owner.node, source->owner.thread, source->path);
    source->untimely += !spool_set_time(source->thread, record->time_us * 1000);
    add_record(load, source->thread, event, record->parameter);
}

static void note_damage(struct load *load, const struct source *source, const TauRecords *records)
{
    if (ferror(records->file) || records->file_size % records->record_size)
        trace_add_problem(load->trace, "%s: the file is cut short", source->path);
    if (source->undefined)
        trace_add_problem(load->trace,
                          "%s: %" PRIu64 " of its records are lost: %s does not define them, or "
                          "they are damaged",
                          source->path, source->undefined, load->events_path);
    if (source->untimely)
        trace_add_problem(load->trace,
                          "%s: time goes back in %" PRIu64 " of its records, which take the time "
                          "of the one before",
                          source->path, source->untimely);
}

static bool load_source(struct load *load, const char *path, GError **error)
{
    struct source source = {.path = path};
    source.has_owner = parse_owner(path, &source.owner);
    g_auto(TauRecords) records = {0};
    if (!tau_records_open(&records, path)) {
        g_set_error(error, TRACE_ERROR, 0, "%s: %s", path, g_strerror(errno));
        return false;
    }
    if (!load_events(load, &source, error))
        return false;
    load->trace->bytes += records.file_size;
    struct tau_wide_record batch[TAU_BATCH];
    for (size_t count; (count = tau_records_read(&records, batch));)
        for (size_t i = 0; i < count; i++)
            take_record(load, &source, &batch[i]);
    if (source.thread) {
        note_damage(load, &source, &records);
        return true;
    }
    g_set_error(error, TRACE_ERROR, 0, "%s: holds no record that %s defines", path,
                load->events_path);
    return false;
}

/* As for a run of ours, it is an error only if no file can be read. */
static bool load_sources(Trace *trace, const GPtrArray *paths, GError **error)
{
    g_autoptr(Spool) spool = spool_new(trace, error);
    if (!spool)
        return false;
    g_autoptr(GHashTable) channels =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    struct load load = {.trace = trace, .spool = spool, .channels = channels};
    g_autoptr(GError) failure = NULL;
    bool has_any = false;
    FOR_EACH (char, path, paths) {
        g_clear_error(&failure);
        has_any |= load_source(&load, path, &failure);
        if (failure)
            trace_add_problem(trace, "%s", failure->message);
    }
    g_clear_pointer(&load.events, g_hash_table_unref);
    g_free(load.events_path);
    if (has_any)
        return spool_finish(spool, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static int by_text(const void *first, const void *second)
{
    return strcmp(*(char **)first, *(char **)second);
}

/* The threads' own files if there are any, since a merged file beside them repeats them. */
static GPtrArray *folder_sources(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        if (parse_owner(name, &(struct owner){0}))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, by_text);
    g_autofree char *merged = g_build_filename(folder, MERGED_NAME, NULL);
    if (!paths->len && is_tau_file(merged))
        g_ptr_array_add(paths, g_steal_pointer(&merged));
    return paths;
}

bool is_tau_folder(const char *path)
{
    g_autoptr(GPtrArray) paths = folder_sources(path);
    return paths->len;
}

/* It has no magic number; ours is looked for first, since its header may hold any numbers. */
bool is_tau_file(const char *path)
{
    g_auto(TauRecords) records = {0};
    char magic[sizeof INSTR_MAGIC] = "";
    if (!tau_records_open(&records, path) ||
        (fgets(magic, sizeof magic, records.file) && g_str_equal(magic, INSTR_MAGIC)))
        return false;
    struct source source = {.path = path};
    if (parse_owner(path, &source.owner) || records.recognised)
        return true;
    g_autofree char *events = find_events(&source);
    return g_str_has_suffix(path, ".trc") && g_file_test(events, G_FILE_TEST_EXISTS);
}

bool load_tau_folder(Trace *trace, const char *path, GError **error)
{
    g_autoptr(GPtrArray) paths = folder_sources(path);
    return load_sources(trace, paths, error);
}

bool load_tau_file(Trace *trace, const char *path, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_add(paths, (char *)path);
    return load_sources(trace, paths, error);
}
