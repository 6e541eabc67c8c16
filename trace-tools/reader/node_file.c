/* Loads a node file, whether its process has ended, was killed, or is still writing it. */
#include "cells.h"
#include "collect.h"
#include "recover.h"
#include "runs.h"
#include "totals.h"

#include <fcntl.h>
#include <inttypes.h>

typedef struct load {
    Scanner *scanner;
    struct section *section;
    BlockReader reader;
    GArray *rings, *cells, *totals, *folds; /* struct place */
    GPtrArray *ring_copies;
    GHashTable *names_seen;
} Load;

static void load_clear(Load *load)
{
    section_free(load->section);
    block_reader_clear(&load->reader);
    g_array_unref(load->rings);
    g_array_unref(load->cells);
    g_array_unref(load->totals);
    g_array_unref(load->folds);
    g_ptr_array_unref(load->ring_copies);
    g_hash_table_unref(load->names_seen);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Load, load_clear)

static void scan(Load *load, Scanner *scanner)
{
    struct node *node = load->section->node;
    for (const struct instr_block *block; (block = scanner_next(scanner));) {
        struct place place = {scanner->fd, scanner->offset, instr_block_size(block)};
        if (block->kind == INSTR_BLOCK_RING)
            g_array_append_val(load->rings, place);
        else if (block_holds_totals(block))
            g_array_append_val(block->kind == INSTR_BLOCK_FOLD ? load->folds : load->totals, place);
        else if (scanner != load->scanner)
            continue;
        else if (block->kind == INSTR_BLOCK_CELL)
            g_array_append_val(load->cells, place);
        else if (block->kind == INSTR_BLOCK_NAMES)
            load_names(scanner, &load->reader, node->functions, load->names_seen);
        else if (block->kind == INSTR_BLOCK_EVENTS &&
                 !section_add_events(load->section, block, scanner->offset))
            scanner_reject(scanner);
    }
}

static bool read_at(Load *load, const GArray *places, guint index, struct bytes *body)
{
    const struct place *place = &g_array_index(places, struct place, index);
    return block_read(&load->reader, place->fd, place->offset, place->size, body);
}

/*
 * A running node's rings are copied before all else is brought up to date. If a thread drains
 * meanwhile, its copy may be torn, but then a block or the totals hold all of that lap.
 */
static void copy_rings(Load *load)
{
    for (guint i = 0; i < load->rings->len; i++) {
        struct bytes body = {0};
        read_at(load, load->rings, i, &body);
        g_ptr_array_add(load->ring_copies, g_bytes_new(body.next, (size_t)(body.end - body.next)));
    }
}

static void recover_rings(Load *load)
{
    struct node *node = load->section->node;
    FOR_EACH (GBytes, copy, load->ring_copies) {
        size_t size;
        const uint8_t *bytes = g_bytes_get_data(copy, &size);
        ring_recover((struct bytes){bytes, bytes + size}, load->section);
    }
    for (guint i = 0; !node->running && i < load->rings->len; i++) {
        struct bytes body;
        if (read_at(load, load->rings, i, &body) && ring_recover(body, load->section))
            continue;
        node->tail_lost = true;
        trace_add_problem(load->scanner->trace,
                          "%s: the buffer at byte %" PRIu64
                          " is damaged; a thread's last events may be lost",
                          node->path, g_array_index(load->rings, struct place, i).offset);
    }
}

static void load_totals(Load *load, const GArray *places)
{
    struct node *node = load->section->node;
    for (guint i = 0; i < places->len; i++) {
        struct bytes body;
        if (!read_at(load, places, i, &body) ||
            !totals_load(node, (const void *)load->reader.stored->data, body))
            trace_add_problem(load->scanner->trace,
                              "%s: the totals at byte %" PRIu64 " are damaged; calls are lost",
                              node->path, g_array_index(places, struct place, i).offset);
    }
}

/* A kill may have come between a block's cell and its fold. */
static void note_folded_positions(Load *load)
{
    FOR_EACH (struct fold, fold, load->section->node->folds) {
        if (!fold->stored.step)
            continue;
        struct thread *thread = section_thread(load->section, fold_totals(fold)->thread);
        thread->folded_position = fold_totals(fold)->position;
        for (guint i = 0; i < thread->blocks->len; i++)
            if (thread_block(thread, i)->head.first_position >= thread->folded_position)
                thread_block(thread, i)->head.flags &= ~INSTR_EVENTS_FOLDED;
    }
}

