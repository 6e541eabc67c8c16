#ifndef VIEW_TRAFFIC_H
#define VIEW_TRAFFIC_H

#include <glib.h>
#include <stdint.h>

struct arrow {
    uint64_t sent_ns, received_ns, bytes;
    uint32_t from_track, to_track;
    uint16_t from_row, to_row;
    int32_t tag;
};

/* The messages of the whole trace. Of very many, only one in every `stride` is kept. */
struct traffic {
    GArray *arrows;
    uint64_t count, stride;
};

void traffic_free(struct traffic *traffic);

#endif
