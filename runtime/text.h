/* Building and reading short strings, since stdio may allocate and is not safe in a handler. */
#ifndef RUNTIME_TEXT_H
#define RUNTIME_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Always terminated. What does not fit is dropped, and `cut` says so. */
struct text {
    char *chars;
    size_t size;
    size_t length;
    bool cut;
};

struct text text_in(char *chars, size_t size);
#define TEXT_IN(array) text_in(array, sizeof(array))

void text_add_char(struct text *text, char character);
void text_add(struct text *text, const char *string);
/* In decimal, with leading zeros up to `digits`. */
void text_add_number(struct text *text, uint64_t number, unsigned digits);

/* Reads decimal digits and moves past them. False if there are none. */
bool text_read_number(const char **string, uint64_t *number);
bool text_starts_with(const char *string, const char *prefix);
bool text_contains(const char *string, const char *part);

#endif