static bool writer_is_alive(const Scanner *scanner)
{
    struct flock lock = {.l_type = F_RDLCK};
    return fcntl(scanner->fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool node_open_buffers(Scanner *buffers, Trace *trace, const struct node *node)
{
    return scanner_open(buffers, trace, node->buffer_path, NULL) &&
           buffers->header.kind == INSTR_FILE_BUFFERS &&
           buffers->header.run_id == node->head.run_id;
}

/* NULL if the file does not start as a node's. `buffers` is opened if they are elsewhere. */
static struct section *load_identity(Scanner *scanner, Scanner *buffers, bool *has_buffers)
{
    const struct instr_block *first = scanner_peek(scanner, scanner->next);
    if (!first || first->kind != INSTR_BLOCK_NODE || first->head_size < SHORTEST_NODE_HEAD ||
        !(first = scanner_next(scanner)))
        return NULL;
    struct section *section = section_new(scanner->trace, scanner->path);
    struct node *node = section->node;
    load_node_block(scanner, first, node);
    *has_buffers = scanner->header.status.buffers_elsewhere &&
                   node_open_buffers(buffers, scanner->trace, node);
    node->running = writer_is_alive(*has_buffers ? buffers : scanner);
    return section;
}

struct node *load_node_identity(Trace *trace, const char *path)
{
    g_auto(Scanner) scanner = {0};
    g_auto(Scanner) buffers = {0};
    bool has_buffers = false;
    if (!scanner_open(&scanner, trace, path, NULL) || scanner.header.kind != INSTR_FILE_NODE)
        return NULL;
    struct section *section = load_identity(&scanner, &buffers, &has_buffers);
    if (!section)
        return NULL;
    struct node *node = section->node;
    node->status = (has_buffers ? &buffers : &scanner)->header.status;
    section_free(section);
    return node;
}

Trace *run_identities(const char *folder)
{
    Trace *trace = trace_new(folder);
    g_autoptr(GPtrArray) files = run_node_files(folder, NULL);
    for (guint i = 0; files && i < files->len; i++)
        load_node_identity(trace, files->pdata[i]);
    return trace;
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
    if (status->overflow)
        trace_add_problem(trace,
                          "%s: %s after %.3f s; from then on it has exact totals, but of the "
                          "events only the newest",
                          node->path,
                          status->overflow == INSTR_OVERFLOW_SIZE ? "reached INSTR_MAX_SIZE"
                                                                  : "found the disk nearly full",
                          (double)(status->overflow_ns - node->head.start_ns) / 1e9);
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
    g_auto(Scanner) buffers = {0};
    bool has_buffers = false;
    struct section *section = load_identity(scanner, &buffers, &has_buffers);
    if (!section) {
        g_set_error(error, TRACE_ERROR, 0, "%s: the file is %s at its start", scanner->path,
                    scanner->damaged ? "cut short or damaged" : "damaged");
        return false;
    }
    g_auto(Load) load = {
        .scanner = scanner,
        .section = section,
        .rings = g_array_new(false, false, sizeof(struct place)),
        .cells = g_array_new(false, false, sizeof(struct place)),
        .totals = g_array_new(false, false, sizeof(struct place)),
        .folds = g_array_new(false, false, sizeof(struct place)),
        .ring_copies = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .names_seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    struct node *node = load.section->node;
    scanner_refresh(scanner);
    scan(&load, scanner);
    if (has_buffers)
        scan(&load, &buffers);
    if (node->running)
        copy_rings(&load);
    uint64_t seen_ns = (uint64_t)g_get_monotonic_time() * 1000;
    if (node->running) {
        scanner_refresh(scanner);
        scan(&load, scanner);
    }
    cells_load(scanner, load.section, load.cells, seen_ns);
    /* In this order, a running node's paths may lag behind its folds, but are never ahead. */
    load_totals(&load, load.totals);
    load_totals(&load, load.folds);
    note_folded_positions(&load);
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
