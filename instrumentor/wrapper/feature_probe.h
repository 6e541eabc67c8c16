/* Recognises the test programs with which build systems question the compiler. */
#ifndef INSTRUMENTOR_FEATURE_PROBE_H
#define INSTRUMENTOR_FEATURE_PROBE_H

#include "wrapper/command.h"

bool is_feature_probe(const Command *command);

#endif
