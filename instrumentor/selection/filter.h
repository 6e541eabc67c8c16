/* The form into which each kind of selection is read: ordered rules of fnmatch patterns. */
#ifndef INSTRUMENTOR_FILTER_H
#define INSTRUMENTOR_FILTER_H

#include "selection/selection.h"

typedef enum {
    SUBJECT_NAME,
    SUBJECT_NAME_OR_SIGNATURE,
    SUBJECT_MANGLED_NAME,
    SUBJECT_PATH,
    SUBJECT_BASE_NAME,
} Subject;

typedef struct {
    bool includes;
    Subject subject;
    char *pattern;
    char *origin; /* "FILE:LINE" or the option */
} Rule;

typedef enum {
    EXCLUSION_WINS, /* and if there are inclusions, one must match: options and TAU */
    LAST_MATCH_WINS /* and what nothing matches is included: Score-P */
} Precedence;

typedef struct {
    Precedence precedence;
    GArray *rules;
    char *origin; /* names all the inclusions */
} Filter;

/* The selection owns the filter. */
Filter *filter_add(Selection *selection, Precedence precedence, const char *origin);
void filter_add_loops(Selection *selection, const char *file, Subject subject, const char *routine);
void filter_add_rule(Filter *filter, bool includes, Subject subject, const char *pattern,
                     const char *origin);
void filter_free(Filter *filter);
void filter_judge(const Filter *filter, const Candidate *candidate, Verdict *verdict);

/* A file pattern without a slash is meant for the base name. */
Subject filter_file_subject(const char *pattern);

/* The readers of the two kinds of file. The lines are UTF-8, without their ends. */
bool tau_read(Selection *selection, const char *path, char **lines, GError **error);
bool scorep_read(Selection *selection, const char *path, char **lines, GError **error);

#endif
