/* Ranges of addresses, each with a value, for looking up the one that holds an address. */
#ifndef SYMBOLS_RANGES_H
#define SYMBOLS_RANGES_H

#include <glib.h>
#include <stdint.h>

struct range {
    uint64_t start, end;
    unsigned rank; /* of those that start together, the highest is found */
    const void *value;
};

GArray *ranges_new(void);
/* Once all are added. */
void ranges_sort(GArray *ranges);
/* The last to start at or before the address, if it holds it; otherwise NULL. */
const struct range *ranges_find(const GArray *ranges, uint64_t address);

#endif
