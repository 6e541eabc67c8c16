#include "spool.h"

#include "instr_ring.h"
#include "reader/model.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 64 << 10,
    MOST_UNWRITTEN = 32 << 20,
    LONGEST_EVENT = 64, /* with its gap, and without a note's bytes */
    NO_FLUSH = 0,
};

struct spool {
    Trace *trace;
    GArray *functions; /* of every node */
    GHashTable *nodes, *threads;
    size_t unwritten; /* the capacity of all threads' blocks */
    int failure;
};

struct spooled_thread {
    Spool *spool;
    struct thread *thread;
    bool has_time;
    uint64_t now_ns, flush_start_ns;
    uint32_t stack_capacity;
    struct instr_packer packer;
    uint8_t *block; /* begun, with room for its header and head; or NULL */
    size_t capacity;
    struct instr_events_head head;
};

enum {
    BODY_OFFSET = sizeof(struct instr_block) + sizeof(struct instr_events_head)
};

static void thread_free(void *data)
{
    SpooledThread *thread = data;
    g_free(thread->packer.stack);
    g_free(thread->block);
    g_free(thread);
}

static bool fail(int cause, GError **error)
{
    g_set_error(error, TRACE_ERROR, 0,
                "cannot write a temporary file in %s: %s; set TMPDIR to another folder",
                g_get_tmp_dir(), g_strerror(cause));
    return false;
}

static bool open_spool_file(Trace *trace)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "instr-XXXXXX", NULL);
    int fd = g_mkstemp(path);
    if (fd < 0)
        return false;
    unlink(path);
    /* So that passing `ulimit -f` is an error that we can report. */
    signal(SIGXFSZ, SIG_IGN);
    return (trace->spool = fdopen(fd, "w+")) != NULL;
}

Spool *spool_new(Trace *trace, GError **error)
{
    if (!trace->spool && !open_spool_file(trace)) {
        fail(errno, error);
        return NULL;
    }
    Spool *spool = g_new(Spool, 1);
    *spool = (Spool){.trace = trace,
                     .functions = g_array_new(false, false, sizeof(uint32_t)),
                     .nodes = g_hash_table_new(NULL, NULL),
                     .threads = g_hash_table_new_full(NULL, NULL, NULL, thread_free)};
    return spool;
}

void spool_free(Spool *spool)
{
    g_array_unref(spool->functions);
    g_hash_table_unref(spool->nodes);
    g_hash_table_unref(spool->threads);
    g_free(spool);
}

uint32_t spool_name(Spool *spool, enum instr_name_kind kind, const char *name, const char *file,
                    uint32_t line)
{
    uint32_t function = trace_intern_function(spool->trace, kind, name, file, line);
    for (uint32_t next = spool->functions->len; next <= function; next++)
        g_array_append_val(spool->functions, next);
    return INSTR_FIRST_ID + function;
}

/* Nodes that start together are told apart by their pids, so the number stands in for one. */
static struct node *find_node(Spool *spool, uint32_t number, const char *path)
{
    struct node *node = g_hash_table_lookup(spool->nodes, GUINT_TO_POINTER(number));
    if (node)
        return node;
    node = trace_add_node(spool->trace, path);
    g_hash_table_insert(spool->nodes, GUINT_TO_POINTER(number), node);
    node->imported = true;
    node->head = (struct instr_node_head){.start_ns = UINT64_MAX,
                                          .number = number,
                                          .parent = INSTR_NO_NODE,
                                          .pid = number,
                                          .clock = INSTR_CLOCK_SYSTEM};
    node->host = g_strdup("");
    node->program = g_strdup("imported");
    node->command = g_strdup("imported");
    node->buffer_path = g_strdup("");
    g_array_unref(node->functions);
    node->functions = g_array_ref(spool->functions);
    return node;
}

