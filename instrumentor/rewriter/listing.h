/* The lines of --instr-list, and the warnings about what was asked for and cannot be had. */
#ifndef INSTRUMENTOR_LISTING_H
#define INSTRUMENTOR_LISTING_H

#include "rewriter/function.h"
#include "rewriter/paths.h"

void listing_write(const Functions *functions, const Parse *parse, Paths *paths, GString *list,
                   GString *warnings);

#endif
