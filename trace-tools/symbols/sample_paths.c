#include "sample_paths.h"

#include "junction.h"
#include "reader/parallel.h"
#include "sample.h"

#define SAMPLE_GROUP INSTR_NOTE_GROUP(INSTR_NOTE_SAMPLE)

/* Followed by the traced stack and the chain's bytes, it is the key of a path. */
struct key_head {
    const struct node *node;
    size_t depth;
};

struct worker {
    Trace *trace;
    const struct node *node;
    uint32_t *stack;
    size_t depth, capacity;
    GHashTable *paths;
    struct sample_totals totals;
};

static bool begin_part(void *context, struct part part)
{
    struct worker *worker = context;
    worker->node = part.thread->node;
    worker->depth = 0;
    return part_has_notes(part, SAMPLE_GROUP);
}

static void add_totals(struct sample_totals *sum, struct sample_totals more)
{
    sum->samples += more.samples;
    sum->cpu_ns += more.cpu_ns;
    sum->timer_ns += more.timer_ns;
    sum->kernel_ns += more.kernel_ns;
    sum->cut += more.cut;
}

static struct sample_path *path_of(struct worker *worker, struct bytes chain)
{
    struct key_head head = {worker->node, worker->depth};
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), (void *)&head, sizeof head);
    g_byte_array_append(bytes, (void *)worker->stack, (guint)(head.depth * sizeof(uint32_t)));
    g_byte_array_append(bytes, chain.next, (guint)(chain.end - chain.next));
    g_autoptr(GBytes) key = g_byte_array_free_to_bytes(bytes);
    struct sample_path *path = g_hash_table_lookup(worker->paths, key);
    if (!path) {
        path = g_new0(struct sample_path, 1);
        path->node = worker->node;
        path->traced = g_array_append_vals(g_array_new(false, false, sizeof(uint32_t)),
                                           worker->stack, (guint)worker->depth);
        path->frames = sample_frames(worker->trace, worker->node, chain);
        path->first_below = junction_find(worker->trace, path->traced, path->frames);
        g_hash_table_insert(worker->paths, g_steal_pointer(&key), path);
    }
    return path;
}

static void add_sample(struct worker *worker, const struct event *note)
{
    struct sample sample;
    if (!sample_read(event_note_bytes(note), &sample)) {
        trace_add_problem(worker->trace, "%s: a sample makes no sense", worker->node->path);
        return;
    }
    struct sample_path *path = path_of(worker, sample.chain);
    path->samples++;
    path->cpu_ns += sample.cpu_ns;
    bool in_kernel = sample.flags & INSTR_SAMPLE_IN_KERNEL;
    bool by_timer_alone = sample.flags & INSTR_SAMPLE_BY_TIMER && !in_kernel;
    add_totals(&worker->totals, (struct sample_totals){.samples = 1,
                                                       .cpu_ns = sample.cpu_ns,
                                                       .timer_ns = by_timer_alone * sample.cpu_ns,
                                                       .kernel_ns = in_kernel * sample.cpu_ns,
                                                       .cut = !!(sample.flags & INSTR_SAMPLE_CUT)});
}

static void consume(void *context, const struct event *events, size_t count)
{
    struct worker *worker = context;
    if (worker->depth + count > worker->capacity) {
        worker->capacity = 2 * (worker->depth + count);
        worker->stack = g_renew(uint32_t, worker->stack, worker->capacity);
    }
    for (const struct event *event = events; event < events + count; event++) {
        if (event_is_call(event) && event_opens(event))
            worker->stack[worker->depth++] = event->function;
        else if (event_is_call(event))
            worker->depth--;
        else if (event->kind == EVENT_NOTE && event->note_type == INSTR_NOTE_SAMPLE)
            add_sample(worker, event);
    }
}

static void path_free(void *data)
{
    struct sample_path *path = data;
    g_array_unref(path->traced);
    g_ptr_array_unref(path->frames);
    g_free(path);
}

static gboolean merge_path(void *key, void *value, void *into)
{
    struct sample_path *path = value, *same = g_hash_table_lookup(into, key);
    if (same) {
        same->samples += path->samples;
        same->cpu_ns += path->cpu_ns;
        path_free(path);
    } else {
        g_hash_table_insert(into, g_bytes_ref(key), path);
    }
    return true;
}

SamplePaths *sample_paths_new(Trace *trace)
{
    struct worker workers[MOST_WORKERS];
    void *contexts[MOST_WORKERS];
    for (size_t i = 0; i < MOST_WORKERS; i++) {
        workers[i] =
            (struct worker){.trace = trace,
                            .paths = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                           (GDestroyNotify)g_bytes_unref, NULL)};
        contexts[i] = &workers[i];
    }
    g_autoptr(GArray) parts = trace_parts(trace, EVENTS_PER_PART);
    parallel_read_parts(trace, parts, begin_part, consume, contexts);

    SamplePaths *result = g_new0(SamplePaths, 1);
    result->paths = g_ptr_array_new_with_free_func(path_free);
    g_autoptr(GHashTable) all = workers[0].paths;
    for (size_t i = 0; i < MOST_WORKERS; i++) {
        add_totals(&result->totals, workers[i].totals);
        g_free(workers[i].stack);
        if (i) {
            g_hash_table_foreach_remove(workers[i].paths, merge_path, all);
            g_hash_table_unref(workers[i].paths);
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, all);
    for (void *path; g_hash_table_iter_next(&each, NULL, &path);)
        g_ptr_array_add(result->paths, path);
    return result;
}

void sample_paths_free(SamplePaths *paths)
{
    g_ptr_array_unref(paths->paths);
    g_free(paths);
}

static void add_name(GString *names, const char *name)
{
    g_string_append(g_string_append(names, names->len ? ";" : ""), name);
}

char *sample_path_name(const Trace *trace, const struct sample_path *path)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < path->traced->len; i++)
        add_name(names, trace_function(trace, g_array_index(path->traced, uint32_t, i))->name);
    for (guint i = path->first_below; i < path->frames->len; i++)
        add_name(names, ((const struct native_frame *)path->frames->pdata[i])->function);
    return g_string_free(names, false);
}
