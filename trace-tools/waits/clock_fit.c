#include "clock_fit.h"

#include <math.h>
#include <stdbool.h>

#define STEEPEST_DRIFT 1e-2
/* What a drift that no bound pins down may be off by. Quartz is better than that. */
#define UNSEEN_DRIFT 2e-4

enum {
    HALVINGS = 36
};

/* The offsets that suit a drift. The width is concave in the drift, and negative if none does. */
struct room {
    double low_ns, high_ns;
    const struct bound *floor, *ceiling;
};

static const struct bound *tightest(const GArray *bounds, double drift, double sign,
                                    double *offset_ns)
{
    const struct bound *found = NULL;
    double most = -INFINITY;
    for (guint i = 0; i < bounds->len; i++) {
        const struct bound *bound = &g_array_index(bounds, struct bound, i);
        double offset = sign * (bound->correction_ns - drift * bound->at_ns);
        if (offset > most) {
            most = offset;
            found = bound;
        }
    }
    *offset_ns = sign * most;
    return found;
}

static struct room room_at(const struct bounds *bounds, double drift)
{
    struct room room;
    room.floor = tightest(bounds->lower, drift, 1, &room.low_ns);
    room.ceiling = tightest(bounds->upper, drift, -1, &room.high_ns);
    return room;
}

static bool suits(const struct bounds *bounds, double drift)
{
    struct room room = room_at(bounds, drift);
    return room.low_ns <= room.high_ns;
}

/* From a drift that suits towards another, as far as they do. */
static double last_that_suits(const struct bounds *bounds, double good, double other)
{
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (good + other) / 2;
        *(suits(bounds, middle) ? &good : &other) = middle;
    }
    return good;
}

static double best_drift(const struct bounds *bounds)
{
    double low = -STEEPEST_DRIFT, high = STEEPEST_DRIFT;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        struct room room = room_at(bounds, middle);
        *(room.floor->at_ns > room.ceiling->at_ns ? &low : &high) = middle;
    }
    if (low > -STEEPEST_DRIFT && high < STEEPEST_DRIFT)
        return low;
    /* The room grows without end, so the bounds say only how much it takes at least. */
    return suits(bounds, low) ? last_that_suits(bounds, low, 0) : 0;
}

/* The furthest that a line with this drift can be from the chosen one, which is at an end. */
static double distance_ns(const struct bounds *bounds, struct line line, double drift)
{
    struct room room = room_at(bounds, drift);
    double turn_ns = (drift - line.drift) * bounds->span_ns;
    double low_ns = room.low_ns - line.offset_ns, high_ns = room.high_ns - line.offset_ns;
    return fmax(fmax(fabs(low_ns), fabs(high_ns)),
                fmax(fabs(low_ns + turn_ns), fabs(high_ns + turn_ns)));
}

struct line clock_fit(const struct bounds *bounds)
{
    struct room room = room_at(bounds, 0);
    struct line line = {CLAMP(bounds->prior_ns, room.low_ns, room.high_ns), 0, INFINITY};
    if (!room.floor || !room.ceiling)
        return line;
    bool needs_drift = room.low_ns > room.high_ns;
    if (needs_drift) {
        line.drift = best_drift(bounds);
        room = room_at(bounds, line.drift);
    }
    if (needs_drift || line.offset_ns != bounds->prior_ns)
        line.offset_ns = (room.low_ns + room.high_ns) / 2;

    line.doubt_ns = distance_ns(bounds, line, line.drift);
    for (int side = -1; room.low_ns <= room.high_ns && side <= 1; side += 2) {
        double drift = last_that_suits(bounds, line.drift, line.drift + side * UNSEEN_DRIFT);
        line.doubt_ns = fmax(line.doubt_ns, distance_ns(bounds, line, drift));
    }
    line.doubt_ns += fmax(room.floor->doubt_ns, room.ceiling->doubt_ns);
    return line;
}
