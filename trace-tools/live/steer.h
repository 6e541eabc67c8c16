/* Requests to a running node, made through its header. See instr_control.h. */
#ifndef LIVE_STEER_H
#define LIVE_STEER_H

#include "reader/trace.h"

typedef bool steering(const struct node *node, const void *argument, GError **error);

/* Each is in force when it returns. Only steer_filter has an argument, from filter_request_new. */
steering steer_pause, steer_resume, steer_flush, steer_filter, steer_stop, steer_continue;

/* Checks a value of INSTR_FILTER. NULL if it is bad. */
GBytes *filter_request_new(const char *value, GError **error);

#endif
