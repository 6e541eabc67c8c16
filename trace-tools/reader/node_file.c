/* Loads a node file, whether its process has ended, was killed, or is still writing it. */
#include "collect.h"
#include "recover.h"

#include <fcntl.h>
#include <inttypes.h>

struct ring_ref {
    int fd;
    uint64_t offset;
    size_t size;
};

typedef struct load {
    Scanner *scanner;
    struct section *section;
    BlockReader reader;
    GArray *rings;
    GHashTable *names_seen;
    GHashTable *complete; /* threads whose ring has been read; later blocks would repeat it */
} Load;

static void load_clear(Load *load)
{
    section_free(load->section);
    block_reader_clear(&load->reader);
    g_array_unref(load->rings);
    g_hash_table_unref(load->names_seen);
    g_hash_table_unref(load->complete);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Load, load_clear)

static void take_events(Load *load, Scanner *scanner, const struct instr_block *block)
{
    struct instr_events_head head;
    if (block_read_head(block, &head, sizeof head) &&
        g_hash_table_contains(load->complete, GUINT_TO_POINTER(head.thread)))
        return;
    if (!section_add_events(load->section, block, scanner->offset))
        scanner_reject(scanner);
}

static void scan(Load *load, Scanner *scanner)
{
    struct node *node = load->section->node;
    for (const struct instr_block *block; (block = scanner_next(scanner));) {
        struct ring_ref ring = {scanner->fd, scanner->offset, instr_block_size(block)};
        if (block->kind == INSTR_BLOCK_RING)
            g_array_append_val(load->rings, ring);
        else if (scanner != load->scanner)
            continue;
        else if (block->kind == INSTR_BLOCK_NAMES)
            load_names(scanner, &load->reader, node->functions, load->names_seen);
        else if (block->kind == INSTR_BLOCK_EVENTS)
            take_events(load, scanner, block);
    }
}

/*
 * Each ring is copied before the blocks are brought up to date. If its thread drains meanwhile,
 * the copy may be torn, but then a block holds all of that lap and the copy is not used.
 */
static void recover_rings(Load *load)
{
    g_auto(BlockReader) reader = {0};
    struct node *node = load->section->node;
    for (guint i = 0; i < load->rings->len; i++) {
        struct ring_ref ref = g_array_index(load->rings, struct ring_ref, i);
        struct bytes ring = {0};
        uint32_t number = 0;
        bool readable = block_read(&reader, ref.fd, ref.offset, ref.size, &ring);
        bool owned = readable && ring_thread(ring, &number);
        uint64_t end_before = load->scanner->end;
        scanner_refresh(load->scanner);
        scan(load, load->scanner);
        bool changing = node->running || load->scanner->end != end_before;
        if (changing && owned && g_hash_table_contains(load->complete, GUINT_TO_POINTER(number)))
            continue;

        enum recovery result = readable ? ring_recover(ring, load->section) : RING_DAMAGED;
        if (owned && result != RING_SPENT)
            g_hash_table_add(load->complete, GUINT_TO_POINTER(number));
        if (result == RING_DAMAGED && !changing) {
            node->tail_lost = true;
            trace_add_problem(load->scanner->trace,
                              "%s: the buffer at byte %" PRIu64
                              " is damaged; a thread's last events may be lost",
                              node->path, ref.offset);
        }
    }
}

static bool writer_is_alive(const Scanner *scanner)
{
    struct flock lock = {.l_type = F_RDLCK};
    return fcntl(scanner->fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static bool open_buffers(Scanner *buffers, const Scanner *scanner, struct node *node)
{
    if (!scanner_open(buffers, scanner->trace, node->buffer_path, NULL) ||
        buffers->header.kind != INSTR_FILE_BUFFERS || buffers->header.run_id != node->head.run_id)
        return false;
    node->running = writer_is_alive(buffers);
    return true;
}

static void note_losses(Trace *trace, struct node *node, bool buffers_missing)
{
    const struct instr_status *status = &node->status;
    /* A process flushes everything as it ends, and keeps the buffer file only in case it does not.
     */
    if (buffers_missing && !status->end) {
        node->tail_lost = true;
        trace_add_problem(trace,
                          "%s: the newest events are in %s on %s; run instr on that host to "
                          "collect them",
                          node->path, node->buffer_path, node->host);
    }
    if (status->stop_errno) {
        node->tail_lost = true;
        trace_add_problem(trace,
                          "%s: recording stopped after %.3f s (%s); later events are missing",
                          node->path, (double)(status->stop_ns - node->head.start_ns) / 1e9,
                          g_strerror((int)MIN(status->stop_errno, 4096)));
    }
    if (status->missing_children)
        trace_add_problem(trace,
                          "%s: %" PRIu32 " child process%s could not create a node file and %s "
                          "missing",
                          node->path, status->missing_children,
                          status->missing_children == 1 ? "" : "es",
                          status->missing_children == 1 ? "is" : "are");
}

bool load_node_file(Scanner *scanner, GError **error)
{
    Trace *trace = scanner->trace;
    const struct instr_block *first = scanner_peek(scanner, scanner->next);
    if (!first || first->kind != INSTR_BLOCK_NODE ||
        first->head_size < sizeof(struct instr_node_head) || !(first = scanner_next(scanner))) {
        g_set_error(error, TRACE_ERROR, 0, "%s: the file is %s at its start", scanner->path,
                    scanner->damaged ? "cut short or damaged" : "damaged");
        return false;
    }
    g_auto(Load) load = {
        .scanner = scanner,
        .section = section_new(trace, scanner->path),
        .rings = g_array_new(false, false, sizeof(struct ring_ref)),
        .names_seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .complete = g_hash_table_new(NULL, NULL),
    };
    struct node *node = load.section->node;
    load_node_block(scanner, first, node);
    node->running = writer_is_alive(scanner);

    g_auto(Scanner) buffers = {0};
    bool has_buffers =
        scanner->header.status.buffers_elsewhere && open_buffers(&buffers, scanner, node);
    uint64_t seen_ns = (uint64_t)g_get_monotonic_time() * 1000;
    scanner_refresh(scanner);
    scan(&load, scanner);
    if (has_buffers)
        scan(&load, &buffers);
    recover_rings(&load);

    bool elsewhere = scanner->header.status.buffers_elsewhere;
    node->status = (has_buffers && elsewhere ? &buffers : scanner)->header.status;
    /* A process that hangs has been in its open calls until now. */
    if (node->running && !node->status.end)
        node->status.end_ns = seen_ns;
    node->tail_lost |= scanner->damaged || buffers.damaged;
    note_losses(trace, node, elsewhere && !has_buffers);
    if (has_buffers && elsewhere && !node->running && !scanner->damaged)
        collect_buffers(scanner, &buffers);
    return true;
}
