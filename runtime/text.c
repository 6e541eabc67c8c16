#include "text.h"

#include <string.h>

struct text text_in(char *chars, size_t size)
{
    chars[0] = '\0';
    return (struct text){.chars = chars, .size = size};
}

void text_add_char(struct text *text, char character)
{
    if (text->length + 1 == text->size) {
        text->cut = true;
        return;
    }
    text->chars[text->length++] = character;
    text->chars[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    while (*string)
        text_add_char(text, *string++);
}

void text_add_number(struct text *text, uint64_t number, unsigned digits)
{
    char reversed[20];
    unsigned count = 0;
    do {
        reversed[count++] = (char)('0' + number % 10);
        number /= 10;
    } while ((number || count < digits) && count < sizeof reversed);
    while (count)
        text_add_char(text, reversed[--count]);
}

bool text_read_number(const char **string, uint64_t *number)
{
    const char *first = *string;
    for (*number = 0; **string >= '0' && **string <= '9'; ++*string)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **string - '0', number))
            return false;
    return *string != first;
}

bool text_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool text_contains(const char *string, const char *part)
{
    for (; *string; string++)
        if (text_starts_with(string, part))
            return true;
    return false;
}
