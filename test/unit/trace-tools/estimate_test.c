/* Where the time goes that a budget's stand-ins have not seen. */
#include "analysis/estimate.h"
#include "reader/model.h"
#include "suite.h"

enum {
    MS = 1000000
};

struct step {
    const char *name;
    enum instr_role role;
    uint64_t calls, self_ms;
};

/* Each step is called by the one before it. */
static void assert_self_times(const struct step *steps, const double *expected_ms, size_t count)
{
    g_autoptr(Trace) trace = trace_new("made up");
    g_autoptr(PathTable) table = path_table_new();
    uint32_t path = ROOT_PATH;
    for (const struct step *step = steps; step < steps + count; step++) {
        uint32_t function = trace_intern_function(trace, INSTR_NAME_FUNCTION, step->name, "a.c", 1);
        path = path_table_child(table, path, function, step->role);
        path_at(table, path)->cost =
            (struct cost){.calls = step->calls, .self_ns = step->self_ms * MS};
    }
    g_autoptr(GArray) paths = estimate_paths(trace, table, false);
    ck_assert_uint_eq(paths->len, count + 1);
    for (size_t i = 0; i < count; i++)
        ck_assert_double_eq_tol((double)g_array_index(paths, struct path, i + 1).cost.self_ns / MS,
                                expected_ms[i], 1);
}

START_TEST(a_caller_keeps_what_its_own_callees_leave)
{
    const struct step steps[] = {{"main", INSTR_ROLE_EXACT, 1, 100},
                                 {"leaf", INSTR_ROLE_STAND_IN, 30000000, 40}};
    assert_self_times(steps, (double[]){60, 40}, G_N_ELEMENTS(steps));
}
END_TEST

START_TEST(a_nanosecond_in_each_deeper_call_makes_no_hot_spot_of_their_anchor)
{
    const struct step steps[] = {{"main", INSTR_ROLE_EXACT, 1, 100},
                                 {"row", INSTR_ROLE_STAND_IN, 1000, 10},
                                 {"leaf", INSTR_ROLE_NESTED, 50000000, 40}};
    assert_self_times(steps, (double[]){0, 10, 90}, G_N_ELEMENTS(steps));
}
END_TEST

START_TEST(a_long_stand_in_is_not_charged_with_the_calls_that_it_has_not_timed)
{
    const struct step steps[] = {{"main", INSTR_ROLE_EXACT, 1, 100},
                                 {"sort", INSTR_ROLE_STAND_IN, 1000, 150},
                                 {"compare", INSTR_ROLE_STAND_IN, 1000000, 95}};
    assert_self_times(steps, (double[]){0, 5, 95}, G_N_ELEMENTS(steps));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_caller_keeps_what_its_own_callees_leave);
    tcase_add_test(tests, a_nanosecond_in_each_deeper_call_makes_no_hot_spot_of_their_anchor);
    tcase_add_test(tests, a_long_stand_in_is_not_charged_with_the_calls_that_it_has_not_timed);
}
