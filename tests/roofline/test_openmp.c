/* OpenMP's meaning, and the accounting of pragmas. The figures are derived by hand, for 16 cores and n = 1000. */
#include "tests/support/analysed.h"
#include "tests/support/test.h"

#include <string.h>

static const char server[] = "cores: 16\ncompute: {fp64: 1600 GFLOP/s}\nmemory:\n"
                             "  - {name: L2, size: 1 MiB, line: 64 B, bandwidth: 16 TB/s}\n"
                             "  - {name: DRAM, bandwidth: {measured: 100 GB/s, one_core: 20 GB/s}}\n";

static const char prelude[] = "#include <omp.h>\n#include <stdlib.h>\n"
                              "#define PRAGMA(x) _Pragma(#x)\n#define OMP(...) PRAGMA(omp __VA_ARGS__)\n"
                              "#define ME omp_get_thread_num()\n#define TEAM omp_get_num_threads()\n"
                              "#define ADD(from, to) for (int i = from; i < to; i++) a[i] += 1;\n"
                              "#define BURIED do { OMP(parallel for) ADD(0, n) } while (0)\n"
                              "static void orphan(int n, double *a) {\n#pragma omp for\nADD(0, n) }\n";

typedef struct {
    const char *body;
    double flops;
    int threads;
} Kernel;

/* One file holds all the kernels, since compiling is what takes time. */
static const Frontend *load(Arena *arena, const Kernel *kernels, size_t count) {
    const char *source = prelude;
    for (size_t k = 0; k < count; k++)
        source =
            arena_printf(arena, "%svoid f%zu(int n, double *a, const int *x) {\n%s\n}\n", source, k, kernels[k].body);
    return test_frontend(arena, (TestSource){.source = source, .flags = "-fopenmp", .set = "n=1000"});
}

static const Cost *cost_of(Arena *arena, const Frontend *frontend, size_t index, int threads) {
    VEC_EACH (function, frontend->functions)
        if (strcmp(function->nest->name, arena_printf(arena, "f%zu", index)) == 0) {
            AnalysisOptions options = {.settings = function->settings, .threads = threads};
            return &analyze_nest(arena, function->nest, test_target(arena, server), &options)->cost;
        }
    fail_msg("kernel %zu is missing", index);
    return NULL;
}

static void assert_kernels(const Kernel *kernels, size_t count, int threads, Certainty certainty) {
    Arena arena = {0};
    const Frontend *frontend = load(&arena, kernels, count);
    for (size_t k = 0; k < count; k++) {
        const Cost *cost = cost_of(&arena, frontend, k, threads);
        if (cost->certainty != certainty || (kernels[k].threads && ((double)cost->work.flops != kernels[k].flops ||
                                                                    cost->roof.threads != kernels[k].threads)))
            fail_msg("%s\nhas %g FLOPs, %d threads and certainty %d\n%s", kernels[k].body, (double)cost->work.flops,
                     cost->roof.threads, cost->certainty, test_notes(&arena, cost));
    }
    arena_release(&arena);
}

