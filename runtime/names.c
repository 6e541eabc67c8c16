#include "names.h"

#include "lock.h"
#include "memory.h"
#include "node.h"
#include "sys.h"

#include <string.h>

enum {
    LONGEST_TEXT = 64 << 10
};

/* A copy, since a forked child may have to name an open call whose probe ran in its parent. */
struct name {
    uint32_t key; /* the latest */
    uint32_t size;
    char texts[]; /* `where` and the signature, each terminated */
};

uint32_t names_first_key = INSTR_FIRST_ID;
static uint32_t next_key = INSTR_FIRST_ID;
static struct lock lock;
/* Both only grow, and before anything refers to the new part, so a fork finds them whole. */
static struct id_array copies;
static struct id_array copy_of_key; /* an index into `copies` */
static uint32_t copies_used;

static struct name *name_at(uint32_t index)
{
    return (struct name *)(copies.ids + index);
}

static size_t stored_size(const char *text)
{
    size_t length = strlen(text);
    return (length < LONGEST_TEXT ? length : LONGEST_TEXT) + 1;
}

static bool copy_name(const char *where, const char *signature, uint32_t *index)
{
    size_t where_size = stored_size(where), size = where_size + stored_size(signature);
    size_t words = (sizeof(struct name) + size + sizeof *copies.ids - 1) / sizeof *copies.ids;
    if (copies_used + words > UINT32_MAX || !id_array_reserve(&copies, copies_used + words))
        return false;
    *index = copies_used;
    __atomic_store_n(&copies_used, copies_used + (uint32_t)words, __ATOMIC_RELEASE);
    struct name *name = name_at(*index);
    name->size = (uint32_t)size;
    memcpy(name->texts, where, where_size - 1);
    memcpy(name->texts + where_size, signature, size - where_size - 1);
    return true;
}

enum instr_name_kind names_kind(const char *where)
{
    while (*where >= '0' && *where <= '9')
        where++;
    for (unsigned kind = INSTR_NAME_LEAF; INSTR_NAME_LETTERS[kind]; kind++)
        if (*where == INSTR_NAME_LETTERS[kind])
            return kind;
    return INSTR_NAME_FUNCTION;
}

static bool write_name(const struct name *name, uint32_t id)
{
    static struct {
        struct instr_block block;
        uint8_t body[2 * (INSTR_MAX_VARINT + LONGEST_TEXT + 1) + INSTR_ALIGNMENT];
    } out;
    uint8_t *texts = instr_put_varint(instr_put_varint(out.body, id), names_kind(name->texts));
    memcpy(texts, name->texts, name->size);
    out.block = (struct instr_block){.kind = INSTR_BLOCK_NAMES,
                                     .body_size = (uint32_t)(texts - out.body) + name->size};
    instr_block_finish(&out.block);
    return node_append(&out, instr_block_size(&out.block));
}

static uint32_t out_of_memory(void)
{
    node_stop(-ENOMEM);
    return 0;
}

/* The copy's key in this node, or 0. */
static uint32_t present_key(uint32_t index)
{
    struct name *name = name_at(index);
    if (names_known_id(name->key))
        return name->key;
    uint32_t key = next_key;
    if (key == INT32_MAX || names_known_id(key) > INSTR_MAX_ID ||
        !id_array_reserve(&copy_of_key, (size_t)key + 1))
        return out_of_memory();
    copy_of_key.ids[key] = index;
    __atomic_store_n(&next_key, key + 1, __ATOMIC_RELEASE);
    if (!write_name(name, names_known_id(key)))
        return 0;
    name->key = key;
    return key;
}

uint32_t names_id_of_site(unsigned *site, const char *where, const char *signature)
{
    uint32_t id = names_known_id(__atomic_load_n(site, __ATOMIC_ACQUIRE)), index;
    if (id)
        return id;
    lock_take(&lock);
    uint32_t key = *site;
    if (key)
        key = present_key(copy_of_key.ids[key]);
    else
        key = copy_name(where, signature, &index) ? present_key(index) : out_of_memory();
    if (key)
        __atomic_store_n(site, key, __ATOMIC_RELEASE);
    lock_release(&lock);
    return names_known_id(key);
}

uint32_t names_id_of_key(uint32_t key)
{
    if (key && !names_known_id(key)) {
        lock_take(&lock);
        key = present_key(copy_of_key.ids[key]);
        lock_release(&lock);
    }
    return names_known_id(key);
}

enum instr_name_kind names_kind_of_id(uint32_t id)
{
    if (!id)
        return INSTR_NAME_FUNCTION;
    lock_take(&lock);
    const struct name *name = name_at(copy_of_key.ids[names_key(id, names_first_key)]);
    enum instr_name_kind kind = names_kind(name->texts);
    lock_release(&lock);
    return kind;
}

void names_after_fork(void)
{
    lock = (struct lock){0};
    __atomic_store_n(&names_first_key, next_key, __ATOMIC_RELAXED);
}
