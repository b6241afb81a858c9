/* When the probe trusts a figure. */
#include "hwdb/probe/timings.h"
#include "tests/support/test.h"

static bool agree_when(const ProbeTiming *items, size_t count, double least_issued) {
    Arena arena = {0};
    Timings timings = {0};
    for (size_t k = 0; k < count; k++)
        timings_add(&arena, &timings, items[k]);
    bool agrees = timings_agree(&timings, least_issued);
    arena_release(&arena);
    return agrees;
}

static bool agree(const double *rates, size_t count) {
    ProbeTiming items[8];
    for (size_t k = 0; k < count; k++)
        items[k] = (ProbeTiming){.rate = rates[k]};
    return agree_when(items, count, 0);
}

TEST(the_best_timing_must_be_met_again_and_be_typical) {
    assert_true(agree((const double[]){99, 60, 100, 98, 97}, 5));
    assert_false(agree((const double[]){100, 100}, 2));
    assert_false(agree((const double[]){69, 92, 64, 66, 68}, 5));
    assert_false(agree((const double[]){100, 99, 98, 60, 61, 62, 63}, 7));
}

TEST(timings_that_agree_only_while_the_core_is_shared_do_not_settle) {
    assert_false(agree_when((const ProbeTiming[]){{70, 6}, {70, 6}, {69, 6}, {70, 6}, {71, 6}}, 5, 7.5));
}

TEST(disturbed_timings_do_not_count_against_the_others) {
    const ProbeTiming items[] = {{60, 6}, {100, 8}, {61, 6}, {99, 8}, {62, 6}, {98, 8}, {63, 6}};
    assert_true(agree_when(items, COUNT_OF(items), 7.5));
}

TEST(one_miscounted_cycle_does_not_make_all_other_timings_disturbed) {
    IssueRecord record = {0};
    const double issued[] = {6, 8, 20, 8, 6, 8, 8};
    for (size_t k = 0; k < COUNT_OF(issued); k++)
        issue_record_add(&record, issued[k]);
    assert_true(issue_record_least(&record) > 6 && issue_record_least(&record) < 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_timing_must_be_met_again_and_be_typical),
        cmocka_unit_test(timings_that_agree_only_while_the_core_is_shared_do_not_settle),
        cmocka_unit_test(disturbed_timings_do_not_count_against_the_others),
        cmocka_unit_test(one_miscounted_cycle_does_not_make_all_other_timings_disturbed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
