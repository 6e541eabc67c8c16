/*
 * The trace format, for the runtime that writes it and the tools that read it.
 * docs/trace-format.md explains it. All numbers are little-endian, all times nanoseconds.
 */
#ifndef INSTR_FORMAT_H
#define INSTR_FORMAT_H

#include "instr_checksum.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the structs are the bytes on disk");

#define INSTR_MAGIC "INSTRTRC"
#define INSTR_NO_NODE UINT32_MAX

enum {
    INSTR_FORMAT_VERSION = 2,
    INSTR_BLOCK_MAGIC = 0x4B4C42E9,
    INSTR_ALIGNMENT = 8,
    INSTR_MAX_HEAD = 256,
    INSTR_MAX_BODY = 16 << 20,
    /* An event block repeats at most this many of the calls that are open at its start. */
    INSTR_MAX_FRAMES = 1024,
    INSTR_THREAD_NAME_SIZE = 16,
};

enum instr_file_kind {
    INSTR_FILE_NODE = 1,
    INSTR_FILE_MERGED = 2,
    INSTR_FILE_BUFFERS = 3, /* the rings of a node whose own file cannot be mapped safely */
};

enum instr_end {
    INSTR_END_UNKNOWN = 0,
    INSTR_END_EXIT = 1,           /* end_code is the exit status */
    INSTR_END_IMMEDIATE_EXIT = 2, /* the same, through _exit or quick_exit */
    INSTR_END_SIGNAL = 3,         /* end_code is the signal */
    INSTR_END_EXEC = 4,
};

enum instr_overflow {
    INSTR_OVERFLOW_SIZE = 1,
    INSTR_OVERFLOW_DISK = 2,
};

/* Changed in place through a mapping, so it can be written when the disk is full. */
struct instr_status {
    uint32_t end;
    uint32_t end_code;
    uint64_t end_ns;
    uint32_t end_thread;
    uint32_t stop_errno; /* not 0: recording stopped at stop_ns, for this reason */
    uint64_t stop_ns;
    uint32_t missing_children;
    uint16_t buffers_elsewhere; /* the newest events may be in the node's buffer file alone */
    uint16_t busy_percent;      /* the process's CPU time over its wall time, rounded up; or 0 */
    uint16_t tail_lost;   /* in a merged file: nothing is known of a thread past its last event */
    uint16_t was_running; /* in a merged file: when that was made */
    uint8_t overflow;     /* not 0: since overflow_ns, only totals and the newest events are kept */
    /* See instr_control.h for these. Three count requests, from 1 to 255 and round again. */
    uint8_t filters;
    uint8_t flushes;
    uint8_t flushed;
    uint64_t requests;
    uint64_t overflow_ns;
    int64_t pause_clock; /* the time spent paused; during a pause, less the time when it began */
    uint64_t pause_changed_ns;
    uint32_t event_cost_ps; /* what the probe adds for an entry or an exit, as measured */
    uint32_t count_cost_ps; /* the same for a call that is only counted, or filtered out */
    uint32_t held;          /* a futex */
    uint32_t stalls;        /* how often a thread has found the ticker stalled */
};

struct instr_file_header {
    char magic[8];
    uint32_t version;
    uint32_t kind;
    uint64_t committed; /* instr_seal of the length that holds whole blocks; 0 in a merged file */
    uint64_t run_id;
    struct instr_status status;
};

/* A length with check bits, so that one store changes both. */
static inline uint64_t instr_seal(uint64_t length)
{
    return length | ((length + 1) * UINT64_C(0x9E3779B97F4A7C15) & ~(UINT64_MAX >> 16));
}

static inline bool instr_unseal(uint64_t sealed, uint64_t *length)
{
    *length = sealed & UINT64_MAX >> 16;
    return instr_seal(*length) == sealed;
}

