#include "protobuf.h"

#include <string.h>

void proto_varint(GString *message, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(message, (char)(value | 0x80));
    g_string_append_c(message, (char)value);
}

void proto_number(GString *message, unsigned field, uint64_t value)
{
    proto_varint(message, field << 3 | WIRE_VARINT);
    proto_varint(message, value);
}

void proto_fixed(GString *message, unsigned field, uint64_t value)
{
    proto_varint(message, field << 3 | WIRE_FIXED_64);
    g_string_append_len(message, (const char *)&value, sizeof value);
}

void proto_real(GString *message, unsigned field, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    proto_fixed(message, field, bits);
}

void proto_text(GString *message, unsigned field, const char *text)
{
    PROTO_INNER (message, field)
        g_string_append(message, text);
}

/* Leaves one byte for the length, which is nearly always enough. */
size_t proto_begin(GString *message, unsigned field)
{
    proto_varint(message, field << 3 | WIRE_BYTES);
    g_string_append_c(message, 0);
    return message->len;
}

void proto_end(GString *message, size_t begun)
{
    uint8_t length[INSTR_MAX_VARINT];
    gssize size = instr_put_varint(length, message->len - begun) - length;
    message->str[begun - 1] = (char)length[0];
    if (size > 1)
        g_string_insert_len(message, (gssize)begun, (char *)length + 1, size - 1);
}
