/* TAU's selective instrumentation files: sections of one pattern a line. */
#include "selection/filter.h"

#include <string.h>

typedef enum {
    HOLDS_ROUTINES,
    HOLDS_FILES,
    HOLDS_COMMANDS,
} Content;

static const struct section {
    const char *name; /* after BEGIN_ or END_ */
    Content content;
    bool includes;
} sections[] = {
    {"EXCLUDE_LIST", HOLDS_ROUTINES, false},       {"INCLUDE_LIST", HOLDS_ROUTINES, true},
    {"FILE_EXCLUDE_LIST", HOLDS_FILES, false},     {"FILE_INCLUDE_LIST", HOLDS_FILES, true},
    {"INSTRUMENT_SECTION", HOLDS_COMMANDS, false}, {"LOOPS_LIST", HOLDS_COMMANDS, false},
};

typedef struct {
    Selection *selection;
    Filter *files, *routines;
    const struct section *section; /* the open one */
    guint section_line;
    bool has_sections;
} Reader;

static const struct section *find_section(const char *line, const char *prefix)
{
    if (!g_str_has_prefix(line, prefix))
        return NULL;
    const char *name = line + strlen(prefix);
    size_t length = strcspn(name, " \t#");
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (strlen(sections[i].name) == length && g_str_has_prefix(name, sections[i].name))
            return &sections[i];
    return NULL;
}

/* In a routine, # is any run of characters and * is a pointer. Brackets are never special. */
static char *to_fnmatch(const char *pattern, char any_run)
{
    GString *out = g_string_new(NULL);
    for (; *pattern; pattern++) {
        if (*pattern != any_run && strchr("*[\\", *pattern))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *pattern == any_run ? '*' : *pattern);
    }
    return g_string_free(out, false);
}

static void warn(Reader *reader, const char *origin, const char *line, const char *why)
{
    g_ptr_array_add(reader->selection->warnings,
                    g_strdup_printf("%s: ignored '%s': %s", origin, line, why));
}

static bool add_loops(Reader *reader, const char *line)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("^loops\\s+(?:file\\s*=\\s*\"([^\"]*)\"\\s*)?routine\\s*=\\s*\"([^\"]*"
                             ")\"(?:\\s*level\\s*=\\s*1)?$",
                             line, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 3)
        return false;
    g_autofree char *file = to_fnmatch(*parts[1] ? parts[1] : "*", '*');
    g_autofree char *routine = to_fnmatch(g_strstrip(parts[2]), '#');
    filter_add_loops(reader->selection, file, SUBJECT_NAME_OR_SIGNATURE, routine);
    return true;
}

static bool add_entry(Reader *reader, char *line, const char *origin, GError **error)
{
    if (reader->section->content == HOLDS_COMMANDS) {
        if (!add_loops(reader, line))
            warn(reader, origin, line,
                 "only lists of routines and files, and loops, are supported");
        return true;
    }
    if (line[0] == '"') {
        char *closing = strrchr(++line, '"');
        if (!closing)
            return fail_with(error, "%s: the closing quote is missing", origin);
        *closing = '\0';
        g_strstrip(line);
    }
    bool is_file = reader->section->content == HOLDS_FILES;
    g_autofree char *pattern = to_fnmatch(line, is_file ? '*' : '#');
    filter_add_rule(is_file ? reader->files : reader->routines, reader->section->includes,
                    is_file ? filter_file_subject(pattern) : SUBJECT_NAME_OR_SIGNATURE, pattern,
                    origin);
    return true;
}

static bool read_line(Reader *reader, char *line, const char *path, guint number, GError **error)
{
    g_autofree char *origin = g_strdup_printf("%s:%u", path, number);
    const struct section *begun = find_section(line, "BEGIN_");
    const struct section *ended = find_section(line, "END_");
    if (reader->section && ended == reader->section) {
        reader->section = NULL;
    } else if (reader->section && (begun || ended)) {
        return fail_with(error, "%s: expected END_%s before this line", origin,
                         reader->section->name);
    } else if (reader->section) {
        return add_entry(reader, line, origin, error);
    } else if (begun) {
        reader->section = begun;
        reader->section_line = number;
        reader->has_sections = true;
    } else {
        warn(reader, origin, line, "it is outside any known section");
    }
    return true;
}

bool tau_read(Selection *selection, const char *path, char **lines, GError **error)
{
    Reader reader = {.selection = selection};
    reader.files = filter_add(selection, EXCLUSION_WINS, path);
    reader.routines = filter_add(selection, EXCLUSION_WINS, path);
    guint first_line = 0;
    for (guint i = 0; lines[i]; i++) {
        char *line = g_strstrip(lines[i]);
        if (!line[0] || line[0] == '#')
            continue;
        first_line = first_line ? first_line : i + 1;
        if (!read_line(&reader, line, path, i + 1, error))
            return false;
    }
    if (reader.section)
        return fail_with(error, "%s:%u: BEGIN_%s has no END_%s", path, reader.section_line,
                         reader.section->name, reader.section->name);
    if (first_line && !reader.has_sections)
        return fail_with(
            error,
            "%s:%u: neither a TAU nor a Score-P selection file: expected a line such as "
            "BEGIN_EXCLUDE_LIST or SCOREP_REGION_NAMES_BEGIN",
            path, first_line);
    return true;
}
