/* Figures that are known in the field, from source to report. Bytes per iteration count the read that a store causes.
 */
#include "tests/support/analysed.h"
#include "tests/support/test.h"

#include <math.h>

static const char plain[] = "cores: 1\n"
                            "compute: {fp64: 40 GFLOP/s, fp32: 80 GFLOP/s}\n"
                            "memory:\n"
                            "  - {name: L1, size: 32 KiB, line: 64 B, bandwidth: 200 GB/s}\n"
                            "  - {name: L2, size: 1 MiB, line: 64 B, bandwidth: 100 GB/s}\n"
                            "  - {name: DRAM, bandwidth: 20 GB/s}\n";

static const Cost *example(Arena *arena, const char *path, const char *function, const char *set, const char *target) {
    TestSource source = {.path = path, .function = function, .set = set};
    return &test_analysed(arena, source, target, (AnalysisOptions){0})->cost;
}

TEST(streams_move_their_known_bytes_per_iteration) {
    static const struct {
        const char *statement;
        double bytes;
    } streams[] = {{"a[i] = b[i]", 24},
                   {"a[i] = b[i] + s * c[i]", 32},
                   {"a[i] = b[i] + c[i] * d[i]", 40},
                   {"a[i] += s * b[i]", 24},
                   {"s += a[i] * b[i]", 16}};
    Arena arena = {0};
    for (size_t k = 0; k < COUNT_OF(streams); k++) {
        const char *source = arena_printf(&arena,
                                          "double f(int n, double s, double *a, double *b, double *c, double *d) {\n"
                                          "  for (int i = 0; i < n; i++) %s;\n  return s;\n}\n",
                                          streams[k].statement);
        const Cost *cost =
            &test_analysed(&arena, (TestSource){source, .set = "n=1e7"}, plain, (AnalysisOptions){0})->cost;
        assert_near(test_level_bytes(cost, "DRAM"), streams[k].bytes * 1e7, 0.001);
        assert_near(cost->roof.seconds, streams[k].bytes * 1e7 / 20e9, 0.001);
        assert_int_equal(cost->roof.bound, BOUND_MEMORY);
        assert_string_equal(cost_limit_name(cost), "DRAM");
    }
    arena_release(&arena);
}

/* Three rows of 4000 doubles fit the L2 and not the L1. */
TEST(five_point_stencil_moves_24_bytes_while_three_rows_fit_and_otherwise_40) {
    Arena arena = {0};
    const Cost *cost = example(&arena, "examples/stencil.c", "five_point", "rows=4000,cols=4000", plain);
    assert_near(test_level_bytes(cost, "DRAM"), 24.0 * 3998 * 3998, 0.01);
    assert_near(test_level_bytes(cost, "L2"), 40.0 * 3998 * 3998, 0.01);
    arena_release(&arena);
}

TEST(seven_point_stencil_moves_24_40_or_56_bytes) {
    Arena arena = {0};
    const Cost *planes_fit = example(&arena, "examples/stencil.c", "seven_point", "n=160", plain);
    assert_near(test_level_bytes(planes_fit, "DRAM"), 24 * pow(158, 3), 0.03);
    const Cost *rows_fit = example(&arena, "examples/stencil.c", "seven_point", "n=1200", plain);
    assert_near(test_level_bytes(rows_fit, "DRAM"), 40 * pow(1198, 3), 0.01);
    assert_near(test_level_bytes(rows_fit, "L2"), 56 * pow(1198, 3), 0.01);
    arena_release(&arena);
}

/* Williams, Waterman and Patterson 2009. At best an entry costs 12 bytes and a row 28 more; at worst 64 more each. */
TEST(sparse_product_stays_under_a_sixth_of_a_flop_per_byte) {
    Arena arena = {0};
    const char *source = "void f(int rows, const int *start, const int *column, const double *value, const double *x,\n"
                         "       double *y) {\n"
                         "  for (int i = 0; i < rows; i++) {\n"
                         "    double sum = 0;\n"
                         "    // rafter: trips=27\n"
                         "    for (int at = start[i]; at < start[i + 1]; at++) sum += value[at] * x[column[at]];\n"
                         "    y[i] = sum;\n"
                         "  }\n}\n";
    const Cost *cost =
        &test_analysed(&arena, (TestSource){source, .set = "rows=1e7"}, plain, (AnalysisOptions){0})->cost;
    assert_near(cost->traffic.intensity_range[0], 54.0 / (27 * 76 + 20), 0.03);
    assert_near(cost->traffic.intensity_range[1], 54.0 / (27 * 12 + 28), 0.03);
    assert_true(cost->traffic.intensity_range[1] < 1.0 / 6);
    assert_int_equal(cost->certainty, CERTAINTY_ASSUMED);
    arena_release(&arena);
}

