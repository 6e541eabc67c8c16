/* TAU's selective instrumentation files: sections of one pattern a line. */
#ifndef SELECT_TAU_H
#define SELECT_TAU_H

#include "add.h"

struct tau_section {
    const char *name; /* after BEGIN_ or END_ */
    enum {
        TAU_ROUTINES,
        TAU_FILES,
        TAU_COMMANDS,
    } content;
    bool includes;
};

struct tau_reader {
    struct select_set *set;
    struct select_filter *files, *routines;
    struct select_place place, section_place;
    const struct tau_section *section; /* the open one */
};

static inline const struct tau_section *tau_find_section(const char *line, const char *prefix)
{
    static const struct tau_section sections[] = {
        {"EXCLUDE_LIST", TAU_ROUTINES, false},       {"INCLUDE_LIST", TAU_ROUTINES, true},
        {"FILE_EXCLUDE_LIST", TAU_FILES, false},     {"FILE_INCLUDE_LIST", TAU_FILES, true},
        {"INSTRUMENT_SECTION", TAU_COMMANDS, false}, {"LOOPS_LIST", TAU_COMMANDS, false},
    };
    const char *name = select_after(line, prefix);
    for (size_t i = 0; name && i < sizeof sections / sizeof *sections; i++)
        if (select_after(name, sections[i].name) == select_find(name, " \t#"))
            return &sections[i];
    return NULL;
}

/* In a routine, # is any run of characters and * is a pointer. Brackets are never special. */
static inline const char *tau_to_glob(struct select_set *set, const char *at, const char *end,
                                      char any_run)
{
    char *glob = select_alloc(set, 2 * (size_t)(end - at) + 1), *out = glob;
    for (; glob && at < end; at++) {
        if (*at != any_run && select_is_among(*at, "*[\\"))
            *out++ = '\\';
        *out++ = *at == any_run ? '*' : *at;
    }
    return glob ? select_trim(glob, out) : "";
}

/* If KEY= stands at the cursor, moves to its value. */
static inline bool tau_read_key(const char **cursor, const char *key)
{
    const char *at = select_after(select_skip(*cursor, SELECT_BLANKS), key);
    if (!at || *(at = select_skip(at, SELECT_BLANKS)) != '=')
        return false;
    *cursor = select_skip(at + 1, SELECT_BLANKS);
    return true;
}

/* Reads KEY="PATTERN", or returns NULL. */
static inline const char *tau_read_pattern(struct select_set *set, const char **cursor,
                                           const char *key, char any_run)
{
    const char *at = *cursor;
    const char *end = tau_read_key(&at, key) && *at == '"' ? select_find(at + 1, "\"") : "";
    if (!*end)
        return NULL;
    *cursor = end + 1;
    return tau_to_glob(set, at + 1, end, any_run);
}

/* loops [file="F"] routine="R" [level=N] */
static inline void tau_read_command(struct tau_reader *reader, const char *line)
{
    struct select_set *set = reader->set;
    const char *at = select_after(line, "loops");
    if (!at || !select_is_blank(*at)) {
        select_ignore(set, reader->place, line,
                      "only lists of routines and files, and loops, are supported");
        return;
    }
    struct select_rule rule = {.subject = SELECT_SIGNATURE, .includes = true};
    rule.file = tau_read_pattern(set, &at, "file", '*');
    rule.pattern = tau_read_pattern(set, &at, "routine", '#');
    const char *level = tau_read_key(&at, "level") ? at : NULL;
    if (!rule.pattern || (level ? !*level || *select_skip(level, "0123456789") : *at)) {
        select_ignore(set, reader->place, line,
                      "expected loops [file=\"PATTERN\"] routine=\"PATTERN\"");
    } else if (!set->is_for_run_time) {
        select_add(set, &set->loops, rule);
        if (level && strcmp(level, "1") != 0)
            select_ignore(set, reader->place, SELECT_JOIN(set, "level=", level),
                          "only outer loops are timed");
    }
}

static inline void tau_read_entry(struct tau_reader *reader, const char *line)
{
    const char *end = line + strlen(line);
    if (*line == '"') {
        while (*end != '"')
            end--;
        if (end == line++) {
            select_fail(reader->set, reader->place, "the closing quote is missing");
            return;
        }
    }
    bool is_file = reader->section->content == TAU_FILES;
    const char *glob = tau_to_glob(reader->set, line, end, is_file ? '*' : '#');
    select_add(
        reader->set, is_file ? reader->files : reader->routines,
        (struct select_rule){.subject = is_file ? select_file_subject(glob) : SELECT_SIGNATURE,
                             .includes = reader->section->includes,
                             .pattern = glob,
                             .place = reader->place});
}

static inline void tau_read_line(struct tau_reader *reader, const char *line)
{
    const struct tau_section *open = reader->section, *begun = tau_find_section(line, "BEGIN_");
    const struct tau_section *ended = tau_find_section(line, "END_");
    if (open && ended == open) {
        reader->section = NULL;
    } else if (open && (begun || ended)) {
        select_fail(reader->set, reader->place,
                    SELECT_JOIN(reader->set, "expected END_", open->name, " before this line"));
    } else if (open) {
        (open->content == TAU_COMMANDS ? tau_read_command : tau_read_entry)(reader, line);
    } else if (begun) {
        reader->section = begun;
        reader->section_place = reader->place;
    } else {
        select_ignore(reader->set, reader->place, line, "it is outside any known section");
    }
}

/* Each line of the text ends with "\n". It is changed. */
static inline void select_read_tau(struct select_set *set, const char *path, char *text)
{
    struct tau_reader reader = {.set = set, .place = {path, 0}};
    reader.files = select_add_filter(set, SELECT_EXCLUSION_WINS, path);
    reader.routines = select_add_filter(set, SELECT_EXCLUSION_WINS, path);
    struct select_place first = {0};
    for (char *end; *text && !set->error; text = end + 1) {
        const char *line = select_trim(text, end = select_find(text, "\n"));
        reader.place.line++;
        if (!*line || *line == '#')
            continue;
        first = first.line ? first : reader.place;
        tau_read_line(&reader, line);
    }
    if (reader.section)
        select_fail(
            set, reader.section_place,
            SELECT_JOIN(set, "BEGIN_", reader.section->name, " has no END_", reader.section->name));
    if (first.line && !reader.section_place.line)
        select_fail(set, first,
                    "neither a TAU nor a Score-P selection file: expected a line such as "
                    "BEGIN_EXCLUDE_LIST or SCOREP_REGION_NAMES_BEGIN");
}

#endif
