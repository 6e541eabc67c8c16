/* TAU's trace format, for reading and for writing it. docs/formats.md says how we map it. */
#ifndef IMPORT_TAU_FORMAT_H
#define IMPORT_TAU_FORMAT_H

#include <stdint.h>

/* What TAU writes today, in the writer's byte order. */
struct tau_record {
    int32_t id;
    uint16_t node;
    uint16_t thread;
    int64_t parameter;
    uint64_t time_us;
};

/* What older releases wrote on 64-bit machines. */
struct tau_wide_record {
    int64_t id;
    uint16_t node;
    uint16_t thread;
    uint32_t padding;
    int64_t parameter;
    uint64_t time_us;
};

_Static_assert(sizeof(struct tau_record) == 24 && sizeof(struct tau_wide_record) == 32, "format");

enum tau_parameter {
    TAU_ENTRY = 1,
    TAU_EXIT = -1,
    TAU_INIT_PARAMETER = 3, /* of a file's first record */
};

enum tau_tag {
    TAU_SEND_TAG = -7,
    TAU_RECEIVE_TAG = -8,
};

struct tau_message {
    unsigned peer, tag, bytes;
};

/* Each field has its low bits in the parameter's low half, and the rest in the high half. */
static inline struct tau_message tau_unpack_message(uint64_t parameter)
{
    uint32_t low = (uint32_t)parameter, high = (uint32_t)(parameter >> 32);
    return (struct tau_message){.peer = low >> 24 | high >> 24 << 8,
                                .tag = (low >> 16 & 0xFF) | (high >> 16 & 0xFF) << 8,
                                .bytes = (low & 0xFFFF) | (high & 0x3FF) << 16};
}

/* What does not fit is lost, as in TAU's own traces. */
static inline uint64_t tau_pack_message(struct tau_message message)
{
    uint64_t low = message.peer << 24 | (message.tag & 0xFF) << 16 | (message.bytes & 0xFFFF);
    uint64_t high =
        message.peer >> 8 << 24 | (message.tag >> 8 & 0xFF) << 16 | (message.bytes >> 16 & 0x3FF);
    return high << 32 | low;
}

#define TAU_TRACER_GROUP "TRACER"
#define TAU_LOOP_GROUP "TAU_LOOP"
#define TAU_REGION_GROUP "INSTR_REGION"

#endif
