/* `rafter record` and `--sizes`, on programs whose counts follow from their text. */
#include "models/base/text.h"
#include "tests/support/run.h"

#include <stdlib.h>
#include <string.h>

#define MESH "tests/inputs/record/mesh.c"
#define ANALYZE(scratch, file, function, ...)                                                                          \
    RAFTER(scratch, file, "--function", function, "--target", "toy.yaml", "--format", "json", "--sizes", __VA_ARGS__)

static const char *entry(const char *record, const char *section, const char *key) {
    const char *found = strstr(strstr(record, section), key);
    assert_non_null(found);
    return found + strlen(key);
}

SCRATCH_TEST(a_small_run_predicts_a_large_one) {
    Run run = RAFTER(scratch, "record", MESH, "--argument", "40000", "-o", "sizes.yaml");
    assert_status(run, 0);
    const char *record = scratch_read(scratch, "sizes.yaml");
    assert_near(strtod(entry(record, "\ntrips:", "mesh.c:14: "), NULL), 5, 0);
    assert_near(strtod(entry(record, "\ntrips:", "mesh.c:19: "), NULL), 10000, 0);
    assert_near(strtod(entry(record, "\ntaken:", "mesh.c:31:29: "), NULL), 0.25, 0.05);
    assert_near(strtod(entry(record, "\ngather:", "mesh.c:29: "), NULL), 1000, 0.3);
    assert_true(text_starts_with(entry(record, "\ngather:", "mesh.c:14: "), "ordered"));
    assert_true(text_starts_with(entry(record, "\ngather:", "mesh.c:30: "), "random"));
    assert_true(text_starts_with(entry(record, "\ncalls:", "mesh.c:53: "), "heat"));

    /* For each cell, 7 steps of 1 + 5 FLOPs, and 2.25 at the end. Only the regions grow with the mesh. */
    run = ANALYZE(scratch, MESH, "main", "sizes.yaml");
    assert_near(run_number(&run, "functions.0.flops"), 44.25 * 40000, 0.001);
    assert_string_equal(run_string(&run, "functions.0.sizes.cells.from"), "record");
    run = ANALYZE(scratch, MESH, "main", "sizes.yaml", "--set", "cells=4e6");
    assert_near(run_number(&run, "functions.0.flops"), 44.25 * 4e6, 0.001);
    run = RAFTER(scratch, "compare", MESH, "--function", "main", "--target", "toy.yaml", "--sizes", "sizes.yaml",
                 "--sweep", "cells=1e5,1e6");
    assert_contains(run.out, "trips@14=5");
    assert_null(strstr(run.out, "trips@19"));

    run = ANALYZE(scratch, MESH, "smooth", "sizes.yaml", "--set", "cells=1e6");
    assert_near(run_number(&run, "functions.0.flops"), 5e6, 0);
    run = ANALYZE(scratch, MESH, "smooth", "sizes.yaml", "--trips", "14=9");
    assert_near(run_number(&run, "functions.0.flops"), 9 * 40000, 0);
}

SCRATCH_TEST(counts_follow_a_constant_and_an_exit_that_was_never_taken_caps_nothing) {
    scratch_write(scratch, "list.c",
                  "#define N 1000\n"
                  "double a[N];\n"
                  "int main(void) {\n"
                  "    for (int i = 0; i < N; i++) a[i] = i < N / 2;\n"
                  "    for (int i = 0; a[i] > 0; i++) a[i] *= 3;\n"
                  "    for (int t = 0; t < N; t++) { if (a[1] < 0) break; a[0] += 1; }\n"
                  "}\n");
    Run run = RAFTER(scratch, "record", "list.c", "--set", "N=200", "-o", "sizes.yaml");
    assert_status(run, 0);
    run = ANALYZE(scratch, "list.c", "main", "sizes.yaml");
    assert_near(run_number(&run, "functions.0.flops"), 500 + 1000, 0);
}

SCRATCH_TEST(any_spelling_of_a_bound_outlasts_an_exit_that_was_never_taken) {
    scratch_write(scratch, "f.cpp",
                  "#include <cstdlib>\n#include <vector>\n"
                  "double a[2];\n"
                  "int main(int, char **argv) {\n"
                  "    int n = atoi(argv[1]);\n"
                  "    std::vector<double> v(n);\n"
                  "    for (int t = 0; t != n; t++) { if (a[1] < 0) break; a[0] += 1; }\n"
                  "    for (int t = 0; a[1] >= 0 && t < n; t++) a[0] += 1;\n"
                  "    for (int k = 0; k < 2; k++)\n"
                  "        for (auto at = v.begin() + k; at != v.end(); ++at) { if (*at < 0) break; *at += 1; }\n"
                  "    for (int t = 0; t != n; t++) { if (a[0] > 109) break; a[0] += 1; }\n"
                  "}\n");
    Run run = RAFTER(scratch, "record", "f.cpp", "--argument=50", "-o", "sizes.yaml");
    assert_status(run, 0);
    run = ANALYZE(scratch, "f.cpp", "main", "sizes.yaml", "--set", "n=5000");
    assert_near(run_number(&run, "functions.0.flops"), 5000 + 5000 + 9999 + 10, 0);
}

