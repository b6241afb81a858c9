/* What threads and latency cost. The limits come from published latencies, or are derived in the inputs' comments. */
#include "tests/support/run.h"

#include "models/base/text.h"

#define THREADS "tests/inputs/built/threads.c"
#define INSTRUCTIONS "tests/inputs/built/instructions.c"

static Run reported(Scratch *scratch, const char *command, const char *function, const char *set) {
    Run run =
        scratch_shell(scratch, "rafter %s --function %s --set %s --target xeon-6148 --format json -- -fopenmp -mavx2",
                      command, function, set);
    assert_status(run, 0);
    return run;
}

static double seconds(Scratch *scratch, const char *file, const char *function, const char *set) {
    Run run = reported(scratch, arena_printf(&scratch->arena, "%s --warm", file), function, set);
    return run_number(&run, "functions.0.expected_seconds");
}

static double slowdown(Scratch *scratch, const char *file, const char *slow, const char *fast, const char *set) {
    return seconds(scratch, file, slow, set) / seconds(scratch, file, fast, set);
}

static void assert_advice(Scratch *scratch, const char *function, const char *set, const char *rule, const char *help) {
    Run run = reported(scratch, "check " THREADS, function, set);
    assert_string_equal(run_string(&run, "findings.0.rule"), rule);
    assert_contains(run_string(&run, "findings.0.help"), help);
}

SCRATCH_TEST(an_atomic_sum_is_slower_than_a_serial_one) {
    assert_true(slowdown(scratch, THREADS, "atomic", "serial", "n=1e6") > 3);
    assert_advice(scratch, "atomic", "n=1e8", "thread-overhead", "reduction");
}

SCRATCH_TEST(each_fork_takes_time) {
    assert_true(seconds(scratch, THREADS, "fork_each_row", "n=1e6,m=112") > 0.5);
    assert_advice(scratch, "fork_each_row", "n=1e6,m=112", "thread-overhead", "the loop around it");
}

SCRATCH_TEST(the_busiest_thread_sets_the_time) {
    assert_near(slowdown(scratch, THREADS, "in_blocks", "on_demand", "n=20000"), 1.95, 0.1);
    assert_advice(scratch, "in_blocks", "n=20000", "load-imbalance", "schedule(dynamic");
    assert_advice(scratch, "uneven", "n=1e6,rows=3", "load-imbalance", "collapse");
    assert_near(seconds(scratch, THREADS, "uneven", "n=1e5,rows=21") /
                    seconds(scratch, THREADS, "uneven", "n=1e5,rows=20"),
                2, 0.1);
}

SCRATCH_TEST(threads_that_store_to_one_line_pass_it_on) {
    assert_true(slowdown(scratch, THREADS, "one_line", "own_lines", "n=1e7") > 2);
    assert_advice(scratch, "one_line", "n=1e8", "false-sharing", "local variable");
}

/* The two are the same but for where `e` may start. */
SCRATCH_TEST(chunks_of_whole_lines_share_their_borders_in_memory_from_outside) {
    scratch_write(scratch, "f.c",
                  "#define SUMS _Pragma(\"omp parallel for schedule(dynamic, 8)\") \\\n"
                  "    for (int i = 0; i < 4096; i++) for (int j = 0; j < n; j++) e[i] += x[j];\n"
                  "_Alignas(64) double e[4096];\n"
                  "void aligned(int n, const double *x) { SUMS }\n"
                  "void from_outside(int n, const double *x, double *e) { SUMS }\n");
    assert_true(slowdown(scratch, "f.c", "from_outside", "aligned", "n=1000") > 1.1);
}

SCRATCH_TEST(a_sum_in_memory_under_an_unknown_branch_is_timed_as_always_taken) {
    assert_near(seconds(scratch, THREADS, "own_lines", "n=1e7") /
                    seconds(scratch, THREADS, "own_lines", "n=1e7 --taken 54=1"),
                1, 0.05);
    scratch_write(scratch, "f.c",
                  "void often(int n, double *a, double *y) { for (int j = 0; j < n; j++) if (a[j] > 0) *y /= a[j]; }\n"
                  "void seldom(int n, double *a, double *y) {\n"
                  "    for (int j = 0; j < n; j++) if (a[j] > 0 && j % 1000 == 0) *y /= a[j];\n}\n");
    assert_true(slowdown(scratch, "f.c", "often", "seldom", "n=1e5") > 4);
}

