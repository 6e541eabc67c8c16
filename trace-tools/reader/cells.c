#include "cells.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    MOST_BYTES_COPIED = 64 << 20
};

struct walk {
    Scanner *scanner;
    struct node *node;
    bool copies;
    uint64_t until_ns;
    BlockReader reader;
    GArray *refs;
};

static void take_block(struct walk *walk, struct block_ref ref)
{
    struct bytes body;
    if (walk->node->running && ref.head.start_ns > walk->until_ns)
        return;
    if (walk->copies) {
        if (!block_read(&walk->reader, walk->scanner->fd, ref.offset, ref.size, &body) ||
            !block_is_the_one(&walk->reader, &ref))
            return;
        ref.recovered = block_of_body(body);
    }
    g_array_append_val(walk->refs, ref);
}

static bool walk_cell(struct walk *walk, const struct place *cell)
{
    uint64_t used, offset = cell->offset + sizeof(struct instr_block);
    if (pread(walk->scanner->fd, &used, sizeof used, (off_t)offset) != sizeof used ||
        used > cell->size || sizeof(struct instr_block) + sizeof used + used > cell->size)
        return false;
    offset += sizeof used;
    for (uint64_t end = offset + used; offset < end;) {
        const struct instr_block *block = scanner_peek(walk->scanner, offset);
        struct block_ref ref;
        if (!block || block->kind != INSTR_BLOCK_EVENTS || !block_ref_read(&ref, block, offset))
            return false;
        ref.is_in_cell = true;
        take_block(walk, ref);
        offset += ref.size;
    }
    return true;
}

static int by_thread(const void *first, const void *second)
{
    const struct block_ref *a = first, *b = second;
    return (a->head.thread > b->head.thread) - (a->head.thread < b->head.thread);
}

void cells_load(Scanner *scanner, struct section *section, const GArray *cells, uint64_t until_ns)
{
    const struct place *places = (const void *)cells->data;
    g_autoptr(GArray) refs = g_array_new(false, false, sizeof(struct block_ref));
    struct walk walk = {scanner, section->node, .until_ns = until_ns, .refs = refs};
    walk.copies =
        walk.node->running && cells->len && cells->len * places->size <= MOST_BYTES_COPIED;
    scanner->window_size = 0;
    for (guint i = 0; i < cells->len; i++)
        if (!walk_cell(&walk, &places[i]) && !walk.node->running)
            trace_add_problem(scanner->trace,
                              "%s: the cell at byte %" PRIu64 " is damaged; events are lost",
                              scanner->path, places[i].offset);
    block_reader_clear(&walk.reader);

    g_array_sort(refs, by_thread);
    const struct block_ref *all = (const void *)refs->data;
    for (guint first = 0, end = 0; first < refs->len; first = end) {
        while (end < refs->len && all[end].head.thread == all[first].head.thread)
            end++;
        thread_insert_blocks(section_thread(section, all[first].head.thread), all + first,
                             end - first);
    }
}
