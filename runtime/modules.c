#include "modules.h"

#include "clock.h"
#include "instr_sample_notes.h"
#include "lock.h"
#include "memory.h"
#include "names.h"
#include "note.h"
#include "sys.h"
#include "text.h"

#include <elf.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

enum {
    /* Without a build id, the headers and the first symbols tell two modules apart. */
    FINGERPRINTED_BYTES = 4096,
    LONGEST_BUILD_ID = 64,
    /* Generated code is in no module. Looking for it in vain may take a part in so many. */
    PATIENCE = 200,
};

static struct module *newest;
static struct lock lock;
static struct pool pool = {.map = memory_map};
static uint64_t next_scan_ns;

static uint32_t fingerprint(struct span span)
{
    return instr_checksum((const void *)span.start, span.end - span.start);
}

bool module_is_loaded(const struct module *module, struct peeker *peeker)
{
    struct span span = module->fingerprinted;
    return module->is_permanent || (peek_is_readable(peeker, span.start, span.end - span.start) &&
                                    fingerprint(span) == module->fingerprint);
}

static struct module *known_module_at(uint64_t address, struct peeker *peeker)
{
    struct module *module = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
    while (module && !(span_holds(module->addresses, address) && module_is_loaded(module, peeker)))
        module = module->older;
    return module;
}

static struct span find_build_id(struct span notes, uint64_t alignment, struct peeker *peeker)
{
    uint64_t mask = alignment == 8 ? 7 : 3;
    for (uint64_t at = notes.start; at < notes.end && peek_is_readable(peeker, at, 16);) {
        const Elf64_Nhdr *note = (const void *)at;
        uint64_t value = (at + sizeof *note + note->n_namesz + mask) & ~mask;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz <= LONGEST_BUILD_ID &&
            strncmp((const char *)(note + 1), ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0 &&
            peek_is_readable(peeker, value, note->n_descsz))
            return (struct span){value, value + note->n_descsz};
        at = (value + note->n_descsz + mask) & ~mask;
    }
    return (struct span){0};
}

static struct span segment_span(const struct module *module, const Elf64_Phdr *segment)
{
    uint64_t start = module->bias + segment->p_vaddr;
    return (struct span){start, start + segment->p_memsz};
}

static bool read_headers(struct module *module, struct span *build_id, struct peeker *peeker)
{
    uint64_t base = module->addresses.start;
    const Elf64_Ehdr *header = (const void *)base;
    if (!peek_is_readable(peeker, base, sizeof *header) ||
        strncmp((const char *)header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 ||
        !peek_is_readable(peeker, base + header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr)))
        return false;
    const Elf64_Phdr *first = (const void *)(base + header->e_phoff),
                     *end = first + header->e_phnum;
    for (const Elf64_Phdr *segment = first; segment < end; segment++) {
        if (segment->p_type == PT_LOAD && !module->addresses.end)
            module->bias = base - (segment->p_vaddr - segment->p_offset);
        if (segment->p_type == PT_LOAD)
            module->addresses.end = segment_span(module, segment).end;
    }
    for (const Elf64_Phdr *segment = first; segment < end; segment++) {
        if (segment->p_type == PT_GNU_EH_FRAME)
            module->frame_index = segment_span(module, segment).start;
        if (segment->p_type == PT_NOTE && !build_id->start)
            *build_id = find_build_id(segment_span(module, segment), segment->p_align, peeker);
    }
    for (const Elf64_Phdr *segment = first; segment < end; segment++)
        if (segment->p_type == PT_LOAD &&
            span_holds(segment_span(module, segment), module->frame_index))
            module->frame_data = segment_span(module, segment);
    module->fingerprinted =
        build_id->start ? *build_id : (struct span){base, base + FINGERPRINTED_BYTES};
    module->fingerprint = fingerprint(module->fingerprinted);
    return module->addresses.end > base;
}

static void add_hex_byte(struct text *text, uint8_t byte)
{
    text_add_char(text, "0123456789abcdef"[byte >> 4]);
    text_add_char(text, "0123456789abcdef"[byte & 15]);
}

static void write_label(struct text *text, const struct module *module, struct span build_id,
                        const char *path)
{
    static const char deleted[] = " (deleted)";
    const char *path_end = path + strlen(path);
    struct stat file = {0};
    if (strlen(path) > strlen(deleted) && strcmp(path_end - strlen(deleted), deleted) == 0)
        path_end -= strlen(deleted);
    else
        sys(SYS_newfstatat, AT_FDCWD, path, &file, 0);
    const uint64_t numbers[] = {module->addresses.start, module->addresses.end, module->bias,
                                (uint64_t)file.st_size,
                                file.st_mtim.tv_sec * UINT64_C(1000000000) + file.st_mtim.tv_nsec};
    text_add(text, "0n\t");
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        text_add_number(text, numbers[i], 1);
        text_add_char(text, ' ');
    }
    for (uint64_t at = build_id.start; at < build_id.end; at++)
        add_hex_byte(text, *(const uint8_t *)at);
    text_add(text, build_id.start ? "\t" : "-\t");
    for (; path < path_end; path++) {
        bool is_plain = *path >= ' ' && *path <= '~' && *path != '%';
        text_add_char(text, is_plain ? *path : '%');
        if (!is_plain)
            add_hex_byte(text, (uint8_t)*path);
    }
}

