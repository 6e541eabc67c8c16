#include "annex.h"

const struct annex watch_annex;
