/* Each file in tests/inputs/frontend says what Rafter must make of it, in comments whose figures are derived or
 * simulated:
 *
 *     // run: --set n=100 -- -mavx2
 *     // expect dot: flops=200 certainty=derived loops.0.variable=i assumptions.0.message~trip
 *
 * A path into the function's JSON is followed by `=` and its value, or by `~` and a part of its text. */
#include "models/base/text.h"
#include "tests/support/run.h"

#include <stdlib.h>
#include <string.h>

static json_t *function_named(const Run *run, const char *name) {
    size_t index;
    json_t *function;
    json_array_foreach (json_at(run->json, "functions"), index, function)
        if (text_equal(json_string_value(json_at(function, "name")), name))
            return function;
    fail_msg("no function `%s` in the report", name);
    return NULL;
}

static bool holds(json_t *function, char *claim, const char *name) {
    char *relation = claim + strcspn(claim, "=~"), *expected = relation + 1;
    bool is_part = *relation == '~';
    *relation = '\0';
    json_t *value = json_at(function, claim);
    const char *text = json_string_value(value);
    double number = json_is_array(value) ? (double)json_array_size(value) : json_number_value(value);
    if (text ? (is_part ? strstr(text, expected) != NULL : text_equal(text, expected))
             : number == strtod(expected, NULL))
        return true;
    if (text)
        print_error("%s: %s is \"%s\", expected %s\n", name, claim, text, expected);
    else
        print_error("%s: %s is %.17g, expected %s\n", name, claim, number, expected);
    return false;
}

static void check_file(Scratch *scratch, const char *file) {
    const char *path = arena_printf(&scratch->arena, "tests/inputs/frontend/%s", file);
    char *text = arena_strdup(&scratch->arena, scratch_read(scratch, path)), *lines = NULL;
    Run run = {0};
    int claims = 0, failures = 0;
    for (char *line = strtok_r(text, "\n", &lines); line; line = strtok_r(NULL, "\n", &lines)) {
        if (text_starts_with(line, "// run:")) {
            run =
                scratch_shell(scratch, "rafter %s --target toy.yaml --format json %s", path, line + strlen("// run:"));
            assert_status(run, 0);
        }
        char *colon = text_starts_with(line, "// expect ") ? strstr(line, ": ") : NULL, *words = NULL;
        if (!colon)
            continue;
        *colon = '\0';
        const char *name = line + strlen("// expect ");
        for (char *claim = strtok_r(colon + 1, " ", &words); claim; claim = strtok_r(NULL, " ", &words), claims++)
            failures += !holds(function_named(&run, name), claim, name);
    }
    assert_true(claims > 0);
    assert_int_equal(failures, 0);
}

SCRATCH_TEST(loops_in_every_spelling) { check_file(scratch, "loops.c"); }
SCRATCH_TEST(idioms_of_index_arithmetic) { check_file(scratch, "idioms.c"); }
SCRATCH_TEST(sizes_through_helpers_and_structures) { check_file(scratch, "helpers.c"); }
SCRATCH_TEST(arrays_in_every_place) { check_file(scratch, "arrays.c"); }
SCRATCH_TEST(stored_pointers_are_followed_or_doubted) { check_file(scratch, "pointers.c"); }
SCRATCH_TEST(wrapping_and_rounding_are_modelled_or_doubted) { check_file(scratch, "numbers.c"); }
SCRATCH_TEST(operations_by_class) { check_file(scratch, "operations.c"); }
SCRATCH_TEST(calls_are_followed_or_reported) { check_file(scratch, "calls.c"); }
SCRATCH_TEST(what_depends_on_data_is_assumed) { check_file(scratch, "data.c"); }
SCRATCH_TEST(cpp_is_seen_through) { check_file(scratch, "containers.cpp"); }
SCRATCH_TEST(library_functions_by_their_effects) { check_file(scratch, "library.c"); }
SCRATCH_TEST(strings_and_streams) { check_file(scratch, "streams.cpp"); }
SCRATCH_TEST(blas_by_its_definitions) { check_file(scratch, "blas.c"); }
SCRATCH_TEST(sve_of_a_fixed_length) { check_file(scratch, "sve.c"); }
SCRATCH_TEST(x86_intrinsics) { check_file(scratch, "x86.c"); }
SCRATCH_TEST(neon_intrinsics) { check_file(scratch, "neon.c"); }
SCRATCH_TEST(cortex_m_intrinsics) { check_file(scratch, "cortex_m.c"); }
SCRATCH_TEST(limits_are_reported_and_spare_the_rest) { check_file(scratch, "limits.c"); }

SCRATCH_TEST(work_that_is_left_out_is_not_called_none) {
    Run run = RAFTER(scratch, "tests/inputs/frontend/library.c", "--function", "like_sincos", "--target", "toy.yaml");
    assert_status(run, 0);
    assert_contains(run.out, "No verdict: all its work is in what could not be counted.");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(loops_in_every_spelling),
        scratch_unit_test(idioms_of_index_arithmetic),
        scratch_unit_test(sizes_through_helpers_and_structures),
        scratch_unit_test(arrays_in_every_place),
        scratch_unit_test(stored_pointers_are_followed_or_doubted),
        scratch_unit_test(wrapping_and_rounding_are_modelled_or_doubted),
        scratch_unit_test(operations_by_class),
        scratch_unit_test(calls_are_followed_or_reported),
        scratch_unit_test(what_depends_on_data_is_assumed),
        scratch_unit_test(cpp_is_seen_through),
        scratch_unit_test(library_functions_by_their_effects),
        scratch_unit_test(strings_and_streams),
        scratch_unit_test(blas_by_its_definitions),
        scratch_unit_test(sve_of_a_fixed_length),
        scratch_unit_test(work_that_is_left_out_is_not_called_none),
        scratch_unit_test(x86_intrinsics),
        scratch_unit_test(neon_intrinsics),
        scratch_unit_test(cortex_m_intrinsics),
        scratch_unit_test(limits_are_reported_and_spare_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
