#include "recorders.h"

const struct recorder watch_recorder;
