/* A thread's reading of its metrics, decoded. */
#ifndef NOTES_METRIC_NOTES_H
#define NOTES_METRIC_NOTES_H

#include "instr_metrics.h"
#include "reader/stream.h"

struct metric_reading {
    uint64_t thread;
    unsigned metrics; /* a bit for each that has a value */
    uint64_t values[INSTR_METRIC_COUNT];
};

/* For an INSTR_NOTE_METRICS. False if it makes no sense. */
bool metric_note_decode(const struct event *note, struct metric_reading *reading);

struct metric_names {
    const char *setting;    /* cache-misses */
    const char *title;      /* cache_misses */
    const char *self_title; /* cache_misses_self */
};

extern const struct metric_names metric_names[INSTR_METRIC_COUNT];

#endif
