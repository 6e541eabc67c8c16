#include "table.h"

enum {
    GUTTER = 2
};

static void output_number(Output *output, uint64_t number)
{
    output->next = format_decimal(output_reserve(output), number);
}

/* Blanks are owed rather than written, so that no line ends in them. */
static void text_row(const struct table *table, const struct cell *cells)
{
    Output *output = table->output;
    size_t owed = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        char formatted[FORMATTED_SIZE];
        const char *text = cells[i].text ? cells[i].text : formatted;
        size_t length = cells[i].text ? strlen(text)
                                      : (size_t)(column->format(formatted, cells[i].number) - text);
        size_t padding = column->width > length ? column->width - length : 0;
        if (column->format)
            owed += padding;
        if (length) {
            output->next = (char *)memset(output_reserve(output), ' ', owed) + owed;
            output_bytes(output, text, length);
            owed = 0;
        }
        owed += GUTTER + (column->format ? 0 : padding);
    }
    output_char(output, '\n');
}

static void csv_row(const struct table *table, const struct cell *cells)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (cells[i].text)
            output_csv_cell(table->output, cells[i].text);
        else
            output_number(table->output, cells[i].number);
        output_char(table->output, i + 1 < table->column_count ? ',' : '\n');
    }
}

static void json_row(const struct table *table, const struct cell *cells)
{
    Output *output = table->output;
    output_text(output, table->rows ? ",\n{\"" : "\n{\"");
    for (size_t i = 0; i < table->column_count; i++) {
        output_text(output, table->columns[i].title);
        output_text(output, "\":");
        if (!cells[i].text)
            output_number(output, cells[i].number);
        else if (table->columns[i].format)
            output_text(output, "null");
        else
            output_json_string(output, cells[i].text);
        output_text(output, i + 1 < table->column_count ? ",\"" : "}");
    }
}

void table_row(struct table *table, const struct cell *cells)
{
    static void (*const writers[])(const struct table *, const struct cell *) = {
        [TABLE_TEXT] = text_row, [TABLE_CSV] = csv_row, [TABLE_JSON] = json_row};
    writers[table->format](table, cells);
    table->rows++;
}

struct table table_begin(Output *output, enum table_format format, const struct column *columns,
                         size_t column_count)
{
    struct table table = {output, format, columns, column_count, 0};
    if (format == TABLE_JSON) {
        output_char(output, '[');
        return table;
    }
    g_autofree struct cell *titles = g_new0(struct cell, column_count);
    for (size_t i = 0; i < column_count; i++)
        titles[i] = TEXT(columns[i].title);
    table_row(&table, titles);
    return table;
}

void table_end(struct table *table)
{
    if (table->format == TABLE_JSON)
        output_text(table->output, "\n]\n");
}
