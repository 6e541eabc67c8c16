#include "cache.h"

#include "output/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_BYTES ((off_t)1 << 30)

enum {
    LEAST_EVENTS = 4000000
};

struct piece_head {
    uint32_t size;
    uint32_t checksum;
};

static bool add_file(GChecksum *sum, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    const uint64_t facts[] = {file.st_dev, file.st_ino, file.st_size, file.st_ctim.tv_sec,
                              file.st_ctim.tv_nsec};
    g_checksum_update(sum, (const guchar *)facts, sizeof facts);
    return true;
}

char *cache_key(const Trace *trace)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    if (trace_count(trace).events < LEAST_EVENTS || !add_file(sum, "/proc/self/exe"))
        return NULL;
    /* A node's times, and its functions' numbers, depend on the nodes that were opened with it. */
    FOR_EACH (struct function, function, trace->functions)
        g_checksum_update(sum, (const guchar *)function->name, (gssize)strlen(function->name) + 1);
    FOR_EACH (struct node, node, trace->nodes) {
        if (node->running || !add_file(sum, node->path))
            return NULL;
        const uint64_t times[] = {node_start_ns(node), node->end_ns};
        g_checksum_update(sum, (const guchar *)times, sizeof times);
        FOR_EACH (struct thread, thread, node->threads)
            for (guint i = 0; i < thread->blocks->len; i++)
                g_checksum_update(sum, (const guchar *)&thread_block(thread, i)->head,
                                  sizeof thread_block(thread, i)->head);
    }
    return g_strndup(g_checksum_get_string(sum), 32);
}

/* NULL unless it is ours alone. */
static char *private_folder(void)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "instr", "view", NULL);
    struct stat found;
    if (g_mkdir_with_parents(folder, S_IRWXU) != 0 || lstat(folder, &found) != 0 ||
        !S_ISDIR(found.st_mode) || found.st_uid != geteuid() || chmod(folder, S_IRWXU) != 0)
        return NULL;
    return g_steal_pointer(&folder);
}

static GBytes *read_entry(const char *path)
{
    struct stat found;
    char *contents;
    size_t size;
    if (lstat(path, &found) != 0 || !S_ISREG(found.st_mode) || found.st_size > MOST_BYTES ||
        !g_file_get_contents(path, &contents, &size, NULL))
        return NULL;
    utimensat(AT_FDCWD, path, NULL, 0); /* so that it is the last to be thrown out */
    return g_bytes_new_take(contents, size);
}

GPtrArray *cache_load(const char *key, const char *kind)
{
    g_autofree char *folder = key ? private_folder() : NULL;
    g_autofree char *path = folder ? g_strdup_printf("%s/%s.%s", folder, key, kind) : NULL;
    g_autoptr(GBytes) entry = path ? read_entry(path) : NULL;
    if (!entry)
        return NULL;
    size_t size, offset = 0;
    const char *data = g_bytes_get_data(entry, &size);
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    while (offset + sizeof(struct piece_head) <= size) {
        const struct piece_head *head = (const void *)(data + offset);
        offset += sizeof *head;
        if (head->size > size - offset || head->checksum != instr_checksum(head + 1, head->size))
            return NULL;
        g_ptr_array_add(pieces, g_bytes_new_from_bytes(entry, offset, head->size));
        offset += instr_aligned(head->size);
    }
    return offset == size ? g_steal_pointer(&pieces) : NULL;
}

struct entry {
    struct stat file;
    char path[];
};

static int newest_first(const void *first, const void *second)
{
    const struct entry *a = *(struct entry **)first, *b = *(struct entry **)second;
    return (a->file.st_mtime < b->file.st_mtime) - (a->file.st_mtime > b->file.st_mtime);
}

static void make_room(const char *folder, off_t needed)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        size_t room = strlen(folder) + strlen(name) + sizeof "/";
        struct entry *entry = g_malloc0(sizeof *entry + room);
        snprintf(entry->path, room, "%s/%s", folder, name);
        lstat(entry->path, &entry->file);
        g_ptr_array_add(entries, entry);
    }
    g_ptr_array_sort(entries, newest_first);
    FOR_EACH (struct entry, entry, entries)
        if ((needed += entry->file.st_size) > MOST_BYTES)
            unlink(entry->path);
}

void cache_store(const char *key, const char *kind, const GPtrArray *pieces)
{
    g_autofree char *folder = key ? private_folder() : NULL;
    off_t needed = 0;
    FOR_EACH (GBytes, piece, pieces)
        needed += (off_t)(sizeof(struct piece_head) + instr_aligned(g_bytes_get_size(piece)));
    if (!folder || needed > MOST_BYTES)
        return;
    g_autofree char *path = g_strdup_printf("%s/%s.%s", folder, key, kind);
    unlink(path);
    make_room(folder, needed);
    /* One that is cut short fails its checks, so it needs no other name while it is written. */
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return;
    g_autoptr(Output) output = output_new(path, fd);
    FOR_EACH (GBytes, piece, pieces) {
        size_t size;
        const char *data = g_bytes_get_data(piece, &size);
        struct piece_head head = {(uint32_t)size, instr_checksum(data, size)};
        output_bytes(output, &head, sizeof head);
        output_bytes(output, size ? data : "", size);
        output_bytes(output, &(uint64_t){0}, instr_aligned(size) - size);
    }
    if (!output_finish(output, NULL))
        unlink(path);
}
