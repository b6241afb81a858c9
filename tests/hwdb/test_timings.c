/* When the probe trusts a figure. */
#include "hwdb/probe/timings.h"
#include "tests/support/test.h"

static bool agree(const double *rates, size_t count) {
    Arena arena = {0};
    Timings timings = {0};
    for (size_t k = 0; k < count; k++)
        timings_add(&arena, &timings, rates[k]);
    bool agrees = timings_agree(&timings);
    arena_release(&arena);
    return agrees;
}

TEST(the_best_timing_must_be_met_again_and_be_typical) {
    assert_true(agree((const double[]){99, 60, 100, 98, 97}, 5));
    assert_false(agree((const double[]){100, 100}, 2));
    assert_false(agree((const double[]){69, 92, 64, 66, 68}, 5));
    assert_false(agree((const double[]){100, 99, 98, 60, 61, 62, 63}, 7));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_best_timing_must_be_met_again_and_be_typical)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
