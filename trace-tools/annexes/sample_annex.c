#include "annex.h"

const struct annex sample_annex;
