/* Tells from the tokens before a brace whether it opens the body of a function. */
#ifndef INSTRUMENTOR_SHAPE_H
#define INSTRUMENTOR_SHAPE_H

#include "rewriter/text.h"

typedef struct {
    enum {
        SHAPE_OTHER,
        SHAPE_FUNCTION,
        SHAPE_LAMBDA
    } kind;
    TokenRange name; /* of a constructor, its last initialiser's; of a lambda, its '[' */
} Shape;

Shape shape_of_block(const Text *text, guint brace);

/* Steps back over "<ARGUMENTS>", if that is what ends at this token. */
guint skip_template_arguments(const Text *text, guint end);

#endif
