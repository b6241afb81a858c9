/* A kernel costs the same in C and in Fortran. */
#include "tests/support/reported.h"

#include <math.h>

static json_t *functions_of(Scratch *scratch, const char *file) {
    Run run = RAFTER(scratch, file, "--target", "toy.yaml", "--format", "json");
    assert_status(run, 0);
    return json_at(run.json, "functions");
}

static bool differs(const char *name, const char *figure, double in_c, double in_fortran, double share) {
    bool is_off = fabs(in_fortran - in_c) > share * in_c;
    if (is_off)
        printf("%s: %s is %.0f in C and %.0f in Fortran\n", name, figure, in_c, in_fortran);
    return is_off;
}

SCRATCH_TEST(ten_kernels_have_the_same_flops_and_traffic) {
    json_t *in_c = functions_of(scratch, "tests/inputs/fortran/twins.c");
    json_t *in_fortran = functions_of(scratch, "tests/inputs/fortran/twins.f90");
    int faults = 0;
    assert_int_equal(json_array_size(in_c), 10);
    for (size_t k = 0; k < json_array_size(in_c); k++) {
        json_t *c = json_array_get(in_c, k);
        const char *name = json_string_value(json_at(c, "name"));
        json_t *fortran = reported_named(in_fortran, name);
        assert_non_null(fortran);
        assert_true(reported_is_derived(c) && reported_is_derived(fortran));
        faults += differs(name, "the work", reported_number(c, "flops"), reported_number(fortran, "flops"), 0);
        for (size_t level = 0; level < json_array_size(json_at(c, "levels")); level++) {
            json_t *one = json_array_get(json_at(c, "levels"), level);
            json_t *other = json_array_get(json_at(fortran, "levels"), level);
            faults += differs(name, json_string_value(json_at(one, "name")), reported_bytes(one), reported_bytes(other),
                              0.02);
        }
    }
    assert_int_equal(faults, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(ten_kernels_have_the_same_flops_and_traffic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
