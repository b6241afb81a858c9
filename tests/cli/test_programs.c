/* A program's report in one screen, its ranked warnings, and headlines that name what holds a loop. */
#include "tests/support/run.h"

#include "models/base/text.h"

#include <string.h>

#define ON_TOY(...) RAFTER(scratch, __VA_ARGS__, "--target", "toy.yaml")

static const char forces[] = "tests/inputs/programs/forces.c";

#define COLUMNS(name)                                                                                                  \
    "void " name "(int n, double a[n][n]) {\n"                                                                         \
    "    for (int j = 0; j < n; j++)\n"                                                                                \
    "        for (int i = 0; i < n; i++) a[i][j] *= 2;\n"                                                              \
    "}\n"
#define DRIVER(calls) "double grid[1000][1000];\nint main(void) {\n" calls "}\n"
#define STEPS(call) "for (int t = 0; t < 500; t++) " call ";\n"

static size_t times_in(const char *text, const char *part) {
    size_t count = 0;
    for (text = strstr(text, part); text; text = strstr(text + 1, part))
        count++;
    return count;
}

static void assert_before(const char *text, const char *first, const char *second) {
    assert_contains(text, first);
    assert_contains(text, second);
    assert_true(strstr(text, first) < strstr(text, second));
}

SCRATCH_TEST(a_program_gets_its_profile_in_one_screen) {
    Run run = RAFTER(scratch, forces, "--target", "xeon-8480");
    assert_status(run, 0);
    assert_in_range(times_in(run.out, "\n"), 10, 45);
    assert_before(run.out, "pairs       forces.c:15  divide", "add_scaled  forces.c:11");
    assert_before(run.out, "why: divides", "remedy: ");
    assert_null(strstr(run.out, "4 functions:"));
    assert_before(RAFTER(scratch, forces, "--target", "xeon-8480", "--full").out, "remedy: ", "4 functions:");
    assert_null(strstr(ON_TOY(forces, "--function", "pairs").out, "held by\n"));

    run = RAFTER(scratch, forces, "--target", "xeon-8480", "--format", "json");
    assert_int_equal(json_array_size(json_at(run.json, "functions")), 4);
    assert_int_equal(json_array_size(json_at(run.json, "findings")), 0);
    assert_string_equal(run_string(&run, "profile.0.function"), "pairs");
    assert_near(run_number(&run, "profile.1.flops"), 50.0 * 3 * 2 * 4000000, 0);
}

SCRATCH_TEST(the_remedy_of_a_profile_can_be_pasted) {
    scratch_write(scratch, "p.c", COLUMNS("hot") COLUMNS("unused") DRIVER(STEPS("hot(1000, grid)")));
    Run run = ON_TOY("p.c");
    assert_contains(run.out, "remedy: make `j` the inner loop (--with 'order i,j')");
    assert_contains(run.out, "Not reached from `main`: `unused`.");
    assert_contains(ON_TOY("p.c", "--with", "order i,j").out, "With `order i,j`: legal.");
}

SCRATCH_TEST(a_size_that_the_entry_does_not_take_still_holds) {
    scratch_write(scratch, "p.c", COLUMNS("hot") DRIVER("hot(8, (void *)grid);\n"));
    Run run = ON_TOY("p.c", "--set", "hot:n=2000");
    assert_status(run, 0);
    assert_contains(run.out, "hot  p.c:1  n=2000");
    assert_contains(run.err, "`hot` was given a size that `main` does not take");
    assert_contains(ON_TOY("check", "p.c").out, "No warnings");
    run = ON_TOY("check", "p.c", "--set", "hot:n=2000", "--werror");
    assert_status(run, 1);
}

SCRATCH_TEST(the_headline_names_what_holds_a_loop) {
    Run run = RAFTER(scratch, "examples/dense.c", "--function", "matvec", "--set", "n=8000", "--target", "epyc-7763");
    assert_before(run.out, "\n\n  Held by the latency ceiling:", "DRAM limits it");
    assert_null(strstr(run.out, "Memory-bound"));
    run = RAFTER(scratch, "examples/dense.c", "--function", "matvec", "--set", "n=8000", "--target", "stm32f407");
    assert_contains(run.out, "\n\n  Cannot run as it is: ");
    assert_int_equal(times_in(run.out, "does not fit"), 1);
}