SpooledThread *spool_thread(Spool *spool, uint32_t node, uint32_t number, const char *path)
{
    /* GLib hashes only the low half. */
    void *key = GSIZE_TO_POINTER((uint64_t)node << 32 | (number ^ node << 16));
    SpooledThread *thread = g_hash_table_lookup(spool->threads, key);
    if (!thread) {
        thread = g_new(SpooledThread, 1);
        *thread = (SpooledThread){.spool = spool,
                                  .thread = node_add_thread(find_node(spool, node, path), number),
                                  .head.thread = number};
        g_hash_table_insert(spool->threads, key, thread);
    }
    return thread;
}

struct node *spooled_node(const SpooledThread *thread)
{
    return thread->thread->node;
}

bool spool_set_time(SpooledThread *thread, uint64_t time_ns)
{
    if (G_UNLIKELY(!thread->has_time)) {
        struct instr_node_head *head = &thread->thread->node->head;
        head->wall_ns = head->start_ns = MIN(head->start_ns, time_ns);
        thread->packer.time_ns = time_ns;
        thread->has_time = true;
    }
    thread->now_ns = MAX(thread->now_ns, time_ns);
    return thread->now_ns == time_ns;
}

static void write_block(SpooledThread *thread)
{
    if (!thread->block)
        return;
    Spool *spool = thread->spool;
    struct instr_events_head *head = &thread->head;
    head->events = thread->packer.events;
    head->note_groups = (uint16_t)thread->packer.note_groups;
    head->end_position = head->first_position + head->events;
    head->end_ns = thread->packer.time_ns;

    g_autofree struct instr_block *block = (void *)g_steal_pointer(&thread->block);
    *block = (struct instr_block){.kind = INSTR_BLOCK_EVENTS, .head_size = sizeof *head};
    block->body_size = (uint32_t)(thread->packer.out - instr_block_body(block));
    memcpy(block + 1, head, sizeof *head);
    instr_block_finish(block);
    struct block_ref ref = {.offset = (uint64_t)ftello(spool->trace->spool),
                            .size = (uint32_t)instr_block_size(block),
                            .head = *head};
    if (!spool->failure && fwrite(block, ref.size, 1, spool->trace->spool) != 1)
        spool->failure = errno;
    thread_add_block(thread->thread, &ref);
    spool->unwritten -= thread->capacity;
    thread->capacity = 0;
}

static void write_all_blocks(Spool *spool)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, spool->threads);
    for (void *thread; g_hash_table_iter_next(&each, NULL, &thread);)
        write_block(thread);
}

static void resize_block(SpooledThread *thread, size_t used, size_t wanted)
{
    size_t capacity = 2 * (used + wanted);
    thread->spool->unwritten += capacity - thread->capacity;
    thread->block = g_realloc(thread->block, thread->capacity = capacity);
    thread->packer.out = thread->block + used;
}

static void begin_block(SpooledThread *thread, size_t wanted)
{
    struct instr_packer *packer = &thread->packer;
    struct instr_events_head *head = &thread->head;
    head->first_position = head->end_position;
    head->start_ns = packer->time_ns;
    head->depth = packer->depth;
    head->frames = MIN(packer->depth, INSTR_MAX_FRAMES);
    packer->events = packer->note_groups = 0;
    resize_block(thread, BODY_OFFSET, head->frames * INSTR_MAX_VARINT + wanted);
    for (uint32_t i = head->depth - head->frames; i < head->depth; i++)
        packer->out = instr_put_varint(packer->out, packer->stack[i]);
}

static void make_room(SpooledThread *thread, size_t wanted)
{
    if (thread->spool->unwritten > MOST_UNWRITTEN)
        write_all_blocks(thread->spool);
    if (thread->capacity >= BLOCK_SIZE)
        write_block(thread);
    if (thread->block)
        resize_block(thread, (size_t)(thread->packer.out - thread->block), wanted);
    else
        begin_block(thread, wanted);
}

