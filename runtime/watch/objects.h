/* The executable and the libraries as they lie in memory. */
#ifndef RUNTIME_WATCH_OBJECTS_H
#define RUNTIME_WATCH_OBJECTS_H

#include <link.h>
#include <stdbool.h>

typedef struct dl_phdr_info Object;

/* The loaded segment that holds the address, or NULL. */
const Elf64_Phdr *object_segment(const Object *object, const void *address);
/* False if no object holds the address. */
bool object_holding(const void *address, Object *object);

/* The table that a tag of its dynamic section points to, or NULL; and a tag's number, or 0. */
const void *object_table(const Object *object, Elf64_Sxword tag);
Elf64_Xword object_number(const Object *object, Elf64_Sxword tag);

/* The default version of a function that it exports, or NULL. Unlike dlsym, this never gives the
 * stub that stands for a function's address in an executable that is not position-independent. */
void *object_function(const Object *object, const char *name);

/* Stores into its data, also where the loader has made that read-only. */
bool object_store(const Object *object, void **place, void *value);

#endif
