/*
 * Which functions the user wants. The instrumentor, the runtime and the tools share this folder,
 * which needs little stack, and nothing of libc but memcpy, strlen and strcmp.
 *
 * Start with a struct select_set that is zero but for its first four fields. Fill it with
 * select_read_file (file.h), select_read_setting (setting.h) or select_add (add.h), see whether it
 * has an `error`, ask select_judge (judge.h), and end with select_release. One thread at a time.
 */
#ifndef SELECT_SELECTION_H
#define SELECT_SELECTION_H

#include "chars.h"

/* What a rule's pattern is compared with. */
enum select_subject {
    SELECT_NAME = 1 << 0,
    SELECT_SIGNATURE = 1 << 1, /* or the name */
    SELECT_SYMBOL = 1 << 2,    /* or the name, where the symbol is unknown */
    SELECT_PATH = 1 << 3,
    SELECT_BASE_NAME = 1 << 4,
    /* For the rules that select_add derives: */
    SELECT_PATH_END = 1 << 5, /* what follows any slash */
    SELECT_C_NAME = 1 << 6,   /* a name that has no parameter list */
    SELECT_TEMPLATE = 1 << 7, /* the stem of a template's name */
    SELECT_INSTANCE = 1 << 8, /* the same, for some of its instantiations */
};

struct select_place {
    const char *origin; /* a file or an option */
    size_t line;        /* or 0 */
};

struct select_rule {
    enum select_subject subject;
    bool includes;
    bool names_one_function;
    const char *pattern;
    const char *squeezed; /* NULL unless the pattern has brackets */
    const char *instance; /* for SELECT_INSTANCE: the whole name */
    const char *file;     /* if not NULL, a glob that the function's file must match too */
    struct select_place place;
    size_t order;
    struct select_rule *next; /* of those with the same key */
};

struct select_slot {
    uint64_t key;
    size_t count;
    struct select_rule *rules;
};

enum select_precedence {
    SELECT_EXCLUSION_WINS, /* and if there are inclusions, one must match: options and TAU */
    SELECT_LAST_WINS       /* and what nothing matches is included: Score-P */
};

/* Rules, in a hash table by the text that each pattern has before its first wildcard. */
struct select_filter {
    enum select_precedence precedence;
    const char *origin; /* names all the inclusions */
    bool has_inclusions;
    struct select_slot *slots;
    size_t size, used;
    uint64_t prefix_lengths; /* a bit for the length, modulo 64, of each such text */
    struct select_filter *next;
};

struct select_chunk {
    struct select_chunk *previous;
    size_t size, used;
};

struct select_warning {
    const char *text;
    struct select_warning *next;
};

struct select_set {
    void *(*take)(size_t size); /* zeroed memory, or NULL */
    void (*give_back)(void *memory, size_t size);
    /* Functions will come from probes, which know no return types, symbols or spelled paths. */
    bool is_for_run_time;
    /* Reads a regular file into select_alloc's memory, and returns 0 or errno. For setting.h. */
    int (*load)(struct select_set *set, const char *path, char **bytes, size_t *size);

    const char *error;               /* the first */
    struct select_warning *warnings; /* about lines that cannot be honoured, in order */
    bool has_symbols;

    struct select_filter *filters; /* a function must pass each */
    struct select_filter loops;    /* includes the functions whose loops are timed */
    struct select_filter *last_filter;
    struct select_warning *last_warning;
    size_t rules;
    struct select_chunk *chunk;
};

/* Zeroed, and kept until select_release. On failure the set has an error. */
static inline void *select_alloc(struct select_set *set, size_t size)
{
    struct select_chunk *chunk = set->chunk;
    size = (size + sizeof(size_t) - 1) / sizeof(size_t) * sizeof(size_t);
    if (!chunk || size > chunk->size - chunk->used) {
        size_t chunk_size = sizeof *chunk + size + (chunk ? chunk->size / 2 : 0) + (16 << 10);
        if (!(chunk = set->take(chunk_size))) {
            set->error = set->error ? set->error : "out of memory for the selection";
            return NULL;
        }
        *chunk = (struct select_chunk){set->chunk, chunk_size, sizeof *chunk};
        set->chunk = chunk;
    }
    chunk->used += size;
    return (char *)chunk + chunk->used - size;
}

static inline void select_release(struct select_set *set)
{
    for (struct select_chunk *chunk; (chunk = set->chunk);) {
        set->chunk = chunk->previous;
        set->give_back(chunk, chunk->size);
    }
}

/* The parts up to NULL, as one string. Empty if memory has run out. */
static inline const char *select_join(struct select_set *set, const char *const *parts)
{
    size_t length = 0;
    for (const char *const *part = parts; *part; part++)
        length += strlen(*part);
    char *text = select_alloc(set, length + 1);
    for (char *end = text; text && *parts; end += strlen(*parts++))
        memcpy(end, *parts, strlen(*parts));
    return text ? text : "";
}
#define SELECT_JOIN(set, ...) select_join(set, (const char *const[]){__VA_ARGS__, NULL})

/* "FILE:LINE", or the origin alone. */
static inline const char *select_spell_place(struct select_set *set, struct select_place place)
{
    char digits[24], *start = digits + sizeof digits;
    *--start = '\0';
    for (size_t rest = place.line; rest; rest /= 10)
        *--start = (char)('0' + rest % 10);
    return place.line ? SELECT_JOIN(set, place.origin, ":", start) : place.origin;
}

static inline void select_fail(struct select_set *set, struct select_place place, const char *cause)
{
    const char *text = SELECT_JOIN(set, select_spell_place(set, place), ": ", cause);
    set->error = set->error ? set->error : text;
}

static inline void select_warn(struct select_set *set, struct select_place place, const char *cause)
{
    struct select_warning *warning = select_alloc(set, sizeof *warning);
    if (!warning)
        return;
    warning->text = SELECT_JOIN(set, select_spell_place(set, place), ": ", cause);
    *(set->warnings ? &set->last_warning->next : &set->warnings) = warning;
    set->last_warning = warning;
}

static inline void select_ignore(struct select_set *set, struct select_place place,
                                 const char *text, const char *why)
{
    select_warn(set, place, SELECT_JOIN(set, "ignored '", text, "': ", why));
}

/* NULL if memory has run out, which select_add accepts. */
static inline struct select_filter *
select_add_filter(struct select_set *set, enum select_precedence precedence, const char *origin)
{
    struct select_filter *filter = select_alloc(set, sizeof *filter);
    if (!filter)
        return NULL;
    filter->precedence = precedence;
    filter->origin = origin;
    *(set->filters ? &set->last_filter->next : &set->filters) = filter;
    return set->last_filter = filter;
}

/* The key's slot, which may be empty. The table must have a size. */
static inline struct select_slot *select_slot_of(const struct select_filter *filter, uint64_t key)
{
    for (uint64_t at = (key ^ key >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> 32;; at++) {
        struct select_slot *slot = &filter->slots[at & (filter->size - 1)];
        if (!slot->rules || slot->key == key)
            return slot;
    }
}

#endif
