/* The frame of an annex's table: for people, a heading above it and the rows left out below. */
#ifndef ANNEXES_ANNEX_TABLE_H
#define ANNEXES_ANNEX_TABLE_H

#include "output/table.h"

static inline struct table annex_table_begin(Output *output, enum table_format format,
                                             const char *heading, const struct column *columns,
                                             size_t count)
{
    if (format == TABLE_TEXT)
        output_printf(output, "\n%s\n", heading);
    return table_begin(output, format, columns, count);
}

static inline void annex_table_end(struct table *table, uint64_t left_out)
{
    table_end(table);
    if (table->format == TABLE_TEXT && left_out)
        output_printf(table->output, "(%s more row%s)\n", FORMATTED(format_count, left_out),
                      plural(left_out));
}

#endif
