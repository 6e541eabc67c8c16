#include "blocks.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

bool bytes_read_varint(struct bytes *bytes, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64 && bytes->next < bytes->end; shift += 7) {
        uint8_t byte = *bytes->next++;
        *value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

bool bytes_read_string(struct bytes *bytes, const char **string)
{
    const uint8_t *terminator = memchr(bytes->next, '\0', (size_t)(bytes->end - bytes->next));
    if (!terminator)
        return false;
    *string = (const char *)bytes->next;
    bytes->next = terminator + 1;
    return true;
}

/* A fuzzer could never get past the checksums. */
static bool checksums_agree(uint32_t stored, uint32_t computed)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    (void)computed;
    return stored != 0;
#else
    return stored == computed;
#endif
}

bool block_is_sound(const struct instr_block *block, size_t available)
{
    return available >= sizeof *block && block->magic == INSTR_BLOCK_MAGIC &&
           block->head_size <= INSTR_MAX_HEAD && block->head_size % INSTR_ALIGNMENT == 0 &&
           available >= sizeof *block + block->head_size && block->body_size <= INSTR_MAX_BODY &&
           block->plain_size <= INSTR_MAX_BODY &&
           checksums_agree(block->head_checksum, instr_head_checksum(block));
}

bool block_read_head(const struct instr_block *block, void *to, size_t size)
{
    if (block->head_size < size)
        return false;
    memcpy(to, block + 1, size);
    return true;
}

void block_reader_clear(BlockReader *reader)
{
    g_clear_pointer(&reader->stored, g_byte_array_unref);
    g_clear_pointer(&reader->inflated, g_byte_array_unref);
}

static uint8_t *room_for(GByteArray **array, size_t size)
{
    if (!*array)
        *array = g_byte_array_new();
    g_byte_array_set_size(*array, (guint)size + BODY_SLACK);
    memset((*array)->data + size, 0, BODY_SLACK);
    return (*array)->data;
}

bool block_read(BlockReader *reader, int fd, uint64_t offset, size_t size, struct bytes *body)
{
    struct instr_block *block = (struct instr_block *)room_for(&reader->stored, size);
    if (pread(fd, block, size, (off_t)offset) != (ssize_t)size || !block_is_sound(block, size) ||
        instr_block_size(block) != size)
        return false;
    const uint8_t *stored = instr_block_body(block);
    if (!(block->flags & INSTR_BLOCK_MUTABLE) &&
        !checksums_agree(block->body_checksum, instr_checksum(stored, block->body_size)))
        return false;
    *body = (struct bytes){stored, stored + block->body_size};
    if (!(block->flags & INSTR_BLOCK_DEFLATED))
        return true;

    uLongf plain_size = block->plain_size;
    uint8_t *plain = room_for(&reader->inflated, plain_size);
    *body = (struct bytes){plain, plain + plain_size};
    return uncompress(plain, &plain_size, stored, block->body_size) == Z_OK &&
           plain_size == block->plain_size;
}

bool block_ref_read(struct block_ref *ref, const struct instr_block *block, uint64_t offset)
{
    *ref = (struct block_ref){.offset = offset, .size = (uint32_t)instr_block_size(block)};
    return block_read_head(block, &ref->head, sizeof ref->head) &&
           ref->head.end_position >= ref->head.first_position &&
           ref->head.frames <= ref->head.depth;
}

bool block_is_the_one(const BlockReader *reader, const struct block_ref *ref)
{
    struct instr_events_head head;
    return block_read_head((const void *)reader->stored->data, &head, sizeof head) &&
           head.thread == ref->head.thread && head.first_position == ref->head.first_position;
}

struct instr_block *block_of_body(struct bytes body)
{
    size_t size = (size_t)(body.end - body.next);
    struct instr_block *block = g_malloc(sizeof *block + size + BODY_SLACK);
    *block = (struct instr_block){.kind = INSTR_BLOCK_EVENTS, .body_size = (uint32_t)size};
    memcpy(instr_block_body(block), body.next, size);
    memset(instr_block_body(block) + size, 0, BODY_SLACK);
    return block;
}

bool block_read_events(BlockReader *reader, Trace *trace, const struct thread *thread,
                       const struct block_ref *block, struct bytes *body)
{
    __atomic_fetch_add(&trace->events_read, block->head.events, __ATOMIC_RELAXED);
    if (block->recovered) {
        body->next = instr_block_body(block->recovered);
        body->end = body->next + block->recovered->body_size;
        return true;
    }
    /* Opened for each block, since a run may have more nodes than we may have descriptors. */
    const char *path = thread->node->path;
    int fd = thread->node->imported ? dup(fileno(trace->spool)) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        trace_add_problem(trace, "%s: %s", path, g_strerror(errno));
        return false;
    }
    bool sound = block_read(reader, fd, block->offset, block->size, body);
    close(fd);
    /* A flight recorder has gone on, and no longer keeps these. */
    if (block->is_in_cell && thread->node->running)
        return sound && block_is_the_one(reader, block);
    if (!sound)
        trace_add_problem(trace,
                          "%s: the block at byte %" PRIu64 " is damaged; %" PRIu32
                          " events of thread %" PRIu32 " are lost",
                          path, block->offset, block->head.events, thread->number);
    return sound;
}

static bool refuse(const Scanner *scanner, GError **error, const char *cause)
{
    g_set_error(error, TRACE_ERROR, 0, "%s: %s", scanner->path, cause);
    return false;
}

