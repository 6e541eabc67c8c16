/* The events that a ring holds beyond its thread's blocks: all that a killed process leaves. */
#ifndef READER_RECOVER_H
#define READER_RECOVER_H

#include "loader.h"

/* Makes what is new in it the thread's last block. False if it is damaged; what came before the
 * damage is still taken. */
bool ring_recover(struct bytes bytes, struct section *section);

#endif
