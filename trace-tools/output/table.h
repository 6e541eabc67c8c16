/* A table for people, or as CSV or JSON, written row by row so that it may be of any length. */
#ifndef OUTPUT_TABLE_H
#define OUTPUT_TABLE_H

#include "format.h"
#include "output.h"

enum table_format {
    TABLE_TEXT,
    TABLE_CSV,
    TABLE_JSON,
};

struct column {
    const char *title;
    /* How people read its numbers, which programs always get whole. NULL for a column of text. */
    char *(*format)(char *to, uint64_t number);
    unsigned width; /* for people */
};

/* A cell with text is text, in any column. In one of numbers, "" stands for no value. */
struct cell {
    const char *text;
    uint64_t number;
    bool is_numeral;             /* the text is a number, such as -1.5, and needs no quoting */
    const struct piece *spelled; /* from table_spell; stands for the other two */
};

#define TEXT(value) ((struct cell){.text = (value)})
#define NUMERAL(value) ((struct cell){.text = (value), .is_numeral = true})
#define NUMBER(value) ((struct cell){.number = (value)})

struct table {
    Output *output;
    enum table_format format;
    const struct column *columns;
    size_t column_count;
    uint64_t rows;
    GPtrArray *pieces; /* what precedes each column, then those of table_spell */
    GString *scratch;
    size_t *last_lengths; /* of each column's last number for people */
};

struct table table_begin(Output *output, enum table_format format, const struct column *columns,
                         size_t column_count);
void table_row(struct table *table, const struct cell *cells);
/* Frees the table. */
void table_end(struct table *table);

/* A cell of text that is quoted once for any number of rows. It lasts as long as the table. */
struct cell table_spell(struct table *table, size_t column, const char *text);

#endif