SCRATCH_TEST(sparse_rows_grow_with_the_array_that_they_fill) {
    scratch_write(scratch, "f.c",
                  "#define N 100\n#define ROW 8\n"
                  "int start[N + 1]; double a[N * ROW], sum;\n"
                  "int main(void) {\n"
                  "    for (int i = 0; i <= N; i++) { start[i] = i * ROW; a[i] = 1; }\n"
                  "    for (int i = 0; i < N; i++)\n"
                  "        for (int k = start[i]; k < start[i + 1]; k++) sum += a[k];\n"
                  "}\n");
    Run run = RAFTER(scratch, "record", "f.c", "-o", "sizes.yaml");
    assert_status(run, 0);
    run = ANALYZE(scratch, "f.c", "main", "sizes.yaml", "--set", "N=1000,ROW=24");
    assert_near(run_number(&run, "functions.0.flops"), 24000, 0.01);
}

SCRATCH_TEST(only_a_branch_without_a_pattern_is_mispredicted) {
    scratch_write(scratch, "f.c",
                  "#include <stdlib.h>\n"
                  "double coin[200000], turn[200000], sum;\n"
                  "void by_coin(void) { for (int i = 0; i < 200000; i++) if (coin[i] > 0) sum += 1 / coin[i]; }\n"
                  "void in_turn(void) { for (int i = 0; i < 200000; i++) if (turn[i] > 0) sum += 1 / turn[i]; }\n"
                  "int main(void) {\n"
                  "    for (int i = 0; i < 200000; i++) { coin[i] = rand() > RAND_MAX / 2; turn[i] = i % 2; }\n"
                  "    by_coin(); in_turn();\n"
                  "}\n");
    Run run = RAFTER(scratch, "record", "f.c", "-o", "sizes.yaml");
    assert_status(run, 0);
    const char *record = scratch_read(scratch, "sizes.yaml");
    assert_near(strtod(entry(record, "\nmispredicted:", "f.c:3: "), NULL), 0.5, 0.04);
    assert_null(strstr(strstr(record, "\nmispredicted:"), "f.c:4"));
    run = RAFTER(scratch, "f.c", "--function", "by_coin", "--function", "in_turn", "--target", "epyc-7763", "--format",
                 "json", "--sizes", "sizes.yaml");
    assert_string_equal(run_string(&run, "functions.0.held_by"), "mispredict");
    /* Half of the tests lose the target's 19 cycles, and the rest of the loop takes less than that. */
    assert_in_range(run_number(&run, "functions.0.cycles"), 1e5 * 19, 1e5 * 2 * 19);
    assert_in_range(run_number(&run, "functions.1.cycles"), 1e5, 1e5 * 19);
}

/* Half of 100,000 tests would lose 19 cycles or more: far more than the sum takes, and far less than the `pow`s. */
SCRATCH_TEST(a_branch_is_said_to_be_taken_as_predicted_where_that_decides) {
    scratch_write(
        scratch, "f.c",
        "#include <math.h>\n"
        "void keep(double *a, double *b) { for (int i = 0; i < 100000; i++) if (a[i] > 0) b[i] = a[i]; }\n"
        "void slow(double *a) { for (int i = 0; i < 100000; i++) if (a[i] > 0) a[i] = pow(a[i], pow(a[i], i)); }\n");
    Run run = RAFTER(scratch, "f.c", "--target", "epyc-7763", "--compiler", "gcc", "--", "-O1");
    const char *first = strstr(run.out, "taken to be predicted");
    assert_non_null(first);
    assert_null(strstr(first + 1, "taken to be predicted"));
    run = RAFTER(scratch, "f.c", "--target", "epyc-7763", "--taken", "2=0.5", "--compiler", "gcc", "--", "-O1");
    assert_null(strstr(run.out, "taken to be predicted"));
}

