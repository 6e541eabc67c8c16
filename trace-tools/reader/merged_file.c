/* Loads a merged file through its index, or block by block if the index is lost. */
#include "loader.h"
#include "totals.h"

#include <string.h>

typedef struct load {
    Scanner *scanner;
    BlockReader reader;
    GHashTable *sections;   /* by number */
    GHashTable *clock_maps; /* by clock */
    GArray *functions;      /* the trace's function for each of the file's ids */
} Load;

static void load_clear(Load *load)
{
    block_reader_clear(&load->reader);
    g_hash_table_unref(load->sections);
    g_hash_table_unref(load->clock_maps);
    g_array_unref(load->functions);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Load, load_clear)

static struct section *section_of(const Load *load, const struct instr_block *block)
{
    return g_hash_table_lookup(load->sections, GUINT_TO_POINTER(block->section));
}

static bool take_events(const Load *load, const struct instr_block *block, uint64_t offset)
{
    /* A node whose description is lost has been reported, and its events mean nothing. */
    struct section *section = section_of(load, block);
    return !section || section_add_events(section, block, offset);
}

static bool take_index(const Load *load, struct bytes body)
{
    while (body.next < body.end) {
        uint64_t offset;
        size_t left = (size_t)(body.end - body.next);
        const struct instr_block *block = (const void *)(body.next + sizeof offset);
        if (left < sizeof offset || !block_is_sound(block, left - sizeof offset))
            return false;
        memcpy(&offset, body.next, sizeof offset);
        if (!take_events(load, block, offset))
            return false;
        body.next += sizeof offset + sizeof *block + block->head_size;
    }
    return true;
}

static void take_id_map(const Load *load, struct node *node, struct bytes body)
{
    for (uint64_t id; node->functions->len < INSTR_MAX_ID && bytes_read_varint(&body, &id);) {
        uint32_t function = id - INSTR_FIRST_ID < load->functions->len
                                ? g_array_index(load->functions, uint32_t, id - INSTR_FIRST_ID)
                                : FUNCTION_UNKNOWN;
        g_array_append_val(node->functions, function);
    }
}

static bool take_clock(const Load *load, struct node *node, const struct instr_block *block,
                       struct bytes body)
{
    struct instr_clock_head head;
    if (!block_read_head(block, &head, sizeof head))
        return false;
    node->clock = (uint32_t)head.clock;
    struct clock_map *map = g_hash_table_lookup(load->clock_maps, GUINT_TO_POINTER(node->clock));
    if (!map) {
        map = clock_map_new(head.anchor_ns, head.drift);
        g_hash_table_insert(load->clock_maps, GUINT_TO_POINTER(node->clock), map);
    }
    GArray *steps = map->steps;
    for (struct clock_step step; body.end - body.next >= (ptrdiff_t)sizeof step;
         body.next += sizeof step) {
        memcpy(&step, body.next, sizeof step);
        struct clock_step last =
            steps->len ? g_array_index(steps, struct clock_step, steps->len - 1) : step;
        if ((int64_t)(step.own_ns - last.own_ns) < 0 || step.ahead_ns < last.ahead_ns)
            return false;
        g_array_append_val(steps, step);
    }
    if (!node->clock_map && (map->drift || steps->len))
        node->clock_map = g_rc_box_acquire(map);
    node->alignment = head.alignment;
    node->shift_ns = head.shift_ns;
    node->uncertainty_ns = head.uncertainty_ns;
    return true;
}

