/* A unit test file defines add_tests; main.c runs what it adds. */
#ifndef TEST_SUITE_H
#define TEST_SUITE_H

#include <check.h>

void add_tests(TCase *tests);

#endif
