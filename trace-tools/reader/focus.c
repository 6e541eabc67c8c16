#include "focus.h"

#include <fnmatch.h>

bool ranges_have(const GArray *ranges, uint64_t number)
{
    for (guint i = 0; ranges && i < ranges->len; i++) {
        const struct number_range *range = &g_array_index(ranges, struct number_range, i);
        if (range->first <= number && number <= range->last)
            return true;
    }
    return !ranges;
}

bool globs_match(const GPtrArray *globs, const char *text)
{
    for (guint i = 0; globs && i < globs->len; i++)
        if (g_str_equal(globs->pdata[i], text) || fnmatch(globs->pdata[i], text, 0) == 0)
            return true;
    return !globs;
}
