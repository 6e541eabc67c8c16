/* The little of Protocol Buffers' encoding that exporters need. */
#ifndef EXPORT_PROTOBUF_H
#define EXPORT_PROTOBUF_H

#include "instr_format.h"

#include <glib.h>

enum {
    WIRE_VARINT = 0,
    WIRE_FIXED_64 = 1,
    WIRE_BYTES = 2,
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

/* For the others. Each appends to `message`. */
void proto_varint(GString *message, uint64_t value);
void proto_number(GString *message, unsigned field, uint64_t value);
void proto_fixed(GString *message, unsigned field, uint64_t value);
void proto_real(GString *message, unsigned field, double value);
void proto_text(GString *message, unsigned field, const char *text);

/* What is appended between these two is an inner message, or a packed list. */
size_t proto_begin(GString *message, unsigned field);
void proto_end(GString *message, size_t begun);

/* The same around the statement that follows. */
#define PROTO_INNER(message, field) PROTO_INNER_AS(G_PASTE(begun_, __LINE__), message, field)
#define PROTO_INNER_AS(begun, message, field) \
    for (size_t begun = proto_begin(message, field); begun; proto_end(message, begun), begun = 0)

#endif
