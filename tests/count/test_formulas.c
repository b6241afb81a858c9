/* Formulas and regimes, as the command prints them. The expected ones are worked out from the loops. */
#include "models/base/text.h"
#include "tests/support/run.h"

#include <string.h>

/* The formula, after a `~` if it is leading-order. */
static const char *formula(Scratch *scratch, json_t *cost, const char *key) {
    size_t index;
    json_t *item;
    const char *sign = "", *text = json_string_value(json_object_get(json_at(cost, "formulas"), key));
    json_array_foreach (json_at(cost, "leading_order"), index, item)
        sign = text_equal(json_string_value(item), key) ? "~" : sign;
    return arena_printf(&scratch->arena, "%s%s", sign, text ? text : "none");
}

SCRATCH_TEST(the_samples_have_their_textbook_formulas) {
    static const char *const cases[][5] = {
        {"dense.c", "matmul_ijk", "2*n^3", "~24*n^2", "~n/12"},
        {"dense.c", "matmul_tiled", "2*n^3", "~24*n^2", "~n/12"},
        {"dense.c", "factor_in_place", "n^3/3 + n^2/2 + n/6", "~4*n^2", "~n/12"},
        {"stencil.c", "seven_point", "8*(n - 2)^3", "~16*n^3", "~1/2"},
        {"stencil.c", "diffuse_swapping", "7*steps*(n - 2)^2", "~8*n^2", "~7*steps/8"},
        {"stencil.c", "red_black", "~5*n^2", "~16*n^2", "~5/16"},
        {"signal.c", "gravity", "13*n^2 - 13*n", "~40*n", "~13*n/40"},
        {"signal.c", "butterflies", "~n*log2(n)", "~4*n", "~log2(n)/4"},
        {"habits.c", "axpy_unrolled", "2*n", "~8*n", "~1/4"},
        {"habits.c", "axpy_intrinsics", "16*floor(n/8)", "~8*n", "~1/4"},
    };
    static const char *const keys[] = {"flops", "footprint_bytes", "best_intensity"};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        Run run = RAFTER(scratch, arena_printf(&scratch->arena, "examples/%s", cases[c][0]), "--function", cases[c][1],
                         "--target", "toy.yaml", "--format", "json");
        for (size_t k = 0; k < COUNT_OF(keys); k++)
            assert_string_equal(formula(scratch, json_at(run.json, "functions.0"), keys[k]), cases[c][2 + k]);
    }
}

SCRATCH_TEST(a_loop_has_the_work_of_all_its_runs_and_the_footprint_of_one) {
    Run run = RAFTER(scratch, "examples/dense.c", "--function", "matmul_ikj", "--set", "n=50", "--target", "toy.yaml",
                     "--format", "json");
    json_t *inner = json_at(run.json, "functions.0.loops.0.loops.0.loops.0");
    assert_string_equal(formula(scratch, inner, "flops"), "2*n^3");
    assert_string_equal(formula(scratch, inner, "footprint_bytes"), "~16*n");
    assert_string_equal(formula(scratch, inner, "best_intensity"), "~1/8");
}

SCRATCH_TEST(a_declared_row_length_or_a_row_pointer_stays_out_of_the_footprint) {
    scratch_write(scratch, "k.c",
                  "void f(int m, int n, double a[][800], double **b) {\n"
                  "  for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) a[i][j] += b[i][j]; }");
    Run run = RAFTER(scratch, "k.c", "--set", "m=700,n=800", "--target", "toy.yaml", "--format", "json");
    assert_string_equal(formula(scratch, json_at(run.json, "functions.0"), "footprint_bytes"), "~16*m*n");
}

/* At n = 64 the tiles happen to be whole, and n alone would pass for the count. */
SCRATCH_TEST(a_formula_that_holds_only_at_the_given_size_is_not_called_exact) {
    scratch_write(
        scratch, "k.c",
        "void f(int n, float *a) { for (int b = 0; b < n; b += 16) for (int i = b; i < b + 16; i++) a[i] *= 2; }");
    Run run = RAFTER(scratch, "k.c", "--set", "n=64", "--target", "toy.yaml", "--format", "json");
    assert_string_equal(formula(scratch, json_at(run.json, "functions.0"), "flops"), "16*ceil(n/16)");
}

