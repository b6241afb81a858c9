/* The bound and the ceilings under it, on a core with round figures: 1 GHz, one instruction of each kind a cycle on
 * each of two pipes, four doubles to a vector, and memory so fast that it never matters unless a test slows it down. */
#include "tests/support/analysed.h"
#include "tests/support/test.h"

#include <math.h>

#define CORE                                                                                                           \
    "cores: 1\nclock: 1 GHz\n"                                                                                         \
    "compute: {fp64: 16 GFLOP/s, fp32: 32 GFLOP/s, scalar: {fp64: 4 GFLOP/s, fp32: 4 GFLOP/s}}\n"                      \
    "core:\n  simd: 256 bit\n  issue_width: 64\n  loads: {scalar: 16, vector: 16}\n"                                   \
    "  stores: {scalar: 16, vector: 16}\n  forward: 5\n"                                                               \
    "  latency: {fp64: {add: 3, mul: 4, fma: 5, div: 20}}\n"                                                           \
    "  cycles: {scalar: {fp64: {div: 8, exp: 30}}, vector: {fp64: {div: 8}}}\n"

static const char fast[] = CORE "memory: [{name: RAM, bandwidth: 10 TB/s}]\n";
static const char slow[] = CORE "memory: [{name: RAM, bandwidth: 8 GB/s}]\n";

/* `body` runs with n = 1000000 and m = 1000. */
static const Cost *cost_on(Arena *arena, const char *target, const char *body, const char *flags) {
    const char *source = arena_printf(arena,
                                      "#include <math.h>\nenum { n = 1000000, m = 1000 };\n"
                                      "double f(double s, double *restrict a, double *restrict b, int *at) {\n"
                                      "  double t = 0;\n%s\n  return t;\n}\n",
                                      body);
    return &test_analysed(arena, (TestSource){source, .flags = flags}, target, (AnalysisOptions){0})->cost;
}

static void assert_cycles(const char *body, const char *flags, double cycles, const char *held_by) {
    Arena arena = {0};
    const Cost *cost = cost_on(&arena, fast, body, flags);
    assert_near(cost->expected.cycles, cycles * 1e6, 0.07);
    assert_string_equal(cost_held_by_name(cost), held_by);
    assert_true(cost->expected.seconds >= cost->roof.seconds);
    arena_release(&arena);
}

#define EACH "for (int i = 4; i < n + 4; i++) "

TEST(multiply_adds_in_vectors_reach_the_roof) { assert_cycles(EACH "a[i] += s * b[i];", NULL, 1 / 8.0, "compute"); }

TEST(adds_alone_reach_half_of_it) { assert_cycles(EACH "a[i] = a[i] + b[i] + s;", NULL, 2 / 8.0, "no-fma"); }

TEST(a_reduction_waits_for_each_add) { assert_cycles(EACH "t += a[i];", NULL, 3, "latency"); }

/* 200 multiply-adds of 5 cycles, of which 200 / (200 + 100) is exposed; the pipes alone would take 100 cycles. */
TEST(a_long_body_waits_for_its_own_operations) {
    assert_cycles("#define TEN(x) x x x x x x x x x x\n" EACH "{ double y = b[i], u[2]; TEN(TEN(y = y * s + 1;))"
                  " for (int k = 0; k < 2; k++) u[k] = y; y = u[1]; TEN(TEN(y = y * s + 2;)) a[at[i]] = y; }",
                  NULL, hypot(1000 * 2 / 3.0, 100), "latency");
}

/* A multiply-add and a comparison for each element. */
TEST(a_check_that_would_end_the_program_stops_simd) {
    assert_cycles(EACH "{ a[i] += s * b[i]; if (b[i] < 0) __builtin_abort(); }", NULL, 2 / 2.0, "no-simd");
    assert_cycles(EACH "{ a[i] += s * b[i]; if (s < 0) __builtin_abort(); }", NULL, 1 / 8.0, "compute");
}

TEST(a_gather_instruction_takes_its_time) {
    Arena arena = {0};
    const char *target = CORE "  gather: 3\nmemory: [{name: RAM, bandwidth: 10 TB/s}]\n";
    const Cost *cost = cost_on(&arena, target, EACH "a[i] += s * b[at[i]];", NULL);
    assert_near(cost->expected.cycles, (3 + 1 / 8.0) * 1e6, 0.07);
    assert_string_equal(cost_held_by_name(cost), "load-store");
    arena_release(&arena);
}

