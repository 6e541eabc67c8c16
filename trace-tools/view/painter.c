#include "painter.h"

enum {
    ONE_CALL = 0,
    DENSEST = 8, /* from 1 up to this: short calls, and how much of the time they fill */
    RUNS_AT_ONCE = 64,
};

struct row {
    GString *json;
    uint64_t written_end;
    /* The newest run, which may still grow. */
    uint64_t start, end, filled;
    uint32_t function;
    bool is_one_call;
    /* The call that is open. */
    uint64_t open_since;
    uint32_t open_function;
};

struct painter {
    uint64_t step_ns, first_column, end_column;
    struct wanted_rows wanted;
    int *room;
    unsigned runs;
    bool is_full;
    uint32_t depth;
    struct row strip;
    struct row rows[];
};

Painter *painter_new(const Question *question, struct wanted_rows wanted, int *room)
{
    Painter *painter = g_malloc0(sizeof *painter + wanted.rows * sizeof(struct row));
    *painter = (Painter){question->step_ns, question->since_ns / question->step_ns,
                         question->until_ns / question->step_ns + 1, wanted, .room = room};
    painter->strip.json = g_string_new(NULL);
    for (uint32_t i = 0; i < wanted.rows; i++)
        painter->rows[i].json = g_string_new(NULL);
    return painter;
}

void painter_free(Painter *painter)
{
    g_string_free(painter->strip.json, true);
    for (uint32_t i = 0; i < painter->wanted.rows; i++)
        g_string_free(painter->rows[i].json, true);
    g_free(painter);
}

static void write_run(Painter *painter, struct row *row)
{
    uint64_t length = row->end - row->start;
    if (!length || painter->is_full)
        return;
    JSON_NUMBERS(row->json, row->start - row->written_end, length, row->function,
                 row->is_one_call ? ONE_CALL : 1 + (DENSEST - 1) * row->filled / length);
    row->written_end = row->end;
    if (++painter->runs % RUNS_AT_ONCE == 0)
        painter->is_full = g_atomic_int_add(painter->room, -RUNS_AT_ONCE) < RUNS_AT_ONCE;
}

static void add_run(Painter *painter, struct row *row, uint64_t start, uint64_t end,
                    uint32_t function, bool is_filled)
{
    start = MAX(start, row->end);
    if (start >= end)
        return;
    bool is_one_call = end - start > 1 && row != &painter->strip;
    if (is_one_call || row->is_one_call || row->end != start || row->function != function) {
        write_run(painter, row);
        row->start = start;
        row->filled = 0;
        row->function = function;
        row->is_one_call = is_one_call;
    }
    row->end = end;
    row->filled += is_filled * (end - start);
}

static void close_open_call(Painter *painter, struct row *row, uint64_t column)
{
    add_run(painter, row, row->open_since, column, row->open_function, true);
}

static void open_call(struct row *row, uint64_t column, uint32_t function)
{
    row->open_since = column;
    row->open_function = function;
}

static void paint(Painter *painter, uint64_t column, const struct outline_cell *cell)
{
    uint32_t first = painter->wanted.first_row, end = first + painter->wanted.rows;
    end = MIN(end, MAX(painter->depth, cell->high));
    for (uint32_t level = MAX(first, MIN(cell->low, painter->depth)); level < end; level++) {
        struct row *row = &painter->rows[level - first];
        if (level < painter->depth)
            close_open_call(painter, row, column);
        if (level < cell->depth)
            open_call(row, column, cell->functions[level]);
        else if (level < cell->high)
            add_run(painter, row, column, column + 1, cell->functions[level], false);
    }
    if (painter->wanted.has_strip) {
        if (painter->depth)
            close_open_call(painter, &painter->strip, column);
        if (cell->depth)
            open_call(&painter->strip, column, cell->functions[cell->depth - 1]);
        else if (cell->high)
            add_run(painter, &painter->strip, column, column + 1, cell->functions[0], false);
    }
    painter->depth = cell->depth;
}

void painter_add_cell(void *context, const struct outline_cell *cell)
{
    Painter *painter = context;
    uint64_t column = cell->last_ns / painter->step_ns;
    if (column < painter->end_column)
        paint(painter, MAX(column, painter->first_column) - painter->first_column, cell);
}

static void write_row(Painter *painter, struct row *row, const char *key, GString *json)
{
    write_run(painter, row);
    json_open(json, key, '[');
    g_string_append_len(json, row->json->str, (gssize)row->json->len);
    json_close(json, ']');
}

void painter_finish(Painter *painter, GString *json)
{
    paint(painter, painter->end_column - painter->first_column, &(struct outline_cell){0});
    json_open(json, "rows", '[');
    for (uint32_t i = 0; i < painter->wanted.rows; i++)
        write_row(painter, &painter->rows[i], NULL, json);
    json_close(json, ']');
    write_row(painter, &painter->strip, "strip", json);
}
