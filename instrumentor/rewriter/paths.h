/* The one name that a source file has in traces, however a unit reaches it. */
#ifndef INSTRUMENTOR_PATHS_H
#define INSTRUMENTOR_PATHS_H

#include "common/words.h"

typedef struct {
    char *absolute;
    char *recorded; /* after -ffile-prefix-map and its like */
} SourcePath;

typedef struct {
    const GPtrArray *flags;
    GHashTable *known;
} Paths;

/* Borrows the user's -f flags. */
Paths *paths_new(const GPtrArray *flags);
void paths_free(Paths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Paths, paths_free)

/* `spelled` is the name in a line marker. */
const SourcePath *paths_resolve(Paths *paths, const char *spelled);

#endif
