/* The records of one of TAU's trace files, whichever of the two sizes and byte orders they have. */
#ifndef IMPORT_TAU_RECORDS_H
#define IMPORT_TAU_RECORDS_H

#include "tau_format.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct tau_records {
    FILE *file;
    uint64_t file_size;
    size_t record_size;
    bool swapped;
    bool recognised; /* if not, the layout is today's, as TAU itself assumes */
} TauRecords;

/* False, with errno, if it cannot be read or is not a regular file. */
bool tau_records_open(TauRecords *records, const char *path);
void tau_records_close(TauRecords *records);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TauRecords, tau_records_close)

enum {
    TAU_BATCH = 2048
};

/* Returns how many it has read; 0 at the end. */
size_t tau_records_read(TauRecords *records, struct tau_wide_record batch[TAU_BATCH]);

#endif
