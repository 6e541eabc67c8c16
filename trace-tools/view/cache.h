/*
 * Results that take long to work out, kept in the user's cache folder. An entry is a list of
 * pieces (GBytes). Failure of any kind only means that there is no entry.
 */
#ifndef VIEW_CACHE_H
#define VIEW_CACHE_H

#include "reader/trace.h"

/* It changes with the trace and with this program. NULL if the trace is small, or still growing. */
char *cache_key(const Trace *trace);

/* `key` may be NULL. Pieces are aligned for any number, and have passed a checksum, no more. */
GPtrArray *cache_load(const char *key, const char *kind);
void cache_store(const char *key, const char *kind, const GPtrArray *pieces);

#endif
