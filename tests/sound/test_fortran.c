/* Random Fortran programs count their own work when they are run, and whatever Rafter calls `derived` must agree with
 * that count. random_program.h and reported.h say how to choose other programs and another binary. */
#include "models/base/text.h"
#include "tests/support/random_fortran.h"
#include "tests/support/reported.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define TARGET "--target tests/inputs/generated/small.yaml"

typedef struct {
    int programs, derived, wrong;
} FortranTally;

static json_t *run_programs(Scratch *scratch, Seeds seeds) {
    scratch_write(scratch, "counted.f90", random_fortran_file(&scratch->arena, seeds, true));
    Run run = scratch_shell(scratch,
                            "'%s' -O2 -c tests/inputs/generated/fortran_counter.c && "
                            "'%s' -w counted.f90 fortran_counter.o -o counted && "
                            "echo [ && ./counted && echo 0]",
                            RAFTER_TEST_CLANG, RAFTER_TEST_FLANG);
    assert_status(run, 0);
    return run.json;
}

/* Of the innermost loops on that line, in all calls. */
static double figure_at(json_t *loops, int line, const char *key) {
    double sum = 0;
    for (size_t k = 0; k < json_array_size(loops); k++) {
        json_t *loop = json_array_get(loops, k);
        double inner = figure_at(json_at(loop, "loops"), line, key);
        sum += inner == 0 && reported_number(loop, "line") == line ? reported_number(loop, key) : inner;
    }
    return sum;
}

static bool has_exit(const char *program) { return strstr(program, ") exit") || strstr(program, ") cycle o"); }

/* Where a loop can be left halfway, the test that ends it at its top counts as one more iteration. */
static const char *trips_difference(Arena *arena, json_t *function, json_t *counted, bool may_exit) {
    const char *line;
    json_t *trips;
    json_object_foreach (json_at(counted, "trips"), line, trips) {
        int number = (int)strtol(line, NULL, 10);
        double got = figure_at(json_at(function, "loops"), number, "iterations");
        double spare = may_exit ? figure_at(json_at(function, "loops"), number, "runs") : 0;
        if (got < json_number_value(trips) || got > json_number_value(trips) + spare)
            return arena_printf(arena, "a loop has %.0f iterations, not %.0f", got, json_number_value(trips));
    }
    return NULL;
}

static void judge(Arena *arena, uint64_t seed, json_t *functions, json_t *counted, FortranTally *tally) {
    const char *name = arena_printf(arena, "f%" PRIu64, seed), *fault = "it is missing from the report";
    json_t *function = reported_named(functions, name);
    if (!function && reported_number(counted, "flops") == 0)
        return; /* no loop of it does any work */
    tally->programs++;
    if (function && !reported_is_derived(function)) {
        printf("not derived: %s: %s\n", name, json_string_value(json_at(function, "assumptions.0.message")));
        return;
    }
    if (function)
        fault = reported_difference(arena, function, counted, 0);
    fault = fault ? fault : trips_difference(arena, function, counted, has_exit(random_fortran_program(arena, seed)));
    tally->derived++;
    tally->wrong += fault != NULL;
    if (fault)
        printf("WRONG: %s\n%s\n", fault, random_fortran_program(arena, seed));
}

static FortranTally judge_all(Scratch *scratch, Seeds rest) {
    FortranTally tally = {0};
    while (rest.count) {
        Seeds seeds = seeds_take(&rest);
        json_t *counts = run_programs(scratch, seeds);
        scratch_write(scratch, "programs.f90", random_fortran_file(&scratch->arena, seeds, false));
        Run run = scratch_shell(scratch, "'%s' programs.f90 --format json " TARGET, reported_binary());
        assert_status(run, 0);
        for (size_t k = 0; k < seeds.count; k++)
            judge(&scratch->arena, seeds.first + k, json_at(run.json, "functions"), json_array_get(counts, k), &tally);
        reported_forget(scratch);
        fflush(stdout);
    }
    return tally;
}

SCRATCH_TEST(derived_programs_agree_with_their_own_count) {
    FortranTally tally = judge_all(scratch, seeds_of_test(100));
    printf("%d programs, %d derived, %d of those wrong\n", tally.programs, tally.derived, tally.wrong);
    assert_int_equal(tally.wrong, 0);
    assert_true(100 * tally.derived >= 85 * tally.programs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(derived_programs_agree_with_their_own_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
