/* The parts that record more than calls, and the moments at which the rest of the runtime calls
 * them. */
#ifndef RUNTIME_RECORDERS_H
#define RUNTIME_RECORDERS_H

#include "instr_format.h"

struct buffer;

/* Any of them may be NULL. */
struct recorder {
    /* Once the settings are read and probes work, before the program's constructors. */
    void (*start)(void);
    /* In the child, with signals blocked, perhaps inside a section. It must not record. */
    void (*after_fork)(void);
    /* Inside the section of a thread's first event in a node. */
    void (*thread_begins)(struct buffer *buffer);
    /* As a thread that has recorded exits, outside any section. */
    void (*thread_ends)(void);
    /* Before the last flush, with signals blocked, perhaps in a handler. INSTR_END_UNKNOWN takes
     * the last call back, as after an exec that failed. */
    void (*process_ends)(enum instr_end how);
};

extern const struct recorder pause_recorder, user_recorder, watch_recorder, metrics_recorder,
    sample_recorder;

#define RECORDERS(moment, ...)                                                           \
    do {                                                                                 \
        static const struct recorder *const all[] = {&pause_recorder, &user_recorder,    \
                                                     &watch_recorder, &metrics_recorder, \
                                                     &sample_recorder};                  \
        for (size_t each = 0; each < sizeof all / sizeof *all; each++)                   \
            if (all[each]->moment)                                                       \
                all[each]->moment(__VA_ARGS__);                                          \
    } while (0)

/* The readers of their settings. Each returns NULL, or what it expected instead. */
const char *read_INSTR_METRICS(const char *value);
const char *read_INSTR_SAMPLE(const char *value);

#endif
