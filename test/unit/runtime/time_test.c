#include "clock.h"
#include "quantity.h"
#include "suite.h"
#include "sys.h"

#define TICKS_PER_NS UINT64_C(3)

struct simulation {
    struct epoch epoch;
    struct clock_sample sample;
};

static void advance(struct simulation *clock, int64_t ticks, uint64_t ns)
{
    struct clock_sample now = {clock->sample.ticks + (uint64_t)ticks, clock->sample.ns + ns};
    clock->epoch = epoch_following(&clock->epoch, clock->sample, now);
    clock->sample = now;
}

static void run_out_epochs(struct simulation *clock, int count)
{
    while (count--) {
        uint64_t ns = clock->epoch.span ? clock->epoch.span / TICKS_PER_NS + 1 : 100000;
        advance(clock, (int64_t)(ns * TICKS_PER_NS), ns);
    }
}

static void assert_true_rate(const struct simulation *clock)
{
    ck_assert_uint_le(1000000 - epoch_duration_ns(&clock->epoch, 1000000 * TICKS_PER_NS), 1);
    ck_assert_uint_eq(clock->epoch.ns, clock->sample.ns);
}

START_TEST(epochs_grow_to_a_length_that_a_slot_can_hold)
{
    struct simulation clock = {.sample = {1000000, 5000}};
    run_out_epochs(&clock, 1);
    assert_true_rate(&clock);
    ck_assert_uint_le(epoch_duration_ns(&clock.epoch, clock.epoch.span), 400000);
    run_out_epochs(&clock, 20);
    assert_true_rate(&clock);
    ck_assert_uint_gt(epoch_duration_ns(&clock.epoch, clock.epoch.span), 100000000);
    ck_assert_uint_lt(epoch_duration_ns(&clock.epoch, clock.epoch.span), INT32_MAX);
}
END_TEST

static const struct {
    int64_t ticks;
    uint64_t ns;
} upsets[] = {
    {INT64_C(30) * 86400 * 1000000000 * TICKS_PER_NS, UINT64_C(30) * 86400 * 1000000000}, /* idle */
    {INT64_C(3600) * 1000000000 * TICKS_PER_NS, 300000000}, /* counted on through a suspend */
    {-1000000000, 300000000},                               /* reset by one */
};

START_TEST(the_rate_outlasts_an_upset)
{
    struct simulation clock = {.sample = {UINT64_C(1) << 40, 5000}};
    run_out_epochs(&clock, 20);
    advance(&clock, upsets[_i].ticks, upsets[_i].ns);
    assert_true_rate(&clock);
    run_out_epochs(&clock, 20);
    assert_true_rate(&clock);
}
END_TEST

START_TEST(a_counter_with_a_new_rate_is_followed)
{
    struct simulation clock = {.sample = {1000000, 5000}};
    run_out_epochs(&clock, 20);
    for (int i = 0; i < 3; i++)
        advance(&clock, 1000000000, 1000000000);
    ck_assert_uint_eq(epoch_duration_ns(&clock.epoch, 1000000), 1000000);
}
END_TEST

START_TEST(time_does_not_go_back_when_the_clock_is_slewed)
{
    struct simulation clock = {.sample = {1000000, 5000}};
    run_out_epochs(&clock, 20);
    struct epoch last = clock.epoch;
    advance(&clock, (int64_t)last.span, last.span / TICKS_PER_NS - 100000);
    ck_assert_uint_eq(clock.epoch.ns, last.ns + epoch_duration_ns(&last, last.span));
}
END_TEST

static const struct {
    const char *text;
    uint64_t ns; /* 0: refused */
} durations[] = {
    {"2", 2000000000},
    {"1.5s", 1500000000},
    {" 500 ms\r", 500000000},
    {".25us", 250},
    {"1min", 60000000000},
    {"", 0},
    {"ms", 0},
    {"-1", 0},
    {"1.s", 0},
    {"3 parsecs", 0},
    {"99999999999999999999", 0},
    {"9999999999h", 0},
};

START_TEST(durations_are_read)
{
    uint64_t ns = 0;
    ck_assert_int_eq(instr_parse_duration(durations[_i].text, &ns), durations[_i].ns != 0);
    if (durations[_i].ns)
        ck_assert_uint_eq(ns, durations[_i].ns);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, epochs_grow_to_a_length_that_a_slot_can_hold);
    tcase_add_loop_test(tests, the_rate_outlasts_an_upset, 0, COUNT_OF(upsets));
    tcase_add_test(tests, a_counter_with_a_new_rate_is_followed);
    tcase_add_test(tests, time_does_not_go_back_when_the_clock_is_slewed);
    tcase_add_loop_test(tests, durations_are_read, 0, COUNT_OF(durations));
}
