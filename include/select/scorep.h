/* Score-P's filter files: blocks of words, in which line ends mean nothing. */
#ifndef SELECT_SCOREP_H
#define SELECT_SCOREP_H

#include "add.h"

static const struct scorep_block {
    const char *begin, *end;
    enum select_subject subject;
} scorep_blocks[] = {
    {"SCOREP_FILE_NAMES_BEGIN", "SCOREP_FILE_NAMES_END", SELECT_PATH},
    {"SCOREP_REGION_NAMES_BEGIN", "SCOREP_REGION_NAMES_END", SELECT_NAME},
};

struct scorep_reader {
    struct select_set *set;
    struct select_filter *files, *regions;
    struct select_place place, block_place;
    const struct scorep_block *block; /* the open one */
    bool has_keyword, includes;
    enum select_subject subject;
};

static inline bool scorep_ends_in_lone_backslash(const char *word)
{
    for (; *word; word++)
        if (*word == '\\' && !*++word)
            return true;
    return false;
}

static inline void scorep_read_in_block(struct scorep_reader *reader, const char *word)
{
    struct select_set *set = reader->set;
    bool is_region = reader->block->subject == SELECT_NAME;
    if (strcmp(word, reader->block->end) == 0) {
        reader->block = NULL;
    } else if (select_glob_matches("SCOREP_*_NAMES_*", word)) {
        select_fail(set, reader->place,
                    SELECT_JOIN(set, "expected ", reader->block->end, " before ", word));
    } else if (strcmp(word, "INCLUDE") == 0 || strcmp(word, "EXCLUDE") == 0) {
        reader->has_keyword = true;
        reader->includes = *word == 'I';
        reader->subject = reader->block->subject;
    } else if (!reader->has_keyword) {
        select_fail(set, reader->place,
                    SELECT_JOIN(set, "expected INCLUDE or EXCLUDE before '", word, "'"));
    } else if (is_region && (strcmp(word, "MANGLED") == 0 || strcmp(word, "DEMANGLED") == 0)) {
        reader->subject = *word == 'M' ? SELECT_SYMBOL : SELECT_NAME;
    } else if (scorep_ends_in_lone_backslash(word)) {
        select_fail(set, reader->place,
                    "a backslash cannot end a line; a list goes on without one");
    } else {
        /* A pattern with a blank in it may start with the return type. */
        bool is_signature = reader->subject == SELECT_NAME && *select_find(word, " ");
        select_add(
            set, is_region ? reader->regions : reader->files,
            (struct select_rule){.subject = is_signature ? SELECT_SIGNATURE : reader->subject,
                                 .includes = reader->includes,
                                 .pattern = word,
                                 .place = reader->place});
    }
}

static inline void scorep_open_block(struct scorep_reader *reader, const char *word)
{
    for (size_t i = 0; i < sizeof scorep_blocks / sizeof *scorep_blocks; i++)
        if (strcmp(word, scorep_blocks[i].begin) == 0)
            reader->block = &scorep_blocks[i];
    reader->block_place = reader->place;
    reader->has_keyword = false;
    if (!reader->block)
        select_fail(reader->set, reader->place,
                    SELECT_JOIN(reader->set, "expected ", scorep_blocks[0].begin, " or ",
                                scorep_blocks[1].begin, " before '", word, "'"));
}

/* A backslash stays in its word, for the glob to read. */
static inline void scorep_read_line(struct scorep_reader *reader, char *at)
{
    for (bool goes_on = true; goes_on && !reader->set->error; at++) {
        char *word = at = select_skip(at, SELECT_BLANKS);
        while (*at && *at != '#' && !select_is_blank(*at))
            at += at[0] == '\\' && at[1] ? 2 : 1;
        goes_on = select_is_blank(*at);
        *at = '\0';
        if (*word)
            (reader->block ? scorep_read_in_block : scorep_open_block)(reader, word);
    }
}

/* Each line of the text ends with "\n". It is changed, and must last as long as the set. */
static inline void select_read_scorep(struct select_set *set, const char *path, char *text)
{
    struct scorep_reader reader = {.set = set, .place = {path, 0}};
    reader.files = select_add_filter(set, SELECT_LAST_WINS, path);
    reader.regions = select_add_filter(set, SELECT_LAST_WINS, path);
    for (char *end; *text; text = end + 1) {
        *(end = select_find(text, "\n")) = '\0';
        reader.place.line++;
        scorep_read_line(&reader, text);
    }
    if (reader.block)
        select_fail(set, reader.block_place,
                    SELECT_JOIN(set, reader.block->begin, " has no ", reader.block->end));
}

#endif
