/* The little of Protocol Buffers' encoding that exporters need. */
#ifndef EXPORT_PROTOBUF_H
#define EXPORT_PROTOBUF_H

#include "instr_format.h"

#include <glib.h>

enum {
    WIRE_VARINT = 0,
    WIRE_BYTES = 2
};

/* Straight into memory, for the messages that are written by the million. */

static inline uint8_t *proto_put_number(uint8_t *to, unsigned field, uint64_t value)
{
    return instr_put_varint(instr_put_varint(to, field << 3 | WIRE_VARINT), value);
}

/* Begins a message of under 128 bytes, and returns where its first field goes. */
static inline uint8_t *proto_begin_short(uint8_t *to, unsigned field)
{
    return instr_put_varint(to, field << 3 | WIRE_BYTES) + 1;
}

static inline void proto_end_short(uint8_t *first_field, const uint8_t *end)
{
    first_field[-1] = (uint8_t)(end - first_field);
}

/* For the others. Each appends a field to `message` and returns it; NULL begins a new one. */
GByteArray *proto_number(GByteArray *message, unsigned field, uint64_t value);
GByteArray *proto_text(GByteArray *message, unsigned field, const char *text);
/* Frees `inner`. */
GByteArray *proto_message(GByteArray *message, unsigned field, GByteArray *inner);

#endif
