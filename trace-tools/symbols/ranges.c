#include "ranges.h"

#include <stdbool.h>

GArray *ranges_new(void)
{
    return g_array_new(false, false, sizeof(struct range));
}

static int compare_ranges(const void *first, const void *second)
{
    const struct range *a = first, *b = second;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

void ranges_sort(GArray *ranges)
{
    g_array_sort(ranges, compare_ranges);
}

const struct range *ranges_find(const GArray *ranges, uint64_t address)
{
    const struct range *all = (const void *)ranges->data;
    size_t low = 0, high = ranges->len;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (all[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < all[low - 1].end ? &all[low - 1] : NULL;
}
