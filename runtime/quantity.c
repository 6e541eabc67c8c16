#include "quantity.h"

#include "sys.h"
#include "text.h"

#include <string.h>

const char *skip_blanks(const char *string)
{
    while (*string == ' ' || *string == '\t' || *string == '\r')
        string++;
    return string;
}

bool is_word(const char *string, const char *word)
{
    string = skip_blanks(string);
    return text_starts_with(string, word) && !*skip_blanks(string + strlen(word));
}

bool parse_duration(const char *string, uint64_t *ns)
{
    static const struct {
        const char *name;
        uint64_t ns;
    } units[] = {{"ns", 1},        {"us", 1000},       {"ms", 1000000},      {"s", 1000000000},
                 {"", 1000000000}, {"m", 60000000000}, {"min", 60000000000}, {"h", 3600000000000}};

    uint64_t whole = 0, fraction = 0, fraction_scale = 1;
    string = skip_blanks(string);
    if (*string != '.' && !text_read_number(&string, &whole))
        return false;
    if (*string == '.') {
        const char *digits = ++string;
        if (!text_read_number(&string, &fraction) || string - digits > 6)
            return false;
        for (; digits < string; digits++)
            fraction_scale *= 10;
    }
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (is_word(string, units[i].name))
            return !__builtin_mul_overflow(whole, units[i].ns, ns) &&
                   !__builtin_add_overflow(*ns, fraction * units[i].ns / fraction_scale, ns);
    return false;
}

bool list_next(const char **list, char *item, size_t size)
{
    while (**list == ',' || skip_blanks(*list) != *list)
        ++*list;
    struct text text = text_in(item, size);
    while (**list && **list != ',' && skip_blanks(*list) == *list)
        text_add_char(&text, *(*list)++);
    return text.length > 0;
}
