/* The little of <string.h> and <ctype.h> that selections need, and that the runtime lacks. */
#ifndef SELECT_CHARS_H
#define SELECT_CHARS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define SELECT_BLANKS " \t\n\v\f\r"
#define SELECT_WILDCARDS "*?["

static inline bool select_is_among(char c, const char *set)
{
    while (*set && *set != c)
        set++;
    return *set;
}

static inline bool select_is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool select_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool select_is_word(char c)
{
    return select_is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$' ||
           (c & 0x80);
}

/* These three return the terminator if there is no such character. */
static inline char *select_find(const char *text, const char *set)
{
    while (*text && !select_is_among(*text, set))
        text++;
    return (char *)text;
}

static inline char *select_skip(const char *text, const char *set)
{
    while (select_is_among(*text, set))
        text++;
    return (char *)text;
}

static inline char *select_skip_word(const char *text)
{
    while (select_is_word(*text))
        text++;
    return (char *)text;
}

/* What follows the prefix, or NULL. */
static inline char *select_after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++)
        if (*text++ != *prefix)
            return NULL;
    return (char *)text;
}

static inline bool select_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

/* Cuts the text off at `end`, and the blanks off both its sides. */
static inline char *select_trim(char *text, char *end)
{
    while (end > text && select_is_blank(end[-1]))
        end--;
    *end = '\0';
    return select_skip(text, SELECT_BLANKS);
}

#define SELECT_HASH_START UINT64_C(0xCBF29CE484222325)

static inline uint64_t select_hash(uint64_t hash, char c)
{
    return (hash ^ (uint8_t)c) * UINT64_C(0x100000001B3);
}

#endif
