/* The part of a trace that a command is asked about. Streams and totals leave out the rest. */
#ifndef READER_FOCUS_H
#define READER_FOCUS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum focus_mark {
    FOCUS_NAMED = 1, /* by --function and --file */
    FOCUS_ROOT = 2,  /* by --under */
};

struct focus {
    uint64_t since_ns, until_ns; /* calls are clipped to them; until_ns is outside */
    uint64_t min_duration_ns;
    uint32_t depth;
    bool has_names, has_roots;
    bool matches_nothing; /* the names, or the roots */
    uint8_t *marks;       /* for each function, if either of those is true */
    bool lacks_threads;   /* some of a node's have been taken out of the trace */
    /* These two are for the analyses of notes to honour. */
    GArray *tags;     /* struct number_range, or NULL */
    GPtrArray *locks; /* globs for a lock's name or address, or NULL */
};

#define WHOLE_FOCUS ((struct focus){.until_ns = UINT64_MAX, .depth = UINT32_MAX})

struct number_range {
    uint64_t first, last;
};

/* NULL has every number. */
bool ranges_have(const GArray *ranges, uint64_t number);
/* A name is also a glob for itself. NULL matches everything. */
bool globs_match(const GPtrArray *globs, const char *text);

/* Whether it goes by the times of calls, which totals and counts do not have. */
static inline bool focus_needs_events(const struct focus *focus)
{
    return focus->since_ns || focus->until_ns != UINT64_MAX || focus->min_duration_ns;
}

static inline bool focus_reshapes_paths(const struct focus *focus)
{
    return focus->has_roots || focus->depth != UINT32_MAX;
}

static inline bool focus_has_all_events(const struct focus *focus)
{
    return !focus_needs_events(focus) && !focus_reshapes_paths(focus) && !focus->has_names;
}

/* Whether it chooses more than nodes, threads and times. */
static inline bool focus_picks_events(const struct focus *focus)
{
    return focus->has_names || focus_reshapes_paths(focus) || focus->min_duration_ns ||
           focus->tags || focus->locks;
}

/* A call's level counts from 1 at the top, or at a root. Outside every root it is 0. */
static inline uint32_t focus_level(const struct focus *focus, uint32_t caller_level,
                                   uint32_t function)
{
    return caller_level +
           (caller_level || !focus->has_roots || focus->marks[function] & FOCUS_ROOT);
}

static inline bool focus_has_level(const struct focus *focus, uint32_t level)
{
    return level && level <= focus->depth;
}

static inline bool focus_has_function(const struct focus *focus, uint32_t function)
{
    return !focus->has_names || focus->marks[function] & FOCUS_NAMED;
}

#endif