/* Two loops share 10 or 4 streams. A row is 8 lines, of which about half wait 100 ns each, 13 at a time. */
TEST(streams_that_take_turns_start_anew) {
    Arena arena = {0};
    const char *target = CORE "memory: [{name: L1, kind: cache, size: 32 KiB, line: 64 B, bandwidth: 10 TB/s},\n"
                              "  {name: RAM, bandwidth: 10 TB/s, latency: 100 ns}]\n";
    const char *body = "for (int r = 0; r < n; r += 64) {\n#define B(k) b[k * 1001000 + r + i]\n"
                       "for (int i = 0; i < 64; i++) a[i] = B(0) + B(1) %s;"
                       "for (int i = 0; i < 64; i++) a[i] += B(5) %s; }";
    const Cost *many =
        cost_on(&arena, target, arena_printf(&arena, body, "+ B(2) + B(3) + B(4)", "+ B(6) + B(7) + B(8)"), NULL);
    assert_near(many->expected.seconds, 9 * 1e6 / 8 * 0.5 * 100e-9 / 13, 0.1);
    assert_string_not_equal(cost_held_by_name(cost_on(&arena, target, arena_printf(&arena, body, "", ""), NULL)),
                            "strided");
    arena_release(&arena);
}

/* Each of the m runs of the inner loop pays the extra 1000 cycles once. */
TEST(a_targets_own_figure_replaces_the_default) {
    Arena arena = {0};
    const char *body = "for (int j = 0; j < m; j++) for (int i = 0; i < m; i++) a[j * m + i] += s * b[i];";
    const char *format = CORE "  loop_entry: {vector: %d}\nmemory: [{name: RAM, bandwidth: 10 TB/s}]\n";
    double quick = cost_on(&arena, arena_printf(&arena, format, 1), body, NULL)->expected.cycles;
    const Cost *slowed = cost_on(&arena, arena_printf(&arena, format, 1001), body, NULL);
    assert_near(slowed->expected.cycles - quick, 1000 * 1000, 1e-6);
    assert_string_equal(cost_held_by_name(slowed), "short-loop");
    arena_release(&arena);
}

TEST(a_reduction_that_may_be_reordered_runs_in_vectors) {
    Arena arena = {0};
    assert_true(cost_on(&arena, fast, EACH "t += a[i];", "-ffast-math")->expected.cycles < 0.5e6);
    assert_true(
        cost_on(&arena, fast, "#pragma omp simd reduction(+:t)\n" EACH "t += a[i];", "-fopenmp")->expected.cycles <
        0.5e6);
    arena_release(&arena);
}

TEST(permission_to_reorder_does_not_break_a_recurrence) {
    assert_cycles(EACH "t = 0.5 * t + a[i];", "-ffast-math", 5, "latency");
    assert_cycles(EACH "a[i] = t += b[i];", "-ffast-math", 3, "latency");
}

TEST(only_the_operations_on_the_chain_count) {
    assert_cycles(EACH "a[i] = (b[i] + s + a[i - 1]) / s;", NULL, 3 + 20, "latency");
    assert_cycles(EACH "a[i] = (a[i - 1] + b[i] + s) / s;", NULL, 3 + 3 + 20, "latency");
}

TEST(a_longer_distance_shares_the_chain_among_iterations) {
    assert_cycles(EACH "a[i] = a[i - 2] + s;", NULL, (3 + 5) / 2.0, "latency");
}

TEST(reading_ahead_is_no_dependence) { assert_cycles(EACH "a[i] += s * a[i + 1];", NULL, 1 / 8.0, "compute"); }

TEST(a_chain_is_followed_through_memory_between_statements) {
    assert_cycles(EACH "{ b[i] = a[i - 1] + s; a[i] = b[i] * s; }", NULL, 3 + 4, "latency");
}

TEST(gauss_seidel_waits_and_jacobi_does_not) {
    const char *rows = "for (int y = 1; y <= m; y++) for (int x = 1; x <= m; x++)"
                       " %s[y * 1002 + x] = (a[(y - 1) * 1002 + x] + a[(y + 1) * 1002 + x] + a[y * 1002 + x - 1]) * s;";
    Arena arena = {0};
    assert_cycles(arena_printf(&arena, rows, "a"), NULL, 3 + 4, "latency");
    assert_cycles(arena_printf(&arena, rows, "b"), NULL, 3 / 8.0, "no-fma");
    arena_release(&arena);
}

TEST(a_dependence_between_rows_leaves_the_inner_loop_free) {
    assert_cycles("for (int y = 1; y <= m / 10; y++) for (int x = 0; x < 10 * m; x++)"
                  " a[y * 10 * m + x] += s * a[(y - 1) * 10 * m + x];",
                  NULL, 1 / 8.0, "compute");
}

