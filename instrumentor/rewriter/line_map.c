/*
 * A marker's flag 3 does not always mean a system header. gcc also sets it around the expansion of
 * a system header's macro, and CMake's precompiled header hands it to all that it includes.
 */
#include "rewriter/line_map.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *file;
    bool is_system;
    bool is_in_cmake_header;
    bool was_searched; /* for a system_header pragma */
} Include;

LineMap *line_map_new(bool is_clang, const char *search_path)
{
    LineMap *map = g_new(LineMap, 1);
    *map = (LineMap){g_array_new(false, false, sizeof(Marker)),
                     g_array_new(false, true, sizeof(Include)), g_string_chunk_new(4096),
                     words_new(), is_clang};
    g_array_set_size(map->includes, 1);

    g_auto(GStrv) lines = g_strsplit(search_path, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line == ' ' && g_file_test(*line + 1, G_FILE_TEST_IS_DIR))
            words_add(map->system_folders, *line + 1, NULL);
    return map;
}

void line_map_free(LineMap *map)
{
    g_array_unref(map->markers);
    g_array_unref(map->includes);
    g_string_chunk_free(map->names);
    g_ptr_array_unref(map->system_folders);
    g_free(map);
}

static Include *innermost(const LineMap *map)
{
    return &g_array_index(map->includes, Include, map->includes->len - 1);
}

static bool is_in_system_folder(const LineMap *map, const char *file)
{
    g_autofree char *path = g_canonicalize_filename(file, NULL);
    for (guint i = 0; i < map->system_folders->len; i++) {
        g_autofree char *folder = g_canonicalize_filename(map->system_folders->pdata[i], NULL);
        if (g_str_has_prefix(path, folder) && path[strlen(folder)] == '/')
            return true;
    }
    return false;
}

static bool declares_itself_system(const char *file)
{
    g_autofree char *text = NULL;
    return g_file_test(file, G_FILE_TEST_IS_REGULAR) &&
           g_file_get_contents(file, &text, NULL, NULL) && strstr(text, "GCC system_header");
}

static void enter_file(LineMap *map, const char *file, bool is_flagged)
{
    Include include = {.file = file, .is_system = is_flagged};
    if (strstr(file, "/cmake_pch.h") || innermost(map)->is_in_cmake_header) {
        include.is_system = is_flagged && is_in_system_folder(map, file);
        include.is_in_cmake_header = !include.is_system;
    }
    g_array_append_val(map->includes, include);
}

static void move_in_file(LineMap *map, const char *file, bool is_flagged)
{
    Include *include = innermost(map);
    if (include->is_in_cmake_header) {
        include->file = file;
    } else if (map->is_clang || file != include->file) {
        *include = (Include){.file = file, .is_system = is_flagged};
    } else if (is_flagged && !include->is_system && !include->was_searched) {
        include->is_system = map->includes->len > 1 && declares_itself_system(file);
        include->was_searched = true;
    }
}

static const char *read_file_name(LineMap *map, const char **cursor, const char *end)
{
    const char *start = *cursor + 1, *at = start;
    while (at < end && *at != '"')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    *cursor = MIN(at + 1, end);
    g_autofree char *quoted = g_strndup(start, at - start);
    g_autofree char *name = g_strcompress(quoted);
    return g_string_chunk_insert_const(map->names, name);
}

const Marker *line_map_add(LineMap *map, const char *bytes, guint start, guint end)
{
    const char *at = bytes + start + 1;
    at += strspn(at, " \t");
    if (strncmp(at, "line ", 5) == 0)
        at += 5;
    if (!g_ascii_isdigit(*at))
        return NULL;

    char *after_number;
    Marker marker = {.start = start, .end = end, .line = strtoul(at, &after_number, 10)};
    at = after_number + strspn(after_number, " \t");
    marker.file = *at == '"' ? read_file_name(map, &at, bytes + end) : innermost(map)->file;
    if (!marker.file)
        return NULL;
    marker.flags_start = at - bytes;

    size_t flags_length = end - marker.flags_start;
    bool is_flagged = memchr(at, '3', flags_length);
    if (memchr(at, '2', flags_length) && map->includes->len > 1)
        g_array_set_size(map->includes, map->includes->len - 1);
    if (memchr(at, '1', flags_length))
        enter_file(map, marker.file, is_flagged);
    else
        move_in_file(map, marker.file, is_flagged);
    marker.is_system = innermost(map)->is_system;
    g_array_append_val(map->markers, marker);
    return &g_array_index(map->markers, Marker, map->markers->len - 1);
}
