/* The straight line that corrects one clock, from bounds on the correction at certain times. */
#ifndef WAITS_CLOCK_FIT_H
#define WAITS_CLOCK_FIT_H

#include <glib.h>

struct bound {
    double at_ns;
    double correction_ns;
    double doubt_ns; /* of the other clock, from which it comes */
};

struct bounds {
    GArray *lower, *upper;
    double span_ns;  /* the clock is in use from 0 to this */
    double prior_ns; /* the correction that leaves it as it is */
};

struct line {
    double offset_ns;
    double drift;
    double doubt_ns; /* how far the truth may be from it; infinite with bounds on one side only */
};

/* It changes no more than it must, and otherwise keeps as far from the bounds as it can. */
struct line clock_fit(const struct bounds *bounds);

#endif
