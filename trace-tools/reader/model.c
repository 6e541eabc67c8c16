#include "model.h"

#include "printable.h"

#include <string.h>

static void function_free(void *data)
{
    struct function *function = data;
    g_free(function->name);
    g_free(function->file);
    g_free(function);
}

static guint function_hash(const void *data)
{
    const struct function *function = data;
    return g_str_hash(function->name) * 31 + g_str_hash(function->file) + function->line;
}

static gboolean function_equal(const void *first, const void *second)
{
    const struct function *a = first, *b = second;
    return a->line == b->line && a->kind == b->kind && g_str_equal(a->name, b->name) &&
           g_str_equal(a->file, b->file);
}

/* A region has __FILE__, as the compiler was given it. The function around it has the whole path.
 */
static const char *whole_path(Trace *trace, enum instr_name_kind kind, const char *file)
{
    const char *slash = strrchr(file, '/'), *base = slash ? slash + 1 : file;
    const char *latest = g_hash_table_lookup(trace->latest_paths, base);
    if (*file == '/' && g_strcmp0(latest, file) != 0)
        g_hash_table_replace(trace->latest_paths, g_strdup(base), g_strdup(file));
    if (*file == '/' || kind != INSTR_NAME_REGION || !latest)
        return file;
    g_autofree char *end = g_canonicalize_filename(file, "/");
    return g_str_has_suffix(latest, end) ? latest : file;
}

uint32_t trace_intern_function(Trace *trace, enum instr_name_kind kind, const char *name,
                               const char *file, uint32_t line)
{
    file = whole_path(trace, kind, file);
    struct function *function = g_new(struct function, 1);
    *function = (struct function){
        .name = printable(name), .file = printable(file), .line = line, .kind = kind};
    void *number;
    if (g_hash_table_lookup_extended(trace->function_numbers, function, NULL, &number)) {
        function_free(function);
        return GPOINTER_TO_UINT(number);
    }
    g_hash_table_insert(trace->function_numbers, function, GUINT_TO_POINTER(trace->functions->len));
    g_ptr_array_add(trace->functions, function);
    return trace->functions->len - 1;
}

static void thread_free(void *data)
{
    struct thread *thread = data;
    for (guint i = 0; i < thread->blocks->len; i++)
        g_free(thread_block(thread, i)->recovered);
    g_array_unref(thread->blocks);
    g_free(thread->name);
    g_free(thread);
}

static void fold_free(void *data)
{
    g_array_unref(((struct fold *)data)->paths);
    g_free(data);
}

static void node_free(void *data)
{
    struct node *node = data;
    g_free(node->path);
    g_free(node->host);
    g_free(node->program);
    g_free(node->command);
    g_free(node->buffer_path);
    g_free(node->filter);
    g_clear_pointer(&node->clock_map, clock_map_release);
    g_ptr_array_unref(node->folds);
    g_array_unref(node->counts);
    g_array_unref(node->functions);
    g_ptr_array_unref(node->threads);
    g_free(node);
}

Trace *trace_new(const char *path)
{
    Trace *trace = g_new0(Trace, 1);
    trace->path = printable(path);
    trace->focus = WHOLE_FOCUS;
    trace->nodes = g_ptr_array_new_with_free_func(node_free);
    trace->every_thread = g_ptr_array_new();
    trace->nodes_aside = g_ptr_array_new_with_free_func(node_free);
    trace->threads_aside = g_ptr_array_new_with_free_func(thread_free);
    trace->functions = g_ptr_array_new_with_free_func(function_free);
    trace->function_numbers = g_hash_table_new(function_hash, function_equal);
    trace->latest_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    trace->problems = g_ptr_array_new_with_free_func(g_free);
    g_mutex_init(&trace->problems_lock);
    trace_intern_function(trace, INSTR_NAME_FUNCTION, "(unknown)", "", 0);
    return trace;
}

void trace_free(Trace *trace)
{
    g_free(trace->path);
    g_free(trace->focus.marks);
    g_ptr_array_unref(trace->nodes);
    g_ptr_array_unref(trace->every_thread);
    g_ptr_array_unref(trace->nodes_aside);
    g_ptr_array_unref(trace->threads_aside);
    g_hash_table_unref(trace->function_numbers);
    g_hash_table_unref(trace->latest_paths);
    g_ptr_array_unref(trace->functions);
    g_ptr_array_unref(trace->problems);
    g_mutex_clear(&trace->problems_lock);
    g_clear_pointer(&trace->spool, fclose);
    g_free(trace);
}

