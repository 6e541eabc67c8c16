/* Numbers for the kinds and names of facts. Any thread may use them. */
#ifndef VIEW_LABELS_H
#define VIEW_LABELS_H

#include "notes/fact.h"

enum {
    MOST_LABELS = 1 << 16,
    NO_LABEL = MOST_LABELS,
};

struct label {
    enum fact_shape shape;
    bool is_of_node; /* and not of the thread that recorded it: a counter, or a pause */
    const char *word;
    const char *name;
};

typedef struct labels Labels;

Labels *labels_new(void);
void labels_free(Labels *labels);

/* NO_LABEL when they have run out. Names of counters, and empty ones, run out last. */
uint32_t labels_number(Labels *labels, enum fact_shape shape, const char *word, const char *name);
/* NULL if there is no such label. */
const struct label *labels_get(Labels *labels, uint32_t number);

GBytes *labels_save(Labels *labels);
/* Into empty ones. */
void labels_load(Labels *labels, GBytes *saved);

#endif