TEST(a_sum_over_several_loops_is_one_chain_told_of_by_the_iteration) {
    const char *sum = "for (int i = 0; i < n / 20; i++) for (int k = 0; k < 20; k++) t += a[20 * i + k];";
    assert_cycles(sum, NULL, 3, "latency");
    Arena arena = {0};
    assert_contains(cost_on(&arena, fast, sum, NULL)->expected.ceilings.items[0].reason, "waits 3 cycles for `t`");
    arena_release(&arena);
}

TEST(divides_take_their_cycles) { assert_cycles(EACH "a[i] = s / b[i];", NULL, 8 / 4.0, "divide"); }

TEST(a_library_function_is_called_for_each_element) { assert_cycles(EACH "a[i] = exp(b[i]);", NULL, 30, "special"); }

TEST(a_scatter_gets_no_simd) { assert_cycles(EACH "a[at[i]] += s * b[i];", NULL, 0.5, "no-simd"); }

TEST(awkward_subscripts_get_no_simd) {
    assert_cycles(EACH "a[i] += s * b[i / 2];", NULL, 0.5, "no-simd");
    assert_cycles(EACH "a[i] += s * a[3 * i];", NULL, 0.5, "no-simd");
    assert_cycles(EACH "a[i] += s * a[1000];", NULL, 0.5, "no-simd");
    assert_cycles(EACH "a[i] += s * a[0];", NULL, 1 / 8.0, "compute");
}

TEST(invariant_work_counts_but_takes_no_time) {
    Arena arena = {0};
    const Cost *cost = cost_on(&arena, fast, EACH "a[i] += exp(s) / s * b[i];", NULL);
    assert_near(cost->work.flops, 4e6, 0);
    assert_near(cost->expected.cycles, 1e6 / 8, 0.01);
    assert_true(cost->roof.attainable_flops <= cost->roof.peak);
    arena_release(&arena);
}

TEST(short_inner_loops_pay_to_start_unless_they_are_unrolled) {
    Arena arena = {0};
    const char *source =
        "void f(int w, double s, double *restrict a, double *restrict b) {\n"
        "  for (int i = 0; i < 100000; i++) for (int j = 0; j < %s; j++) a[4 * i + j] += s * b[4 * i + j];\n}";
    TestSource variable = {arena_printf(&arena, source, "w"), .set = "w=4"},
               fixed = {.source = arena_printf(&arena, source, "4")};
    assert_string_equal(cost_held_by_name(&test_analysed(&arena, variable, fast, (AnalysisOptions){0})->cost),
                        "short-loop");
    assert_near(test_analysed(&arena, fixed, fast, (AnalysisOptions){0})->cost.expected.cycles, 4e5 / 8, 0.01);
    arena_release(&arena);
}

/* Eight sums side by side fill two vectors, and each waits five cycles for its multiply-add. */
TEST(partial_sums_in_a_local_array_run_in_vector_registers) {
    const char *sums =
        "double sum[8] = {0};\n" EACH "for (int k = 0; k < 8; k++) sum[k] += s * a[8 * i + k];\nt = sum[3];";
    assert_cycles(sums, NULL, 5, "latency");
    Arena arena = {0};
    assert_near(cost_on(&arena, slow, sums, NULL)->roof.seconds, 64e6 / 8e9, 0.001);
    arena_release(&arena);
}

TEST(buffers_that_swap_carry_nothing_along_a_row) {
    assert_cycles("for (int step = 0; step < 10; step++) {\n"
                  "  for (int i = 1; i <= n / 10; i++) b[i] = a[i - 1] + s * a[i];\n"
                  "  double *old = a; a = b; b = old;\n}",
                  NULL, 1 / 8.0, "compute");
}

TEST(scalars_that_only_trade_places_end_the_search_for_chains) {
    assert_cycles(EACH
                  "{ double u = s, v = a[i]; for (int k = 0; k < 3; k++) { double w = u; u = v; v = w; } t += u; }",
                  NULL, 3, "latency");
}

/* A copy moves 16 MB in 2 ms. A polynomial of degree 32 moves as much, and takes 4 ms for its 64 MFLOP. */
TEST(phases_add_up) {
    Arena arena = {0};
    const Cost *cost = cost_on(&arena, slow,
                               EACH "a[i] = b[i];\n" EACH "{ double p = 1, x = b[i];"
                                    " for (int k = 0; k < 32; k++) p = p * x + s; a[i] = p; }",
                               NULL);
    assert_near(cost->roof.seconds, 2e-3 + 4e-3, 1e-6);
    assert_near(cost->roof.compute_seconds, 4e-3, 1e-6);
    assert_int_equal(cost->roof.bound, BOUND_COMPUTE);
    arena_release(&arena);
}

