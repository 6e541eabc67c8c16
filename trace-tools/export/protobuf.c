#include "protobuf.h"

#include <string.h>

static GByteArray *append_key_and(GByteArray *message, unsigned key, uint64_t number)
{
    uint8_t bytes[2 * INSTR_MAX_VARINT];
    uint8_t *end = instr_put_varint(instr_put_varint(bytes, key), number);
    return g_byte_array_append(message ? message : g_byte_array_new(), bytes, (guint)(end - bytes));
}

static GByteArray *append_bytes(GByteArray *message, unsigned field, const void *data, size_t size)
{
    return g_byte_array_append(append_key_and(message, field << 3 | WIRE_BYTES, size), data,
                               (guint)size);
}

GByteArray *proto_number(GByteArray *message, unsigned field, uint64_t value)
{
    return append_key_and(message, field << 3 | WIRE_VARINT, value);
}

GByteArray *proto_text(GByteArray *message, unsigned field, const char *text)
{
    return append_bytes(message, field, text, strlen(text));
}

GByteArray *proto_message(GByteArray *message, unsigned field, GByteArray *inner)
{
    message = append_bytes(message, field, inner->data, inner->len);
    g_byte_array_unref(inner);
    return message;
}
