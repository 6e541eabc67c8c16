/* Score-P's filter files: blocks of words, in which line ends mean nothing. */
#include "selection/filter.h"

#include <string.h>

static const struct block {
    const char *begin, *end;
    Subject subject;
} blocks[] = {
    {"SCOREP_FILE_NAMES_BEGIN", "SCOREP_FILE_NAMES_END", SUBJECT_PATH},
    {"SCOREP_REGION_NAMES_BEGIN", "SCOREP_REGION_NAMES_END", SUBJECT_NAME},
};

typedef struct {
    Filter *files, *regions;
    const struct block *block; /* the open one */
    guint block_line;
    bool has_keyword, includes;
    Subject subject;
} Reader;

/* Returns NULL at the line's end or a comment. A backslash stays, for fnmatch to read. */
static char *next_word(const char **cursor)
{
    const char *start = *cursor + strspn(*cursor, " \t\f\v");
    const char *end = start;
    while (*end && *end != '#' && !g_ascii_isspace(*end))
        end += end[0] == '\\' && end[1] ? 2 : 1;
    *cursor = end;
    return end > start ? g_strndup(start, end - start) : NULL;
}

static bool ends_in_lone_backslash(const char *word)
{
    for (; *word; word++)
        if (*word == '\\' && !*++word)
            return true;
    return false;
}

static bool read_word_in_block(Reader *reader, const char *word, const char *origin, GError **error)
{
    bool is_region = reader->block->subject == SUBJECT_NAME;
    if (g_str_equal(word, reader->block->end)) {
        reader->block = NULL;
    } else if (g_pattern_match_simple("SCOREP_*_NAMES_*", word)) {
        return fail_with(error, "%s: expected %s before %s", origin, reader->block->end, word);
    } else if (g_str_equal(word, "INCLUDE") || g_str_equal(word, "EXCLUDE")) {
        reader->has_keyword = true;
        reader->includes = g_str_equal(word, "INCLUDE");
        reader->subject = reader->block->subject;
    } else if (!reader->has_keyword) {
        return fail_with(error, "%s: expected INCLUDE or EXCLUDE before '%s'", origin, word);
    } else if (is_region && (g_str_equal(word, "MANGLED") || g_str_equal(word, "DEMANGLED"))) {
        reader->subject = g_str_equal(word, "MANGLED") ? SUBJECT_MANGLED_NAME : SUBJECT_NAME;
    } else if (ends_in_lone_backslash(word)) {
        return fail_with(error, "%s: a backslash cannot end a line; a list goes on without one",
                         origin);
    } else {
        /* A pattern with a blank in it may start with the return type. */
        bool is_signature = reader->subject == SUBJECT_NAME && strchr(word, ' ');
        filter_add_rule(is_region ? reader->regions : reader->files, reader->includes,
                        is_signature ? SUBJECT_NAME_OR_SIGNATURE : reader->subject, word, origin);
    }
    return true;
}

static bool read_word(Reader *reader, const char *word, const char *path, guint line,
                      GError **error)
{
    g_autofree char *origin = g_strdup_printf("%s:%u", path, line);
    if (reader->block)
        return read_word_in_block(reader, word, origin, error);
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        if (g_str_equal(word, blocks[i].begin))
            reader->block = &blocks[i];
    reader->block_line = line;
    reader->has_keyword = false;
    return reader->block || fail_with(error, "%s: expected %s or %s before '%s'", origin,
                                      blocks[0].begin, blocks[1].begin, word);
}

bool scorep_read(Selection *selection, const char *path, char **lines, GError **error)
{
    Reader reader = {0};
    reader.files = filter_add(selection, LAST_MATCH_WINS, path);
    reader.regions = filter_add(selection, LAST_MATCH_WINS, path);
    for (guint i = 0; lines[i]; i++) {
        for (const char *cursor = lines[i];;) {
            g_autofree char *word = next_word(&cursor);
            if (!word)
                break;
            if (!read_word(&reader, word, path, i + 1, error))
                return false;
        }
    }
    return !reader.block || fail_with(error, "%s:%u: %s has no %s", path, reader.block_line,
                                      reader.block->begin, reader.block->end);
}
