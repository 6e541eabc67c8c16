/*
 * Turns addresses in sampled modules into frames. All that it learns is kept until the program
 * ends. Any thread may call it.
 */
#ifndef SYMBOLS_BINARY_H
#define SYMBOLS_BINARY_H

#include "frame.h"
#include "reader/trace.h"

typedef struct binary Binary;

/* The file behind a module's label, which stands for no file if the label is anything else. */
Binary *binary_of_label(const struct function *label);

/*
 * The native_frames at an address, outermost first; at least one. The first time that a binary
 * turns out to be gone or changed, a line on the standard error stream says so.
 */
const GArray *binary_frames(Binary *binary, uint64_t address);

struct loaded_binary {
    Binary *binary;
    uint64_t start, end, bias;
};

/* False if it is no module's label. */
bool binary_loaded(const struct function *label, struct loaded_binary *loaded);
/* The symbol that holds an address in the file, with any offset into it; or NULL. Free it. */
char *binary_variable(Binary *binary, uint64_t address);

/* "0xSTART-0xEND BUILD_ID", or NULL if it is no module's label. Free it. */
char *module_description(const struct function *label);

#endif
