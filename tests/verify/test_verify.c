#include "analyzer/verify/verify.h"
#include "hwdb/hwdb.h"
#include "tests/support/run.h"

#define VERIFY(scratch, ...) RAFTER(scratch, "verify", "--target", "toy.yaml", __VA_ARGS__)

/* A triad reads two arrays, and fills and writes back the third. */
SCRATCH_TEST(counts_flops_and_traffic_exactly) {
    Run run = VERIFY(scratch, "examples/stream.c", "--function", "triad", "--set", "n=80000", "--format", "json");
    assert_status(run, 0);
    assert_contains(run.err, "running `triad`");
    assert_near(run_number(&run, "functions.0.loops.0.counted.flops"), 160000, 0);
    assert_near(run_number(&run, "functions.0.counted.levels.-1.read_bytes"), 24 * 80000, 0);
    assert_near(run_number(&run, "functions.0.counted.levels.-1.write_bytes"), 8 * 80000, 0);
    assert_true(json_is_true(json_at(run.json, "functions.0.confirmed")));
    assert_true(json_is_null(json_at(run.json, "functions.0.measured_seconds")));
}

/* The block is 8 lines and the sums are 1, and all stay in L1. */
SCRATCH_TEST(a_block_that_is_freed_in_a_loop_comes_back) {
    scratch_write(scratch, "k.c",
                  "#include <stdlib.h>\nvoid f(int n, int m, double *sum) { for (int i = 0; i < n; i++) {\n"
                  "  double *t = malloc(m * sizeof *t); for (int j = 0; j < m; j++) t[j] = i;\n"
                  "  for (int j = 0; j < m; j++) *sum += t[j];\n  free(t); } }\n");
    Run run = VERIFY(scratch, "k.c", "--set", "n=500,m=64", "--format", "json");
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.counted.levels.1.read_bytes"), 9 * 64, 0);
}

SCRATCH_TEST(each_call_of_a_helper_has_its_own_row) {
    scratch_write(scratch, "k.c",
                  "static void scale(int n, float *x) { for (int i = 0; i < n; i++) x[i] *= 2; }\n"
                  "void both(int n, float *x, float *y) { scale(n, x); scale(3 * n, y); }\n");
    Run run = VERIFY(scratch, "k.c", "--function", "both", "--set", "n=1000", "--format", "json");
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.loops.0.counted.flops"), 1000, 0);
    assert_near(run_number(&run, "functions.0.loops.1.counted.flops"), 3000, 0);
}

SCRATCH_TEST(builds_structures_rows_and_globals) {
    scratch_write(scratch, "k.c",
                  "typedef struct { int rows, cols; double **cell; } Grid;\nint passes; double *weights;\n"
                  "void f(const Grid *g) { for (int p = 0; p < passes; p++) for (int i = 0; i < g->rows; i++)\n"
                  "  for (int j = 0; j < g->cols; j++) g->cell[i][j] *= weights[j]; }\n");
    Run run = VERIFY(scratch, "k.c", "--set", "g->rows=70,g->cols=200,passes=3", "--format", "json");
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.counted.flops"), 3 * 70 * 200, 0);
    assert_near(run_number(&run, "functions.0.counted.levels.-1.write_bytes"), 8 * 70 * 200, 0);
}

SCRATCH_TEST(generated_indices_stay_within_a_table_of_rows) {
    scratch_write(
        scratch, "k.c",
        "void f(int n, int m, const int *id, const float *table, float *out) {\n"
        "  for (int i = 0; i < n; i++) for (int c = 0; c < m; c++) out[i * m + c] += table[id[i] * m + c]; }\n");
    Run run = VERIFY(scratch, "k.c", "--set", "n=4096,m=32");
    assert_status(run, 0);
    assert_contains(run.out, "Confirmed");
}

/* Each of the 50 * 40 terms is a multiply and an add. The subscripts are no work. */
static const char integer_sum[] = "int f(int n, int m, const signed char *w, const signed char *x) {\n"
                                  "  int sum = 0;\n  for (int i = 0; i < n; i++)\n"
                                  "    for (int j = 0; j < m; j++) sum += w[i * m + j] * x[j];\n  return sum;\n}\n";

SCRATCH_TEST(counts_integer_operations) {
    scratch_write(scratch, "k.c", integer_sum);
    Run run = VERIFY(scratch, "k.c", "--set", "n=50,m=40", "--format", "json");
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.counted.int_ops"), 4000, 0);
    assert_near(run_number(&run, "functions.0.counted.most_int_ops"), 4000, 0);
}

