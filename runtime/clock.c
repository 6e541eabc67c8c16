#include "clock.h"

#include "interpose.h"
#include "lock.h"
#include "sys.h"
#include "text.h"

enum {
    /* A sample is good to some 30 ns, so a rate may be used for a few times its baseline. */
    SHORTEST_BASELINE_NS = 50000,
    EXTRAPOLATION = 4,
    LONGEST_EPOCH_NS = 250000000,
    /* NTP slews by at most 1 part in 2000. More means a suspend, or a counter that jumped. */
    RATE_TOLERANCE = 100,
};

bool clock_is_system;
static struct lock lock;
static struct epoch current;
static struct clock_sample last_sample;

uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    REAL(clock_gettime)(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static bool counter_is_sound(void)
{
#if defined(__x86_64__)
    /* The kernel takes the counter off this list once it finds that the cores disagree. */
    char sources[128];
    sys_read_text("/sys/devices/system/clocksource/clocksource0/available_clocksource", sources,
                  sizeof sources);
    return text_starts_with(sources, "tsc ") || text_contains(sources, " tsc ");
#else
    return true;
#endif
}

/* The narrowest of a few tries, since an interrupt can fall between the readings. */
static struct clock_sample sample(void)
{
    struct clock_sample best = {0, 0};
    uint64_t narrowest = UINT64_MAX;
    for (int try = 0; try < 4; try++) {
        uint64_t before = clock_counter();
        uint64_t ns = clock_ns(CLOCK_MONOTONIC);
        uint64_t width = clock_counter() - before;
        if (width < narrowest) {
            narrowest = width;
            best = (struct clock_sample){before + width / 2, ns};
        }
    }
    return best;
}

void clock_start(bool use_system_clock)
{
    clock_is_system = use_system_clock || !counter_is_sound();
    if (!clock_is_system)
        last_sample = sample();
}

void clock_after_fork(void)
{
    lock = (struct lock){0};
    /* Another thread may have been halfway through writing it. */
    current = (struct epoch){0};
    if (!clock_is_system)
        last_sample = sample();
}

struct epoch epoch_following(const struct epoch *last, struct clock_sample then,
                             struct clock_sample now)
{
    struct epoch next = {.ticks = now.ticks, .ns = now.ns, .scale = last->scale};
    uint64_t ticks = now.ticks - then.ticks, baseline_ns = now.ns - then.ns;
    uint64_t measured = ticks ? (uint64_t)(((unsigned __int128)baseline_ns << 32) / ticks) : 0;
    uint64_t change = measured > last->scale ? measured - last->scale : last->scale - measured;
    bool agrees = change <= last->scale / RATE_TOLERANCE;
    /* A rate that was doubted, which its short epoch shows, gives way to the next measurement. */
    bool doubted = epoch_duration_ns(last, last->span) <= SHORTEST_BASELINE_NS;
    uint64_t span_ns = SHORTEST_BASELINE_NS;
    if (measured && baseline_ns >= SHORTEST_BASELINE_NS / 2 && (agrees || doubted)) {
        next.scale = measured;
        if (agrees)
            span_ns = baseline_ns < LONGEST_EPOCH_NS / EXTRAPOLATION ? baseline_ns * EXTRAPOLATION
                                                                     : LONGEST_EPOCH_NS;
    }
    next.span = next.scale ? (span_ns << 32) / next.scale : 0;

    /* Time must not go back from what the last epoch has already given out. */
    if (now.ticks >= last->ticks) {
        uint64_t used = now.ticks - last->ticks < last->span ? now.ticks - last->ticks : last->span;
        uint64_t reached_ns = last->ns + epoch_duration_ns(last, used);
        if (next.ns < reached_ns)
            next.ns = reached_ns;
    }
    return next;
}

static void begin_epoch(void)
{
    if (clock_is_system) {
        uint64_t now = clock_ns(CLOCK_MONOTONIC);
        current = (struct epoch){now, now, UINT64_C(1) << 32, LONGEST_EPOCH_NS};
        return;
    }
    do {
        struct clock_sample now;
        do
            now = sample();
        while (!current.scale && now.ns - last_sample.ns < SHORTEST_BASELINE_NS);
        current = epoch_following(&current, last_sample, now);
        last_sample = now;
    } while (!current.span);
}

struct epoch clock_epoch(void)
{
    lock_take(&lock);
    if (clock_ticks() - current.ticks >= current.span)
        begin_epoch();
    struct epoch epoch = current;
    lock_release(&lock);
    return epoch;
}
