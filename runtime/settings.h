/* The INSTR_* variables, as they were when the program started. */
#ifndef RUNTIME_SETTINGS_H
#define RUNTIME_SETTINGS_H

#include "instr_format.h"

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum event_class {
    CLASS_CALLS = 1 << 0, /* functions and loops */
    CLASS_USER = 1 << 1,  /* all that <instr.h> records */
    CLASS_LOCKS = 1 << 2,
    CLASS_IO = 1 << 3,
    CLASS_MEMORY = 1 << 4,
    CLASS_MESSAGES = 1 << 5,
    CLASS_TRACER = 1 << 6,
};

struct settings {
    unsigned classes;
    const char *dir; /* or NULL; valid only while the runtime starts */
    char buffer_dir[PATH_MAX];
    uint64_t flush_interval_ns;
    enum instr_clock clock;
    enum instr_mode mode;
    uint64_t max_size;
    uint32_t budget_ppm; /* 0 if there is none */
    uint64_t min_duration_ns;
    char filter[1024]; /* as it was given, for the trace to say; it may be cut */
    enum {
        START_RECORDING,
        START_PAUSED,
        START_STOPPED,
    } start;
};

extern struct settings settings;

/* If so, the others are not even read. */
bool settings_say_off(void);
/* A bad value is reported, and the default is used. */
void settings_read(void);

/* The entry "NAME=value" in `environment`, or NULL. */
char **environment_find(char *const *environment, const char *name);
const char *environment_value(char *const *environment, const char *name);
/* Of a list that ends in NULL, or is NULL. */
size_t count_strings(char *const *list);

#endif