static void forget_integer_work(Node *node, void *context) {
    (void)context;
    if (node->kind == NODE_OPERATION)
        node->operation.op_class = OP_MOVE;
}

SCRATCH_TEST(rejects_an_integer_sum_of_no_operations) {
    Arena *arena = &scratch->arena;
    Error err = {0};
    FrontendRequest source = {0};
    VEC_PUSH(arena, source.files, (InputFile){.path = scratch_write(scratch, "k.c", integer_sum)});
    VEC_PUSH(arena, source.settings, (Setting){.kind = SETTING_SIZE, .name = "n", .from = FROM_FLAG, .size = 50});
    VEC_PUSH(arena, source.settings, (Setting){.kind = SETTING_SIZE, .name = "m", .from = FROM_FLAG, .size = 40});
    const Frontend *frontend = frontend_load(arena, &source);
    assert_int_equal(frontend->functions.count, 1);
    nodes_walk(&frontend->functions.items[0].nest->body, forget_integer_work, NULL);
    VerifyRequest request = {frontend, frontend->functions.items,
                             hwdb_load(arena, scratch_path(scratch, "toy.yaml"), &err), &(VerifyOptions){0}, NULL};
    const Verification *result = verify_function(arena, &request, &err);
    assert_non_null(result);
    assert_near((double)result->rows.items[0].predicted_int_ops, 0, 0);
    assert_near((double)result->rows.items[0].counted_int_ops, 4000, 0);
    assert_int_equal(result->agreement, AGREEMENT_NO);
}

/* The file `orders` is written just before the run. */
SCRATCH_TEST(an_interrupt_leaves_no_folder) {
    scratch_write(scratch, "k.c", "void spin(volatile float *x) { while (x[0] > -5) x[1] += 1; }\n");
    Run run = scratch_shell(scratch, "mkdir tmp; for signal in INT TERM; do "
                                     "TMPDIR=tmp env --default-signal rafter verify k.c --target toy.yaml & "
                                     "until [ -e tmp/*/orders ] || ! kill -0 $!; do sleep 0.05; done; "
                                     "kill -$signal $!; wait $!; echo \"$? [$(ls tmp)]\"; done");
    assert_string_equal(run.out, "130 []\n143 []\n");
}

SCRATCH_TEST(a_team_is_no_mismatch) {
    scratch_write(scratch, "k.c",
                  "void f(int n, double *a) {\n#pragma omp parallel num_threads(4)\n"
                  "  { double s = 0; for (int i = 0; i < n; i++) s += a[i]; if (n < 0) a[0] = s; }\n}\n");
    Run run = VERIFY(scratch, "k.c", "--set", "n=1000", "--", "-fopenmp");
    assert_status(run, 0);
    assert_contains(run.out, "asks for several threads, and the run has one");
}

SCRATCH_TEST(builds_a_vector) {
    scratch_write(scratch, "k.cpp",
                  "#include <vector>\nvoid f(std::vector<float> &v) { for (float &x : v) x += 1; }\n");
    Run run = VERIFY(scratch, "k.cpp", "--function", "f", "--set", "v.size()=4321", "--format", "json");
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.counted.flops"), 4321, 0);
}

/* One element in four is positive, and row i has i % 4 entries. */
static void write_program(Scratch *scratch, const char *comment) {
    scratch_write(
        scratch, "k.c",
        arena_printf(&scratch->arena,
                     "#include <stdlib.h>\nvoid f(int n, float *x, const int *length) {\n  for (int i = 0; i < n; i++) "
                     "{\n    %s\n"
                     "    if (x[i] > 0) x[i] *= 2;\n    for (int k = 0; k < length[i]; k++) x[i] += 1;\n  }\n}\n"
                     "int main(int argc, char **argv) {\n  if (argc < 2) return 0;\n  int n = atoi(argv[1]), *length = "
                     "malloc(4 * n);\n  float *x = malloc(4 * n);\n"
                     "  for (int i = 0; i < n; i++) x[i] = i %% 4 - 2.5f, length[i] = i %% 4;\n  f(n, x, length);\n}\n",
                     comment));
}