TEST(teams_run_what_openmp_says) {
    static const Kernel kernels[] = {
        {"OMP(parallel for num_threads(n / 250)) ADD(0, n)", 1000, 4},
        {"[[omp::directive(parallel num_threads(3))]] { ADD(0, n) }", 3000, 3},
        {"OMP(parallel for if (parallel: n > 1000)) ADD(0, n)", 1000, 1},
        {"omp_set_num_threads(3);\nOMP(parallel for) ADD(0, n)", 1000, 3},
        {"OMP(parallel) ADD(ME * n, (ME + 1) * n)", 16000, 16},
        {"OMP(parallel) { int me = ME, all = TEAM; ADD(me * n / all, (me + 1) * n / all) }", 1000, 16},
        {"OMP(parallel) for (int i = ME; i < n; i += TEAM) a[i] += 1;", 1000, 16},
        {"#define FEW num_threads(2)\n#pragma omp parallel for FEW\nADD(0, n)", 1000, 2},
        {"orphan(n, a);", 1000, 1},
        {"OMP(parallel) for (int s = 0; s < 5; s++) { orphan(n, a); a[n + ME] += 1; }", 5 * (1000 + 16), 16},
        {"OMP(parallel) { OMP(single) ADD(0, n)\nOMP(master) ADD(0, n) }", 2000, 1},
        {"if (n > 5)\n#pragma omp parallel num_threads(2)\n{ a[ME] += 1; ADD(2, n) }\nelse a[0] += 1;", 1998, 2},
        {"OMP(parallel num_threads(3))\nOMP(parallel) ADD(0, n)", 3000, 3},
        {"OMP(parallel if (n < 5))\nOMP(parallel for) ADD(0, n)", 1000, 16},
        {"OMP(parallel for) for (int i = 0; i < n; i++) a[8 * ME] += i;", 1000, 16},
        {"int m = 10;\nOMP(parallel private(m)) { m = 500; a[ME] = m; }\nADD(0, m)", 10, 16},
        {"if (omp_get_max_threads() > 1) ADD(0, n)", 1000, 1},
        {"#pragma scop\n#pragma GCC diagnostic push\n#pragma unroll 4\nADD(0, n)\n#pragma endscop", 1000, 1},
        {"OMP(unroll partial(2)) ADD(0, n)", 1000, 1},
        {"#line 700 \"parser.y\"\n#pragma omp parallel for num_threads(5)\nADD(0, n)", 1000, 5},
    };
    assert_kernels(kernels, COUNT_OF(kernels), THREADS_AS_WRITTEN, CERTAINTY_DERIVED);
}

TEST(the_option_sets_only_the_default_team) {
    static const Kernel kernels[] = {
        {"OMP(parallel) ADD(0, n)", 4000, 4},
        {"OMP(parallel num_threads(8)) ADD(0, n)", 8000, 8},
        {"OMP(parallel for num_threads(2)) ADD(0, n)", 1000, 2},
        {"OMP(parallel for if (0)) ADD(0, n)", 1000, 1},
    };
    assert_kernels(kernels, COUNT_OF(kernels), 4, CERTAINTY_DERIVED);
}

TEST(what_is_not_modelled_is_assumed) {
    static const Kernel kernels[] = {
        {.body = "for (int s = 0; s < 9; s++)\nOMP(parallel)\nOMP(single)\n"
                 "{ double t[1000]; for (int i = 0; i < n; i++) t[i] = a[i];\n"
                 "for (int i = 0; i < n; i++) a[i] += t[n - 1 - i]; }"},
        {.body = "OMP(parallel for) for (int i = 0; i < n; i++) {\n"
                 "double *t = malloc(16000); for (int j = 0; j < n; j++) t[i + j] = 2 * a[j]; free(t); }"},
        {.body = "OMP(parallel sections) { OMP(section) ADD(0, n) }"},
        {.body = "OMP(parallel)\nOMP(single)\nOMP(task) ADD(0, n)"},
        {.body = "OMP(target map(tofrom: a[0:n])) ADD(0, n)"},
        {.body = "OMP(parallel for reduction(+: a[0:8])) for (int i = 0; i < n; i++) a[i % 8] += 1;"},
        {.body = "OMP(parallel for) for (int i = 0; i < n; i++) { a[i] += 1; OMP(cancel for) }"},
        {.body = "for (int s = 0; s < n; s++)\nOMP(parallel for if (s > 9)) ADD(0, s)"},
        {.body = "int k = 0;\nOMP(parallel for firstprivate(k)) for (int i = 0; i < n; i++) a[k++] += 1;"},
        {.body = "int c = 0;\nOMP(parallel) { OMP(atomic) c++; }\nADD(0, c)"},
        {.body = "OMP(parallel) { int c = 0; OMP(for) for (int i = 0; i < n; i++) c++;\nADD(0, c) }"},
        {.body = "OMP(parallel) for (int k = 0; k < ME; k++) { double *a = malloc(8 * n); ADD(0, n) }"},
        {.body = "BURIED;"},
        {.body = "#line 900\n#pragma acc parallel loop\nADD(0, n)"},
    };
    assert_kernels(kernels, COUNT_OF(kernels), THREADS_AS_WRITTEN, CERTAINTY_ASSUMED);
}