enum instr_block_kind {
    INSTR_BLOCK_NODE =
        1, /* head: instr_node_head; body: host, program, command, buffer file, filter */
    INSTR_BLOCK_NAMES = 2,  /* body: varint id, varint kind, `where`, signature; repeated */
    INSTR_BLOCK_EVENTS = 3, /* head: instr_events_head; body: varint frames, packed events */
    INSTR_BLOCK_RING = 4,   /* body: instr_ring */
    /* Only in merged files: */
    INSTR_BLOCK_STATUS = 5,  /* head: instr_status */
    INSTR_BLOCK_ID_MAP = 6,  /* body: a varint unified id for each of the node's own */
    INSTR_BLOCK_PROBLEM = 7, /* body: what the source lacked, as text */
    INSTR_BLOCK_INDEX = 8,   /* body: 8-byte offset, instr_block, head; repeated */
    INSTR_BLOCK_TRAILER = 9, /* head: the 8-byte offset of what follows the events; stands last */
    /* In place of events; see instr_totals.h. */
    INSTR_BLOCK_GATES = 10, /* head: instr_gates_head; body: padding, instr_gate; repeated */
    INSTR_BLOCK_FOLD = 11,  /* head: instr_paths_head; body: instr_fold */
    INSTR_BLOCK_PATHS = 12, /* head: instr_paths_head; body: instr_path; repeated */
    /* Of the flight recorder. Body: an 8-byte length, and so many bytes of event blocks. */
    INSTR_BLOCK_CELL = 13,
    /* Only in merged files. Head: instr_clock_head; body: 8-byte own time, 8-byte total; repeated.
     */
    INSTR_BLOCK_CLOCK = 14,
};

enum instr_block_flags {
    INSTR_BLOCK_DEFLATED = 1, /* the body is a zlib stream of plain_size bytes */
    INSTR_BLOCK_MUTABLE = 2,  /* the body changes in place, and has no checksum */
};

/* Followed by the head, the body, and zeros up to INSTR_ALIGNMENT. */
struct instr_block {
    uint32_t magic;
    uint32_t head_checksum; /* of the rest of this struct, and the head */
    uint32_t body_checksum;
    uint8_t kind;
    uint8_t flags;
    uint16_t head_size; /* a multiple of INSTR_ALIGNMENT; later versions may add fields */
    uint32_t body_size;
    uint32_t plain_size;
    uint32_t section; /* which node of a merged file; 0 elsewhere */
    uint32_t unused;
};

enum instr_clock {
    INSTR_CLOCK_COUNTER = 1,
    INSTR_CLOCK_SYSTEM = 2,
    INSTR_CLOCK_TICK = 3,
};

enum instr_mode {
    INSTR_MODE_TRACE,
    INSTR_MODE_PROFILE,
    INSTR_MODE_FLIGHT,
    INSTR_MODE_OFF,
};

#define INSTR_MODE_NAMES "trace", "profile", "flight", "off"

struct instr_node_head {
    uint64_t run_id;
    uint64_t start_ns; /* CLOCK_MONOTONIC, like every time of this node */
    uint64_t wall_ns;  /* CLOCK_REALTIME at start_ns */
    uint32_t number;
    uint32_t parent; /* or INSTR_NO_NODE */
    uint32_t pid;
    uint32_t clock;
    /* The settings, which a head of version 1 lacks. */
    uint32_t mode;
    uint32_t budget_ppm;
    uint64_t min_duration_ns;
    uint64_t max_size;
    /* Of a parallel job, or 0. A rank's children have its rank too, and numbers from `ranks` on. */
    uint32_t rank;
    uint32_t ranks;
};

/*
 * A node's own time T is, on the clock that all nodes of the file share,
 *     T + shift_ns + floor((T - anchor_ns) * drift / 2^48) + the total of the last step at or
 * before T. The steps, in the bodies, stand once for all nodes with this `clock`.
 */
struct instr_clock_head {
    uint64_t alignment; /* the same in nodes that were put on one clock together */
    uint64_t shift_ns;
    uint64_t anchor_ns;
    int64_t drift;
    uint64_t uncertainty_ns; /* all ones: as good as the wall clock */
    uint64_t clock;
};

enum instr_events_flags {
    INSTR_EVENTS_FOLDED = 1, /* they are in the stored paths too */
};

struct instr_events_head {
    uint32_t thread;
    uint32_t tid;
    uint64_t first_position; /* the ring slots that this thread has used; blocks leave no gap */
    uint64_t end_position;
    uint64_t start_ns;
    uint64_t end_ns;
    uint32_t depth;  /* calls open at the start */
    uint32_t frames; /* how many of the innermost of them the body names, outermost first */
    uint32_t events;
    uint16_t note_groups; /* INSTR_NOTE_GROUP of each type of note in the block */
    uint16_t flags;
    char thread_name[INSTR_THREAD_NAME_SIZE];
};

enum instr_name_kind {
    INSTR_NAME_FUNCTION = 1,
    INSTR_NAME_LEAF = 2, /* a function whose source calls nothing */
    INSTR_NAME_REGION = 3,
    INSTR_NAME_LOOP = 4,
    INSTR_NAME_LABEL = 5, /* a text that notes refer to */
};

/* In a `where`, the letter after the line gives the kind. A plain function has none. */
#define INSTR_NAME_LETTERS "  frln"

