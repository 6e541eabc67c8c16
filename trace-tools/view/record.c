#include "record.h"

uint64_t level_cell_ns(const struct chunk *chunk, unsigned level)
{
    uint64_t cell_ns = (chunk->last_ns - chunk->start_ns) / (FINEST_CELLS + 1) + 1;
    for (; level < LEVELS - 1; level++)
        cell_ns *= LEVEL_RATIO;
    return cell_ns;
}

/* Each level stores its cells, and hands them on to the next coarser one. */
struct level {
    Outline outline;
    struct cell_writer writer;
    struct level *coarser;
    Blips blips;
};

static void take_cell(void *context, const struct outline_cell *cell)
{
    struct level *level = context;
    cell_write(&level->writer, cell);
    if (level->coarser)
        outline_add_cell(&level->coarser->outline, cell);
}

static void read_chunk(ChunkReader *reader, Trace *trace, struct level *finest,
                       struct record *record)
{
    const struct event *event;
    for (size_t count; (count = chunk_read(reader, &event));) {
        const struct event *end = event + count;
        record->end_ns = MAX(record->end_ns, event_end_ns(end - 1));
        for (; (event = outline_add_calls(&finest->outline, event, end)) < end; event++) {
            if (event_is_tracer_work(event))
                record->work_ns += event->duration_ns;
            else
                record->notes += !event_describes_call(event);
            blips_add_event(&finest->blips, trace, reader->chunk->part.thread->node, event);
        }
    }
}

static void finish_levels(struct level *finest, struct record *record)
{
    for (int finer = 0; finer < LEVELS; finer++) {
        struct level *level = finest - finer;
        outline_end(&level->outline);
        GArray *blips = level->blips.all;
        blips_sort(blips);
        for (guint i = 0; i < blips->len; i++) {
            const struct blip *blip = &g_array_index(blips, struct blip, i);
            record->earliest_ns = MIN(record->earliest_ns, blip->start_ns);
            record->has_node_blips |= labels_get(level->blips.labels, blip->lane)->is_of_node;
            if (level->coarser)
                blips_add(&level->coarser->blips, blip);
        }
    }
    record->lowest = finest->outline.lowest;
    record->highest = finest->outline.highest;
}

static GBytes *pack(struct record *record, const struct level *levels, const struct stack *start,
                    guint function_count, size_t most_bytes)
{
    struct function_bits seen = {0};
    for (guint slot = 0; slot < MIN(function_count, SEEN_SLOTS); slot++)
        seen.bytes[slot / 8] |= levels[LEVELS - 1].outline.seen[slot] << slot % 8;
    struct {
        const void *data;
        size_t size;
    } sections[SECTIONS] = {
        [SECTION_STACK] = {start->functions, MIN(start->depth, MOST_ROWS) * sizeof(uint32_t)},
        [SECTION_SEEN] = {seen.bytes, (MIN(function_count, SEEN_SLOTS) + 7) / 8},
    };
    size_t size = sizeof *record + sections[SECTION_STACK].size + sections[SECTION_SEEN].size;
    for (unsigned i = 0; i < LEVELS; i++, record->levels++) {
        size_t blip_size = levels[i].blips.all->len * sizeof(struct blip);
        const GByteArray *cells = levels[i].writer.bytes;
        if (i && size + blip_size + cells->len > most_bytes)
            break;
        size += blip_size + cells->len;
        sections[SECTION_BLIPS + i].data = levels[i].blips.all->data;
        sections[SECTION_BLIPS + i].size = blip_size;
        sections[SECTION_CELLS + i].data = cells->data;
        sections[SECTION_CELLS + i].size = cells->len;
    }
    struct record *packed = g_malloc(size);
    *packed = *record;
    for (uint32_t i = 0, end = 0; i < SECTIONS; i++) {
        if (sections[i].size)
            memcpy((char *)(packed + 1) + end, sections[i].data, sections[i].size);
        packed->ends[i] = end += sections[i].size;
    }
    return g_bytes_new_take(packed, size);
}

GBytes *record_build(Trace *trace, Labels *labels, const struct chunk *chunk, struct stack *stack,
                     size_t most_bytes)
{
    g_auto(ChunkReader) reader;
    chunk_reader_open(&reader, trace, chunk, stack);
    struct level levels[LEVELS], *finest = &levels[LEVELS - 1];
    for (unsigned i = 0; i < LEVELS; i++) {
        struct level *level = &levels[i];
        level->outline.stack = *stack;
        outline_begin(&level->outline, 0, level_cell_ns(chunk, i), take_cell, level);
        level->writer = (struct cell_writer){g_byte_array_new(), 0};
        level->coarser = i ? level - 1 : NULL;
        level->blips = blips_new(labels, level_cell_ns(chunk, i));
    }
    memset(finest->outline.seen, 0, sizeof finest->outline.seen);

    struct record record = {chunk->start_ns, chunk->last_ns, .depth = stack->depth};
    read_chunk(&reader, trace, finest, &record);
    finish_levels(finest, &record);
    GBytes *packed = pack(&record, levels, stack, trace->functions->len, most_bytes);
    *stack = finest->outline.stack;
    for (unsigned i = 0; i < LEVELS; i++) {
        g_byte_array_unref(levels[i].writer.bytes);
        blips_clear(&levels[i].blips);
    }
    return packed;
}

static size_t section_size(const struct record *record, unsigned section)
{
    return record->ends[section] - (section ? record->ends[section - 1] : 0);
}

const struct record *record_check(GBytes *bytes)
{
    size_t size;
    const struct record *record = g_bytes_get_data(bytes, &size);
    if (size < sizeof *record || record->ends[SECTIONS - 1] != size - sizeof *record ||
        record->levels < 1 || record->levels > LEVELS)
        return NULL;
    for (unsigned i = 0; i < SECTIONS; i++)
        if ((i && record->ends[i] < record->ends[i - 1]) ||
            (i < SECTION_STACK && record->ends[i] % sizeof(struct blip)))
            return NULL;
    bool fits =
        section_size(record, SECTION_STACK) == MIN(record->depth, MOST_ROWS) * sizeof(uint32_t) &&
        section_size(record, SECTION_SEEN) <= sizeof(struct function_bits);
    return fits ? record : NULL;
}

void record_stack(const struct record *record, const Trace *trace, struct stack *stack)
{
    const uint32_t *functions = (const void *)record_section(record, SECTION_STACK).next;
    stack->depth = record->depth;
    for (uint32_t row = 0; row < MIN(record->depth, MOST_ROWS); row++)
        stack->functions[row] =
            functions[row] < trace->functions->len ? functions[row] : FUNCTION_UNKNOWN;
}

void function_bits_add(struct function_bits *bits, uint32_t function)
{
    bits->bytes[function % SEEN_SLOTS / 8] |= 1 << function % 8;
}

bool record_may_enter(const struct record *record, const struct function_bits *bits)
{
    struct bytes seen = record_section(record, SECTION_SEEN);
    uint8_t shared = 0;
    for (size_t i = 0; seen.next + i < seen.end; i++)
        shared |= seen.next[i] & bits->bytes[i];
    return shared;
}
