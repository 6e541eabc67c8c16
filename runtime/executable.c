#include "executable.h"

#include "settings.h"
#include "sys.h"
#include "text.h"

#include <elf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_at(int fd, void *data, size_t size, uint64_t offset)
{
    return sys(SYS_pread64, fd, data, size, offset) == (long)size;
}

/* The segment of a type; of PT_LOAD, the one that holds `address`. */
static bool find_segment(int fd, uint32_t type, uint64_t address, Elf64_Phdr *segment)
{
    Elf64_Ehdr header = {0};
    if (!read_at(fd, &header, sizeof header, 0) || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        !text_starts_with((const char *)header.e_ident, ELFMAG))
        return false;
    for (unsigned i = 0; i < header.e_phnum; i++)
        if (read_at(fd, segment, sizeof *segment, header.e_phoff + i * sizeof *segment) &&
            segment->p_type == type &&
            (type != PT_LOAD || address - segment->p_vaddr < segment->p_filesz))
            return true;
    return false;
}

/* Moves `offset` past the next dynamic entry with this tag. */
static bool next_entry(int fd, uint64_t *offset, int64_t tag, uint64_t *value)
{
    Elf64_Dyn entry = {0};
    while (read_at(fd, &entry, sizeof entry, *offset) && entry.d_tag != DT_NULL) {
        *offset += sizeof entry;
        *value = entry.d_un.d_val;
        if (entry.d_tag == tag)
            return true;
    }
    return false;
}

static bool needs_runtime(int fd)
{
    Elf64_Phdr dynamic = {0}, load = {0};
    uint64_t strings, needed;
    if (!find_segment(fd, PT_DYNAMIC, 0, &dynamic) ||
        !next_entry(fd, &(uint64_t){dynamic.p_offset}, DT_STRTAB, &strings) ||
        !find_segment(fd, PT_LOAD, strings, &load))
        return false;
    for (uint64_t offset = dynamic.p_offset; next_entry(fd, &offset, DT_NEEDED, &needed);) {
        char name[sizeof "libinstr.so"] = {0};
        if (read_at(fd, name, sizeof name - 1, load.p_offset + strings - load.p_vaddr + needed) &&
            strcmp(name, "libinstr.so") == 0)
            return true;
    }
    return false;
}

bool executable_is_traced(int fd)
{
    struct stat other = {0}, self = {0};
    if (sys(SYS_fstat, fd, &other) < 0 || !S_ISREG(other.st_mode))
        return false;
    sys(SYS_newfstatat, AT_FDCWD, "/proc/self/exe", &self, 0);
    return (other.st_dev == self.st_dev && other.st_ino == self.st_ino) || needs_runtime(fd);
}

static bool path_is_traced(const char *path)
{
    int fd = sys_open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool traced = executable_is_traced(fd);
    sys(SYS_close, fd);
    return traced;
}

bool executable_at_is_traced(const char *name, bool search)
{
    if (!search || text_contains(name, "/"))
        return path_is_traced(name);
    const char *folders = environment_value(environ, "PATH");
    if (!folders)
        folders = "/bin:/usr/bin";
    do {
        char path[PATH_MAX];
        struct text text = TEXT_IN(path);
        for (; *folders && *folders != ':'; folders++)
            text_add_char(&text, *folders);
        text_add(&text, text.length ? "/" : "");
        text_add(&text, name);
        if (sys(SYS_faccessat, AT_FDCWD, path, X_OK) == 0)
            return path_is_traced(path);
    } while (*folders++);
    return false;
}
