#include "printable.h"

#include <glib.h>
#include <stdbool.h>

/* Those that reorder or break the line can disguise a name as well as an escape sequence can. */
static bool is_control(gunichar character)
{
    return g_unichar_iscntrl(character) || (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

char *printable(const char *bytes)
{
    const char *next = bytes;
    while (*next >= ' ' && *next <= '~')
        next++;
    if (!*next)
        return g_strdup(bytes);

    GString *text = g_string_new_len(bytes, next - bytes);
    while (*next) {
        gunichar character = g_utf8_get_char_validated(next, -1);
        if (g_unichar_validate(character) && !is_control(character)) {
            g_string_append_unichar(text, character);
            next = g_utf8_next_char(next);
        } else {
            g_string_append_printf(text, "\\x%02x", (unsigned char)*next++);
        }
    }
    return g_string_free(text, false);
}
