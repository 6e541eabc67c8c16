/* Numbers and text as each format spells them. None of it depends on the locale. */
#ifndef OUTPUT_FORMAT_H
#define OUTPUT_FORMAT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Room for any of the results below. */
enum {
    FORMATTED_SIZE = 32
};

/* Each writes at `to`, with no terminator, and returns the end. It may spoil the byte there. */
char *format_decimal(char *to, uint64_t number);
char *format_padded(char *to, uint64_t number, unsigned digits);
char *format_count(char *to, uint64_t count);      /* 1,234,567 */
char *format_duration(char *to, uint64_t ns);      /* 12.3 ms */
char *format_seconds(char *to, uint64_t ns);       /* 0.012300000 */
char *format_size(char *to, uint64_t bytes);       /* 4.56 MB */
char *format_percent(char *to, uint64_t permille); /* 12.5% */

/* The blanks before a name at this depth, from 0. Past a limit, the depth is written as well. */
enum {
    INDENT_SIZE = 128
};
char *format_indent(char *to, size_t depth);

/* format_padded for a number below 1000, where speed counts. It writes one byte past the end. */
static inline char *format_thousand(char *to, uint32_t number)
{
    uint32_t hundreds = number / 100, tens = number / 10;
    uint32_t digits =
        0x303030 | hundreds | (tens - hundreds * 10) << 8 | (number - tens * 10) << 16;
    memcpy(to, &digits, sizeof digits);
    return to + 3;
}

/* As a string that lasts to the end of the enclosing block: FORMATTED(format_size, bytes). */
#define FORMATTED(format, number) format_terminated((char[FORMATTED_SIZE]){0}, format, number)
const char *format_terminated(char *to, char *(*format)(char *, uint64_t), uint64_t number);

uint64_t permille(uint64_t part, uint64_t whole);
/* "" or "s". */
const char *plural(uint64_t count);

/* A bar for a terminal, as long as `part` is of `whole`. Only 0 has none. */
const char *bar_text(uint64_t part, uint64_t whole);

/* For printable text (see printable.h), which has no control characters to escape. */
GString *append_json_string(GString *to, const char *text);
/* A cell that a spreadsheet would take for a formula gets an apostrophe in front. */
GString *append_csv_cell(GString *to, const char *text);

#endif