SCRATCH_TEST(the_best_schedule_leaves_the_formulas_alone) {
    Run run = RAFTER(scratch, "examples/dense.c", "--function", "matmul_ijk", "--set", "n=1000", "--target", "a100-sxm",
                     "--format", "json");
    assert_string_equal(formula(scratch, json_at(run.json, "functions.0"), "flops"), "2*n^3");
}

static double regime_at(const Run *run, const char *first, const char *second) {
    size_t index;
    json_t *regime;
    json_array_foreach (json_at(run->json, "functions.0.regimes"), index, regime) {
        const char *message = json_string_value(json_at(regime, "message"));
        if (strstr(message, first) && strstr(message, second))
            return json_number_value(json_at(regime, "value"));
    }
    fail_msg("no regime has `%s` and `%s`", first, second);
    return 0;
}

/* Between two uses of a plane of `in` lie three of its planes and one of `out`: 32 n^2 bytes. */
SCRATCH_TEST(a_stencil_loses_its_planes_where_they_stop_fitting) {
    Run run = RAFTER(scratch, "examples/stencil.c", "--function", "seven_point", "--set", "n=300", "--target",
                     "toy.yaml", "--explain", "--format", "json");
    assert_near(regime_at(&run, "`in` across `z`", "fits in L2"), 181, 0.05);
}

/* Each fp32 weight gives batch/2 FLOP/byte, and the ridge is at 4. The other arrays add a little traffic. */
SCRATCH_TEST(a_layer_turns_compute_bound_at_the_ridge) {
    scratch_write(
        scratch, "flat.yaml",
        "schema: 1\nname: flat\ncores: 1\ncompute: {fp32: 80 GFLOP/s}\nmemory:\n"
        "  - {name: L1, size: 4 MiB, line: 64 B, bandwidth: 4000 GB/s}\n  - {name: DRAM, bandwidth: 20 GB/s}\n");
    Run run = RAFTER(scratch, "examples/ml.c", "--function", "linear", "--set", "batch=1,inputs=4000,outputs=4000",
                     "--target", "flat.yaml", "--explain", "--format", "json");
    assert_near(regime_at(&run, "compute-bound on flat from batch", "DRAM-bound below"), 9, 0);
}

SCRATCH_TEST(assumed_sizes_come_with_the_verdict_at_others) {
    Run run = RAFTER(scratch, "examples/stream.c", "--function", "repeat_axpy", "--target", "toy.yaml");
    assert_contains(run.out, "the verdict holds with more data");
    assert_contains(run.out, "is L2-bound");
}

/* Here the limits of arithmetic and of L1 nearly tie. */
SCRATCH_TEST(each_verdict_starts_from_the_one_before) {
    scratch_write(scratch, "k.c",
                  "void f(int n, double *x, double *y) {\n"
                  "    for (int i = 0; i < n; i++) y[i] = ((x[i] + 1) + (y[i] + 2)) + 3;\n}\n");
    Run run =
        RAFTER(scratch, "k.c", "--set", "n=1000", "--warm", "--target", "xeon-6148", "--explain", "--format", "json");
    const char *verdict = NULL;
    double from = 0;
    size_t index;
    json_t *regime;
    json_array_foreach (json_at(run.json, "functions.0.regimes"), index, regime) {
        const char *message = json_string_value(json_at(regime, "message"));
        if (!strstr(message, "-bound on "))
            continue;
        if (verdict)
            assert_contains(message, arena_printf(&scratch->arena, "; %s below", verdict));
        assert_true(json_number_value(json_at(regime, "value")) > from);
        from = json_number_value(json_at(regime, "value"));
        verdict = arena_strndup(&scratch->arena, message, strcspn(message, " "));
    }
    assert_string_equal(verdict, "DRAM-bound");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(the_samples_have_their_textbook_formulas),
        scratch_unit_test(a_loop_has_the_work_of_all_its_runs_and_the_footprint_of_one),
        scratch_unit_test(a_formula_that_holds_only_at_the_given_size_is_not_called_exact),
        scratch_unit_test(a_declared_row_length_or_a_row_pointer_stays_out_of_the_footprint),
        scratch_unit_test(the_best_schedule_leaves_the_formulas_alone),
        scratch_unit_test(a_stencil_loses_its_planes_where_they_stop_fitting),
        scratch_unit_test(a_layer_turns_compute_bound_at_the_ridge),
        scratch_unit_test(assumed_sizes_come_with_the_verdict_at_others),
        scratch_unit_test(each_verdict_starts_from_the_one_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
