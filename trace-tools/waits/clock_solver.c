/*
 * Each clock in turn is fitted to those before it. What no straight line can mend, such as a clock
 * that was being slewed, is then mended by putting clocks forward, as little as will do.
 */
#include "clock_solver.h"

#include "clock_fit.h"

#include <math.h>

enum {
    EARLY,
    LATE,
    KIN_TRIED = 8,
    REFITS = 3,
};

struct moment {
    int64_t time_ns;
    uint32_t precedence;
    uint32_t side;
};

struct state {
    GArray *moments; /* on it, and on those that it leads */
    bool is_queued, is_placed;
    GArray *leaders; /* of the kin with this number, as they are placed */
    guint next;      /* moment to go past */
    uint64_t ahead_ns;
};

struct solver {
    struct solved_clock *clocks;
    struct state *states;
    uint32_t count;
    GArray *precedences;
};

static int64_t corrected_ns(const struct solved_clock *clock, int64_t time_ns)
{
    return (int64_t)(clock_map_apply(clock->map, (uint64_t)time_ns) + clock->offset_ns);
}

static struct precedence *precedence_of(const struct solver *solver, const struct moment *moment)
{
    return &g_array_index(solver->precedences, struct precedence, moment->precedence);
}

static uint32_t other_clock(const struct solver *solver, const struct moment *moment)
{
    return solver->clocks[precedence_of(solver, moment)->clocks[!moment->side]].leader;
}

/* The corrected time of the precedence's other moment. False if that tells nothing yet. */
static bool other_time(const struct solver *solver, uint32_t own, const struct moment *moment,
                       int64_t *time_ns)
{
    uint32_t other = other_clock(solver, moment);
    *time_ns = corrected_ns(&solver->clocks[other],
                            precedence_of(solver, moment)->times_ns[!moment->side]);
    return other != own && solver->states[other].is_placed;
}

