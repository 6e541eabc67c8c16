/* C++ names without their lists, as a selection may spell them. */
#ifndef READER_STEM_H
#define READER_STEM_H

#include <stdbool.h>

/* Of "geo::Bag<int>::sum() const", these give "geo::Bag<int>::sum" and "geo::Bag::sum". */
char *name_without_parameters(const char *name);
char *name_stem(const char *name);

/* Whether it is a template's instantiation, or lies in one or in another function. */
bool name_has_arguments(const char *name);

#endif
