/*
 * A folder of files that belong together. They are written elsewhere and take their places only
 * when all are complete. In a folder that exists they replace the older files of their format,
 * and nothing else is touched.
 */
#ifndef OUTPUT_FOLDER_H
#define OUTPUT_FOLDER_H

#include "output.h"

typedef struct folder {
    char *path;
    char *temporary_path;
    char *staging_path; /* inside that; the new files go here */
    GRegex *own_names;
    bool existed;
    bool discards; /* the path is the null device */
} Folder;

/* `own_names` is a regular expression for the whole name of each file or folder of the format. */
Folder *folder_open(const char *path, const char *own_names, GError **error);
bool folder_finish(Folder *folder, GError **error);
/* Discards what was not finished. */
void folder_free(Folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folder, folder_free)

/* Whether finishing would replace the file at `path`. */
bool folder_replaces(const Folder *folder, const char *path);

/* A new file in it. If that cannot be made, output_finish says so. */
Output *folder_add(const Folder *folder, const char *name_format, ...) G_GNUC_PRINTF(2, 3);

#endif