/* The compiler does not know the share, so the sum stays in memory and the code is the same. */
SCRATCH_TEST(a_branch_that_is_always_taken_stays_a_branch) {
    assert_near(seconds(scratch, THREADS, "own_lines", "n=1e7 --taken 54=1") /
                    seconds(scratch, THREADS, "own_lines", "n=1e7 --taken 54=0.999"),
                1, 0.05);
    assert_near(seconds(scratch, THREADS, "one_line", "n=1e7 --taken 49=1") /
                    seconds(scratch, THREADS, "one_line", "n=1e7 --taken 49=0.999"),
                1, 0.05);
}

SCRATCH_TEST(divides_take_their_time_and_squares_do_not) {
    assert_near(slowdown(scratch, INSTRUCTIONS, "by_pow", "by_product", "n=2000"), 1, 0.1);
    assert_true(slowdown(scratch, INSTRUCTIONS, "divide", "shift", "n=2000") > 10);
    assert_true(slowdown(scratch, INSTRUCTIONS, "ring_by_remainder", "ring_by_test", "n=1e6,m=1000") > 3);
    assert_true(slowdown(scratch, "tests/inputs/built/estimates.c", "exact", "estimate", "rounds=1e5") > 2);
}

SCRATCH_TEST(a_load_waits_for_the_one_that_gives_its_address) {
    assert_in_range((int)(seconds(scratch, INSTRUCTIONS, "chase", "n=1e8") / 1e8 / 1e-9), 50, 150);
    scratch_write(scratch, "list.c",
                  "struct node { struct node *next; long value; };\n"
                  "long sum(struct node *p, int n) { long s = 0; for (int i = 0; i < n; i++) { s += p->value; p = "
                  "p->next; } return s; }\n"
                  "int scan(int t[16][256], unsigned char *b, int n) { int s = 0; for (int i = 0; i < n; i++) s = "
                  "t[s][b[i]]; return s; }\n");
    assert_in_range((int)(seconds(scratch, "list.c", "sum", "n=1e7") / 1e7 / 1e-9), 50, 150);
    Run run = reported(scratch, "check list.c", "sum", "n=1e7");
    assert_contains(run_string(&run, "findings.0.help"), "several chains");
    run = reported(scratch, "list.c", "scan", "n=1e6");
    assert_in_range((int)(run_number(&run, "functions.0.cycles") / 1e6), 4, 7);
    run = reported(scratch, INSTRUCTIONS, "through_memory", "n=1e6");
    assert_in_range((int)(run_number(&run, "functions.0.cycles") / 1e6), 4, 6);
}

SCRATCH_TEST(a_reduction_is_advised_only_for_a_total) {
    scratch_write(scratch, "k.c",
                  "void f(int n, const double *a, double *out) { double s = 0;\n"
                  "#pragma omp parallel for ordered schedule(static, 1)\nfor (int i = 0; i < n; i++) {\n"
                  "#pragma omp ordered\n{ s = s / 2 + a[i]; out[i] = s; } } }\n");
    Run run = reported(scratch, "check k.c", "f", "n=1e7");
    assert_contains(run_string(&run, "findings.0.help"), "use one thread");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(an_atomic_sum_is_slower_than_a_serial_one),
        scratch_unit_test(each_fork_takes_time),
        scratch_unit_test(the_busiest_thread_sets_the_time),
        scratch_unit_test(threads_that_store_to_one_line_pass_it_on),
        scratch_unit_test(chunks_of_whole_lines_share_their_borders_in_memory_from_outside),
        scratch_unit_test(a_sum_in_memory_under_an_unknown_branch_is_timed_as_always_taken),
        scratch_unit_test(a_branch_that_is_always_taken_stays_a_branch),
        scratch_unit_test(divides_take_their_time_and_squares_do_not),
        scratch_unit_test(a_load_waits_for_the_one_that_gives_its_address),
        scratch_unit_test(a_reduction_is_advised_only_for_a_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
