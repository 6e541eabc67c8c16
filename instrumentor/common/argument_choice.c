#include "common/argument_choice.h"

#include <string.h>

/* Not the colon of a scope, of a class such as [[:digit:]], or of a lambda's place. */
static const char *find_separator(const char *value)
{
    const char *colon = strrchr(value, ':');
    if (!colon || (colon > value && colon[-1] == ':') || strpbrk(colon, "])") ||
        g_ascii_isdigit(colon[1]))
        return NULL;
    return colon;
}

static bool is_identifier(const char *name)
{
    const char *at = name;
    while (is_word_character(*at))
        at++;
    return at > name && !*at;
}

ArgumentChoice *argument_choice_new(const char *value, GError **error)
{
    const char *colon = find_separator(value);
    g_autoptr(ArgumentChoice) choice = g_new(ArgumentChoice, 1);
    *choice = (ArgumentChoice){colon ? g_strndup(value, colon - value) : g_strdup(value),
                               colon ? g_strsplit(colon + 1, ",", -1) : NULL};
    bool is_sound = *g_strstrip(choice->pattern) && (!colon || *choice->names);
    for (char **name = choice->names; name && *name; name++)
        is_sound &= is_identifier(g_strstrip(*name));
    if (is_sound)
        return g_steal_pointer(&choice);
    fail_with(error, "--instr-args=%s: expected GLOB or GLOB:NAME,NAME, as in lookup:key,size",
              value);
    return NULL;
}

void argument_choice_free(ArgumentChoice *choice)
{
    g_free(choice->pattern);
    g_strfreev(choice->names);
    g_free(choice);
}
