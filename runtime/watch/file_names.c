/*
 * A descriptor can change its file in more ways than can be watched, so each use checks the inode.
 * That alone would not do: the next file may be given the inode of one that was just deleted.
 */
#include "file_names.h"

#include "memory.h"
#include "text.h"
#include "watch.h"

#include <limits.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#define LABEL_PREFIX "0n\t"

enum {
    CACHE_SIZE = 1 << 16,
    USUAL_NAME = 256, /* on the stack, which may be a signal handler's */
    LONGEST_NAME = PATH_MAX + 64,
};

/* An entry is the high half of a hash, above the site of a name. */
static struct {
    uint64_t by_descriptor[CACHE_SIZE];
    uint64_t by_text[CACHE_SIZE]; /* so that a file that is opened again is not named again */
} * caches;

bool file_names_start(void)
{
    caches = memory_map(sizeof *caches);
    return caches;
}

static unsigned cached_site(const uint64_t *entry, uint64_t hash)
{
    uint64_t found = __atomic_load_n(entry, __ATOMIC_ACQUIRE);
    return found >> 32 == hash >> 32 ? (unsigned)found : 0;
}

static void cache_site(uint64_t *entry, uint64_t hash, unsigned site)
{
    __atomic_store_n(entry, hash >> 32 << 32 | site, __ATOMIC_RELEASE);
}

void file_names_forget(int fd)
{
    if (caches)
        cache_site(&caches->by_descriptor[(unsigned)fd % CACHE_SIZE], 0, 0);
}

union address {
    struct sockaddr any;
    struct sockaddr_in ip4;
    struct sockaddr_in6 ip6;
    struct sockaddr_un local;
    char with_terminator[sizeof(struct sockaddr_un) + 1];
};

static void add_ip4(struct text *text, const uint8_t *bytes)
{
    for (int i = 0; i < 4; i++) {
        text_add(text, i ? "." : "");
        text_add_number(text, bytes[i], 1);
    }
}

static void add_ip6(struct text *text, const struct in6_addr *address)
{
    if (IN6_IS_ADDR_V4MAPPED(address))
        return add_ip4(text, address->s6_addr + 12);
    for (int i = 0; i < 8; i++) {
        unsigned group = __builtin_bswap16(address->s6_addr16[i]);
        text_add_char(text, i ? ':' : '[');
        for (int shift = 12; shift >= 0; shift -= 4)
            if (group >> shift || !shift)
                text_add_char(text, "0123456789abcdef"[group >> shift & 15]);
    }
    text_add_char(text, ']');
}

static void add_endpoint(struct text *text, const union address *address)
{
    if (address->any.sa_family == AF_INET)
        add_ip4(text, (const uint8_t *)&address->ip4.sin_addr);
    else
        add_ip6(text, &address->ip6.sin6_addr);
    text_add_char(text, ':');
    text_add_number(text, __builtin_bswap16(address->ip4.sin_port), 1);
}

/* False if it has no address worth showing. */
static bool add_socket(struct text *text, int fd)
{
    union address own = {.with_terminator = {0}}, peer = own;
    int protocol = 0;
    sys(SYS_getsockname, fd, &own, &(socklen_t){sizeof own.local});
    sys(SYS_getpeername, fd, &peer, &(socklen_t){sizeof peer.local});
    if (own.any.sa_family == AF_UNIX) {
        const char *path = peer.local.sun_path;
        if (!path[0] && !path[1])
            path = own.local.sun_path;
        if (!path[0] && !path[1])
            return false;
        text_add(text, *path ? "unix " : "unix @");
        text_add(text, path + !*path);
        return true;
    }
    if (own.any.sa_family != AF_INET && own.any.sa_family != AF_INET6)
        return false;
    sys(SYS_getsockopt, fd, SOL_SOCKET, SO_PROTOCOL, &protocol, &(socklen_t){sizeof protocol});
    text_add(text, protocol == IPPROTO_TCP ? "tcp " : protocol == IPPROTO_UDP ? "udp " : "ip ");
    add_endpoint(text, &own);
    if (peer.any.sa_family) {
        text_add(text, " to ");
        add_endpoint(text, &peer);
    }
    return true;
}

static void add_link(struct text *text, int fd)
{
    char path[48];
    struct text link = TEXT_IN(path);
    text_add(&link, "/proc/thread-self/fd/");
    text_add_number(&link, (unsigned)fd, 1);
    size_t room = text->size - text->length - 1;
    long length = sys(SYS_readlinkat, AT_FDCWD, path, text->chars + text->length, room);
    if (length <= 0) {
        text_add(text, "descriptor ");
        return text_add_number(text, (unsigned)fd, 1);
    }
    text->cut = (size_t)length == room;
    text->length += (size_t)length;
    text->chars[text->length] = '\0';
}

struct subject {
    const char *path; /* or NULL, for the descriptor */
    int fd;
    bool is_socket;
};

static struct text describe(struct subject subject, char *chars, size_t size)
{
    struct text text = text_in(chars, size);
    text_add(&text, LABEL_PREFIX);
    if (subject.path)
        text_add(&text, subject.path);
    else if (!subject.is_socket || !add_socket(&text, subject.fd))
        add_link(&text, subject.fd);
    /* A tab would end the name. */
    for (size_t i = sizeof LABEL_PREFIX - 1; i < text.length; i++)
        if (chars[i] == '\t')
            chars[i] = ' ';
    text_add_char(&text, '\t');
    return text;
}

__attribute__((noinline)) static uint32_t name_anew(struct subject subject, unsigned *site)
{
    char usual[USUAL_NAME];
    struct text where = describe(subject, usual, sizeof usual);
    char *longer = where.cut ? memory_map(LONGEST_NAME) : NULL;
    if (longer)
        where = describe(subject, longer, LONGEST_NAME);
    uint64_t hash = 0;
    for (size_t i = 0; i < where.length; i++)
        hash = watch_hash((hash >> 32 | hash << 32) ^ (uint8_t)where.chars[i]);
    uint64_t *entry = &caches->by_text[(hash >> 16) % CACHE_SIZE];
    *site = cached_site(entry, hash);
    uint32_t id = note_name(site, where.chars);
    cache_site(entry, hash, *site);
    if (longer)
        sys(SYS_munmap, longer, LONGEST_NAME);
    return id;
}

uint32_t file_name_of_path(const char *path)
{
    return name_anew((struct subject){.path = path}, &(unsigned){0});
}

uint32_t file_name_of_descriptor(int fd)
{
    struct stat status;
    status.st_dev = status.st_ino = status.st_mode = 0;
    if (sys(SYS_fstat, fd, &status) < 0)
        return 0;
    uint64_t *entry = &caches->by_descriptor[fd % CACHE_SIZE];
    uint64_t hash = watch_hash(watch_hash(status.st_dev << 32 ^ (unsigned)fd) ^ status.st_ino);
    unsigned cached = cached_site(entry, hash), site = cached;
    uint32_t id = site ? note_name(&site, "")
                       : name_anew((struct subject){NULL, fd, S_ISSOCK(status.st_mode)}, &site);
    if (site != cached)
        cache_site(entry, hash, site);
    return id;
}
