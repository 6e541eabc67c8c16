#include "annex.h"

const struct annex metric_annex;
