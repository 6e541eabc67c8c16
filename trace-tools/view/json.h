/* Writing the page's JSON. Each call puts a comma in front where one is due. */
#ifndef VIEW_JSON_H
#define VIEW_JSON_H

#include <glib.h>
#include <stdint.h>

/* `key` is NULL inside an array. */
void json_open(GString *json, const char *key, char bracket);
void json_close(GString *json, char bracket);
void json_number(GString *json, const char *key, uint64_t number);
void json_real(GString *json, const char *key, double number);
void json_text(GString *json, const char *key, const char *printable_text);
/* For what is JSON already. */
void json_value(GString *json, const char *key, const char *value);

#define JSON_NUMBERS(json, ...)                         \
    json_numbers(json, (const uint64_t[]){__VA_ARGS__}, \
                 sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))
void json_numbers(GString *json, const uint64_t *numbers, size_t count);

#endif
