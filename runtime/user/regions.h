#ifndef RUNTIME_REGIONS_H
#define RUNTIME_REGIONS_H

#include <stdint.h>

/* Call outside any section, before the calls that are deeper than `depth` are ended by force. */
void regions_unwind(uint32_t depth);

#endif
