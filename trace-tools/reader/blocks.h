/* A trace file as a series of checked blocks. Nothing in a file is trusted before this. */
#ifndef READER_BLOCKS_H
#define READER_BLOCKS_H

#include "trace.h"

/* Bytes past the end of every body that is handed out, zero, so a decoder may read ahead. */
enum {
    BODY_SLACK = 16
};

struct bytes {
    const uint8_t *next;
    const uint8_t *end;
};

/* Each moves on, and returns false if the bytes end too soon. */
bool bytes_read_varint(struct bytes *bytes, uint64_t *value);
bool bytes_read_string(struct bytes *bytes, const char **string);

/* Whether `available` bytes at `block` begin with a sound header and head. */
bool block_is_sound(const struct instr_block *block, size_t available);
/* Copies the head to `to`. False if it is too short; a longer one is from a later release. */
bool block_read_head(const struct instr_block *block, void *to, size_t size);

/* For an event block at this offset. False if its head makes no sense. */
bool block_ref_read(struct block_ref *ref, const struct instr_block *block, uint64_t offset);
/* A block for block_ref.recovered, with a copy of this body. */
struct instr_block *block_of_body(struct bytes body);

/* Reads blocks, and keeps the memory for them. */
typedef struct block_reader {
    GByteArray *stored;
    GByteArray *inflated;
} BlockReader;

void block_reader_clear(BlockReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BlockReader, block_reader_clear)

/* The checked, plain body of a block, valid until the next call. False if it is damaged. */
bool block_read(BlockReader *reader, int fd, uint64_t offset, size_t size, struct bytes *body);
/* Whether the block that it has just read is still the one that `ref` was made for. */
bool block_is_the_one(const BlockReader *reader, const struct block_ref *ref);
/* block_read for a thread's block. Damage is added to the trace's problems. */
bool block_read_events(BlockReader *reader, Trace *trace, const struct thread *thread,
                       const struct block_ref *block, struct bytes *body);

/* Goes through a file's blocks, reading only their heads. */
typedef struct scanner {
    Trace *trace;
    const char *path;
    int fd;
    struct instr_file_header header;
    uint64_t file_size;
    uint64_t end;    /* of what can be read */
    uint64_t offset; /* of the block that scanner_next has returned */
    uint64_t next;
    bool damaged;
    uint64_t window_offset;
    size_t window_size;
    uint64_t window[512];
} Scanner;

bool scanner_open(Scanner *scanner, Trace *trace, const char *path, GError **error);
void scanner_close(Scanner *scanner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scanner, scanner_close)

/* Reads the header again, to take in what a running program has added since. */
void scanner_refresh(Scanner *scanner);
/* The next block with its head, or NULL. Damage is skipped and added to the trace's problems. */
const struct instr_block *scanner_next(Scanner *scanner);
/* The sound block that starts exactly at `offset`, or NULL. */
const struct instr_block *scanner_peek(Scanner *scanner, uint64_t offset);
/* The body of the block that scanner_next has returned. Damage is added to the problems. */
bool scanner_read_body(Scanner *scanner, BlockReader *reader, struct bytes *body);
/* Adds to the problems that the block that scanner_next has returned makes no sense. */
void scanner_reject(Scanner *scanner);

#endif
