/* Times, sizes and shares as people write them, in a variable or an option: a number and a unit. */
#ifndef INSTR_QUANTITY_H
#define INSTR_QUANTITY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct instr_unit {
    const char *name; /* in small letters; either case is taken */
    uint64_t factor;
};

static inline const char *instr_skip_blanks(const char *text)
{
    while (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n')
        text++;
    return text;
}

/* Whether the text is this word, in either case, but for blanks around it. */
static inline bool instr_is_word(const char *text, const char *word)
{
    for (text = instr_skip_blanks(text); *word; word++, text++)
        if ((*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text) != *word)
            return false;
    return !*instr_skip_blanks(text);
}

/* `units` end in one with no name. */
static inline bool instr_parse_quantity(const char *text, const struct instr_unit *units,
                                        uint64_t *result)
{
    uint64_t digits = 0, scale = 0;
    bool has_digits = false;
    for (text = instr_skip_blanks(text);; text++) {
        if (*text == '.' && !scale) {
            scale = 1;
        } else if (*text < '0' || *text > '9') {
            break;
        } else if (__builtin_mul_overflow(digits, 10, &digits) ||
                   __builtin_add_overflow(digits, *text - '0', &digits) ||
                   __builtin_mul_overflow(scale, 10, &scale)) {
            return false;
        } else {
            has_digits = true;
        }
    }
    while (units->name && !instr_is_word(text, units->name))
        units++;
    unsigned __int128 value = (unsigned __int128)digits * units->factor / (scale ? scale : 1);
    *result = (uint64_t)value;
    return has_digits && scale != 1 && units->name && value <= UINT64_MAX;
}

/* Seconds, if it has no unit. */
static inline bool instr_parse_duration(const char *text, uint64_t *ns)
{
    static const struct instr_unit units[] = {
        {"ns", 1},          {"us", 1000},         {"µs", 1000},
        {"ms", 1000000},    {"s", 1000000000},    {"", 1000000000},
        {"m", 60000000000}, {"min", 60000000000}, {"h", 3600000000000},
        {NULL, 0}};
    return instr_parse_quantity(text, units, ns);
}

/* The same for the length of a call, where nobody would mean seconds by a bare number. */
static inline bool instr_parse_short_duration(const char *text, uint64_t *ns)
{
    uint64_t bare;
    return instr_parse_duration(text, ns) && *ns < INT64_MAX / 2 &&
           (!*ns ||
            !instr_parse_quantity(text, (const struct instr_unit[]){{"", 1}, {NULL, 0}}, &bare));
}

/* K, M, G and T are powers of 1024, like KiB; kB is 1000. */
static inline bool instr_parse_size(const char *text, uint64_t *bytes)
{
    static const struct instr_unit units[] = {{"", 1},
                                              {"b", 1},
                                              {"k", 1 << 10},
                                              {"kib", 1 << 10},
                                              {"kb", 1000},
                                              {"m", 1 << 20},
                                              {"mib", 1 << 20},
                                              {"mb", 1000000},
                                              {"g", 1 << 30},
                                              {"gib", 1 << 30},
                                              {"gb", 1000000000},
                                              {"t", 1ULL << 40},
                                              {"tib", 1ULL << 40},
                                              {"tb", 1000000000000},
                                              {NULL, 0}};
    return instr_parse_quantity(text, units, bytes);
}

/* In millionths. Without a percent sign it is refused, since 0.5 might be either. */
static inline bool instr_parse_share(const char *text, uint64_t *ppm)
{
    static const struct instr_unit units[] = {{"%", 10000}, {NULL, 0}};
    return instr_parse_quantity(text, units, ppm);
}

#endif
