#include "cost.h"

#include "probe.h"

enum {
    CALLS = 48,
    ROUNDS = 3,
    SLOTS = 1024, /* with room for what an observer notes */
    /* From one measurement to the next, the events double up to this many. */
    LONGEST_WAIT = 1 << 21,
    SHORTEST_LOAD_NS = 1000000,
};

static struct meter {
    bool is_busy;
    uint64_t events, measured_events;
    uint64_t event_ps, count_ps; /* sums, weighted by the events that each measurement stands for */
    uint64_t began_ns, began_cpu_ns;
} meter;

void cost_measure_load(void)
{
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    if (!meter.began_ns) {
        meter.began_cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
        meter.began_ns = now_ns;
    } else if (now_ns >= meter.began_ns + SHORTEST_LOAD_NS) {
        uint64_t cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - meter.began_cpu_ns;
        uint64_t percent = cpu_ns / ((now_ns - meter.began_ns) / 100) + 1;
        node_status->busy_percent = percent < UINT16_MAX ? (uint16_t)percent : UINT16_MAX;
    }
}

static uint64_t picoseconds(const struct epoch *epoch, uint64_t ticks)
{
    return epoch_duration_ns(epoch, 1000 * ticks);
}

/* The other rounds may have met cold caches or an interrupt. */
static uint64_t median(const uint64_t ticks[ROUNDS])
{
    uint64_t low = ticks[0] < ticks[1] ? ticks[0] : ticks[1], high = ticks[0] + ticks[1] - low;
    return ticks[2] < low ? low : ticks[2] > high ? high : ticks[2];
}

static uint64_t time_probes(const struct buffer *buffer)
{
    static uint64_t slots[SLOTS];
    static struct cursor cursor;
    void (*volatile leave)(unsigned) = __instr_exit;

    for (uint32_t i = 0; i < SLOTS; i++)
        slots[i] = instr_slot(i, INSTR_SLOT_EMPTY);
    struct cursor *own = this_cursor;
    uint64_t began = clock_ticks();
    cursor =
        (struct cursor){.thread = own->thread, .requests = node_requests(), .tick_checked = began};
    buffer_arm_clock(buffer, &cursor);
    cursor.origin = began - buffer->epoch.span / 2 + cursor.requests; /* the epoch may be over */
    if (cursor.general_span)
        cursor.general_span = INT64_MAX; /* an observer's readings outlast the first epoch */
    cursor.slots = slots;
    cursor.mask = SLOTS - 1;
    this_cursor = &cursor;
    began = clock_ticks();
    for (int call = 0; call < CALLS; call++)
        leave(probe_rehearse_entry());
    uint64_t ticks = clock_ticks() - began;
    this_cursor = own;
    return cursor.state >> 32 >= 2 * CALLS && !state_depth(cursor.state) ? ticks : 0;
}

__attribute__((noinline)) static void do_nothing(void)
{
    __asm__ volatile("");
}

/* A gate is inline, but it costs its function about as much as being called does. */
static uint64_t time_gates(void)
{
    uint64_t began = clock_ticks();
#pragma GCC unroll 8
    for (int call = 0; call < 8 * CALLS; call++)
        do_nothing();
    return (clock_ticks() - began) / 8;
}

static void measure(const struct buffer *buffer, uint64_t events)
{
    cost_measure_load();
    uint64_t probes[ROUNDS], gates[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        probes[round] = time_probes(buffer);
        gates[round] = time_gates();
        if (!probes[round])
            return; /* we lost the processor, or the ticker did */
    }
    uint64_t weight = events - meter.measured_events;
    meter.measured_events = events;
    meter.event_ps += weight * (picoseconds(&buffer->epoch, median(probes)) / (2 * CALLS + 1));
    meter.count_ps += weight * (picoseconds(&buffer->epoch, median(gates)) / CALLS);
    node_status->event_cost_ps = (uint32_t)(meter.event_ps / events);
    node_status->count_cost_ps = (uint32_t)(meter.count_ps / events);
}

void cost_measure(const struct buffer *buffer, size_t more_events)
{
    uint64_t events = __atomic_add_fetch(&meter.events, more_events, __ATOMIC_RELAXED);
    uint64_t measured = __atomic_load_n(&meter.measured_events, __ATOMIC_RELAXED);
    uint64_t wait = 8 * measured < LONGEST_WAIT ? 8 * measured : LONGEST_WAIT;
    if (events <= measured + wait || __atomic_test_and_set(&meter.is_busy, __ATOMIC_ACQUIRE))
        return;
    if (events > meter.measured_events)
        measure(buffer, events);
    __atomic_clear(&meter.is_busy, __ATOMIC_RELEASE);
}

void cost_after_fork(void)
{
    meter = (struct meter){0};
}