SCRATCH_TEST(takes_sizes_and_data_from_main_and_gives_comments_to_paste) {
    write_program(scratch, "");
    Run run = VERIFY(scratch, "k.c", "--function", "f", "--argument", "20000");
    assert_status(run, 0);
    assert_contains(run.out, "n=20000");
    assert_contains(run.out, "// rafter: taken=0.25");
    assert_contains(run.out, "// rafter: trips=1.5");
    assert_contains(run.out, "Confirmed");
}

SCRATCH_TEST(a_false_comment_fails_and_a_true_one_passes) {
    write_program(scratch, "// rafter: taken=0.9");
    Run run = VERIFY(scratch, "k.c", "--function", "f", "--argument", "20000");
    assert_status(run, 1);
    assert_contains(run.out, "Mismatch");
    write_program(scratch, "// rafter: taken=0.25");
    run = VERIFY(scratch, "k.c", "--function", "f", "--argument", "20000");
    assert_status(run, 0);
}

SCRATCH_TEST(says_when_main_never_calls_it) {
    write_program(scratch, "");
    Run run = VERIFY(scratch, "k.c", "--function", "f");
    assert_status(run, 2);
    assert_contains(run.err, "without calling `f`");
}

SCRATCH_TEST(a_crash_and_an_endless_loop_get_a_message) {
    scratch_write(scratch, "k.c",
                  "void crash(int n, float *x) { for (int i = 0; i < n; i++) x[i] += *(volatile float *)8; }\n"
                  "void spin(volatile float *x) { while (x[0] > -5) x[1] += 1; }\n");
    Run run = VERIFY(scratch, "k.c", "--function", "crash", "--set", "n=10");
    assert_status(run, 2);
    assert_contains(run.err, "k.c:1: error: `crash` ");
    run = VERIFY(scratch, "k.c", "--function", "spin", "--time-limit", "0.3");
    assert_status(run, 2);
    assert_contains(run.err, "did not finish");
}

SCRATCH_TEST(the_memory_limit_holds) {
    scratch_write(scratch, "k.c",
                  "#include <stdlib.h>\nfloat f(long n) { float *x = malloc(n << 20), s = 0; if (!x) abort();\n"
                  "  for (long i = 0; i < n; i++) s += x[i]; return s; }\n");
    Run run = VERIFY(scratch, "k.c", "--set", "n=500", "--memory-limit", "100M");
    assert_status(run, 2);
    assert_contains(run.err, "--memory-limit");
}

SCRATCH_TEST(refuses_what_it_cannot_run) {
    Run run = VERIFY(scratch, "examples/dense.c", "--function", "matmul_ijk", "--set", "n=20000");
    assert_status(run, 2);
    assert_contains(run.err, "too many to simulate");
    run = VERIFY(scratch, "examples/irregular.c", "--function", "tabulate");
    assert_status(run, 2);
    assert_contains(run.err, "without `potential`");
    run = VERIFY(scratch, "examples/stream.c");
    assert_status(run, 2);
    assert_contains(run.err, "--function NAME");
}

SCRATCH_TEST(times_an_optimised_build_on_this_machine) {
    Run run = RAFTER(scratch, "verify", "examples/stream.c", "--function", "dot", "--set", "n=1000", "--target", "host",
                     "--format", "json");
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.measured_flops") * run_number(&run, "functions.0.measured_seconds"), 2000,
                1e-6);
    assert_true(run_number(&run, "functions.0.headroom") > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(counts_flops_and_traffic_exactly),
        scratch_unit_test(a_block_that_is_freed_in_a_loop_comes_back),
        scratch_unit_test(each_call_of_a_helper_has_its_own_row),
        scratch_unit_test(builds_structures_rows_and_globals),
        scratch_unit_test(generated_indices_stay_within_a_table_of_rows),
        scratch_unit_test(counts_integer_operations),
        scratch_unit_test(rejects_an_integer_sum_of_no_operations),
        scratch_unit_test(an_interrupt_leaves_no_folder),
        scratch_unit_test(a_team_is_no_mismatch),
        scratch_unit_test(builds_a_vector),
        scratch_unit_test(takes_sizes_and_data_from_main_and_gives_comments_to_paste),
        scratch_unit_test(a_false_comment_fails_and_a_true_one_passes),
        scratch_unit_test(says_when_main_never_calls_it),
        scratch_unit_test(a_crash_and_an_endless_loop_get_a_message),
        scratch_unit_test(the_memory_limit_holds),
        scratch_unit_test(refuses_what_it_cannot_run),
        scratch_unit_test(times_an_optimised_build_on_this_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
