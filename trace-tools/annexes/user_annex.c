#include "annex.h"

const struct annex user_annex;
