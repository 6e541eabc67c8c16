/* Follows the line markers of preprocessed text: which file a place is in, and whose it is. */
#ifndef INSTRUMENTOR_LINE_MAP_H
#define INSTRUMENTOR_LINE_MAP_H

#include "common/words.h"

typedef struct {
    guint start, end; /* of the marker's own line, without its newline */
    guint flags_start;
    guint line; /* of the line that follows */
    const char *file;
    bool is_system;
} Marker;

typedef struct {
    GArray *markers;
    GArray *includes; /* the stack of open files */
    GStringChunk *names;
    GPtrArray *system_folders;
    bool is_clang;
} LineMap;

/* `search_path` is what the compiler's -v prints. */
LineMap *line_map_new(bool is_clang, const char *search_path);
void line_map_free(LineMap *map);

/* Takes the directive at bytes[start..end). Returns NULL if it is not a line marker. */
const Marker *line_map_add(LineMap *map, const char *bytes, guint start, guint end);

#endif
