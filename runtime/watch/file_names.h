/* What a descriptor stands for, as the id of a name. These keep errno and take no lock. */
#ifndef RUNTIME_WATCH_FILE_NAMES_H
#define RUNTIME_WATCH_FILE_NAMES_H

#include <stdbool.h>
#include <stdint.h>

/* False if there is no memory. */
bool file_names_start(void);

/* Both return 0 if there is nothing to name, or nothing is recorded. */
uint32_t file_name_of_descriptor(int fd);
uint32_t file_name_of_path(const char *path);

/* The descriptor is closed or replaced. It may be called even if the names have not started. */
void file_names_forget(int fd);

#endif
