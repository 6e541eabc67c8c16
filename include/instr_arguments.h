/*
 * A call's arguments. Each is one note, straight after the entry of its call:
 *
 *   varint   twice the id of the parameter's label, plus 1 if it is a C++ pack
 *   varint   for a pack alone: which element, from 0
 *   ...      the value, as the note's type says
 *
 * A parameter's label has the line of its function, its own name, and its type in place of a file.
 * An enumeration's label has its name, and in place of a file '|' if its values are flags that
 * combine, or else ':'; then " VALUE=NAME" for each enumerator, VALUE as a signed 64-bit decimal.
 */
#ifndef INSTR_ARGUMENTS_H
#define INSTR_ARGUMENTS_H

#include "instr_format.h"

enum instr_argument_type {
    /* A varint, zigzag if signed. The id of an enumeration's label may follow, as another. */
    INSTR_ARGUMENT_SIGNED = INSTR_ARGUMENT_NOTES,
    INSTR_ARGUMENT_UNSIGNED,
    INSTR_ARGUMENT_BOOL,      /* a varint */
    INSTR_ARGUMENT_CHARACTER, /* a varint */
    INSTR_ARGUMENT_ADDRESS,   /* a varint */
    INSTR_ARGUMENT_WIDE,      /* a byte that is 1 if it is signed, and an integer of 16 bytes */
    INSTR_ARGUMENT_REAL,      /* IEEE 754 in 4, 8 or 16 bytes, or the x87's format in 10 */
    INSTR_ARGUMENT_STRING,    /* a byte of instr_string_end, and what that says */
};

enum instr_string_end {
    INSTR_STRING_WHOLE = 0,      /* its bytes follow, without the terminator */
    INSTR_STRING_CUT = 1,        /* the same, but no terminator was found after them */
    INSTR_STRING_UNREADABLE = 2, /* its address follows, as a varint */
};

enum {
    INSTR_LONGEST_STRING = 256,
    /* A `form` is an instr_argument_type, the value's size, and for a pack its element from 1. */
    INSTR_FORM_SIZE_SHIFT = 8,
    INSTR_FORM_ELEMENT_SHIFT = 16,
};

/*
 * What instrumented code calls, once it has a guard that is not 0. `site` and `where` are those of
 * the parameter's label. The value comes by address, so that no conversion raises a floating-point
 * exception and no sanitizer sees it read. That of a string is the address of the pointer.
 */
void __instr_argument(unsigned *site, const char *where, unsigned form, const void *value);

/*
 * `enumerations` holds the `where` of one label after another, and ends with an empty one. The
 * first is meant, unless there is a `signature`: a __PRETTY_FUNCTION__ that ends in "= NAME]".
 */
void __instr_enum_argument(unsigned *site, const char *where, unsigned form, const void *value,
                           unsigned *enumeration_site, const char *enumerations,
                           const char *signature);

#endif
