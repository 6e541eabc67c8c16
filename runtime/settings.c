#include "settings.h"

#include "filter.h"
#include "instr_quantity.h"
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
    SHORTEST_FLUSH_INTERVAL_NS = 1000000,
    SMALLEST_MAX_SIZE = 64000,
};

struct settings settings = {.clock = INSTR_CLOCK_COUNTER,
                            .max_size = UINT64_C(8) << 30,
                            .classes = CLASS_CALLS | CLASS_USER | CLASS_MESSAGES | CLASS_TRACER};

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
    if (!instr_parse_duration(value, &ns) || (ns && ns < SHORTEST_FLUSH_INTERVAL_NS))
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

/* Sets `choice` to the value's place among `words`, which may have gaps. */
static bool choose(const char *value, const char *const *words, unsigned count, unsigned *choice)
{
    for (unsigned i = 0; i < count; i++) {
        if (words[i] && instr_is_word(value, words[i])) {
            *choice = i;
            return true;
        }
    }
    return false;
}

static const char *read_INSTR_CLOCK(const char *value)
{
    static const char *const words[] = {[INSTR_CLOCK_COUNTER] = "auto",
                                        [INSTR_CLOCK_SYSTEM] = "system",
                                        [INSTR_CLOCK_TICK] = "tick"};
    return choose(value, words, COUNT_OF(words), &settings.clock) ? NULL : "auto, system or tick";
}

static const char *read_INSTR_MODE(const char *value)
{
    static const char *const words[] = {INSTR_MODE_NAMES};
    return choose(value, words, COUNT_OF(words), &settings.mode) ? NULL
                                                                 : "trace, profile, flight or off";
}

static const char *read_INSTR_START(const char *value)
{
    static const char *const words[] = {"recording", "paused", "stopped"};
    return choose(value, words, COUNT_OF(words), &settings.start) ? NULL
                                                                  : "recording, paused or stopped";
}

static const char *read_INSTR_MAX_SIZE(const char *value)
{
    uint64_t size;
    if (!instr_parse_size(value, &size) || size < SMALLEST_MAX_SIZE)
        return "a size of 64K or more, such as 200M or 8G";
    settings.max_size = size;
    return NULL;
}

static const char *read_INSTR_BUDGET(const char *value)
{
    uint64_t ppm;
    if (!instr_parse_share(value, &ppm) || !ppm || ppm > UINT32_MAX)
        return "a share above zero, such as 5%";
    settings.budget_ppm = (uint32_t)ppm;
    return NULL;
}

static const char *read_INSTR_MIN_DURATION(const char *value)
{
    uint64_t ns;
    if (!instr_parse_short_duration(value, &ns))
        return "a time with its unit, such as 10us";
    settings.min_duration_ns = ns;
    return NULL;
}

static const char *read_INSTR_FILTER(const char *value)
{
    const char *failure = filter_set(value);
    struct text text = TEXT_IN(settings.filter);
    if (failure)
        message("ignoring INSTR_FILTER: ", failure);
    else
        text_add(&text, value);
    return NULL;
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
    value = instr_skip_blanks(value);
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

bool settings_say_off(void)
{
    const char *mode = environment_value(environ, "INSTR_MODE");
    return mode && instr_is_word(mode, "off");
}

void settings_read(void)
{
#define READ_SETTING(variable, ...) read_setting(#variable, read_##variable);
    INSTR_SETTINGS(READ_SETTING)
    if (settings.budget_ppm && settings.min_duration_ns) {
        message("ignoring INSTR_BUDGET: INSTR_MIN_DURATION has to time every call");
        settings.budget_ppm = 0;
    }
}
