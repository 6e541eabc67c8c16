/* Finds the files of a module that was sampled, on this machine's disks alone. */
#ifndef SYMBOLS_BINARY_FILE_H
#define SYMBOLS_BINARY_FILE_H

#include <libelf.h>
#include <stdint.h>

/* What a module's label says; see instr_sample_notes.h. */
struct binary_identity {
    const char *path;
    const char *build_id; /* in hexadecimal, or "-" */
    uint64_t size;
    uint64_t modified_ns;
};

/* NULL, with the reason, if the file is not the one that ran. */
Elf *binary_file_open(const struct binary_identity *identity, const char **reason);
/* Its separate debug file, or NULL. `binary` may be NULL. */
Elf *binary_file_open_debug(const struct binary_identity *identity, Elf *binary);

#endif
