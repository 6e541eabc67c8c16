/*
 * Finds by their tokens the bodies that libclang has not shown: gcc's nested functions, and
 * whatever a parse error has hidden. So no function is dropped unnoticed.
 */
#ifndef INSTRUMENTOR_RECOVER_H
#define INSTRUMENTOR_RECOVER_H

#include "rewriter/function.h"

void recover_functions(Functions *functions);

#endif
