/* A table that is declared once for people and for programs. People get it sized to its cells. */
#ifndef OUTPUT_SHEET_H
#define OUTPUT_SHEET_H

#include "table.h"

/* Whoever has no title for it does not get it. */
struct field {
    const char *for_programs;
    const char *for_people;
    char *(*format)(char *to, uint64_t number); /* NULL for text */
};

typedef struct sheet Sheet;

Sheet *sheet_begin(Output *output, enum table_format format, const struct field *fields,
                   size_t field_count);
/* One cell for each field. Their texts are copied. */
void sheet_row(Sheet *sheet, const struct cell *cells);
/* Writes what is still held, and frees the sheet. */
void sheet_end(Sheet *sheet);

#endif
