/* Random programs count their own work when they are run, and whatever Rafter calls `derived` must agree with that
 * count. random_program.h and reported.h say how to choose other programs and another binary. */
#include "models/base/text.h"
#include "tests/support/random_program.h"
#include "tests/support/reported.h"

#include <math.h>

typedef struct {
    bool judges_assumed; /* as if it were derived */
    int programs, derived, wrong;
} Tally;

/* The programs run as written, in the stack slots that an optimising compiler gives their arrays. */
static json_t *run_programs(Scratch *scratch, Seeds seeds) {
    Text text = {.arena = &scratch->arena};
    text_printf(&text, "%sint main(void) {\n    printf(\"[\");\n",
                random_programs(text.arena, seeds, SPELLING_COUNTED));
    for (uint64_t k = 0; k < seeds.count; k++) {
        RandomProgram program = random_program(text.arena, seeds.first + k, SPELLING_COUNTED);
        text_printf(&text, "    counter_run(%s, %d, %d);\n", program.name, program.n, program.m);
    }
    text_printf(&text, "    printf(\"0]\");\n}\n");
    scratch_write(scratch, "counted.c", text_string(&text));
    Run run =
        scratch_shell(scratch,
                      "'%s' -w -O1 -Xclang -disable-llvm-passes -fopenmp -DCOUNT counted.c counter.o -lm -o counted && "
                      "OMP_NUM_THREADS=4 OMP_DYNAMIC=false OMP_WAIT_POLICY=passive ./counted",
                      RAFTER_TEST_CLANG);
    assert_status(run, 0);
    return run.json;
}

static void judge(Arena *arena, RandomProgram program, json_t *functions, json_t *counted, Tally *tally) {
    json_t *function = reported_named(functions, program.name);
    const char *fault = "it is missing from the report";
    tally->programs++;
    if (function && !reported_is_derived(function) && !tally->judges_assumed) {
        printf("not derived: %s: %s\n", program.name, json_string_value(json_at(function, "assumptions.0.message")));
        return;
    }
    if (function)
        fault = reported_difference(arena, function, counted, reported_number(function, "traffic_error"));
    else if (reported_number(counted, "footprint_bytes") <= 64 && reported_number(counted, "flops") == 0)
        return; /* no loop of it is reached */
    tally->derived++;
    tally->wrong += fault != NULL;
    if (fault)
        printf("WRONG: %s\n%s\n", fault, program.text);
}

static Tally judge_from(Scratch *scratch, Seeds rest, Tally tally) {
    Arena *arena = &scratch->arena;
    Run built = scratch_shell(scratch, "'%s' -O2 -fopenmp -c tests/inputs/generated/counter.c", RAFTER_TEST_CLANG);
    assert_status(built, 0);
    while (rest.count) {
        Seeds seeds = seeds_take(&rest);
        json_t *counts = run_programs(scratch, seeds);
        scratch_write(scratch, "programs.c", random_programs(arena, seeds, SPELLING_PLAIN));
        Run run = scratch_shell(scratch, "'%s' programs.c --format json " PROGRAM_FLAGS, reported_binary());
        assert_status(run, 0);
        for (size_t k = 0; k < seeds.count; k++)
            judge(arena, random_program(arena, seeds.first + k, SPELLING_PLAIN), json_at(run.json, "functions"),
                  json_array_get(counts, k), &tally);
        reported_forget(scratch);
        fflush(stdout);
    }
    return tally;
}

static Tally judge_all(Scratch *scratch, Seeds seeds) { return judge_from(scratch, seeds, (Tally){0}); }

SCRATCH_TEST(derived_programs_agree_with_their_own_count) {
    Tally tally = judge_all(scratch, seeds_of_test(100));
    printf("%d programs, %d derived, %d of those wrong\n", tally.programs, tally.derived, tally.wrong);
    assert_int_equal(tally.wrong, 0);
    assert_true(100 * tally.derived >= 85 * tally.programs);
}

/* Their reuse is within a few lines of what L1 holds. One has merged stores, two have a domain with holes, and two
 * have tiles within a line, at whose ends rows meet. In one, one access in a hundred misses. One has two strides
 * whose lines meet at every third row. The last two overflow in a few iterations only. */
SCRATCH_TEST(reuse_at_the_edge_of_a_cache_is_within_the_stated_error) {
    const uint64_t seeds[] = {207887, 305349, 411516, 404483, 504010, 530311, 616419, 1016603, 805024, 816342, 1217839};
    for (size_t k = 0; k < COUNT_OF(seeds); k++) {
        Tally tally = judge_from(scratch, (Seeds){seeds[k], 1}, (Tally){.judges_assumed = true});
        assert_int_equal(tally.derived, 1);
        assert_int_equal(tally.wrong, 0);
    }
}