SCRATCH_TEST(warnings_go_by_their_shares_of_the_program) {
    scratch_write(scratch, "p.c",
                  COLUMNS("prepare") COLUMNS("warm") COLUMNS("hot") DRIVER(
                      "prepare(1000, grid);\n" STEPS("{ warm(1000, grid); hot(1000, grid); hot(1000, grid); }")));
    Run run = ON_TOY("check", "p.c", "--format", "json");
    assert_int_equal(json_array_size(json_at(run.json, "findings")), 2);
    assert_string_equal(run_string(&run, "findings.0.function"), "hot");
    assert_near(run_number(&run, "findings.0.time_share"), 2.0 / 3, 0.01);
    assert_string_equal(run_string(&run, "findings.1.function"), "warm");
    assert_before(ON_TOY("check", "p.c").out, "p.c:11:", "p.c:7:");
    assert_int_equal(times_in(ON_TOY("check", "p.c", "-Wall").out, "[-Wstrided-access]"), 3);
}

SCRATCH_TEST(dead_code_on_assumed_sizes_is_only_counted) {
    scratch_write(scratch, "p.c", COLUMNS("hot") COLUMNS("unused") DRIVER(STEPS("hot(1000, grid)")));
    Run run = ON_TOY("check", "p.c");
    assert_int_equal(times_in(run.out, "warning:"), 1);
    assert_contains(run.out, "1 more loop is slow");
}

SCRATCH_TEST(a_remedy_fits_its_cause) {
    scratch_write(scratch, "k.c",
                  "#include <math.h>\n"
                  "void roots(float *restrict y, const float *restrict x) {\n"
                  "    for (int t = 0; t < 1000; t++) for (int i = 0; i < 1000; i++) y[i] = sqrtf(x[i] + y[i]);\n"
                  "}\n"
                  "void sweep(int n, const int *first, const int *column, const double *a, double *x) {\n"
                  "    for (int i = 0; i < n; i++) {\n"
                  "        double sum = 0;\n"
                  "        for (int k = first[i]; k < first[i + 1]; k++) sum += a[k] * x[column[k]];\n"
                  "        x[i] = sum;\n"
                  "    }\n"
                  "}\n");
    Run run = RAFTER(scratch, "check", "k.c", "--target", "epyc-7763", "--set", "n=3000000", "-Wall");
    assert_contains(run.out, "let the compiler vectorise `sqrt`");
    assert_null(strstr(run.out, "sum into a local variable"));
    assert_contains(run.out, "k.c:6:5: warning: on epyc-7763, this loop waits on DRAM");
}

static void write_streams(Scratch *scratch, int count) {
    Text source = {.arena = &scratch->arena}, calls = source;
    for (int k = 0; k < count; k++) {
        text_printf(&source,
                    "double a%d[1000000];\nvoid f%d(void) { for (int i = 0; i < 1000000; i++) a%d[i] *= 3; }\n", k, k,
                    k);
        text_printf(&calls, "f%d(); ", k);
    }
    text_printf(&source, "int main(void) { for (int t = 0; t < 10; t++) { %s} }\n", text_string(&calls));
    scratch_write(scratch, "p.c", text_string(&source));
}

SCRATCH_TEST(many_plain_nests_make_one_warning_but_the_gate_knows_each) {
    write_streams(scratch, 4);
    Run run = ON_TOY("check", "p.c", "--write-baseline", "base.json");
    assert_int_equal(times_in(run.out, "warning:"), 1);
    assert_contains(run.out, "so do 3 more, with 75% of the program's time");
    assert_int_equal(times_in(ON_TOY("check", "p.c", "-Wall").out, "warning:"), 4);
    assert_contains(ON_TOY("check", "p.c", "--baseline", "base.json").out, "4 warnings in the baseline");
    write_streams(scratch, 5);
    run = ON_TOY("check", "p.c", "--baseline", "base.json");
    assert_status(run, 1);
    assert_contains(run.out, "p.c:10:");
}

