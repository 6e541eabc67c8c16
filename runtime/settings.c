#include "settings.h"

#include "instr_settings.h"
#include "message.h"
#include "quantity.h"
#include "recorders.h"
#include "sys.h"
#include "text.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SHORTEST_FLUSH_INTERVAL_NS = 1000000
};

struct settings settings = {.classes = CLASS_CALLS | CLASS_USER | CLASS_MESSAGES | CLASS_TRACER};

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

static unsigned class_named(const char *name)
{
    static const char *const names[] = {"calls",  "user",     "locks", "io",
                                        "memory", "messages", "tracer"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return 1U << i;
    return strcmp(name, "all") == 0 ? (1U << COUNT_OF(names)) - 1 : 0;
}

static const char *read_INSTR_EVENTS(const char *value)
{
    char item[16];
    value = skip_blanks(value);
    unsigned classes = *value == '+' || *value == '-' ? settings.classes : 0;
    while (list_next(&value, item, sizeof item)) {
        unsigned named = class_named(item + (*item == '+' || *item == '-'));
        if (!named)
            return "a list of calls, user, locks, io, memory, messages, tracer or all";
        classes = *item == '-' ? classes & ~named : classes | named;
    }
    settings.classes = classes;
    return NULL;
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
