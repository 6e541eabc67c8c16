/* What `report` says of a family of notes: more columns for each function, and tables of its own.
 */
#ifndef ANNEXES_ANNEX_H
#define ANNEXES_ANNEX_H

#include "analysis/profile.h"
#include "output/table.h"

struct extra_column {
    const char *title;           /* for programs */
    struct column for_people;    /* with no title if they are spared it */
    const uint64_t *of_function; /* by the trace's function numbers */
};

struct annex_table {
    const char *name; /* for --table */
    /* For people it writes a blank line, a heading and the table, or nothing if it has no rows. */
    void (*write)(void *result, Output *output, enum table_format format, uint64_t most_rows);
};

struct annex {
    uint32_t note_groups;        /* without any of these in the trace, it is left out */
    const GOptionEntry *options; /* may be NULL */
    /* May be NULL. The table that its options ask for in place of the functions, or NULL. */
    const char *(*chosen_table)(void);
    /* NULL on an error, or if it has nothing to say. The trace and profile outlive the result. */
    void *(*analyse)(Trace *trace, const Profile *profile, GError **error);
    void (*add_columns)(void *result, GArray *extra_columns); /* may be NULL */
    struct annex_table tables[6];                             /* up to one with no name */
    void (*free)(void *result);
};

extern const struct annex argument_annex, user_annex, watch_annex, metric_annex, sample_annex;

#endif
