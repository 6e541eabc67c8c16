#include "table.h"

#define GUTTER "  "

/* The text as the table's format has it, unpadded. */
static const char *spell(struct table *table, size_t column, const char *text)
{
    GString *scratch = g_string_truncate(table->scratch, 0);
    if (table->format == TABLE_TEXT)
        return text;
    if (table->format == TABLE_CSV)
        return append_csv_cell(scratch, text)->str;
    return table->columns[column].format && !*text ? "null"
                                                   : append_json_string(scratch, text)->str;
}

struct cell table_spell(struct table *table, size_t column, const char *text)
{
    struct piece *piece = piece_new(spell(table, column, text));
    g_ptr_array_add(table->pieces, piece);
    return (struct cell){.spelled = piece};
}

static inline char *put_blanks(char *to, size_t count)
{
    memset(to, ' ', PIECE_STEP);
    for (size_t done = PIECE_STEP; done < count; done += PIECE_STEP)
        memset(to + done, ' ', PIECE_STEP);
    return to + count;
}

static inline size_t padding_of(const struct column *column, size_t length)
{
    return column->width > length ? column->width - length : 0;
}

/* Written in its place, on the guess that it is as long as the last: a copy would stall. */
static inline char *put_number(char *to, const struct column *column, uint64_t number,
                               size_t *last_length)
{
    for (;;) {
        char *start = put_blanks(to, padding_of(column, *last_length));
        char *end = column->format(start, number);
        if (G_LIKELY((size_t)(end - start) == *last_length))
            return end;
        *last_length = (size_t)(end - start);
    }
}

/* Blanks are owed rather than written, so that no line ends in them. */
static void row_for_people(const struct table *table, const struct cell *cells)
{
    Output *output = table->output;
    const struct column *column = table->columns, *end = column + table->column_count;
    size_t owed = 0, *last_length = table->last_lengths;
    for (const struct cell *cell = cells; column < end; column++, cell++, last_length++) {
        const struct piece *piece = cell->spelled;
        if (!piece && !cell->text) {
            output->next = put_number(put_blanks(output_reserve(output), owed), column,
                                      cell->number, last_length);
            owed = strlen(GUTTER);
            continue;
        }
        size_t length = piece ? piece->length : strlen(cell->text);
        size_t padding =
            column->width ? padding_of(column, piece ? piece->width : text_width(cell->text)) : 0;
        if (column->format)
            owed += padding;
        if (length) {
            output->next = put_blanks(output_reserve(output), owed);
            piece ? output_piece(output, piece) : output_bytes(output, cell->text, length);
            owed = 0;
        }
        owed += strlen(GUTTER) + (column->format ? 0 : padding);
    }
    output_char(output, '\n');
}

static void row_for_programs(struct table *table, const struct cell *cells)
{
    Output *output = table->output;
    if (table->format == TABLE_JSON && table->rows)
        output_char(output, ',');
    for (size_t i = 0; i < table->column_count; i++) {
        output_piece(output, table->pieces->pdata[i]);
        if (cells[i].spelled)
            output_piece(output, cells[i].spelled);
        else if (cells[i].is_numeral)
            output_text(output, cells[i].text);
        else if (cells[i].text)
            output_text(output, spell(table, i, cells[i].text));
        else
            output->next = format_decimal(output_reserve(output), cells[i].number);
    }
    output_char(output, table->format == TABLE_JSON ? '}' : '\n');
}

void table_row(struct table *table, const struct cell *cells)
{
    if (table->format == TABLE_TEXT)
        row_for_people(table, cells);
    else
        row_for_programs(table, cells);
    table->rows++;
}

struct table table_begin(Output *output, enum table_format format, const struct column *columns,
                         size_t column_count)
{
    struct table table = {.output = output,
                          .format = format,
                          .columns = columns,
                          .column_count = column_count,
                          .pieces = g_ptr_array_new_with_free_func(g_free),
                          .scratch = g_string_new(NULL),
                          .last_lengths = g_new0(size_t, column_count)};
    g_autofree struct cell *titles = g_new0(struct cell, column_count);
    for (size_t i = 0; i < column_count; i++) {
        g_string_assign(table.scratch, i ? "," : format == TABLE_JSON ? "\n{" : "");
        if (format == TABLE_JSON)
            g_string_append_c(append_json_string(table.scratch, columns[i].title), ':');
        g_ptr_array_add(table.pieces, piece_new(table.scratch->str));
        titles[i] = TEXT(columns[i].title);
    }
    if (format == TABLE_JSON)
        output_char(output, '[');
    else
        table_row(&table, titles);
    return table;
}

void table_end(struct table *table)
{
    if (table->format == TABLE_JSON)
        output_text(table->output, "\n]\n");
    g_ptr_array_unref(table->pieces);
    g_string_free(table->scratch, true);
    g_free(table->last_lengths);
}
