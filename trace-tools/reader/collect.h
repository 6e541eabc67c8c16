#ifndef READER_COLLECT_H
#define READER_COLLECT_H

#include "blocks.h"

/*
 * Moves the rings that a dead process has left on this host into its node file, so that the file
 * is whole anywhere and the host's memory is freed. Changes nothing if that is not possible.
 */
void collect_buffers(const Scanner *node, const Scanner *buffers);

#endif
