/* Turns away the units whose preprocessed text would not compile to the same program. */
#ifndef INSTRUMENTOR_SUITABILITY_H
#define INSTRUMENTOR_SUITABILITY_H

#include "rewriter/text.h"

bool suitability_check(const Text *text, GError **error);

#endif