static bool check_header(const Scanner *scanner, size_t size, GError **error)
{
    const struct instr_file_header *header = &scanner->header;
    if (size == 0)
        return refuse(scanner, error, "the file is empty");
    if (memcmp(header->magic, INSTR_MAGIC, MIN(size, sizeof header->magic)) != 0)
        return refuse(scanner, error, "not an Instr trace");
    if (size < sizeof *header)
        return refuse(scanner, error, "the file is cut short inside its header");
    if (!header->version || header->version > INSTR_FORMAT_VERSION) {
        g_autofree char *cause =
            g_strdup_printf("trace format version %" PRIu32
                            ", but this instr reads up to version %d; use a newer one",
                            header->version, INSTR_FORMAT_VERSION);
        return refuse(scanner, error, cause);
    }
    if (header->kind < INSTR_FILE_NODE || header->kind > INSTR_FILE_BUFFERS)
        return refuse(scanner, error, "the header is damaged");
    return true;
}

/* The size is taken after the header, which never claims more than has been written. */
static void find_end(Scanner *scanner)
{
    struct stat status;
    scanner->file_size = fstat(scanner->fd, &status) == 0 ? (uint64_t)status.st_size : 0;
    scanner->end = scanner->file_size;
    scanner->window_size = 0;
    uint64_t committed;
    if (scanner->header.kind == INSTR_FILE_MERGED)
        return;
    if (!instr_unseal(scanner->header.committed, &committed)) {
        scanner->damaged = true;
        trace_add_problem(scanner->trace, "%s: the header is damaged", scanner->path);
    } else if (committed > scanner->file_size) {
        scanner->damaged = true;
        trace_add_problem(scanner->trace,
                          "%s: the file is cut short, to %" PRIu64 " of its %" PRIu64
                          " bytes; the later events are lost",
                          scanner->path, scanner->file_size, committed);
    } else {
        scanner->end = committed;
    }
}

bool scanner_open(Scanner *scanner, Trace *trace, const char *path, GError **error)
{
    *scanner = (Scanner){.trace = trace, .path = path, .next = sizeof scanner->header};
    scanner->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t size =
        scanner->fd < 0 ? -1 : pread(scanner->fd, &scanner->header, sizeof scanner->header, 0);
    if (size < 0)
        return refuse(scanner, error,
                      errno == ESPIPE ? "a trace cannot be read from a pipe; save it to a file"
                                      : g_strerror(errno));
    if (!check_header(scanner, (size_t)size, error))
        return false;
    find_end(scanner);
    return true;
}

void scanner_close(Scanner *scanner)
{
    if (scanner->path && scanner->fd >= 0)
        close(scanner->fd);
    scanner->fd = -1;
}

void scanner_refresh(Scanner *scanner)
{
    struct instr_file_header header;
    if (pread(scanner->fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(&header, &scanner->header, sizeof header) == 0)
        return;
    scanner->header = header;
    find_end(scanner);
}

const struct instr_block *scanner_peek(Scanner *scanner, uint64_t offset)
{
    if (offset >= scanner->end || offset % INSTR_ALIGNMENT)
        return NULL;
    size_t wanted = MIN(sizeof(struct instr_block) + INSTR_MAX_HEAD, scanner->end - offset);
    if (offset < scanner->window_offset ||
        offset + wanted > scanner->window_offset + scanner->window_size) {
        /* After a large block the next is likely to be large too, and only its head is of use. */
        bool has_jumped = offset > scanner->window_offset + 2 * sizeof scanner->window;
        ssize_t size = pread(scanner->fd, scanner->window,
                             has_jumped ? wanted : sizeof scanner->window, (off_t)offset);
        scanner->window_offset = offset;
        scanner->window_size = size > 0 ? (size_t)size : 0;
    }
    size_t skipped = offset - scanner->window_offset;
    const struct instr_block *block = (void *)((char *)scanner->window + skipped);
    return block_is_sound(block, MIN(wanted, scanner->window_size - skipped)) ? block : NULL;
}

/* Past a hole in a sparse file at once, so that an absurd size costs no time. */
static uint64_t next_candidate(const Scanner *scanner, uint64_t offset)
{
    offset += INSTR_ALIGNMENT;
    if (offset % sizeof scanner->window)
        return offset;
    off_t data = lseek(scanner->fd, (off_t)offset, SEEK_DATA);
    if (data < 0)
        return errno == ENXIO ? scanner->end : offset;
    return (uint64_t)data;
}

const struct instr_block *scanner_next(Scanner *scanner)
{
    const struct instr_block *block;
    uint64_t offset = scanner->next;
    while (!(block = scanner_peek(scanner, offset)) && offset < scanner->end)
        offset = next_candidate(scanner, offset);
    if (block && offset + instr_block_size(block) > scanner->end)
        block = NULL;
    if (!block)
        offset = MAX(scanner->end, scanner->next);

    /* The torn end of a file that is known to be cut needs no second mention. */
    if (offset > scanner->next && (block || !scanner->damaged)) {
        scanner->damaged = true;
        trace_add_problem(scanner->trace,
                          "%s: bytes %" PRIu64 " to %" PRIu64
                          " are damaged; what they held is lost",
                          scanner->path, scanner->next, offset);
    }
    scanner->offset = offset;
    scanner->next = offset + (block ? instr_block_size(block) : 0);
    return block;
}

void scanner_reject(Scanner *scanner)
{
    scanner->damaged = true;
    trace_add_problem(scanner->trace, "%s: the block at byte %" PRIu64 " is damaged", scanner->path,
                      scanner->offset);
}

bool scanner_read_body(Scanner *scanner, BlockReader *reader, struct bytes *body)
{
    bool sound =
        block_read(reader, scanner->fd, scanner->offset, scanner->next - scanner->offset, body);
    if (!sound)
        scanner_reject(scanner);
    return sound;
}
