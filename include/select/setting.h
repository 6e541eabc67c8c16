/* The value of INSTR_FILTER: the path of a selection file, or globs with commas between them. */
#ifndef SELECT_SETTING_H
#define SELECT_SETTING_H

#include "file.h"

#include <errno.h>

static inline bool select_looks_like_path(const char *text)
{
    static const char *const endings[] = {".txt", ".sel", ".tau", ".filter", ".filt"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (select_ends_with(text, endings[i]))
            return true;
    for (const char *at = text; *at; at = select_next_piece(at))
        if (*at == '/')
            return true;
    return false;
}

/* A comma in brackets, or that of operator,(), is part of its glob. */
static inline char *select_glob_end(char *glob)
{
    size_t depth = 0;
    const char *at = glob;
    for (; *at && (depth || *at != ','); at = select_next_piece(at)) {
        if (!depth && select_after(at, "operator,") && !select_after(at, "operator,("))
            return select_skip_word(at);
        depth += select_is_among(*at, "(<[");
        depth -= depth && select_is_among(*at, ")>]");
    }
    return glob + (at - glob);
}

static inline void select_read_globs(struct select_set *set, const char *value)
{
    const char *origin = SELECT_JOIN(set, value);
    char *at = (char *)SELECT_JOIN(set, value, ",");
    struct select_filter *files = select_add_filter(set, SELECT_EXCLUSION_WINS, origin);
    struct select_filter *names = select_add_filter(set, SELECT_EXCLUSION_WINS, origin);
    if (!set->error)
        at[strlen(value)] = '\0'; /* so that one more terminator follows the last glob */
    for (char *end; *at && !set->error; at = end + 1) {
        const char *item = select_trim(at, end = select_glob_end(at));
        bool includes = !select_is_among(*item, "-!");
        const char *glob = select_skip(item + !includes, SELECT_BLANKS);
        bool is_file = select_after(glob, "file:") && !select_after(glob, "file::");
        glob = is_file ? select_skip(glob + strlen("file:"), SELECT_BLANKS) : glob;
        if (*item && !*glob)
            select_fail(set, (struct select_place){origin, 0},
                        SELECT_JOIN(set, "expected a glob after '", item, "'"));
        else if (!is_file && select_looks_like_path(glob))
            select_fail(set, (struct select_place){item, 0},
                        "no such selection file (a glob for source files starts with file:)");
        else if (*item)
            select_add_glob(set, is_file ? files : names, includes, is_file, glob, item);
    }
}

static inline const char *select_load_failure(int error)
{
    return error == ENOENT || error == ENOTDIR ? "no such selection file"
           : error == EACCES                   ? "no permission to read the selection file"
           : error == EINVAL                   ? "not a regular file"
                                               : "cannot read the selection file";
}

/*
 * `load` gives EINVAL for a file that is not regular. Returns the path if the value names a file,
 * else NULL.
 */
static inline const char *select_read_setting(struct select_set *set, const char *value)
{
    const char *path = value + (*value == '@');
    char *bytes = NULL;
    size_t size = 0;
    int error = set->load(set, path, &bytes, &size);
    bool is_path = path > value || select_looks_like_path(value);
    /* A function may well have the name of a program in the same folder: main. */
    if (!error && (is_path || select_decode(set, bytes, size))) {
        select_read_file(set, path, bytes, size);
    } else if (path > value || (is_path && error != ENOENT && error != ENAMETOOLONG)) {
        select_fail(set, (struct select_place){*path ? path : value, 0},
                    select_load_failure(error));
    } else {
        select_read_globs(set, value);
        return NULL;
    }
    return path;
}

#endif