SCRATCH_TEST(the_sizes_of_deeper_calls_are_the_lengths_of_their_loops) {
    scratch_write(scratch, "f.c",
                  "typedef struct Level { int steps; struct Level *next; int extra; } Level;\n"
                  "double x[2]; Level levels[4];\n"
                  "void cycle(Level *level) {\n"
                  "    for (int s = 0; s < level->steps; s++) x[0] += 1;\n"
                  "    for (int s = 3; s <= level->extra; s++) x[1] += 1;\n"
                  "    if (level->next) cycle(level->next);\n"
                  "}\n"
                  "int main(void) {\n"
                  "    for (int k = 0; k < 4; k++) levels[k] = (Level){7, k < 3 ? &levels[k + 1] : 0};\n"
                  "    cycle(levels);\n"
                  "}\n");
    Run run = RAFTER(scratch, "record", "f.c", "-o", "sizes.yaml");
    assert_status(run, 0);
    run = ANALYZE(scratch, "f.c", "cycle", "sizes.yaml");
    assert_near(run_number(&run, "functions.0.flops"), 4 * 7, 0);
}

SCRATCH_TEST(a_loop_whose_length_varies_ends_with_a_misprediction) {
    scratch_write(scratch, "f.c",
                  "void f(int *length, double *x) {\n"
                  "    for (int r = 0; r < 1000; r++)\n"
                  "        for (int k = 0; k < length[r]; k++) x[0] = x[k + 1] > 0;\n"
                  "}\n");
    scratch_write(scratch, "sizes.yaml", "version: 1\ntrips: {f.c:3: 1.5}\n");
    Run given = RAFTER(scratch, "f.c", "--target", "epyc-7763", "--format", "json", "--trips", "3=1.5");
    Run recorded = RAFTER(scratch, "f.c", "--target", "epyc-7763", "--format", "json", "--sizes", "sizes.yaml");
    assert_near(run_number(&recorded, "functions.0.cycles") - run_number(&given, "functions.0.cycles"), 1000 * 19,
                0.05);
}

SCRATCH_TEST(a_named_file_brings_in_all_that_it_needs_to_link) {
    scratch_write(scratch, "tick.h", "#define tick tick_\nvoid tick(void);\nextern int count, table[4];\n");
    scratch_write(scratch, "main.c", "#include \"tick.h\"\nint main(void) { tick(); return count + table[0]; }\n");
    scratch_write(scratch, "tick.c", "#include \"tick.h\"\nvoid tick(void) {}\n");
    scratch_write(scratch, "data.c", "int spare = 1, table[4], count;\n");
    scratch_write(scratch, "other.c", "extern int count;\nint main(void) { return 1; }\n");
    scratch_write(scratch, "compile_commands.json",
                  "[{\"directory\": \".\", \"file\": \"main.c\", \"command\": \"cc -c main.c\"},\n"
                  " {\"directory\": \".\", \"file\": \"tick.c\", \"command\": \"cc -c tick.c\"},\n"
                  " {\"directory\": \".\", \"file\": \"data.c\", \"command\": \"cc -c data.c\"},\n"
                  " {\"directory\": \".\", \"file\": \"other.c\", \"command\": \"cc -c other.c\"}]\n");
    Run run = RAFTER(scratch, "record", "-p", ".", "main.c", "-o", "sizes.yaml");
    assert_status(run, 0);
}

SCRATCH_TEST(each_dimension_of_an_array_grows_by_its_own_factor) {
    scratch_write(scratch, "box.c",
                  "#define X 8\n#define Y 8\n#define Z 8\n"
                  "double a[Z][Y][X], ends[] = {Z, Y, X};\n"
                  "int main(void) {\n"
                  "    for (int z = 0; z < ends[0]; z++)\n"
                  "        for (int y = 0; y < ends[1]; y++)\n"
                  "            for (int x = 0; x < ends[2]; x++) a[z][y][x] += 1;\n"
                  "}\n");
    Run run = RAFTER(scratch, "record", "box.c", "-o", "sizes.yaml");
    assert_status(run, 0);
    run = ANALYZE(scratch, "box.c", "main", "sizes.yaml", "--set", "X=16,Y=32,Z=64");
    assert_near(run_number(&run, "functions.0.flops"), 16 * 32 * 64, 0.01);
}

SCRATCH_TEST(a_size_that_was_recorded_at_its_default_takes_the_present_one) {
    scratch_write(scratch, "f.c",
                  "#define N 100\n"
                  "double a[N];\n"
                  "void f(int n) { for (int i = 0; i < n; i++) a[i] += 1; }\n"
                  "int main(void) { f(N); }\n");
    Run run = RAFTER(scratch, "record", "f.c", "-o", "sizes.yaml");
    assert_status(run, 0);
    run = ANALYZE(scratch, "f.c", "f", "sizes.yaml", "--set", "N=900");
    assert_near(run_number(&run, "functions.0.flops"), 900, 0);
}