/* Each thread has an array of its own, which the largest run of the region does not touch. */
SCRATCH_TEST(private_arrays_count_in_whichever_run_uses_them) {
    assert_int_equal(judge_all(scratch, (Seeds){306834, 1}).wrong, 0);
    scratch_write(scratch, "p.c",
                  "void f(double *a) { for (int t = 0; t < 2; t++) {\n#pragma omp parallel for num_threads(4)\n"
                  "for (int i = 0; i < 4; i++) { _Alignas(64) double own[64];\n"
                  "if (t == 0) for (int k = 0; k < 128; k++) a[128 * i + k] = 1;\n"
                  "else for (int k = 0; k < 64; k++) own[k] = a[0]; } } }\n");
    Run run = scratch_shell(scratch, "'%s' p.c --format json " PROGRAM_FLAGS, reported_binary());
    assert_near(run_number(&run, "functions.0.footprint_bytes"), 8 * (4 * 128 + 4 * 64), 0);
}

/* Six iterations in chunks of two keep only three of four threads at work, so only three arrays are touched. */
SCRATCH_TEST(a_thread_without_a_chunk_may_not_touch_its_array) {
    assert_int_equal(judge_all(scratch, (Seeds){3103052, 1}).wrong, 0);
}

/* In the first, a line is written back only when a load between two stores misses, which is rare. In the second, the
 * pilot's budget ends before any draw has met four thin sites. */
SCRATCH_TEST(misses_that_the_first_draws_pass_by_are_found) {
    const uint64_t seeds[] = {1508001, 1519802};
    for (size_t k = 0; k < COUNT_OF(seeds); k++) {
        Tally tally = judge_all(scratch, (Seeds){seeds[k], 1});
        assert_int_equal(tally.derived, 1);
        assert_int_equal(tally.wrong, 0);
    }
}

/* In the first, two columns of an array share their lines in the first iterations only. In the second, a piece of the
 * domain is narrower than its bounds over all rows at once. Both fill a cache to the last line. */
SCRATCH_TEST(a_window_is_counted_in_its_own_iteration_and_within_its_corners) {
    const uint64_t seeds[] = {1808044, 1812938};
    for (size_t k = 0; k < COUNT_OF(seeds); k++) {
        Tally tally = judge_all(scratch, (Seeds){seeds[k], 1});
        assert_int_equal(tally.derived, 1);
        assert_int_equal(tally.wrong, 0);
    }
}

SCRATCH_TEST(a_triangle_keeps_its_corners_when_a_remainder_cuts_it_into_strips) {
    Tally tally = judge_all(scratch, (Seeds){707898, 1});
    assert_int_equal(tally.derived, 1);
    assert_int_equal(tally.wrong, 0);
}

/* Each row is `n`, a cache and the bytes that a simulation reads from below it. The first two caches just hold the
 * data. */
SCRATCH_TEST(elements_picked_by_a_square_are_right_or_doubted) {
    static const struct {
        int n;
        const char *cache;
        double read_bytes;
    } cases[] = {{333, "21184 B", 21184},
                 {700, "44672 B", 44672},
                 {200, "16 KiB, ways: 8", 53952},
                 {700, "32 KiB, ways: 8", 190912}};
    scratch_write(
        scratch, "s.c",
        "void f(int n, double *c) { for (int t = 0; t < 6; t++) for (int i = 0; i < n; i++) c[i * i] += 1; }\n");
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        scratch_write(
            scratch, "t.yaml",
            arena_printf(
                &scratch->arena,
                "schema: 1\nname: t\ncores: 1\ncompute: {fp64: 1 GFLOP/s}\nmemory:\n"
                "  - {name: L1, line: 64 B, bandwidth: 9 GB/s, size: %s}\n  - {name: DRAM, bandwidth: 1 GB/s}\n",
                cases[k].cache));
        Run run =
            scratch_shell(scratch, "'%s' s.c --set n=%d --target t.yaml --format json", reported_binary(), cases[k].n);
        json_t *function = json_at(run.json, "functions.0");
        double read = reported_number(function, "levels.1.read_bytes");
        double allowed = fmax(0.05, 3 * reported_number(function, "traffic_error")) * fmin(read, cases[k].read_bytes);
        assert_true(!reported_is_derived(function) || fabs(read - cases[k].read_bytes) <= allowed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(derived_programs_agree_with_their_own_count),
        scratch_unit_test(private_arrays_count_in_whichever_run_uses_them),
        scratch_unit_test(a_thread_without_a_chunk_may_not_touch_its_array),
        scratch_unit_test(reuse_at_the_edge_of_a_cache_is_within_the_stated_error),
        scratch_unit_test(misses_that_the_first_draws_pass_by_are_found),
        scratch_unit_test(a_window_is_counted_in_its_own_iteration_and_within_its_corners),
        scratch_unit_test(a_triangle_keeps_its_corners_when_a_remainder_cuts_it_into_strips),
        scratch_unit_test(elements_picked_by_a_square_are_right_or_doubted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