/* Codes below INSTR_FIRST_ID are records; the others are the ids of names. */
enum instr_record {
    INSTR_RECORD_GAP = 1,      /* value: time that passed */
    INSTR_RECORD_ENTER = 2,    /* value: an id too large for 16 bits */
    INSTR_RECORD_UNWIND = 3,   /* a jump ended all calls deeper than the value */
    INSTR_RECORD_SUSPEND = 4,  /* the thread left the stack of all calls deeper than the value */
    INSTR_RECORD_RESUME = 5,   /* a call that began elsewhere goes on here; value: its id, or 0 */
    INSTR_RECORD_FLUSH = 6,    /* the tracer has written a buffer; value: how long it took */
    INSTR_RECORD_SETUP = 7,    /* the same for its other work, such as naming a function */
    INSTR_RECORD_EPOCH = 8,    /* in rings alone: the time from which the next words count */
    INSTR_RECORD_STAND_IN = 9, /* says what the entry after it stands for; see instr_totals.h */
    INSTR_FIRST_NOTE = 128,    /* from here on, as many bytes follow as the value says */
    INSTR_FIRST_ID = 256,
    INSTR_MAX_ID = (1 << 28) - 1,
};

/* A note is any event that is not a call. Each family of notes has its own range of types. */
enum {
    INSTR_CONTROL_NOTES = INSTR_FIRST_NOTE,
    INSTR_ARGUMENT_NOTES = 136,
    INSTR_USER_NOTES = 144,
    INSTR_WATCH_NOTES = 160,
    INSTR_METRIC_NOTES = 184,
    INSTR_SAMPLE_NOTES = 192,
    INSTR_MESSAGE_NOTES = 200,
    INSTR_OPENMP_NOTES = 224,
    INSTR_END_OF_NOTES = 232,
    INSTR_MAX_NOTE = 2048, /* bytes */
};

/* One bit for every eight types, so that a reader knows what a block holds without reading it. */
#define INSTR_NOTE_GROUP(type) (1U << ((type)-INSTR_FIRST_NOTE) / 8)

/*
 * A packed event is one byte of these flags and the low 6 bits of the time since the event
 * before; 8 more bits of time if WIDE; and a 16-bit code if CODED. One without a code is an exit.
 * A record's code is followed by its value, a varint.
 */
enum {
    INSTR_PACKED_WIDE = 1,
    INSTR_PACKED_CODED = 2,
    INSTR_PACKED_FLAG_BITS = 2,
    INSTR_NARROW_DELTAS = 1 << 6,
    INSTR_WIDE_DELTAS = 1 << 14,
    INSTR_MAX_VARINT = 10,
};

_Static_assert(sizeof(struct instr_file_header) == 128, "format");
_Static_assert(sizeof(struct instr_block) == 32, "format");
_Static_assert(sizeof(struct instr_node_head) == 72, "format");
_Static_assert(sizeof(struct instr_events_head) == 72, "format");

static inline uint8_t *instr_put_varint(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

/* A signed number as one that is small when it is near zero, for a varint. */
static inline uint64_t instr_zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}

static inline int64_t instr_unzigzag(uint64_t value)
{
    return (int64_t)(value >> 1 ^ -(value & 1));
}

static inline uint64_t instr_aligned(uint64_t size)
{
    return (size + INSTR_ALIGNMENT - 1) & ~(uint64_t)(INSTR_ALIGNMENT - 1);
}

static inline uint8_t *instr_block_body(struct instr_block *block)
{
    return (uint8_t *)(block + 1) + block->head_size;
}

static inline uint64_t instr_block_size(const struct instr_block *block)
{
    return instr_aligned(sizeof *block + block->head_size + block->body_size);
}

static inline uint32_t instr_head_checksum(const struct instr_block *block)
{
    size_t skipped = offsetof(struct instr_block, body_checksum);
    return instr_checksum((const char *)block + skipped,
                          sizeof *block - skipped + block->head_size);
}

/* Completes a block whose head and body follow it in memory, with room for the padding. */
static inline void instr_block_finish(struct instr_block *block)
{
    if (!(block->flags & INSTR_BLOCK_DEFLATED))
        block->plain_size = block->body_size;
    if (!(block->flags & INSTR_BLOCK_MUTABLE)) {
        uint8_t *body = instr_block_body(block);
        for (size_t i = block->body_size; i % INSTR_ALIGNMENT; i++)
            body[i] = 0;
        block->body_checksum = instr_checksum(body, block->body_size);
    }
    block->magic = INSTR_BLOCK_MAGIC;
    block->head_checksum = instr_head_checksum(block);
}

#endif
