#include "watch_sums.h"

#include <string.h>

static guint hash_lock(const void *data)
{
    const struct lock_key *key = data;
    uint64_t mixed = key->object + (key->node << 48) + (key->function << 28) + (key->waker << 38);
    return (guint)(mixed * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

static gboolean same_lock(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct lock_key)) == 0;
}

static void free_lock_sum(void *sum)
{
    g_free(((struct lock_sum *)sum)->name);
    g_free(sum);
}

static struct lock_sum *lock_sum(struct watch_sums *sums, struct lock_key key)
{
    struct lock_sum *sum = g_hash_table_lookup(sums->lock_index, &key);
    if (!sum) {
        sum = g_new0(struct lock_sum, 1);
        sum->key = key;
        g_hash_table_add(sums->lock_index, sum);
        if (!key.waker)
            g_ptr_array_add(sums->locks, sum);
    }
    return sum;
}

static void add_wait(struct watch_sums *sums, const struct thread *thread, const struct wait *wait,
                     uint32_t function)
{
    sums->of_function[SUM_WAITS][function]++;
    sums->of_function[SUM_WAIT_NS][function] += wait->duration_ns;
    struct lock_key key = {thread->node->head.number, wait->kind, wait->object, function, 0};
    struct lock_sum *sum = lock_sum(sums, key);
    if (!sum->waits++)
        sum->name = wait_object_name(sums->trace, thread->node, wait->kind, wait->object);
    sum->wait_ns += wait->duration_ns;
    sum->longest_ns = MAX(sum->longest_ns, wait->duration_ns);
    sum->timeouts += wait->outcome == INSTR_WAIT_TIMED_OUT;
    sum->unfinished += wait->is_unfinished;
    if (wait->has_waker) {
        key.waker = (uint64_t)wait->waker + 1;
        struct lock_sum *share = lock_sum(sums, key);
        share->wait_ns += wait->duration_ns;
        if (!sum->largest_share || share->wait_ns > sum->largest_share->wait_ns)
            sum->largest_share = share;
    }
    if (wait->is_unfinished) {
        struct blocked_thread blocked = {thread, NULL, *wait, sum->name, function};
        g_ptr_array_add(sums->blocked, g_memdup2(&blocked, sizeof blocked));
    }
}

static void add_io(struct watch_sums *sums, const struct io *io, uint32_t function)
{
    sums->of_function[SUM_IO_NS][function] += io->duration_ns;
    sums->of_function[io->kind == INSTR_IO_READ ? SUM_READ_BYTES : SUM_WRITTEN_BYTES][function] +=
        io->bytes;
    struct file_sum *sum = g_hash_table_lookup(sums->file_index, GUINT_TO_POINTER(io->file));
    if (!sum) {
        sum = g_new0(struct file_sum, 1);
        sum->file = io->file;
        g_hash_table_insert(sums->file_index, GUINT_TO_POINTER(io->file), sum);
        g_ptr_array_add(sums->files, sum);
    }
    sum->all_ns += io->duration_ns;
    sum->errors += io->error != 0;
    sum->of[io->kind].calls++;
    sum->of[io->kind].ns += io->duration_ns;
    sum->of[io->kind].bytes += io->bytes;
}

static void add_heap(struct watch_sums *sums, const struct node *node,
                     const struct watch_note *note, uint32_t function)
{
    struct heap_sum *sum = sums->heaps->len ? sums->heaps->pdata[sums->heaps->len - 1] : NULL;
    if (!sum || sum->node != node) {
        sum = g_new0(struct heap_sum, 1);
        sum->node = node;
        g_ptr_array_add(sums->heaps, sum);
    }
    if (note->bytes > sum->peak_bytes) {
        sum->peak_bytes = note->bytes;
        sum->peak_ns = note->time_ns;
        sum->peak_function = function;
    }
    if (note->time_ns >= sum->last_ns) {
        sum->last_bytes = note->bytes;
        sum->last_ns = note->time_ns;
    }
}

static void add_note(void *context, const struct thread *thread, const struct watch_note *note,
                     const uint32_t *path, size_t depth)
{
    struct watch_sums *sums = context;
    uint32_t function = depth ? path[depth - 1] : FUNCTION_UNKNOWN;
    if (note->type == INSTR_NOTE_WAITED) {
        add_wait(sums, thread, &note->wait, function);
    } else if (note->type == INSTR_NOTE_IO) {
        add_io(sums, &note->io, function);
    } else if (note->type == INSTR_NOTE_HEAP) {
        add_heap(sums, thread->node, note, function);
    } else if (note->type == INSTR_NOTE_ALLOCATION) {
        uint64_t *largest = &sums->of_function[SUM_LARGEST_ALLOCATION][function];
        *largest = MAX(*largest, note->bytes);
        sums->of_function[SUM_ALLOCATIONS][function]++;
        sums->of_function[SUM_ALLOCATED_BYTES][function] += note->bytes;
    }
}

static void add_node(struct watch_sums *sums, Trace *trace, const struct node *node)
{
    g_autoptr(GHashTable) by_tid = g_hash_table_new(NULL, NULL);
    guint first_blocked = sums->blocked->len;
    FOR_EACH (struct thread, thread, node->threads) {
        g_hash_table_insert(by_tid, GUINT_TO_POINTER(thread->tid), thread);
        watch_read(trace, thread, add_note, sums);
    }
    for (guint i = first_blocked; i < sums->blocked->len; i++) {
        struct blocked_thread *blocked = sums->blocked->pdata[i];
        blocked->holder = g_hash_table_lookup(by_tid, GUINT_TO_POINTER(blocked->wait.holder_tid));
    }
}

static int compare_locks(const void *a, const void *b)
{
    return descending((*(struct lock_sum *const *)a)->wait_ns,
                      (*(struct lock_sum *const *)b)->wait_ns);
}

static int compare_files(const void *a, const void *b)
{
    return descending((*(struct file_sum *const *)a)->all_ns,
                      (*(struct file_sum *const *)b)->all_ns);
}

struct watch_sums *watch_sums_new(Trace *trace)
{
    struct watch_sums *sums = g_new(struct watch_sums, 1);
    *sums = (struct watch_sums){
        .trace = trace,
        .locks = g_ptr_array_new(),
        .blocked = g_ptr_array_new_with_free_func(g_free),
        .files = g_ptr_array_new(),
        .heaps = g_ptr_array_new_with_free_func(g_free),
        .lock_index = g_hash_table_new_full(hash_lock, same_lock, free_lock_sum, NULL),
        .file_index = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    for (size_t i = 0; i < FUNCTION_SUMS; i++)
        sums->of_function[i] = g_new0(uint64_t, trace->functions->len);
    FOR_EACH (struct node, node, trace->nodes)
        add_node(sums, trace, node);
    g_ptr_array_sort(sums->locks, compare_locks);
    g_ptr_array_sort(sums->files, compare_files);
    return sums;
}

void watch_sums_free(struct watch_sums *sums)
{
    for (size_t i = 0; i < FUNCTION_SUMS; i++)
        g_free(sums->of_function[i]);
    g_ptr_array_unref(sums->locks);
    g_ptr_array_unref(sums->blocked);
    g_ptr_array_unref(sums->files);
    g_ptr_array_unref(sums->heaps);
    g_hash_table_unref(sums->lock_index);
    g_hash_table_unref(sums->file_index);
    g_free(sums);
}
