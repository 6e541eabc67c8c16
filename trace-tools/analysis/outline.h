/*
 * One thread's calls as an outline, in which whatever repeats stands once. Nothing but times is
 * lost by that: calls fold only if their callees, counts, arguments, marks and endings are all the
 * same.
 */
#ifndef ANALYSIS_OUTLINE_H
#define ANALYSIS_OUTLINE_H

#include "reader/stream.h"

enum line_kind {
    LINE_CALL,
    LINE_REPEAT, /* the lines under it come `repeats` times */
    LINE_MARK,
    LINE_EVENT,
    /* A call that holds too much to wait for comes as these two. The second has its time. */
    LINE_BEGIN,
    LINE_END,
};

struct line {
    uint64_t time_ns;     /* of the first that it stands for */
    uint64_t duration_ns; /* of all of them, without the tracer's work */
    uint64_t count;       /* of all of them */
    uint64_t repeats;     /* in a row, each time that the line above it comes */
    uint32_t function;
    uint32_t size; /* in lines, with those under it */
    uint32_t text; /* for outline.c */
    uint8_t kind;
    uint8_t opened_by, closed_by; /* kinds of event */
};

/* `text` is a call's arguments, or a mark's words. The outermost lines have a depth of 0. */
typedef void line_consumer(void *context, const struct line *line, const char *text, size_t depth);

/* Gives the lines in order, and stops early once `*stop` is not 0. */
void outline_thread(Trace *trace, const struct thread *thread, bool folds, line_consumer *consume,
                    void *context, const int *stop);

#endif
