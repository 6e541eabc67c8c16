#include "filter.h"

#include "memory.h"
#include "message.h"
#include "select/judge.h"
#include "select/setting.h"
#include "sys.h"
#include "text.h"

#include <sys/stat.h>

/* The new one is built beside the old, and one store changes over: a fork finds a whole filter. */
static struct select_set sets[2], *current;
static struct id_array scratch;

static void unmap(void *memory, size_t size)
{
    sys(SYS_munmap, memory, size);
}

static int load(struct select_set *set, const char *path, char **bytes, size_t *size)
{
    /* Looked at first, since opening a device or a pipe has effects of its own. */
    struct stat status = {0};
    long result = sys(SYS_newfstatat, AT_FDCWD, path, &status, 0);
    if (result < 0 || !S_ISREG(status.st_mode))
        return result < 0 ? (int)-result : EINVAL;
    if (!(*bytes = select_alloc(set, (size_t)status.st_size + 1)))
        return ENOMEM;
    int fd = sys_open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return -fd;
    while ((result = sys(SYS_read, fd, *bytes + *size, (size_t)status.st_size - *size)) > 0)
        *size += (size_t)result;
    sys(SYS_close, fd);
    return (int)-result;
}

static struct select_set *begin(void)
{
    struct select_set *set = &sets[current == sets];
    *set = (struct select_set){
        .take = memory_map, .give_back = unmap, .is_for_run_time = true, .load = load};
    return set;
}

static void replace(struct select_set *set)
{
    struct select_set *old = __atomic_exchange_n(&current, set, __ATOMIC_ACQ_REL);
    if (old)
        select_release(old);
}

static const char *finish(struct select_set *set)
{
    static char sentence[1024];
    if (set->error) {
        struct text text = TEXT_IN(sentence);
        text_add(&text, set->error);
        select_release(set);
        return sentence;
    }
    if (set->warnings)
        message(set->warnings->text, set->warnings->next ? " (and more after it)" : "");
    replace(set);
    return NULL;
}

const char *filter_set(const char *value)
{
    if (!*select_skip(value, SELECT_BLANKS)) {
        replace(NULL);
        return NULL;
    }
    struct select_set *set = begin();
    select_read_setting(set, value);
    return finish(set);
}

bool filter_is_set(void)
{
    return __atomic_load_n(&current, __ATOMIC_ACQUIRE);
}

/* A loop goes with its function, and is named after it: "solve: loop at line 3". */
static const char *end_of_function(const char *name)
{
    while (*name && !select_after(name, ": loop "))
        name++;
    return name;
}

bool filter_keeps(const char *where, const char *signature)
{
    /* Four names, one more path, and twice the names for the judge. */
    size_t room = strlen(where) + sizeof "./";
    if (!current || !id_array_reserve(&scratch, 13 * room / sizeof *scratch.ids + 1))
        return true;
    char *memory = (char *)scratch.ids;
    const char *start = select_find(where, "\t");
    start += *start != '\0';
    const char *end = select_find(start, "\t"), *file = end + (*end != '\0');

    const char *whole = select_copy(memory + 4 * room, start, end);
    const char *name = select_copy(memory, whole, end_of_function(whole));
    struct select_shape shape = select_shape_of(name);
    shape.name = name; /* a blank in it does not end a return type */
    const char *names[] = {name, select_copy(memory + room, name, shape.parameters),
                           select_stem(memory + 2 * room, shape),
                           *end_of_function(whole) ? whole : NULL, NULL};
    /* A path that a prefix map has made relative still has a folder above it. */
    struct text below = text_in(memory + 3 * room, room);
    text_add(&below, "./");
    text_add(&below, file);
    struct select_candidate candidate = {
        .names = names,
        .signatures = (const char *const[]){NULL},
        .paths = (const char *const[]){file, *file == '/' ? NULL : below.chars, NULL},
        .instance = signature && *signature ? signature : NULL,
    };
    return !select_judge(current->filters, &candidate, memory + 5 * room).refuser;
}
