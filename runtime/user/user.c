#include "recorders.h"

const struct recorder user_recorder;