TEST(a_loop_with_no_flops_gets_a_verdict) {
    Arena arena = {0};
    const Cost *cost = cost_on(&arena, slow, EACH "a[i] = b[i];", NULL);
    assert_near(cost->expected.seconds, 2e-3, 1e-6);
    assert_int_equal(cost->roof.bound, BOUND_MEMORY);
    assert_null(cost_unit_name(cost));
    arena_release(&arena);
}

TEST(a_missing_precision_is_unsupported_and_timed_as_the_next_wider) {
    Arena arena = {0};
    TestSource half = {.source = "void f(_Float16 *a) { for (int i = 0; i < 1000000; i++) a[i] += a[i] * a[i]; }"};
    const Cost *cost = &test_analysed(&arena, half, fast, (AnalysisOptions){0})->cost;
    assert_string_equal(cost_unsupported_name(cost), "fp16");
    assert_near(cost->roof.seconds, 2e6 / 32e9, 1e-6);
    assert_int_equal(cost->certainty, CERTAINTY_DERIVED);
    cost = cost_on(&arena, "tpu-v4", EACH "a[i] += s * b[i];", NULL);
    assert_contains(test_notes(&arena, cost), "fp64 is unsupported on tpu-v4");
    assert_true(isnan(cost->roof.seconds) && isnan(cost->expected.seconds));
    assert_int_equal(cost->roof.bound, BOUND_NONE);
    arena_release(&arena);
}

TEST(a_slower_clock_takes_longer_for_the_same_cycles) {
    Arena arena = {0};
    TestSource fir = {.path = "examples/signal.c", .function = "fir", .set = "n=4000,taps=32"};
    const Cost *full = &test_analysed(&arena, fir, "stm32f407", (AnalysisOptions){0})->cost;
    const Cost *half = &test_analysed(&arena, fir, "stm32f407", (AnalysisOptions){.clock_hz = 84e6})->cost;
    assert_near(half->expected.seconds, 2 * full->expected.seconds, 1e-9);
    assert_near(half->expected.cycles, full->expected.cycles, 1e-9);
    /* Two loads, a multiply-add of three cycles and the loop's two instructions, one after another. */
    assert_near(full->expected.cycles, 7 * 32 * 3969, 0.05);
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(multiply_adds_in_vectors_reach_the_roof),
        cmocka_unit_test(adds_alone_reach_half_of_it),
        cmocka_unit_test(a_long_body_waits_for_its_own_operations),
        cmocka_unit_test(a_check_that_would_end_the_program_stops_simd),
        cmocka_unit_test(a_gather_instruction_takes_its_time),
        cmocka_unit_test(streams_that_take_turns_start_anew),
        cmocka_unit_test(a_targets_own_figure_replaces_the_default),
        cmocka_unit_test(a_reduction_waits_for_each_add),
        cmocka_unit_test(a_reduction_that_may_be_reordered_runs_in_vectors),
        cmocka_unit_test(permission_to_reorder_does_not_break_a_recurrence),
        cmocka_unit_test(only_the_operations_on_the_chain_count),
        cmocka_unit_test(a_longer_distance_shares_the_chain_among_iterations),
        cmocka_unit_test(reading_ahead_is_no_dependence),
        cmocka_unit_test(a_chain_is_followed_through_memory_between_statements),
        cmocka_unit_test(gauss_seidel_waits_and_jacobi_does_not),
        cmocka_unit_test(a_dependence_between_rows_leaves_the_inner_loop_free),
        cmocka_unit_test(a_sum_over_several_loops_is_one_chain_told_of_by_the_iteration),
        cmocka_unit_test(divides_take_their_cycles),
        cmocka_unit_test(a_library_function_is_called_for_each_element),
        cmocka_unit_test(a_scatter_gets_no_simd),
        cmocka_unit_test(awkward_subscripts_get_no_simd),
        cmocka_unit_test(invariant_work_counts_but_takes_no_time),
        cmocka_unit_test(short_inner_loops_pay_to_start_unless_they_are_unrolled),
        cmocka_unit_test(partial_sums_in_a_local_array_run_in_vector_registers),
        cmocka_unit_test(buffers_that_swap_carry_nothing_along_a_row),
        cmocka_unit_test(scalars_that_only_trade_places_end_the_search_for_chains),
        cmocka_unit_test(phases_add_up),
        cmocka_unit_test(a_loop_with_no_flops_gets_a_verdict),
        cmocka_unit_test(a_missing_precision_is_unsupported_and_timed_as_the_next_wider),
        cmocka_unit_test(a_slower_clock_takes_longer_for_the_same_cycles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