void trace_add_problem(Trace *trace, const char *format, ...)
{
    enum {
        MOST_PROBLEMS = 1000
    };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&trace->problems_lock);
    (void)locker;
    if (trace->problems->len > MOST_PROBLEMS)
        return;
    g_autofree char *text =
        printable(trace->problems->len < MOST_PROBLEMS ? raw : "more is missing than is listed");
    if (!g_ptr_array_find_with_equal_func(trace->problems, text, g_str_equal, NULL))
        g_ptr_array_add(trace->problems, g_steal_pointer(&text));
}

struct node *trace_add_node(Trace *trace, const char *path)
{
    struct node *node = g_new0(struct node, 1);
    node->path = g_strdup(path);
    node->functions = g_array_new(false, false, sizeof(uint32_t));
    node->threads = g_ptr_array_new_with_free_func(thread_free);
    node->filter = g_strdup("");
    node->folds = g_ptr_array_new_with_free_func(fold_free);
    node->counts = g_array_new(false, false, sizeof(struct count));
    g_ptr_array_add(trace->nodes, node);
    return node;
}

struct thread *node_add_thread(struct node *node, uint32_t number)
{
    struct thread *thread = g_new(struct thread, 1);
    *thread = (struct thread){.node = node,
                              .number = number,
                              .name = g_strdup(""),
                              .blocks = g_array_new(false, false, sizeof(struct block_ref))};
    g_ptr_array_add(node->threads, thread);
    return thread;
}

uint64_t thread_position(const struct thread *thread)
{
    guint count = thread->blocks->len;
    return count ? thread_block(thread, count - 1)->head.end_position : 0;
}

void thread_set_name(struct thread *thread, const char name[INSTR_THREAD_NAME_SIZE])
{
    g_autofree char *terminated = g_strndup(name, INSTR_THREAD_NAME_SIZE);
    g_free(thread->name);
    thread->name = printable(terminated);
}

void thread_add_block(struct thread *thread, const struct block_ref *block)
{
    if (block->head.first_position < thread_position(thread)) {
        g_free(block->recovered);
        return;
    }
    guint count = thread->blocks->len;
    if (!count || memcmp(thread_block(thread, count - 1)->head.thread_name, block->head.thread_name,
                         INSTR_THREAD_NAME_SIZE) != 0)
        thread_set_name(thread, block->head.thread_name);
    g_array_append_val(thread->blocks, *block);
    thread->tid = block->head.tid;
    thread->events += block->head.events;
}

static int compare_blocks(const void *first, const void *second)
{
    const struct block_ref *a = first, *b = second;
    int order = compare_numbers(a->head.first_position, b->head.first_position);
    return order ? order : compare_numbers(a->head.end_position, b->head.end_position);
}

void thread_insert_blocks(struct thread *thread, const struct block_ref *blocks, size_t count)
{
    g_autoptr(GArray) all = g_array_append_vals(thread->blocks, blocks, (guint)count);
    g_array_sort(all, compare_blocks);
    thread->blocks = g_array_sized_new(false, false, sizeof *blocks, all->len);
    thread->events = 0;
    for (guint i = 0; i < all->len; i++)
        thread_add_block(thread, &g_array_index(all, struct block_ref, i));
}

const struct thread *trace_find_thread(const Trace *trace, uint32_t node, uint32_t number)
{
    guint low = 0, high = trace->every_thread->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        const struct thread *thread = trace_thread(trace, middle);
        uint32_t its_node = thread->node->head.number;
        if (its_node < node || (its_node == node && thread->number < number))
            low = middle + 1;
        else
            high = middle;
    }
    bool is_found =
        low < trace->every_thread->len && trace_thread(trace, low)->node->head.number == node;
    return is_found ? trace_thread(trace, low) : NULL;
}

uint64_t trace_duration_ns(const Trace *trace)
{
    uint64_t end_ns = 0;
    FOR_EACH (struct node, node, trace->nodes)
        end_ns = MAX(end_ns, node->end_ns);
    return end_ns;
}

struct trace_counts trace_count(const Trace *trace)
{
    struct trace_counts counts = {0, 0};
    FOR_EACH_THREAD (thread, trace) {
        counts.threads++;
        counts.events += thread->events;
    }
    return counts;
}

uint64_t trace_kept_since_ns(const Trace *trace)
{
    uint64_t since_ns = 0;
    FOR_EACH_THREAD (thread, trace) {
        const struct block_ref *first = thread->blocks->len ? thread_block(thread, 0) : NULL;
        if (thread->node->head.mode == INSTR_MODE_FLIGHT && first && first->head.first_position)
            since_ns = MAX(since_ns, node_time_ns(thread->node, first->head.start_ns));
    }
    return since_ns;
}
