/* Carries out a command that has C or C++ sources to instrument. */
#ifndef INSTRUMENTOR_BUILD_H
#define INSTRUMENTOR_BUILD_H

#include "wrapper/link.h"

/* Returns the exit status. */
int build_run(const Command *command, Runtime runtime);

#endif