/* Each half of the data fits the toy's 1 MiB cache, and evicts the other. */
SCRATCH_TEST(a_nest_waits_on_memory_if_the_rest_of_the_program_evicts_its_data) {
    scratch_write(scratch, "p.c",
                  "double a[100000], b[100000];\n"
                  "void scale(double *x) { for (int i = 0; i < 100000; i++) x[i] *= 3; }\n"
                  "int main(void) {\n" STEPS("{ scale(a); scale(b); }") "}\n");
    assert_contains(ON_TOY("check", "p.c").out, "[-Wmemory-bound]");
    assert_contains(ON_TOY("check", "p.c", "--function", "scale").out, "No warnings");
}

#define SUM(name)                                                                                                      \
    "double " name "(int n, const double *x) {\n"                                                                      \
    "    double s = 0;\n"                                                                                              \
    "    for (int i = 0; i < n; i++) s += x[i] * x[i];\n"                                                              \
    "    return s;\n"                                                                                                  \
    "}\n"

/* The places of the warnings about `text` on a real machine, as "LINE RULE, LINE RULE". */
static const char *warned(Scratch *scratch, const char *text) {
    scratch_write(scratch, "p.c", text);
    Run run = RAFTER(scratch, "check", "p.c", "--target", "epyc-7763", "--format", "json", "--", "-fopenmp");
    assert_status(run, 0);
    StringList places = {0};
    size_t k;
    json_t *finding;
    json_array_foreach (json_at(run.json, "findings"), k, finding) {
        if (text_equal(json_string_value(json_at(finding, "severity")), "warning"))
            VEC_PUSH(&scratch->arena, places,
                     arena_printf(&scratch->arena, "%d %s", (int)json_integer_value(json_at(finding, "line")),
                                  json_string_value(json_at(finding, "rule"))));
    }
    return strings_join(&scratch->arena, &places, ", ");
}

#define WITH_ARRAYS(body) "double a[20000000], b[20000000], out;\nint main(void) {\n" body "}\n"
#define SCALE "for (int i = 0; i < 20000000; i++) a[i] = 3 * b[i] + a[i];\n"

SCRATCH_TEST(one_pass_is_not_the_work_of_a_program_that_repeats_another_nest) {
    assert_string_equal(warned(scratch, SUM("norm") WITH_ARRAYS("out = norm(20000000, a);\n")), "3 low-ceiling");
    assert_string_equal(
        warned(scratch, SUM("norm") WITH_ARRAYS("for (int t = 0; t < 5; t++) " SCALE "out = norm(20000000, a);\n")),
        "8 memory-bound");
}

SCRATCH_TEST(a_loop_that_draws_random_numbers_does_not_wait_on_memory) {
    assert_string_equal(
        warned(scratch, "int rand(void);\n" WITH_ARRAYS("for (int i = 0; i < 20000000; i++) a[i] += rand();\n")), "");
}

SCRATCH_TEST(a_name_sets_aside_only_what_runs_once_and_never_all_the_work) {
    assert_string_equal(warned(scratch, SUM("verify") WITH_ARRAYS(SCALE "out = verify(20000000, a);\n")),
                        "8 memory-bound");
    assert_string_equal(warned(scratch, SUM("verify") WITH_ARRAYS("out = verify(20000000, a);\n")), "3 low-ceiling");
    assert_string_equal(warned(scratch, SUM("verify") WITH_ARRAYS(STEPS("out += verify(20000000, a)") SCALE)),
                        "3 low-ceiling");
}

SCRATCH_TEST(each_kernel_of_a_time_step_in_one_function_is_judged_by_itself) {
    assert_string_equal(warned(scratch, "double a[4000][4000], b[4000][4000], out;\nint main(void) {\n"
                                        "for (int t = 0; t < 50; t++) {\n"
                                        "for (int j = 0; j < 4000; j++) for (int i = 0; i < 4000; i++) a[i][j] *= 2;\n"
                                        "for (int j = 0; j < 3000; j++) for (int i = 0; i < 4000; i++) b[i][j] *= 2;\n"
                                        "} }\n"),
                        "4 strided-access, 5 strided-access");
}

