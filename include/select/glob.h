/* fnmatch without flags, on bytes. It takes no memory, and never goes back beyond the last star. */
#ifndef SELECT_GLOB_H
#define SELECT_GLOB_H

#include "chars.h"

/* If `*at` is a class such as [:digit:], moves past it, and notes whether it holds `c`. */
static inline bool select_read_class(const char **at, unsigned char c, bool *holds)
{
    static const struct {
        const char *name, *ranges;
    } classes[] = {
        {"[:alnum:]", "09AZaz"},   {"[:alpha:]", "AZaz"},
        {"[:blank:]", "\t\t  "},   {"[:cntrl:]", "\1\37\177\177"},
        {"[:digit:]", "09"},       {"[:graph:]", "!~"},
        {"[:lower:]", "az"},       {"[:print:]", " ~"},
        {"[:punct:]", "!/:@[`{~"}, {"[:space:]", "\t\r  "},
        {"[:upper:]", "AZ"},       {"[:xdigit:]", "09AFaf"},
    };
    for (size_t i = 0; **at == '[' && i < sizeof classes / sizeof *classes; i++) {
        const char *end = select_after(*at, classes[i].name);
        if (!end)
            continue;
        for (const char *range = classes[i].ranges; *range; range += 2)
            *holds |= c >= range[0] && c <= range[1];
        *at = end;
        return true;
    }
    return false;
}

static inline unsigned char select_read_literal(const char **at)
{
    *at += (*at)[0] == '\\' && (*at)[1];
    return (unsigned char)*(*at)++;
}

/* Returns what follows the set that begins at `at`, or NULL if nothing closes it. */
static inline const char *select_read_set(const char *at, unsigned char c, bool *matches)
{
    bool is_negated = select_is_among(*++at, "!^"), holds = false;
    at += is_negated;
    for (const char *first = at; *at && (*at != ']' || at == first);) {
        if (select_read_class(&at, c, &holds))
            continue;
        unsigned char low = select_read_literal(&at), high = low;
        if (at[0] == '-' && at[1] && at[1] != ']') {
            at++;
            high = select_read_literal(&at);
        }
        holds |= c >= low && c <= high;
    }
    *matches = holds != is_negated;
    return *at ? at + 1 : NULL;
}

/* Returns the rest of the pattern if its first element takes the character, else NULL. */
static inline const char *select_glob_step(const char *pattern, unsigned char c)
{
    bool matches = false;
    const char *after_set = *pattern == '[' ? select_read_set(pattern, c, &matches) : NULL;
    if (after_set)
        return matches ? after_set : NULL;
    if (*pattern == '?')
        return pattern + 1;
    if (!*pattern || (pattern[0] == '\\' && !pattern[1]))
        return NULL;
    return select_read_literal(&pattern) == c ? pattern : NULL;
}

static inline bool select_glob_matches(const char *pattern, const char *text)
{
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (!(pattern = select_glob_step(pattern, (unsigned char)*text++))) {
            if (!after_star)
                return false;
            pattern = after_star;
            text = ++retry;
        }
    }
    return !*select_skip(pattern, "*");
}

/* The first wildcard that no backslash protects, or the terminator. */
static inline const char *select_first_wildcard(const char *pattern)
{
    while (*pattern && !select_is_among(*pattern, SELECT_WILDCARDS))
        select_read_literal(&pattern);
    return pattern;
}

#endif
