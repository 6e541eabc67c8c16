#include "tau_records.h"

#include <byteswap.h>
#include <errno.h>
#include <sys/stat.h>

static bool is_first_parameter(int64_t parameter)
{
    return parameter == TAU_INIT_PARAMETER || bswap_64((uint64_t)parameter) == TAU_INIT_PARAMETER;
}

/* A wide record of node 3 looks like a narrow one too; a narrow one at 3 us is far rarer. */
static void recognise(TauRecords *records)
{
    union {
        struct tau_record narrow;
        struct tau_wide_record wide;
    } first = {.wide = {0}};
    if (fread(&first, 1, sizeof first, records->file) < sizeof first.narrow)
        first.narrow = (struct tau_record){0};
    rewind(records->file);
    bool may_be_narrow = is_first_parameter(first.narrow.parameter);
    bool fits_only_narrow =
        records->file_size % sizeof first.wide && records->file_size % sizeof first.narrow == 0;
    bool is_wide = is_first_parameter(first.wide.parameter) && !(may_be_narrow && fits_only_narrow);
    records->recognised = is_wide || may_be_narrow;
    records->record_size = is_wide ? sizeof first.wide : sizeof first.narrow;
    records->swapped =
        records->recognised &&
        (is_wide ? first.wide.parameter : first.narrow.parameter) != TAU_INIT_PARAMETER;
}

bool tau_records_open(TauRecords *records, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    errno = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
    if (!S_ISREG(status.st_mode) || !(records->file = fopen(path, "re")))
        return false;
    records->file_size = (uint64_t)status.st_size;
    recognise(records);
    return true;
}

void tau_records_close(TauRecords *records)
{
    g_clear_pointer(&records->file, fclose);
}

static size_t read_narrow(TauRecords *records, struct tau_wide_record batch[TAU_BATCH])
{
    struct tau_record narrow[TAU_BATCH];
    size_t count = fread(narrow, sizeof *narrow, TAU_BATCH, records->file);
    for (size_t i = 0; i < count; i++) {
        /* Widened so that swapping its eight bytes gives the id. */
        int64_t id = records->swapped ? (int64_t)((uint64_t)narrow[i].id << 32) : narrow[i].id;
        batch[i] = (struct tau_wide_record){id, narrow[i].node,      narrow[i].thread,
                                            0,  narrow[i].parameter, narrow[i].time_us};
    }
    return count;
}

size_t tau_records_read(TauRecords *records, struct tau_wide_record batch[TAU_BATCH])
{
    size_t count = records->record_size == sizeof *batch
                       ? fread(batch, sizeof *batch, TAU_BATCH, records->file)
                       : read_narrow(records, batch);
    for (struct tau_wide_record *record = batch; records->swapped && record < batch + count;
         record++) {
        record->id = (int64_t)bswap_64((uint64_t)record->id);
        record->node = bswap_16(record->node);
        record->thread = bswap_16(record->thread);
        record->parameter = (int64_t)bswap_64((uint64_t)record->parameter);
        record->time_us = bswap_64(record->time_us);
    }
    return count;
}
