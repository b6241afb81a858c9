/* Laws that every report obeys, whatever its certainty: on random programs, or on code of your choice.
 *
 *     RAFTER_FILES='/path/a.c /path/b.c' RAFTER_FLAGS='--target epyc-7763 -- -I/path/include'
 *
 * RAFTER_ELEMENTS_IN_LINE is how many of the code's smallest elements fill a line, if that is not 16. */
#include "models/base/text.h"
#include "tests/support/random_program.h"
#include "tests/support/reported.h"

#include <math.h>
#include <stdlib.h>

/* Footprints are sampled, to a quarter of the first of these. */
static const double footprint_share = 0.01, footprint_slack = 128, rounding = 1e-6;

typedef struct {
    Arena *arena;
    json_t *function, *cost;
    double elements_in_line;
    int costs, broken;
} Audit;

static void at_most(Audit *audit, const char *law, double small, double large) {
    if (small <= large * (1 + rounding))
        return;
    audit->broken++;
    printf("BROKEN: %s: %.9g > %.9g in %s (%s), %s at line %.0f\n", law, small, large,
           json_string_value(json_at(audit->function, "name")), json_string_value(json_at(audit->cost, "certainty")),
           audit->cost == audit->function ? "function" : "loop", reported_number(audit->cost, "line"));
}

static void equal(Audit *audit, const char *law, double a, double b, double slack) {
    at_most(audit, law, fmax(a, b), fmin(a, b) + slack);
}

static double sum_over(json_t *items, const char *path) {
    double sum = 0;
    for (size_t k = 0; k < json_array_size(items); k++)
        sum += reported_number(json_array_get(items, k), path);
    return sum;
}

static void check_work(Audit *audit) {
    json_t *cost = audit->cost, *loops = json_at(cost, "loops"), *work;
    double flops = reported_number(cost, "flops"), int_ops = reported_number(cost, "int_ops"), by_precision = 0;
    const char *precision;
    json_object_foreach (json_at(cost, "work_by_precision"), precision, work)
        by_precision += json_number_value(work);
    /* Each figure is rounded to a whole number. */
    double slack = (double)json_array_size(loops) + 4;
    equal(audit, "the precisions add up to the work", by_precision, flops + int_ops, slack);
    equal(audit, "the classes add up to the FLOPs",
          reported_number(cost, "ops.add") + reported_number(cost, "ops.mul") + 2 * reported_number(cost, "ops.fma") +
              reported_number(cost, "ops.div") + reported_number(cost, "ops.special"),
          flops, slack);
    at_most(audit, "loops have no more FLOPs than what holds them", sum_over(loops, "flops"), flops + slack);
    at_most(audit, "loops have no more int_ops than what holds them", sum_over(loops, "int_ops"), int_ops + slack);
}

static void check_traffic(Audit *audit) {
    json_t *cost = audit->cost, *loops = json_at(cost, "loops"), *arrays = json_at(cost, "arrays");
    double slack = (double)(json_array_size(loops) + json_array_size(arrays));
    double accessed = reported_bytes(json_at(cost, "levels.0")), stored = reported_number(cost, "levels.0.write_bytes");
    for (size_t k = 0; k < json_array_size(json_at(cost, "levels")); k++)
        for (int is_write = 0; is_write < 2; is_write++) {
            const char *path = arena_printf(audit->arena, "levels.%zu.%s_bytes", k, is_write ? "write" : "read");
            double bytes = reported_number(cost, path);
            equal(audit, "the arrays add up to the traffic", sum_over(arrays, path), bytes, slack);
            at_most(audit, "loops move no more than what holds them", sum_over(loops, path), bytes + slack);
            at_most(audit, "an access moves at most a line", bytes,
                    audit->elements_in_line * ((is_write ? stored : accessed) + 1));
        }
}

static void check_footprint(Audit *audit) {
    json_t *cost = audit->cost, *loops = json_at(cost, "loops");
    double footprint = reported_number(cost, "footprint_bytes"), slack = footprint_share * footprint + footprint_slack;
    equal(audit, "the arrays add up to the footprint", sum_over(json_at(cost, "arrays"), "footprint_bytes"), footprint,
          slack);
    for (size_t k = 0; k < json_array_size(loops); k++)
        at_most(audit, "a loop touches no more than what holds it",
                reported_number(json_array_get(loops, k), "footprint_bytes"), footprint + slack);
    /* Only a function starts cold. */
    for (size_t k = 1; cost == audit->function && k < json_array_size(json_at(cost, "levels")); k++)
        at_most(audit, "cold traffic is at least the footprint", footprint - slack,
                reported_bytes(json_array_get(json_at(cost, "levels"), k)));
}

static void check_time(Audit *audit) {
    double expected = reported_number(audit->cost, "expected_seconds");
    if (json_is_null(json_at(audit->cost, "expected_seconds")))
        return;
    at_most(audit, "the bound is at most the expected time", reported_number(audit->cost, "seconds"), expected);
    at_most(audit, "loops take no longer than what holds them",
            sum_over(json_at(audit->cost, "loops"), "expected_seconds"), expected);
}

static void check_cost(Audit *audit, json_t *cost) {
    audit->cost = cost;
    audit->costs++;
    check_work(audit);
    check_traffic(audit);
    check_footprint(audit);
    check_time(audit);
    for (size_t k = 0; k < json_array_size(json_at(cost, "loops")); k++)
        check_cost(audit, json_array_get(json_at(cost, "loops"), k));
}

static void check_files(Scratch *scratch, Audit *audit, const char *files, const char *flags) {
    Run run = scratch_shell(scratch, "'%s' %s --format json %s", reported_binary(), files, flags);
    assert_status(run, 0);
    size_t k;
    json_array_foreach (json_at(run.json, "functions"), k, audit->function)
        check_cost(audit, audit->function);
    reported_forget(scratch);
}

SCRATCH_TEST(reports_obey_the_laws) {
    const char *files = getenv("RAFTER_FILES"), *flags = getenv("RAFTER_FLAGS");
    const char *elements = getenv("RAFTER_ELEMENTS_IN_LINE");
    Audit audit = {.arena = &scratch->arena, .elements_in_line = elements ? strtod(elements, NULL) : 16};
    if (files)
        check_files(scratch, &audit, files, flags ? flags : "");
    for (Seeds rest = seeds_of_test(60); !files && rest.count;) {
        scratch_write(scratch, "programs.c", random_programs(audit.arena, seeds_take(&rest), SPELLING_PLAIN));
        check_files(scratch, &audit, "programs.c", flags ? flags : PROGRAM_FLAGS);
    }
    printf("%d functions and loops, %d laws broken\n", audit.costs, audit.broken);
    assert_true(audit.costs > 0);
    assert_int_equal(audit.broken, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_unit_test(reports_obey_the_laws)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
