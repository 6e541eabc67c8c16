#include "settings.h"

#include "instr_settings.h"
#include "message.h"
#include "sys.h"
#include "text.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SHORTEST_FLUSH_INTERVAL_NS = 1000000
};

struct settings settings;

char **environment_find(char *const *environment, const char *name)
{
    size_t length = strlen(name);
    for (; environment && *environment; environment++)
        if (text_starts_with(*environment, name) && (*environment)[length] == '=')
            return (char **)environment;
    return NULL;
}

const char *environment_value(char *const *environment, const char *name)
{
    char **entry = environment_find(environment, name);
    return entry ? *entry + strlen(name) + 1 : NULL;
}

size_t count_strings(char *const *list)
{
    size_t count = 0;
    while (list && list[count])
        count++;
    return count;
}

static const char *skip_blanks(const char *string)
{
    while (*string == ' ' || *string == '\t' || *string == '\r')
        string++;
    return string;
}

static bool is_word(const char *string, const char *word)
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

/* Each reader returns NULL, or what it expected instead. */

static const char *read_INSTR_DIR(const char *value)
{
    settings.dir = value;
    return NULL;
}

static const char *read_INSTR_FLUSH_INTERVAL(const char *value)
{
    uint64_t ns;
    if (!parse_duration(value, &ns) || (ns && ns < SHORTEST_FLUSH_INTERVAL_NS))
        return "a time of 1ms or more, such as 500ms or 2s";
    settings.flush_interval_ns = ns;
    return NULL;
}

static const char *read_INSTR_BUFFER_DIR(const char *value)
{
    struct stat status = {0};
    if (*value != '/' || sys(SYS_newfstatat, AT_FDCWD, value, &status, 0) < 0 ||
        !S_ISDIR(status.st_mode))
        return "the absolute path of a folder that exists";
    struct text path = TEXT_IN(settings.buffer_dir);
    text_add(&path, value);
    return NULL;
}

static const char *read_INSTR_CLOCK(const char *value)
{
    settings.system_clock = is_word(value, "system");
    return settings.system_clock || is_word(value, "auto") ? NULL : "auto or system";
}

static void read_setting(const char *name, const char *(*read_value)(const char *value))
{
    const char *value = environment_value(environ, name);
    const char *expected = value && *value ? read_value(value) : NULL;
    if (expected)
        message("ignoring ", name, "=", value, ": expected ", expected);
}

void settings_read(void)
{
#define READ_SETTING(variable, ...) read_setting(#variable, read_##variable);
    INSTR_SETTINGS(READ_SETTING)
}