TEST(matrix_vector_product_does_half_a_flop_per_byte) {
    Arena arena = {0};
    assert_near(example(&arena, "examples/dense.c", "matvec", "n=8192", plain)->traffic.intensity, 0.5, 0.002);
    arena_release(&arena);
}

static const Cost *product(Arena *arena, const char *type, const char *set, const char *target) {
    const char *source =
        arena_printf(arena,
                     "typedef %s T;\n"
                     "void f(long m, long n, long k, const T *a, const T *b, T *c) {\n"
                     "  for (long i = 0; i < m; i++)\n"
                     "    for (long j = 0; j < n; j++)\n"
                     "      for (long l = 0; l < k; l++) c[i * n + j] += a[i * k + l] * b[l * n + j];\n"
                     "}\n",
                     type);
    return &test_analysed(arena, (TestSource){source, .set = set}, target, (AnalysisOptions){.nominal_roofs = true})
                ->cost;
}

TEST(matrix_product_reaches_a_sixth_of_n_at_best) {
    Arena arena = {0};
    const Cost *cost = product(&arena, "float", "m=4096,n=4096,k=4096", plain);
    assert_near(cost->work.flops, 2 * pow(4096, 3), 0);
    assert_near(cost->traffic.footprint_bytes, 12 * pow(4096, 2), 0);
    assert_near(cost->traffic.best_intensity, 4096 / 6.0, 1e-9);
    /* Hong and Kung, for a fast memory of 2^18 words. */
    assert_true(test_level_bytes(cost, "DRAM") >= 4 * 2 * pow(4096, 3) / 512);
    arena_release(&arena);
}

/* NVIDIA's guide to matrix products: the first is limited by memory on a V100, and the second by arithmetic. */
TEST(half_precision_products_fall_on_either_side_of_a_v100s_ridge) {
    Arena arena = {0};
    const Cost *narrow = product(&arena, "_Float16", "m=8192,n=128,k=8192", "v100-sxm");
    const Cost *square = product(&arena, "_Float16", "m=8192,n=8192,k=8192", "v100-sxm");
    assert_near(narrow->traffic.best_intensity, 124.1, 0.001);
    assert_near(square->traffic.best_intensity, 2730, 0.001);
    assert_near(square->roof.ridge, 139, 0.005);
    assert_string_equal(cost_unit_name(square), "matrix");
    assert_int_equal(narrow->roof.bound, BOUND_MEMORY);
    assert_int_equal(square->roof.bound, BOUND_COMPUTE);
    assert_near(product(&arena, "__bf16", "m=8192,n=8192,k=8192", "h100-sxm")->roof.ridge, 295, 0.005);
    arena_release(&arena);
}

/* Dao et al. 2022: plain attention moves n^2 words whatever the fast memory; blocked, n^2 d / block. */
TEST(blocked_attention_moves_less_as_its_blocks_grow) {
    Arena arena = {0};
    double n = 8192, d = 64;
    const Cost *whole = example(&arena, "examples/ml.c", "attention", "n=8192,d=64", plain);
    assert_true(test_level_bytes(whole, "DRAM") > 4 * 4 * n * n);
    for (int block = 128; block <= 512; block *= 2) {
        const Cost *blocked = example(&arena, "examples/ml.c", "attention_blocked",
                                      arena_printf(&arena, "n=8192,d=64,block=%d", block), plain);
        assert_near(test_level_bytes(blocked, "DRAM"), 4 * (2 * n * n * d / block + 3 * n * d), 0.02);
    }
    arena_release(&arena);
}

TEST(opteron_has_the_ridge_of_the_roofline_paper) {
    Arena arena = {0};
    TestSource source = {.path = "examples/stream.c", .function = "triad", .set = "n=1e7"};
    const Cost *cost = &test_analysed(&arena, source, "opteron-2214", (AnalysisOptions){.threads = THREADS_ALL})->cost;
    assert_near(cost->roof.ridge, 17.6 / 15, 1e-6);
    assert_near(cost->roof.attainable_flops, 15e9 * 2 / 32, 0.005);
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_move_their_known_bytes_per_iteration),
        cmocka_unit_test(five_point_stencil_moves_24_bytes_while_three_rows_fit_and_otherwise_40),
        cmocka_unit_test(seven_point_stencil_moves_24_40_or_56_bytes),
        cmocka_unit_test(sparse_product_stays_under_a_sixth_of_a_flop_per_byte),
        cmocka_unit_test(matrix_vector_product_does_half_a_flop_per_byte),
        cmocka_unit_test(matrix_product_reaches_a_sixth_of_n_at_best),
        cmocka_unit_test(half_precision_products_fall_on_either_side_of_a_v100s_ridge),
        cmocka_unit_test(blocked_attention_moves_less_as_its_blocks_grow),
        cmocka_unit_test(opteron_has_the_ridge_of_the_roofline_paper),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
