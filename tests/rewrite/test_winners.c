/* A time that leaves something out wins no comparison. */
#include "tests/support/run.h"

SCRATCH_TEST(an_incomplete_variant_comes_last) {
    scratch_write(scratch, "two.c",
                  "void elsewhere(double *);\n"
                  "void hidden(int n, double *a) { for (int i = 0; i < n; i++) elsewhere(a); }\n"
                  "void shown(int n, double *a) { for (int i = 0; i < n; i++) a[i] *= 2; }\n");
    Run run = RAFTER(scratch, "compare", "two.c", "--function", "hidden", "--function", "shown", "--set", "n=1e6",
                     "--target", "toy.yaml", "--format", "json");
    assert_status(run, 0);
    assert_string_equal(run_string(&run, "variants.0.name"), "shown");
    assert_true(json_is_true(json_at(run.json, "variants.0.winner")));
    assert_true(json_is_false(json_at(run.json, "variants.1.winner")));
    assert_contains(run_string(&run, "conclusions.-1"), "is incomplete");
}

/* 1e11 doubles take 800 GB, and the GPU has 80. */
SCRATCH_TEST(data_that_does_not_fit_comes_last) {
    scratch_write(scratch, "one.c", "void f(long n, double *a) { for (long i = 0; i < n; i++) a[i] *= 2; }\n");
    Run run = RAFTER(scratch, "compare", "one.c", "--set", "n=1e11", "--target", "h100-sxm", "--target", "toy.yaml",
                     "--format", "json");
    assert_status(run, 0);
    assert_string_equal(run_string(&run, "variants.0.target"), "toy");
    assert_true(run_number(&run, "variants.0.expected_seconds") > run_number(&run, "variants.1.expected_seconds"));
    assert_true(json_is_false(json_at(run.json, "variants.1.winner")));
    assert_contains(run_string(&run, "conclusions.-1"), "does not fit");
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_unit_test(an_incomplete_variant_comes_last),
                                       scratch_unit_test(data_that_does_not_fit_comes_last)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
