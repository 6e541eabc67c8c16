#include "json.h"

#include "output/format.h"

#include <math.h>

static void begin_value(GString *json, const char *key)
{
    char last = json->len ? json->str[json->len - 1] : ':';
    if (last != ':' && last != '[' && last != '{')
        g_string_append_c(json, ',');
    if (key)
        g_string_append_c(append_json_string(json, key), ':');
}

void json_open(GString *json, const char *key, char bracket)
{
    begin_value(json, key);
    g_string_append_c(json, bracket);
}

void json_close(GString *json, char bracket)
{
    g_string_append_c(json, bracket);
}

void json_value(GString *json, const char *key, const char *value)
{
    begin_value(json, key);
    g_string_append(json, value);
}

void json_number(GString *json, const char *key, uint64_t number)
{
    json_value(json, key, FORMATTED(format_decimal, number));
}

void json_numbers(GString *json, const uint64_t *numbers, size_t count)
{
    char text[count * FORMATTED_SIZE], *end = text;
    for (size_t i = 0; i < count; i++) {
        end = format_decimal(end, numbers[i]);
        *end++ = ',';
    }
    begin_value(json, NULL);
    g_string_append_len(json, text, end - 1 - text);
}

void json_real(GString *json, const char *key, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (number >= 0 && number < 0x1p53 && number == (double)(uint64_t)number)
        json_number(json, key, (uint64_t)number);
    else
        json_value(json, key, g_ascii_dtostr(text, sizeof text, isfinite(number) ? number : 0));
}

void json_text(GString *json, const char *key, const char *printable_text)
{
    begin_value(json, key);
    append_json_string(json, printable_text);
}
