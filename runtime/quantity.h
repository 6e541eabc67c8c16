/* The values of settings, as people write them. */
#ifndef RUNTIME_QUANTITY_H
#define RUNTIME_QUANTITY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

const char *skip_blanks(const char *string);
/* Whether the string is this word, but for blanks around it. */
bool is_word(const char *string, const char *word);

/* Copies the next item of a list that has commas or blanks between them. False at its end. */
bool list_next(const char **list, char *item, size_t size);

/* Reads a time such as "2", "1.5s" or "500ms". */
bool parse_duration(const char *string, uint64_t *ns);

#endif
