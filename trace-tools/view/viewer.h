/*
 * The questions that the page asks, and their answers in JSON. page/types.js describes each answer.
 * Any thread may ask, but only one at a time for what goes by the trace's focus.
 */
#ifndef VIEW_VIEWER_H
#define VIEW_VIEWER_H

#include "json.h"
#include "summary.h"

#define ANY UINT64_MAX

typedef struct viewer {
    Trace *trace;
    Summary *summary;
    struct traffic *traffic; /* NULL until it is asked for */
} Viewer;

Viewer *viewer_new(Trace *trace);
void viewer_free(Viewer *viewer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Viewer, viewer_free)

/* Builds it at the first call. */
const Summary *viewer_summary(Viewer *viewer);

/* Of the time that the page shows, which begins with the focus. */
uint64_t viewer_end_ns(const Viewer *viewer);

/* A track's rows from `first_row` on; with no rows, the strip of its innermost calls. */
struct wanted_rows {
    uint32_t track, first_row, rows;
    bool has_strip;
};

/* What the address leaves out is ANY, or 0 for `since_ns` and the switches. */
typedef struct question {
    uint64_t since_ns, until_ns, step_ns;
    uint64_t track, row, function;
    uint64_t is_backwards, is_exact;
    uint64_t most_pieces; /* of a picture */
    uint64_t most_arrows;
    char *text;
    GArray *tracks; /* struct wanted_rows */
    GArray *nodes;  /* uint32_t */
} Question;

Question question_new(void);
/* From the part of an address after the `?`. False if it is malformed, or names what is not there.
 */
bool question_parse(Question *question, const Summary *summary, const char *query);
void question_clear(Question *question);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Question, question_clear)

/* To the question's range. Returns the focus as it was, which the caller puts back. */
struct focus viewer_narrow_focus(Viewer *viewer, const Question *question);

/* Appends one value. False if the question lacks something, or asks for too much. */
typedef bool answerer(Viewer *viewer, const Question *question, GString *json);
answerer answer_about, answer_picture, answer_call, answer_find, answer_facts, answer_table,
    answer_flame, answer_durations, answer_traffic, answer_arrows, answer_matrix;

#endif