SCRATCH_TEST(what_rests_on_a_record_is_assumed_and_yields_to_comments) {
    scratch_write(scratch, "f.c",
                  "// rafter: m=3\n"
                  "void f(int n, int m, double *a) { for (int i = 0; i < n * m; i++) a[i] += 1; }\n");
    scratch_write(scratch, "sizes.yaml",
                  "version: 1\nsizes:\n  f: {n: 1e3, m: 7}\n  gone: {k: 1}\ntrips: {f.c:9: 2}\n");
    Run run = ANALYZE(scratch, "f.c", "f", "sizes.yaml");
    assert_near(run_number(&run, "functions.0.flops"), 3000, 0);
    assert_string_equal(run_string(&run, "functions.0.certainty"), "assumed");
    run = ANALYZE(scratch, "f.c", "f", "sizes.yaml", "--set", "n=10");
    assert_string_equal(run_string(&run, "functions.0.certainty"), "derived");
}

SCRATCH_TEST(a_bad_record_is_refused_with_its_place) {
    static const char *const cases[][3] = {
        {"sizes: {n: 1}\n", "no `version`", "version: 1"},
        {"version: 2\n", "reads version 1", "record the program again"},
        {"version: 1\ntrip: {}\n", "bad.yaml:2", "`trips`"},
        {"version: 1\ntrips:\n  mesh.c: 3\n", "bad.yaml:3", "FILE:LINE"},
        {"version: 1\ntrips:\n  mesh.c:14: 3,5\n", "ambiguous", "bad.yaml:3"},
        {"version: 1\ntaken:\n  mesh.c:31: 7\n", "between 0 and 1", "bad.yaml:3"},
        {"version: 1\ngather:\n  mesh.c:14: sorted\n", "pattern", "`ordered`"},
        {"version: 1\nscaling:\n  main:\n    mesh.c:19: [0, 1]\n", "two positive numbers", "bad.yaml:4"},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        scratch_write(scratch, "bad.yaml", cases[k][0]);
        assert_bad_input(ANALYZE(scratch, MESH, "main", "bad.yaml"), cases[k][1], cases[k][2]);
    }
}

SCRATCH_TEST(a_run_that_fails_leaves_no_record) {
    assert_bad_input(RAFTER(scratch, "record", MESH, "--argument=500", "--argument=1", "-o", "sizes.yaml"),
                     "exited with status 1", "--argument");
    assert_bad_input(RAFTER(scratch, "record", MESH, "--set", "cells=5", "-o", "sizes.yaml"), "`cells`", "--argument");
    assert_bad_input(RAFTER(scratch, "record", "examples/stream.c", "-o", "sizes.yaml"), "no `main`", "verify");
    scratch_write(scratch, "spin.c", "int main(void) { for (volatile int k = 1; k;); }\n");
    assert_bad_input(RAFTER(scratch, "record", "spin.c", "--time-limit", "0.2", "-o", "sizes.yaml"), "did not finish",
                     "--time-limit");
    assert_false(file_exists(scratch_path(scratch, "sizes.yaml")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(a_small_run_predicts_a_large_one),
        scratch_unit_test(counts_follow_a_constant_and_an_exit_that_was_never_taken_caps_nothing),
        scratch_unit_test(any_spelling_of_a_bound_outlasts_an_exit_that_was_never_taken),
        scratch_unit_test(sparse_rows_grow_with_the_array_that_they_fill),
        scratch_unit_test(only_a_branch_without_a_pattern_is_mispredicted),
        scratch_unit_test(a_branch_is_said_to_be_taken_as_predicted_where_that_decides),
        scratch_unit_test(the_sizes_of_deeper_calls_are_the_lengths_of_their_loops),
        scratch_unit_test(a_loop_whose_length_varies_ends_with_a_misprediction),
        scratch_unit_test(a_named_file_brings_in_all_that_it_needs_to_link),
        scratch_unit_test(each_dimension_of_an_array_grows_by_its_own_factor),
        scratch_unit_test(a_size_that_was_recorded_at_its_default_takes_the_present_one),
        scratch_unit_test(what_rests_on_a_record_is_assumed_and_yields_to_comments),
        scratch_unit_test(a_bad_record_is_refused_with_its_place),
        scratch_unit_test(a_run_that_fails_leaves_no_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