SCRATCH_TEST(a_little_waiting_on_memory_is_no_news) {
    assert_string_equal(
        warned(scratch, SUM("norm") WITH_ARRAYS("for (int t = 0; t < 50; t++) {\n" SCALE
                                                "for (int r = 0; r < 5; r++) out += norm(20000000, b);\n}\n")),
        "3 low-ceiling");
}

SCRATCH_TEST(a_nest_in_a_parallel_region_gets_its_remedy) {
    assert_string_equal(warned(scratch, SUM("norm") "double a[1000][1000], out[1000];\nint main(void) {\n"
                                                    "for (int t = 0; t < 500; t++) {\n#pragma omp parallel\n{\n"
                                                    "#pragma omp for\nfor (int i = 0; i < 1000; i++)\n"
                                                    "out[i] += norm(1000, a[i]);\n} } }\n"),
                        "12 low-ceiling");
}

SCRATCH_TEST(a_function_that_holds_a_program_is_to_be_vectorised) {
    assert_string_equal(warned(scratch, "double exp(double);\n" WITH_ARRAYS(
                                            STEPS("for (int i = 0; i < 1000; i++) a[i] = exp(b[i] + a[i])"))),
                        "4 low-ceiling");
}

/* `main` only fills a table, at the sizes that are assumed for it. */
SCRATCH_TEST(a_kernel_is_found_in_a_loop_that_reads_input_and_that_no_call_shows) {
    assert_string_equal(warned(scratch,
                               "int next_word(void);\nfloat w[64][1000], x[1000], y[64];\n"
                               "void train(int words) {\nfor (int t = 0; t < words; t++) {\ny[0] += next_word();\n"
                               "for (int d = 0; d < 64; d++) {\nfloat f = 0;\n"
                               "for (int c = 0; c < 1000; c++) f += x[c] * w[d][c];\ny[d] += f;\n} } }\n"
                               "int table[50000000];\n"
                               "int main(int argc, char **argv) {\nif (argc < 2) return 1;\n"
                               "for (int i = 0; i < 50000000; i++) table[i] = i;\n}\n"),
                        "8 low-ceiling");
}

SCRATCH_TEST(a_program_that_is_not_ranked_hears_only_of_rewrites_for_its_helpers) {
    assert_string_equal(
        warned(scratch,
               COLUMNS("scale") SUM(
                   "energy") "struct Species { double charge, other[15]; };\n"
                             "void flip(int n, struct Species *s) { for (int i = 0; i < n; i++) s[i].charge *= -1; }\n"
                             "int seen[1000];\n"
                             "int main(int argc, char **argv) {\nif (argc < 2) return 1;\n"
                             "for (int i = 0; i < 1000; i++) seen[i] = i;\n}\n"),
        "3 strided-access");
}

SCRATCH_TEST(dead_code_with_constant_bounds_gets_only_rewrites) {
    assert_string_equal(
        warned(scratch, "double c[20000000];\n"
                        "void unused(void) { for (int i = 0; i < 20000000; i++) c[i] *= 2; }\n" WITH_ARRAYS(SCALE)),
        "5 memory-bound");
}

SCRATCH_TEST(an_interchange_that_is_not_proved_is_said_to_be_so_and_has_no_steps) {
    scratch_write(scratch, "p.c",
                  "double a[4000][4000], sums[100];\nint bin[4000];\nint main(void) {\n"
                  "for (int j = 0; j < 4000; j++) for (int i = 0; i < 4000; i++) sums[bin[i]] = a[i][j];\n}\n");
    Run run = RAFTER(scratch, "check", "p.c", "--target", "epyc-7763");
    assert_contains(run.out, "if that keeps the results, which is not proved, make `j` the inner loop: about");
    assert_null(strstr(run.out, "--with"));
}

SCRATCH_TEST(a_library_gets_one_warning_for_its_streams_on_assumed_sizes) {
    scratch_write(scratch, "a.c", "void scale(int n, float *a) { for (int i = 0; i < n; i++) a[i] *= 2; }\n");
    scratch_write(scratch, "b.c",
                  "void shift(int n, float *a) { for (int i = 0; i < n; i++) a[i] += 2; }\n"
                  "int total(int n, int *a) { int p = 0; for (int i = 0; i < n; i++) p += a[i]; return p; }\n");
    Run run = RAFTER(scratch, "check", "a.c", "b.c", "--target", "epyc-7763");
    assert_int_equal(times_in(run.out, "warning:"), 1);
    assert_contains(run.out, "so does 1 more [-Wmemory-bound]");
}

