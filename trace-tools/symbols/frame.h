/* A place in native code, as people know it. An address has more than one where calls are inlined.
 */
#ifndef SYMBOLS_FRAME_H
#define SYMBOLS_FRAME_H

#include <stdbool.h>
#include <stdint.h>

/* Its texts are printable and interned (g_intern_string), so equal ones are the same pointer. */
struct native_frame {
    const char *function; /* MODULE+0xOFFSET where it has no name */
    const char *module;   /* the path, or "" */
    const char *file;     /* or "" */
    uint32_t line;        /* of the instruction or the call, or 0 */
    uint32_t first_line;  /* of the function, or 0 */
    uint64_t address;     /* in the module's file */
    bool is_inlined;
};

/* Takes over `text`, and returns it in that form. */
const char *frame_text(char *text);

#endif
