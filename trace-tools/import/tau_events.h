/* TAU's event definitions, from an .edf file. Merging renumbers all ids, so none is fixed. */
#ifndef IMPORT_TAU_EVENTS_H
#define IMPORT_TAU_EVENTS_H

#include "reader/trace.h"

struct tau_event {
    int64_t number;
    enum {
        TAU_IGNORED,
        TAU_FUNCTION,
        TAU_USER_EVENT,
        TAU_SEND,
        TAU_RECEIVE,
        TAU_FLUSH,
        TAU_CLOSE,
    } meaning;
    enum instr_name_kind kind;
    char *name;
    const char *file; /* lies in the name's memory */
    uint32_t line;
    uint32_t id; /* ours, once it has been used */
};

/* By a pointer to the number. A line that makes no sense is added to the trace's problems. */
GHashTable *tau_events_read(Trace *trace, const char *path, GError **error);

#endif