static void write_build(Scratch *scratch) {
    scratch_write(scratch, "kernels.c",
                  COLUMNS("prepare") COLUMNS("hot") "#ifdef SELF_TEST\nint main(void) {}\n#endif\n");
    scratch_write(scratch, "main.c",
                  "void prepare(int n, double a[n][n]), hot(int n, double a[n][n]);\n" DRIVER(
                      "prepare(1000, grid);\n" STEPS("hot(1000, grid)")));
    const char *entry = "{\"directory\": \"%s\", \"file\": \"%s\", \"command\": \"cc -c %s\"}";
    scratch_write(scratch, "compile_commands.json",
                  arena_printf(&scratch->arena, "[%s, %s]",
                               arena_printf(&scratch->arena, entry, scratch->folder, "kernels.c", "kernels.c"),
                               arena_printf(&scratch->arena, entry, scratch->folder, "main.c", "main.c")));
}

SCRATCH_TEST(a_build_with_one_main_is_checked_as_one_program) {
    write_build(scratch);
    Run run = ON_TOY("check", "-p", ".", "--werror");
    assert_status(run, 1);
    assert_contains(run.out, "kernels.c:7:");
    assert_contains(run.out, "1 error in 2 files");
}

/* The first release checked each file alone, and found nothing at the sizes that it assumed. */
SCRATCH_TEST(following_calls_fails_no_gate_of_an_earlier_release) {
    write_build(scratch);
    ON_TOY("check", ".", "-Wno-strided-access", "--write-baseline", "base.json");
    Run run = scratch_shell(scratch, "sed -i '/\"model\"/s/[0-9]\\+/1/' base.json");
    assert_status(run, 0);
    run = ON_TOY("check", "-p", ".", "--baseline", "base.json");
    assert_status(run, 0);
    assert_contains(run.out, "this does not fail the gate");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(a_program_gets_its_profile_in_one_screen),
        scratch_unit_test(the_remedy_of_a_profile_can_be_pasted),
        scratch_unit_test(a_size_that_the_entry_does_not_take_still_holds),
        scratch_unit_test(the_headline_names_what_holds_a_loop),
        scratch_unit_test(warnings_go_by_their_shares_of_the_program),
        scratch_unit_test(dead_code_on_assumed_sizes_is_only_counted),
        scratch_unit_test(a_remedy_fits_its_cause),
        scratch_unit_test(many_plain_nests_make_one_warning_but_the_gate_knows_each),
        scratch_unit_test(a_nest_waits_on_memory_if_the_rest_of_the_program_evicts_its_data),
        scratch_unit_test(one_pass_is_not_the_work_of_a_program_that_repeats_another_nest),
        scratch_unit_test(a_loop_that_draws_random_numbers_does_not_wait_on_memory),
        scratch_unit_test(a_name_sets_aside_only_what_runs_once_and_never_all_the_work),
        scratch_unit_test(each_kernel_of_a_time_step_in_one_function_is_judged_by_itself),
        scratch_unit_test(a_little_waiting_on_memory_is_no_news),
        scratch_unit_test(a_nest_in_a_parallel_region_gets_its_remedy),
        scratch_unit_test(a_function_that_holds_a_program_is_to_be_vectorised),
        scratch_unit_test(a_kernel_is_found_in_a_loop_that_reads_input_and_that_no_call_shows),
        scratch_unit_test(a_program_that_is_not_ranked_hears_only_of_rewrites_for_its_helpers),
        scratch_unit_test(dead_code_with_constant_bounds_gets_only_rewrites),
        scratch_unit_test(an_interchange_that_is_not_proved_is_said_to_be_so_and_has_no_steps),
        scratch_unit_test(a_library_gets_one_warning_for_its_streams_on_assumed_sizes),
        scratch_unit_test(a_build_with_one_main_is_checked_as_one_program),
        scratch_unit_test(following_calls_fails_no_gate_of_an_earlier_release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
