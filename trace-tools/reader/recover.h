/* The events that a ring holds beyond its thread's blocks: all that a killed process leaves. */
#ifndef READER_RECOVER_H
#define READER_RECOVER_H

#include "loader.h"

enum recovery {
    RING_SPENT,   /* it holds no lap that is still open */
    RING_CURRENT, /* whatever was new in it is now the thread's last block */
    RING_DAMAGED, /* the same, up to the damage */
};

/* The thread whose lap this is, if the ring's head is sound. */
bool ring_thread(struct bytes bytes, uint32_t *number);
enum recovery ring_recover(struct bytes bytes, struct section *section);

#endif
