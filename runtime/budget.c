#include "budget.h"

#include "node.h"
#include "settings.h"

enum {
    FIRST_CREDIT_NS = 200000,
    /* Credit is saved up for this long, so a burst of calls after a quiet time is timed whole. */
    SAVING_NS = 100000000,
    CALLS_IN_A_WINDOW = 2048,
    STAND_IN_CALLS_IN_A_WINDOW = 192,
    MOST_PRESSURE = 32,
    FIRST_RAMP = 4,
    SHORTEST_PERIOD = 16,
    FIRST_PERIOD = 256,
    LONGEST_PERIOD = 1 << 22,
    /* Beyond its events, a stand-in costs about as much as this many calls. */
    STAND_IN_EXTRA_CALLS = 2,
    PAGE_LOOK_NS = 500,
    SHORTEST_WATCH_NS = 2000000,
};

/* Among the program's own work, with the gate, packing and writing, a call takes about twice its
 * two events as they were rehearsed. The rest is margin. */
static uint64_t cost_ns(uint64_t calls)
{
    return calls * 6 * node_status->event_cost_ps / 1000;
}

static uint64_t allowance_ns(uint64_t ns)
{
    return (uint64_t)((double)ns * settings.budget_ppm * 1e-6);
}

/* The program's own time since then. */
static uint64_t own_ns(uint64_t then_ns, uint64_t now_ns, uint64_t calls)
{
    uint64_t until_ns = now_ns - cost_ns(calls);
    return until_ns > then_ns ? until_ns - then_ns : 0;
}

static void settle(struct budget *budget, uint64_t now_ns)
{
    if (!budget->period)
        *budget = (struct budget){.credit_ns = FIRST_CREDIT_NS,
                                  .settled_ns = now_ns,
                                  .timing.began_ns = now_ns,
                                  .standing_in.began_ns = now_ns,
                                  .period = FIRST_PERIOD,
                                  .random = 1};
    uint64_t calls = budget->unsettled_calls;
    int64_t most_ns = FIRST_CREDIT_NS + (int64_t)allowance_ns(SAVING_NS);
    int64_t credit_ns = budget->credit_ns - (int64_t)cost_ns(calls) +
                        (int64_t)allowance_ns(own_ns(budget->settled_ns, now_ns, calls));
    budget->credit_ns = credit_ns < most_ns ? credit_ns : most_ns;
    budget->settled_ns = now_ns;
    budget->unsettled_calls = 0;
}

/* Ends the window, and returns its cost over 1/`part` of the budget. */
static double end_window(struct budget_window *window, uint64_t now_ns, unsigned part)
{
    double allowed_ns = (double)allowance_ns(now_ns - window->began_ns) / part;
    double load = (double)cost_ns(window->calls) / (allowed_ns + 1);
    *window = (struct budget_window){now_ns, 0};
    return load;
}

/* Whether `calls` timed calls in this time would cost more than 1/`part` of the budget. */
static bool costs_more(uint64_t calls, uint64_t ns, uint64_t part)
{
    return cost_ns(calls * part) > allowance_ns(ns);
}

/* The hottest go first. Many that are each cheap enough go only as the pressure stays up. */
bool budget_wants_counting(struct budget *budget, struct budget_account *account, uint64_t now_ns)
{
    settle(budget, now_ns);
    if (budget->timing.calls >= CALLS_IN_A_WINDOW) {
        bool is_over = end_window(&budget->timing, now_ns, 3) > 1 && budget->credit_ns < 0;
        budget->pressure = is_over ? budget->pressure + (budget->pressure < MOST_PRESSURE) : 0;
    }
    uint64_t part = (account->is_long ? UINT64_C(1) : UINT64_C(4)) << budget->pressure / 2;
    bool is_hot = costs_more(account->calls, now_ns - account->seen_ns, part);
    account->seen_ns = now_ns;
    account->calls = 0;
    return is_hot && budget->credit_ns < 0;
}

void budget_begin_counting(struct budget_account *account)
{
    account->ramp = FIRST_RAMP;
}

/* Each closed gate may cost a stand-in. That, and looking, stay within a quarter of the budget. */
uint64_t budget_watch_interval_ns(uint64_t closed_gates, uint64_t pages)
{
    uint64_t round_ns =
        cost_ns(closed_gates * (2 + STAND_IN_EXTRA_CALLS)) / 2 + pages * PAGE_LOOK_NS;
    uint64_t interval_ns = round_ns * 4 * 1000000 / settings.budget_ppm;
    return interval_ns > SHORTEST_WATCH_NS ? interval_ns : SHORTEST_WATCH_NS;
}

/* At random, or a function with a rhythm of its own could always be timed at the same beat. */
uint32_t budget_next_wait(struct budget *budget, struct budget_account *account)
{
    uint32_t period = account->ramp < budget->period ? account->ramp : budget->period;
    account->ramp = 4 * period;
    budget->random = budget->random * 1664525 + 1013904223;
    return period / 2 + (uint32_t)((uint64_t)budget->random * period >> 32);
}

static void adjust_period(struct budget *budget, uint64_t now_ns)
{
    double load = end_window(&budget->standing_in, now_ns, 4);
    double period = budget->period * (load < 0.25 ? 0.25 : load > 2 ? 2 : (1 + load) / 2);
    budget->period = period < SHORTEST_PERIOD  ? SHORTEST_PERIOD
                     : period > LONGEST_PERIOD ? LONGEST_PERIOD
                                               : (uint32_t)period;
}

enum budget_verdict budget_judge(struct budget *budget, struct budget_account *account,
                                 uint64_t now_ns, uint64_t lasted_ns, uint32_t calls)
{
    budget->unsettled_calls += calls + STAND_IN_EXTRA_CALLS;
    /* While it ramps up, a longer period would make no difference to this function. */
    if (account->ramp > budget->period)
        budget->standing_in.calls += calls + STAND_IN_EXTRA_CALLS;
    settle(budget, now_ns);
    if (budget->standing_in.calls >= STAND_IN_CALLS_IN_A_WINDOW)
        adjust_period(budget, now_ns);

    bool is_in_debt = budget->credit_ns < 0;
    bool is_slow = !costs_more(1, own_ns(now_ns - lasted_ns, now_ns, calls), is_in_debt ? 16 : 2);
    bool is_rare = !is_in_debt && !budget->pressure && !costs_more(1, account->interval_ns, 256);
    /* One slow call may be an interrupt's. */
    account->slow_calls = is_slow ? account->slow_calls + 1 : 0;
    if (account->slow_calls < 2 && !is_rare)
        return is_slow ? TIME_THE_NEXT_CALL : KEEP_COUNTING;
    *account = (struct budget_account){.seen_ns = now_ns, .is_long = is_slow};
    return TIME_EVERY_CALL;
}