static int64_t difference(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

static bool could_run_like(const struct solver *solver, uint32_t own, uint32_t model)
{
    const GArray *moments = solver->states[own].moments;
    for (guint i = 0; i < moments->len; i++) {
        const struct moment *moment = &g_array_index(moments, struct moment, i);
        int64_t other_ns, own_ns = corrected_ns(&solver->clocks[model], moment->time_ns);
        if (other_time(solver, own, moment, &other_ns) &&
            (moment->side == LATE ? own_ns < other_ns : own_ns > other_ns))
            return false;
    }
    return true;
}

/* Returns its doubt. */
static double fit(struct solver *solver, uint32_t own)
{
    struct solved_clock *clock = &solver->clocks[own];
    const GArray *moments = solver->states[own].moments;
    g_autoptr(GArray) lower = g_array_new(false, false, sizeof(struct bound));
    g_autoptr(GArray) upper = g_array_new(false, false, sizeof(struct bound));
    int64_t base_ns = 0, other_ns; /* a double cannot hold an offset of years to the nanosecond */
    for (guint i = 0; i < moments->len; i++) {
        const struct moment *moment = &g_array_index(moments, struct moment, i);
        if (!other_time(solver, own, moment, &other_ns))
            continue;
        int64_t correction_ns = difference(other_ns, moment->time_ns);
        if (!lower->len && !upper->len)
            base_ns = correction_ns;
        struct bound bound = {(double)difference(moment->time_ns, clock->start_ns),
                              (double)difference(correction_ns, base_ns),
                              solver->clocks[other_clock(solver, moment)].doubt_ns};
        g_array_append_val(moment->side == LATE ? lower : upper, bound);
    }
    struct line line = clock_fit(&(struct bounds){
        lower, upper, (double)difference(clock->end_ns, clock->start_ns), -(double)base_ns});
    clock->offset_ns = (uint64_t)base_ns + (uint64_t)llround(line.offset_ns);
    clock->map->drift = llround(ldexp(line.drift, CLOCK_DRIFT_BITS));
    return line.doubt_ns;
}

static void place(struct solver *solver, uint32_t own)
{
    struct solved_clock *clock = &solver->clocks[own];
    struct state *state = &solver->states[own];
    GArray *leaders = solver->states[clock->kin].leaders;
    g_assert(leaders);
    state->is_placed = true;
    for (guint i = 0; i < MIN(leaders->len, KIN_TRIED); i++) {
        uint32_t leader = g_array_index(leaders, uint32_t, i ? leaders->len - i : 0);
        if (could_run_like(solver, own, leader)) {
            clock->leader = leader;
            g_array_append_vals(solver->states[leader].moments, state->moments->data,
                                state->moments->len);
            return;
        }
    }
    clock->doubt_ns = own ? fit(solver, own) : 0;
    g_array_append_val(leaders, own);
}

/* Outwards from the first, so that each has a neighbour to go by. */
static void place_all(struct solver *solver)
{
    g_autofree uint32_t *queue = g_new(uint32_t, solver->count);
    for (uint32_t placed = 0, queued = 0, unseen = 0; placed < solver->count; placed++) {
        while (placed == queued && solver->states[unseen].is_queued)
            unseen++;
        if (placed == queued)
            solver->states[queue[queued++] = unseen].is_queued = true;
        const GArray *moments = solver->states[queue[placed]].moments;
        for (guint i = 0; i < moments->len; i++) {
            uint32_t other = other_clock(solver, &g_array_index(moments, struct moment, i));
            if (!solver->states[other].is_queued)
                solver->states[queue[queued++] = other].is_queued = true;
        }
        place(solver, queue[placed]);
    }
}

static void refit(struct solver *solver)
{
    for (int round = 0; round < REFITS; round++)
        for (uint32_t own = 1; own < solver->count; own++)
            if (solver->clocks[own].leader == own && !could_run_like(solver, own, own))
                fit(solver, own);
}

/* A step moves all that has its time, so the late side goes first. */
static int earlier_moment(const void *first, const void *second)
{
    const struct moment *a = first, *b = second;
    return a->time_ns != b->time_ns ? (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns)
                                    : (int)b->side - (int)a->side;
}

/* Goes along a clock until a moment whose early side has yet to be passed; `forced` skips that one.
 */
static void walk(struct solver *solver, uint32_t own, bool forced, bool *passed, GArray *ready)
{
    struct solved_clock *clock = &solver->clocks[own];
    struct state *state = &solver->states[own];
    for (; state->next < state->moments->len; state->next++, forced = false) {
        const struct moment *moment = &g_array_index(state->moments, struct moment, state->next);
        int64_t early_ns;
        if (!other_time(solver, own, moment, &early_ns))
            continue;
        if (moment->side == EARLY) {
            passed[moment->precedence] = true;
            g_array_append_val(ready, (uint32_t){other_clock(solver, moment)});
        } else if (passed[moment->precedence]) {
            int64_t lack_ns = difference(early_ns, corrected_ns(clock, moment->time_ns));
            if (lack_ns < 0)
                continue;
            state->ahead_ns += (uint64_t)lack_ns + 1;
            struct clock_step step = {(uint64_t)moment->time_ns, state->ahead_ns};
            g_array_append_val(clock->map->steps, step);
        } else if (!forced) {
            return;
        }
    }
}

static void put_forward(struct solver *solver)
{
    g_autofree bool *passed = g_new0(bool, solver->precedences->len + 1);
    g_autoptr(GArray) ready = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t own = 0; own < solver->count; own++) {
        GArray *moments = solver->states[own].moments;
        if (solver->clocks[own].leader != own)
            g_array_set_size(moments, 0);
        g_array_sort(moments, earlier_moment);
        g_array_append_val(ready, own);
    }
    for (uint32_t unfinished = 0; unfinished < solver->count;) {
        const struct state *state = &solver->states[unfinished];
        if (ready->len) {
            uint32_t own = g_array_index(ready, uint32_t, ready->len - 1);
            walk(solver, own, false, passed, g_array_set_size(ready, ready->len - 1));
        } else if (state->next < state->moments->len) {
            walk(solver, unfinished, true, passed, ready);
        } else {
            solver->clocks[unfinished++].doubt_ns += (double)state->ahead_ns;
        }
    }
}

void clocks_solve(struct solved_clock *clocks, uint32_t count, GArray *precedences)
{
    g_autofree struct state *states = g_new0(struct state, count);
    struct solver solver = {clocks, states, count, precedences};
    for (uint32_t own = 0; own < count; own++) {
        states[own].moments = g_array_new(false, false, sizeof(struct moment));
        states[own].leaders = g_array_new(false, false, sizeof(uint32_t));
        clocks[own].leader = own;
        clocks[own].map = clock_map_new((uint64_t)clocks[own].start_ns, 0);
    }
    for (uint32_t i = 0; i < precedences->len; i++) {
        const struct precedence *precedence = &g_array_index(precedences, struct precedence, i);
        for (uint32_t side = EARLY; side <= LATE; side++) {
            struct moment moment = {precedence->times_ns[side], i, side};
            g_array_append_val(states[precedence->clocks[side]].moments, moment);
        }
    }
    place_all(&solver);
    refit(&solver);
    put_forward(&solver);
    for (uint32_t own = 0; own < count; own++) {
        g_array_unref(states[own].moments);
        g_array_unref(states[own].leaders);
    }
}
