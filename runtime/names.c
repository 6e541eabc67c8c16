#include "names.h"

#include "lock.h"
#include "memory.h"
#include "node.h"
#include "sys.h"

#include <string.h>

enum {
    CHUNK_SIZE = 256 << 10,
    LONGEST_TEXT = 64 << 10
};

/* Finished blocks, end to end. `used` grows last, so a fork never sees half of one. */
struct chunk {
    struct chunk *older;
    size_t used;
    uint8_t blocks[];
};

static struct lock lock;
static struct chunk *newest;
static uint32_t next_id = INSTR_FIRST_ID;
static bool inherited_unwritten;

static size_t text_length(const char *text)
{
    size_t length = strlen(text);
    return length < LONGEST_TEXT ? length : LONGEST_TEXT;
}

static uint8_t *put_text(uint8_t *out, const char *text)
{
    size_t length = text_length(text);
    memcpy(out, text, length);
    out[length] = '\0';
    return out + length + 1;
}

static bool make_room(size_t size)
{
    if (newest && sizeof *newest + newest->used + size <= CHUNK_SIZE)
        return true;
    struct chunk *chunk = memory_map(CHUNK_SIZE);
    if (!chunk)
        return false;
    chunk->older = newest;
    __atomic_store_n(&newest, chunk, __ATOMIC_RELEASE);
    return true;
}

static uint32_t write_name(const char *where, const char *signature)
{
    size_t most = sizeof(struct instr_block) + 2 * (INSTR_MAX_VARINT + 1) + text_length(where) +
                  text_length(signature) + INSTR_ALIGNMENT;
    if (next_id > INSTR_MAX_ID || !make_room(most)) {
        node_stop(-ENOMEM);
        return 0;
    }
    uint32_t id = next_id++;
    struct instr_block *block = (struct instr_block *)(newest->blocks + newest->used);
    *block = (struct instr_block){.kind = INSTR_BLOCK_NAMES};
    uint8_t *body = instr_block_body(block), *out = instr_put_varint(body, id);
    out = put_text(put_text(instr_put_varint(out, INSTR_NAME_FUNCTION), where), signature);
    block->body_size = (uint32_t)(out - body);
    instr_block_finish(block);
    __atomic_store_n(&newest->used, newest->used + instr_block_size(block), __ATOMIC_RELEASE);
    return node_append(block, instr_block_size(block)) ? id : 0;
}

uint32_t names_define(unsigned *site, const char *where, const char *signature)
{
    lock_take(&lock);
    uint32_t id = *site;
    if (!id) {
        id = write_name(where, signature);
        __atomic_store_n(site, id, __ATOMIC_RELEASE);
    }
    lock_release(&lock);
    return id;
}

void names_after_fork(void)
{
    lock = (struct lock){0};
    inherited_unwritten = true;
}

void names_write_inherited(void)
{
    lock_take(&lock);
    for (struct chunk *chunk = newest; chunk && inherited_unwritten; chunk = chunk->older)
        node_append(chunk->blocks, chunk->used);
    inherited_unwritten = false;
    lock_release(&lock);
}
