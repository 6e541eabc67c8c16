/* A note of an OpenMP construct, taken apart. instr_openmp_notes.h says how they are paired. */
#ifndef NOTES_OPENMP_NOTES_H
#define NOTES_OPENMP_NOTES_H

#include "instr_openmp_notes.h"
#include "reader/stream.h"

#define OPENMP_NOTE_GROUPS INSTR_NOTE_GROUP(INSTR_OPENMP_NOTES)

/* What its type does not have is 0. */
struct openmp_note {
    enum instr_openmp_note type;
    uint32_t name; /* among the trace's functions */
    uint64_t team;
    uint32_t member, size;
    uint64_t barrier;
    enum instr_barrier_kind kind;
};

/* False if it is of another family, or makes no sense. */
bool openmp_note_decode(const struct node *node, const struct event *event,
                        struct openmp_note *note);

#endif
