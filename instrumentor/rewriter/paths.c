#include "rewriter/paths.h"

#include <string.h>

static const char *const map_flags[] = {"-ffile-prefix-map=*=*", "-fdebug-prefix-map=*=*",
                                        "-fmacro-prefix-map=*=*", NULL};

static void source_path_free(void *data)
{
    SourcePath *path = data;
    g_free(path->absolute);
    g_free(path->recorded);
    g_free(path);
}

Paths *paths_new(const GPtrArray *flags)
{
    Paths *paths = g_new(Paths, 1);
    *paths =
        (Paths){flags, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, source_path_free)};
    return paths;
}

void paths_free(Paths *paths)
{
    g_hash_table_unref(paths->known);
    g_free(paths);
}

/* The last flag that fits wins, as in gcc. Returns NULL if none does. */
static char *apply_maps(const GPtrArray *flags, const char *path)
{
    for (guint i = flags->len; i-- > 0;) {
        if (!matches_any(map_flags, flags->pdata[i]))
            continue;
        const char *from = strchr(flags->pdata[i], '=') + 1;
        const char *to = strrchr(from, '=');
        if (strncmp(path, from, to - from) == 0)
            return g_strconcat(to + 1, path + (to - from), NULL);
    }
    return NULL;
}

/* A map of the build folder must also keep the folders above it out of "../src/main.c". */
static char *apply_maps_to_working_folder(const GPtrArray *flags, const char *absolute)
{
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *mapped = apply_maps(flags, folder);
    if (!mapped)
        return NULL;
    g_autoptr(GString) way_up = g_string_new(mapped);
    while (!g_str_has_prefix(absolute, folder) || absolute[strlen(folder)] != '/') {
        *strrchr(folder, '/') = '\0';
        g_string_append(way_up, "/..");
    }
    return g_strconcat(way_up->str, absolute + strlen(folder), NULL);
}

const SourcePath *paths_resolve(Paths *paths, const char *spelled)
{
    SourcePath *path = g_hash_table_lookup(paths->known, spelled);
    if (path)
        return path;
    path = g_new(SourcePath, 1);
    bool is_file = spelled[0] != '<'; /* not <stdin> */
    path->absolute = is_file ? g_canonicalize_filename(spelled, NULL) : g_strdup(spelled);
    path->recorded = apply_maps(paths->flags, path->absolute);
    if (!path->recorded)
        path->recorded = apply_maps(paths->flags, spelled);
    if (!path->recorded && is_file && !g_path_is_absolute(spelled))
        path->recorded = apply_maps_to_working_folder(paths->flags, path->absolute);
    if (!path->recorded)
        path->recorded = g_strdup(path->absolute);
    g_hash_table_insert(paths->known, g_strdup(spelled), path);
    return path;
}