static void add_module(uint64_t base, uint64_t code, const char *path)
{
    static char label[4 * PATH_MAX];
    struct peeker peeker = {0};
    struct module found = {.older = newest, .addresses.start = base};
    struct span build_id = {0};
    if (known_module_at(code, &peeker) || !read_headers(&found, &build_id, &peeker) ||
        !span_holds(found.addresses, code))
        return;
    struct text text = TEXT_IN(label);
    write_label(&text, &found, build_id, path);
    struct module *module = pool_take(&pool, sizeof *module + text.length + 1);
    if (!module)
        return;
    *module = found;
    module->is_permanent = span_holds(found.addresses, getauxval(AT_PHDR)) ||
                           span_holds(found.addresses, (uintptr_t)gnu_get_libc_version());
    memcpy(module->label, label, text.length);
    __atomic_store_n(&newest, module, __ATOMIC_RELEASE);
}

static const char *next_field(const char *line)
{
    while (*line && *line != ' ')
        line++;
    while (*line == ' ')
        line++;
    return line;
}

static uint64_t read_hex(const char *digits)
{
    uint64_t number = 0;
    for (; *digits >= '0'; digits++)
        number = number << 4 | (uint64_t)(*digits >= 'a' ? *digits - 'a' + 10 : *digits - '0');
    return number;
}

/* The last mapping of a file's start. A module's other mappings follow that one. */
struct file_start {
    uint64_t address;
    uint64_t inode;
};

static void read_mapping(const char *line, struct file_start *start)
{
    const char *rights = next_field(line), *offset = next_field(rights);
    const char *inode_digits = next_field(next_field(offset)), *path = next_field(inode_digits);
    uint64_t address = read_hex(line), inode = 0;
    text_read_number(&inode_digits, &inode);
    if (*path != '/' && strcmp(path, INSTR_VDSO_PATH) != 0)
        return;
    /* Some linkers start the code in the file's first page too, after the headers' own mapping. */
    bool is_code = rights[2] == 'x';
    if (!read_hex(offset) && !(is_code && inode && inode == start->inode))
        *start = (struct file_start){address, inode};
    if (is_code && inode == start->inode)
        add_module(start->address, address, path);
}

static bool read_mappings(const char *path)
{
    static char chunk[4096], line[PATH_MAX + 128];
    int fd = sys_open(path, O_RDONLY);
    if (fd < 0)
        return false;
    struct file_start start = {0};
    struct text text = TEXT_IN(line);
    for (long size; (size = sys(SYS_read, fd, chunk, sizeof chunk)) > 0;) {
        for (long i = 0; i < size; i++) {
            if (chunk[i] == '\n') {
                read_mapping(line, &start);
                text = TEXT_IN(line);
            } else {
                text_add_char(&text, chunk[i]);
            }
        }
    }
    sys(SYS_close, fd);
    return start.address != 0;
}

void modules_scan(void)
{
    lock_take(&lock);
    uint64_t began_ns = clock_ns(CLOCK_MONOTONIC);
    if (began_ns >= next_scan_ns) {
        const struct module *before = newest;
        /* Emulators know only the first, which is empty once the main thread has left. */
        if (!read_mappings("/proc/self/maps"))
            read_mappings("/proc/thread-self/maps");
        if (newest == before)
            next_scan_ns = began_ns + PATIENCE * (clock_ns(CLOCK_MONOTONIC) - began_ns);
    }
    lock_release(&lock);
}

void modules_after_fork(void)
{
    lock = (struct lock){0};
    pool = (struct pool){.map = memory_map};
}

struct module *module_at(uint64_t address, struct peeker *peeker)
{
    struct module *module = known_module_at(address, peeker);
    if (module || !peek_is_readable(peeker, address, 1))
        return module;
    modules_scan();
    return known_module_at(address, peeker);
}

uint32_t module_id(struct module *module)
{
    uint32_t id = names_known_id(__atomic_load_n(&module->site, __ATOMIC_ACQUIRE));
    if (!id && (id = note_name(&module->site, module->label))) {
        uint8_t note[INSTR_MAX_VARINT];
        note_record(INSTR_NOTE_MODULE, note, (size_t)(instr_put_varint(note, id) - note));
    }
    return id;
}
