#include "annex.h"

const struct annex argument_annex;