TEST(what_is_not_known_is_incomplete) {
    static const Kernel kernels[] = {
        {.body = "[[omp::sequence(directive(parallel), directive(for))]] ADD(0, n)"},
        {.body = "OMP(metadirective otherwise(parallel for)) ADD(0, n)"},
        {.body = "OMP(parallel for new_clause(2)) ADD(0, n)"},
        {.body = "#pragma HLS pipeline\nADD(0, n)"},
        {.body = "for (int s = 0; s < 3; s++) f2(n, a, x);"},
    };
    assert_kernels(kernels, COUNT_OF(kernels), THREADS_AS_WRITTEN, CERTAINTY_INCOMPLETE);
}

TEST(each_thread_has_its_own_scratch) {
#define SWEEP "for (int i = 0; i < n; i++) for (int j = 0; j < 512; j++) t[j] = a[i];"
    static const Kernel kernels[] = {
        {.body = "OMP(parallel) { double t[512]; OMP(for) " SWEEP " }"},
        {.body = "double t[512];\nOMP(parallel for private(t)) " SWEEP},
        {.body = "OMP(parallel) { double *t = malloc(4096); OMP(for) " SWEEP " free(t); }"},
        {.body = "OMP(parallel) { double *t = a + n + 512 * ME; OMP(for) " SWEEP " }"},
        {.body = "OMP(parallel) { double t[8192]; OMP(for) for (int i = 0; i < 8192; i++) t[i] = a[i % 1000]; }"},
    };
    Arena arena = {0};
    const Frontend *frontend = load(&arena, kernels, COUNT_OF(kernels));
    for (size_t k = 0; k < COUNT_OF(kernels); k++)
        assert_near(cost_of(&arena, frontend, k, 0)->traffic.footprint_bytes, 8000 + 16 * 4096, 0.01);
    arena_release(&arena);
}

/* Four threads read each row of 64 KB, once each. */
TEST(collapsed_loops_fetch_what_their_threads_read) {
    static const Kernel kernel = {.body = "OMP(parallel for collapse(2))\n"
                                          "for (int v = 0; v < 4; v++)\nfor (int k = 0; k < 4; k++)\n"
                                          "for (int i = 0; i < 16000; i++) a[8 * (4 * v + k)] += x[k * 16000 + i];"};
    Arena arena = {0};
    assert_near(test_level_bytes(cost_of(&arena, load(&arena, &kernel, 1), 0, 0), "DRAM"), 16 * 64000, 0.01);
    arena_release(&arena);
}

/* At best the gather reads `x` in order: `y` is filled and written back, and `x` and `at` are read once. */
TEST(the_bound_takes_the_best_pattern_of_a_gather) {
    static const char source[] = "void f(long n, double *y, const double *x, const int *at) {\n"
                                 "  for (long i = 0; i < n; i++) y[i] = x[at[i]];\n}\n";
    Arena arena = {0};
    const Cost *cost = &test_analysed(&arena, (TestSource){source, .set = "n=1e8"}, server, (AnalysisOptions){0})->cost;
    assert_near(cost->roof.seconds, (16 + 8 + 4) * 1e8 / 20e9, 0.01);
    assert_true(cost->expected.seconds > 2 * cost->roof.seconds);
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(teams_run_what_openmp_says),
        cmocka_unit_test(the_option_sets_only_the_default_team),
        cmocka_unit_test(what_is_not_modelled_is_assumed),
        cmocka_unit_test(what_is_not_known_is_incomplete),
        cmocka_unit_test(each_thread_has_its_own_scratch),
        cmocka_unit_test(collapsed_loops_fetch_what_their_threads_read),
        cmocka_unit_test(the_bound_takes_the_best_pattern_of_a_gather),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
