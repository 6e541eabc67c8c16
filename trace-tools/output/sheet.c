#include "sheet.h"

enum {
    WIDEST_COLUMN = 40,
    MOST_HELD_ROWS = 10000, /* later ones have no say in the widths */
};

struct sheet {
    struct table table; /* begun once the widths are known */
    bool has_begun;
    size_t count;
    struct column *columns;
    size_t *sources; /* for each column, its field */
    GArray *held;    /* struct cell */
    GStringChunk *texts;
};

static void release(Sheet *sheet)
{
    if (!sheet->has_begun)
        sheet->table =
            table_begin(sheet->table.output, sheet->table.format, sheet->columns, sheet->count);
    sheet->has_begun = true;
    for (size_t at = 0; at < sheet->held->len; at += sheet->count)
        table_row(&sheet->table, &g_array_index(sheet->held, struct cell, at));
    g_array_set_size(sheet->held, 0);
}

Sheet *sheet_begin(Output *output, enum table_format format, const struct field *fields,
                   size_t field_count)
{
    Sheet *sheet = g_new(Sheet, 1);
    *sheet = (Sheet){.table = {.output = output, .format = format},
                     .columns = g_new(struct column, field_count),
                     .sources = g_new(size_t, field_count),
                     .held = g_array_new(false, false, sizeof(struct cell)),
                     .texts = g_string_chunk_new(4096)};
    for (size_t i = 0; i < field_count; i++) {
        const char *title = format == TABLE_TEXT ? fields[i].for_people : fields[i].for_programs;
        if (!title)
            continue;
        sheet->sources[sheet->count] = i;
        sheet->columns[sheet->count++] =
            (struct column){title, fields[i].format, (unsigned)strlen(title)};
    }
    if (format != TABLE_TEXT)
        release(sheet);
    return sheet;
}

void sheet_row(Sheet *sheet, const struct cell *cells)
{
    struct cell row[sheet->count];
    for (size_t i = 0; i < sheet->count; i++)
        row[i] = cells[sheet->sources[i]];
    if (sheet->has_begun)
        return table_row(&sheet->table, row);
    for (size_t i = 0; i < sheet->count; i++) {
        struct column *column = &sheet->columns[i];
        size_t width = strlen(row[i].text ? row[i].text : FORMATTED(column->format, row[i].number));
        column->width = MAX(column->width, (unsigned)MIN(width, WIDEST_COLUMN));
        if (row[i].text)
            row[i].text = g_string_chunk_insert(sheet->texts, row[i].text);
    }
    g_array_append_vals(sheet->held, row, (guint)sheet->count);
    if (sheet->held->len >= MOST_HELD_ROWS * sheet->count)
        release(sheet);
}

void sheet_end(Sheet *sheet)
{
    release(sheet);
    table_end(&sheet->table);
    g_array_unref(sheet->held);
    g_string_chunk_free(sheet->texts);
    g_free(sheet->columns);
    g_free(sheet->sources);
    g_free(sheet);
}
