#include "outline.h"

void outline_begin(Outline *outline, uint64_t since_ns, uint64_t cell_ns, cell_consumer *consume,
                   void *context)
{
    outline->cell_ns = cell_ns;
    outline->consume = consume;
    outline->context = context;
    outline->cell_end_ns = since_ns;
    outline->has_changed = false;
    outline->low = outline->lowest = outline->highest = outline->stack.depth;
    outline->high = 0;
}

void outline_end(Outline *outline)
{
    uint32_t depth = outline->stack.depth, high = MAX(outline->high, depth);
    if (outline->has_changed)
        outline->consume(outline->context,
                         &(struct outline_cell){outline->last_ns, MIN(outline->low, MOST_ROWS),
                                                MIN(depth, MOST_ROWS), MIN(high, MOST_ROWS),
                                                outline->stack.functions});
    outline->lowest = MIN(outline->lowest, outline->low);
    outline->highest = MAX(outline->highest, high);
    outline->low = depth;
    outline->high = 0;
    outline->has_changed = false;
}

static void move_to(Outline *outline, uint64_t time_ns)
{
    if (time_ns >= outline->cell_end_ns) {
        outline_end(outline);
        outline->cell_end_ns = (time_ns / outline->cell_ns + 1) * outline->cell_ns;
    }
    outline->has_changed = true;
}

const struct event *outline_add_calls(Outline *outline, const struct event *event,
                                      const struct event *end)
{
    while (event < end && event_is_call(event)) {
        move_to(outline, event->time_ns);
        const uint64_t cell_end_ns = outline->cell_end_ns;
        uint32_t depth = outline->stack.depth, low = outline->low, high = outline->high;
        do {
            if (event_opens(event)) {
                uint32_t function = event->function;
                outline->stack.functions[MIN(depth, MOST_ROWS)] = function;
                outline->seen[function % SEEN_SLOTS] = true;
                depth++;
                high = MAX(high, depth);
            } else {
                depth -= depth > 0;
                low = MIN(low, depth);
            }
        } while (++event < end && event->time_ns < cell_end_ns && event_is_call(event));
        outline->stack.depth = depth;
        outline->low = low;
        outline->high = high;
        outline->last_ns = event[-1].time_ns;
    }
    return event;
}

/* All of a cell but its functions. */
static void add_shape(Outline *outline, const struct outline_cell *cell)
{
    move_to(outline, cell->last_ns);
    outline->last_ns = cell->last_ns;
    outline->low = MIN(outline->low, cell->low);
    outline->high = MAX(outline->high, cell->high);
    outline->stack.depth = cell->depth;
}

void outline_add_cell(Outline *outline, const struct outline_cell *cell)
{
    add_shape(outline, cell);
    memcpy(outline->stack.functions + cell->low, cell->functions + cell->low,
           (cell->high - cell->low) * sizeof *cell->functions);
}

void cell_write(void *context, const struct outline_cell *cell)
{
    struct cell_writer *writer = context;
    uint8_t bytes[(4 + MOST_ROWS) * INSTR_MAX_VARINT];
    uint8_t *next = instr_put_varint(bytes, cell->last_ns - writer->last_ns);
    next = instr_put_varint(next, cell->low);
    next = instr_put_varint(next, cell->depth);
    next = instr_put_varint(next, cell->high);
    for (uint32_t row = cell->low; row < cell->high; row++)
        next = instr_put_varint(next, cell->functions[row]);
    g_byte_array_append(writer->bytes, bytes, (guint)(next - bytes));
    writer->last_ns = cell->last_ns;
}

static inline bool read_number(struct bytes *bytes, uint64_t *value)
{
    if (bytes->next == bytes->end || *bytes->next >= 0x80)
        return bytes_read_varint(bytes, value);
    *value = *bytes->next++;
    return true;
}

void outline_add_stored(Outline *outline, struct bytes cells, uint32_t function_count)
{
    uint64_t time_ns = 0, passed_ns, low, depth, high, function;
    while (read_number(&cells, &passed_ns) && read_number(&cells, &low) &&
           read_number(&cells, &depth) && read_number(&cells, &high) && low <= depth &&
           depth <= high && high <= MOST_ROWS) {
        time_ns += passed_ns;
        add_shape(outline, &(struct outline_cell){time_ns, low, depth, high, NULL});
        for (uint64_t row = low; row < high && read_number(&cells, &function); row++)
            outline->stack.functions[row] =
                function < function_count ? (uint32_t)function : FUNCTION_UNKNOWN;
    }
}
