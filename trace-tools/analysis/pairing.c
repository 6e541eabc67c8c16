/*
 * Functions are grouped by a key, and two groups of one size are paired in the order of their
 * lines. Each round tries a looser key on those that are left.
 */
#include "pairing.h"

#include <inttypes.h>

struct round {
    unsigned path_parts; /* how many of a file's last names must agree */
    bool needs_line;
};

static const struct round rounds[] = {
    {UINT_MAX, false}, {4, false}, {3, false}, {2, false}, {1, false}, {1, true}, {0, false},
};

struct side {
    const Trace *trace;
    uint32_t *partners;
    GPtrArray *names; /* without their line numbers */
};

/* Lambdas, loops and OpenMP's regions are named by their place. */
static struct side side_of(const Trace *trace)
{
    g_autoptr(GRegex) lines =
        g_regex_new("(\\bline |\\.[[:alnum:]+]+:)\\d+(:\\d+)?", G_REGEX_RAW, 0, NULL);
    struct side side = {trace, g_new(uint32_t, trace->functions->len),
                        g_ptr_array_new_with_free_func(g_free)};
    FOR_EACH (struct function, function, trace->functions) {
        side.partners[side.names->len] = UNPAIRED;
        g_ptr_array_add(side.names, g_regex_replace(lines, function->name, -1, 0, "\\1", 0, NULL));
    }
    return side;
}

static const char *end_of_path(const char *path, unsigned parts)
{
    const char *at = path + strlen(path);
    while (parts && at > path)
        parts -= *--at == '/';
    return at + (*at == '/');
}

static int by_place(const void *first, const void *second, void *trace)
{
    const struct function *a = trace_function(trace, *(const uint32_t *)first);
    const struct function *b = trace_function(trace, *(const uint32_t *)second);
    int order = strcmp(a->file, b->file);
    order = order ? order : (a->line > b->line) - (a->line < b->line);
    return order ? order : strverscmp(a->name, b->name);
}

/* Arrays of function numbers, by key. */
static GHashTable *group(const struct side *side, struct round round)
{
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (uint32_t i = 0; i < side->names->len; i++) {
        const struct function *function = trace_function(side->trace, i);
        if (side->partners[i] != UNPAIRED || function->kind == INSTR_NAME_LABEL)
            continue;
        g_autofree char *key = g_strdup_printf("%s\t%s\t%" PRIu32, (char *)side->names->pdata[i],
                                               end_of_path(function->file, round.path_parts),
                                               round.needs_line ? function->line : 0);
        GArray *members = g_hash_table_lookup(groups, key);
        if (!members) {
            members = g_array_new(false, false, sizeof i);
            g_hash_table_insert(groups, g_steal_pointer(&key), members);
        }
        g_array_append_val(members, i);
    }
    return groups;
}

static void pair_round(const struct side *a, const struct side *b, struct round round)
{
    g_autoptr(GHashTable) ours = group(a, round), theirs = group(b, round);
    GHashTableIter each;
    g_hash_table_iter_init(&each, ours);
    for (void *key, *value; g_hash_table_iter_next(&each, &key, &value);) {
        GArray *in_a = value, *in_b = g_hash_table_lookup(theirs, key);
        /* A name alone tells only a function that has moved to another file. */
        if (!in_b || in_a->len != in_b->len || (!round.path_parts && in_a->len > 1))
            continue;
        g_array_sort_with_data(in_a, by_place, (void *)a->trace);
        g_array_sort_with_data(in_b, by_place, (void *)b->trace);
        for (guint i = 0; i < in_a->len; i++) {
            uint32_t x = g_array_index(in_a, uint32_t, i), y = g_array_index(in_b, uint32_t, i);
            a->partners[x] = y;
            b->partners[y] = x;
        }
    }
}

uint32_t *pair_functions(const Trace *first, const Trace *second)
{
    struct side a = side_of(first), b = side_of(second);
    for (size_t i = 0; i < G_N_ELEMENTS(rounds); i++)
        pair_round(&a, &b, rounds[i]);
    g_ptr_array_unref(a.names);
    g_ptr_array_unref(b.names);
    g_free(b.partners);
    return a.partners;
}