static void take_description(Load *load, const struct instr_block *block)
{
    Scanner *scanner = load->scanner;
    struct section *section = section_of(load, block);
    struct bytes body;
    if (block->kind == INSTR_BLOCK_NAMES) {
        g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        load_names(scanner, &load->reader, load->functions, seen);
    } else if (block->kind == INSTR_BLOCK_NODE && !section) {
        section = section_new(scanner->trace, scanner->path);
        g_hash_table_insert(load->sections, GUINT_TO_POINTER(block->section), section);
        load_node_block(scanner, block, section->node);
    } else if (block->kind == INSTR_BLOCK_STATUS && section) {
        struct node *node = section->node;
        if (block_read_head(block, &node->status, sizeof node->status))
            node->tail_lost = node->status.tail_lost;
        node->running = node->status.was_running;
    } else if (block->kind == INSTR_BLOCK_ID_MAP && section) {
        if (scanner_read_body(scanner, &load->reader, &body))
            take_id_map(load, section->node, body);
    } else if (block_holds_totals(block) && section) {
        if (scanner_read_body(scanner, &load->reader, &body) &&
            !totals_load(section->node, block, body))
            scanner_reject(scanner);
    } else if (block->kind == INSTR_BLOCK_CLOCK && section) {
        if (scanner_read_body(scanner, &load->reader, &body) &&
            !take_clock(load, section->node, block, body))
            scanner_reject(scanner);
    } else if (block->kind == INSTR_BLOCK_PROBLEM) {
        if (scanner_read_body(scanner, &load->reader, &body))
            trace_add_problem(scanner->trace, "%s: merged from %.*s", scanner->path,
                              (int)(body.end - body.next), body.next);
    }
}

static bool read_trailer(Scanner *scanner, uint64_t *index_offset)
{
    const struct instr_block *block =
        scanner_peek(scanner, scanner->end - sizeof *block - sizeof *index_offset);
    return block && block->kind == INSTR_BLOCK_TRAILER &&
           block_read_head(block, index_offset, sizeof *index_offset);
}

/* Whether everything from `offset` to the end is whole, so that the index can be relied on. */
static bool index_is_whole(Load *load, uint64_t offset)
{
    Scanner *scanner = load->scanner;
    struct bytes body;
    for (const struct instr_block *block; (block = scanner_peek(scanner, offset));) {
        size_t size = instr_block_size(block);
        if (block->kind == INSTR_BLOCK_TRAILER)
            return true;
        if (!block_read(&load->reader, scanner->fd, offset, size, &body))
            break;
        offset += size;
    }
    trace_add_problem(scanner->trace, "%s: the index is damaged", scanner->path);
    return false;
}

bool load_merged_file(Scanner *scanner, GError **error)
{
    g_auto(Load) load = {
        .scanner = scanner,
        .sections = g_hash_table_new_full(NULL, NULL, NULL, section_free),
        .clock_maps = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)clock_map_release),
        .functions = g_array_new(false, false, sizeof(uint32_t)),
    };
    uint64_t index_offset = 0;
    bool cut = !read_trailer(scanner, &index_offset);
    bool indexed = !cut && index_is_whole(&load, index_offset);
    scanner->damaged = cut;
    if (cut)
        trace_add_problem(scanner->trace, "%s: the file is cut short or damaged at its end",
                          scanner->path);

    struct bytes body;
    for (const struct instr_block *block; (block = scanner_next(scanner));) {
        if (block->kind == INSTR_BLOCK_EVENTS && indexed) {
            scanner->next = MAX(scanner->next, index_offset);
        } else if (block->kind == INSTR_BLOCK_EVENTS) {
            if (!take_events(&load, block, scanner->offset))
                scanner_reject(scanner);
        } else if (block->kind == INSTR_BLOCK_INDEX && indexed) {
            if (scanner_read_body(scanner, &load.reader, &body) && !take_index(&load, body))
                scanner_reject(scanner);
        } else {
            take_description(&load, block);
        }
    }

    g_autoptr(GList) sections = g_hash_table_get_values(load.sections);
    for (GList *item = sections; item; item = item->next)
        ((struct section *)item->data)->node->tail_lost |= cut;
    if (!sections)
        g_set_error(error, TRACE_ERROR, 0, "%s: the file is cut short or damaged at its start",
                    scanner->path);
    return sections != NULL;
}
