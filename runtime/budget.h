/*
 * INSTR_BUDGET: which functions a thread times, and how often it times one that it counts.
 * A signal handler may upset these numbers, which only ever costs a poorer choice.
 */
#ifndef RUNTIME_BUDGET_H
#define RUNTIME_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

/* One thread's. */
struct budget {
    int64_t credit_ns; /* what timing may still cost */
    uint64_t settled_ns;
    uint64_t unsettled_calls;
    unsigned pressure; /* how many windows in a row have cost too much */
    struct budget_window {
        uint64_t began_ns;
        uint64_t calls;
    } timing, standing_in;
    uint32_t period; /* calls from one stand-in of a function to its next */
    uint32_t random;
};

/* One function's, in one thread. */
struct budget_account {
    uint64_t seen_ns; /* when it was last looked at */
    uint32_t calls;   /* if it is timed, those since then; if not, its gate's count then */
    uint32_t ramp;    /* 0 if it is timed; else its own period, until that reaches the thread's */
    uint32_t interval_ns;
    uint32_t slow_calls;
    bool is_long; /* it was counted, but its calls turned out long; shorter ones go first now */
};

/* Call for each call of a function that is timed. True if it is time to look at the function. */
static inline bool budget_spend(struct budget *budget, struct budget_account *account)
{
    enum {
        CALLS_PER_LOOK = 16
    };
    budget->unsettled_calls++;
    budget->timing.calls++;
    return ++account->calls >= CALLS_PER_LOOK;
}

/* Whether to count the function from now on. */
bool budget_wants_counting(struct budget *budget, struct budget_account *account, uint64_t now_ns);
/* Once `calls` has been set to its gate's count. */
void budget_begin_counting(struct budget_account *account);
/* How often to look for counted functions that have gone quiet, or turned slow. */
uint64_t budget_watch_interval_ns(uint64_t closed_gates, uint64_t pages);

/* How many calls to let by after a stand-in. */
uint32_t budget_next_wait(struct budget *budget, struct budget_account *account);

enum budget_verdict {
    KEEP_COUNTING,
    TIME_THE_NEXT_CALL,
    TIME_EVERY_CALL,
};

/* After a stand-in that has lasted so long, with so many timed calls in it, itself included. */
enum budget_verdict budget_judge(struct budget *budget, struct budget_account *account,
                                 uint64_t now_ns, uint64_t lasted_ns, uint32_t calls);

#endif
