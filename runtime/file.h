/*
 * A file of ours inside a program that may close or reuse any descriptor. The descriptor is kept
 * high, out of the program's way, is checked before each use, and is opened again if it is gone.
 */
#ifndef RUNTIME_FILE_H
#define RUNTIME_FILE_H

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FILE_DELETED = -ENOENT,
    FILE_TRUNCATED = -ENODATA,
};

struct file {
    int fd; /* 0 if the file is not open; otherwise the last descriptor that it had */
    uint64_t device;
    uint64_t inode;
    uint64_t size;
    bool may_be_unlinked; /* by us; otherwise that is a failure */
    char path[PATH_MAX];
};

/* Those that return an int return 0 or -errno, and need signals to be blocked. */

/* Creates file->path, which must not exist. */
int file_create(struct file *file);
void file_close(struct file *file);
/* Takes a lock, from which readers tell that this process is running. */
void file_show_life(const struct file *file);
/* Makes sure that the descriptor is ours, and that the file is as we left it. */
int file_check(struct file *file);

/* Whether `fd` is this file's descriptor. */
bool file_has_descriptor(const struct file *file, int fd);
/* Gives up the descriptor's number, because the program wants it. */
void file_move_descriptor(struct file *file);

/* Appends `data`, and then `zeros` bytes whose space on disk is reserved for a mapping. */
int file_append(struct file *file, const void *data, size_t size, size_t zeros);
int file_overwrite(struct file *file, const void *data, size_t size, uint64_t offset);
/* Appends `source` from `offset` on. */
int file_append_copy(struct file *file, struct file *source, uint64_t offset);
/* False if its file system does not say. */
bool file_disk_space(const struct file *file, uint64_t *available, uint64_t *total);

/* Maps part of the file, shared. A forked child does not get the mapping unless `inherited`. */
int file_map(struct file *file, uint64_t offset, size_t size, bool inherited, void **address);
/* The same for whole pages, in the place of those at `address`. A forked child gets them. */
int file_map_over(struct file *file, uint64_t offset, size_t size, void *address);
size_t file_page_size(void);
/* Puts private zeros in the place of a mapping, or of one that a fork has left out. */
void file_replace_mapping(void *address, size_t size, bool is_mapped);

/* False where a store into a mapping can stall, or raise SIGBUS although its space is reserved. */
bool file_is_safe_to_map(const struct file *file);

#endif