/* Returns the part of the time since the last event that this one has to carry. */
static inline uint64_t begin_event(SpooledThread *thread, size_t note_size)
{
    struct instr_packer *packer = &thread->packer;
    size_t wanted = LONGEST_EVENT + note_size;
    if (G_UNLIKELY(!thread->block ||
                   (size_t)(packer->out - thread->block) + wanted > thread->capacity))
        make_room(thread, wanted);
    packer->events++;
    packer->epoch_ns = thread->now_ns;
    return instr_pack_time(packer, 0);
}

static void add_record(SpooledThread *thread, unsigned record, uint64_t value)
{
    instr_pack_record(&thread->packer, begin_event(thread, 0), record, value);
}

static void push(SpooledThread *thread, uint32_t id)
{
    struct instr_packer *packer = &thread->packer;
    if (G_UNLIKELY(packer->depth == thread->stack_capacity)) {
        thread->stack_capacity = 2 * thread->stack_capacity + 16;
        packer->stack = g_renew(uint32_t, packer->stack, thread->stack_capacity);
    }
    packer->stack[packer->depth++] = id;
}

void spool_enter(SpooledThread *thread, uint32_t id)
{
    if (id > UINT16_MAX) {
        add_record(thread, INSTR_RECORD_ENTER, id);
    } else {
        uint64_t delta = begin_event(thread, 0);
        thread->packer.out = instr_pack_event(thread->packer.out, delta, true, id);
    }
    push(thread, id);
}

/* The search is bounded, so that many stray exits on a deep stack take no quadratic time. */
static void make_innermost(SpooledThread *thread, uint32_t id)
{
    struct instr_packer *packer = &thread->packer;
    for (uint32_t depth = packer->depth; depth && packer->depth - depth < INSTR_MAX_FRAMES;
         depth--) {
        if (packer->stack[depth - 1] == id) {
            add_record(thread, INSTR_RECORD_UNWIND, depth);
            packer->depth = depth;
            return;
        }
    }
    add_record(thread, INSTR_RECORD_RESUME, id);
    push(thread, id);
}

void spool_exit(SpooledThread *thread, uint32_t id)
{
    struct instr_packer *packer = &thread->packer;
    if (G_UNLIKELY(!packer->depth || packer->stack[packer->depth - 1] != id))
        make_innermost(thread, id);
    uint64_t delta = begin_event(thread, 0);
    packer->out = instr_pack_event(packer->out, delta, false, 0);
    packer->depth--;
}

void spool_begin_flush(SpooledThread *thread)
{
    thread->flush_start_ns = thread->now_ns;
}

void spool_end_flush(SpooledThread *thread)
{
    if (thread->flush_start_ns != NO_FLUSH)
        add_record(thread, INSTR_RECORD_FLUSH, thread->now_ns - thread->flush_start_ns);
    thread->flush_start_ns = NO_FLUSH;
}

void spool_note(SpooledThread *thread, unsigned type, const uint8_t *bytes, size_t size)
{
    struct instr_packer *packer = &thread->packer;
    instr_pack_record(packer, begin_event(thread, size), type, size);
    packer->out = mempcpy(packer->out, bytes, size);
    packer->note_groups |= INSTR_NOTE_GROUP(type);
}

bool spool_finish(Spool *spool, GError **error)
{
    write_all_blocks(spool);
    if (!spool->failure && fflush(spool->trace->spool) != 0)
        spool->failure = errno;

    g_autoptr(GList) threads = g_hash_table_get_values(spool->threads);
    uint64_t first_ns = UINT64_MAX;
    for (GList *item = threads; item; item = item->next) {
        struct node *node = spooled_node(item->data);
        node->status.end_ns = MAX(node->status.end_ns, ((SpooledThread *)item->data)->now_ns);
        first_ns = MIN(first_ns, node->head.start_ns);
    }
    for (GList *item = threads; item; item = item->next)
        spooled_node(item->data)->head.run_id = first_ns;
    return !spool->failure || fail(spool->failure, error);
}
