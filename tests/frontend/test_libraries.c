/* C++ libraries: whose a header is, and what their loops cost. Their headers are slow to compile, so each file is read
 * once. The expected figures are counted from the kernels' definitions. */
#include "analyzer/system/file.h"
#include "tests/support/reported.h"

#define INPUTS "tests/inputs/libraries/"
#define KOKKOS "-I" RAFTER_TEST_KOKKOS

enum { N = 64, SQUARE = N * N, CUBE = N * N * N, ANY = -1 };

typedef struct {
    const char *function, *certainty;
    int flops, footprint_bytes;
} ExpectedCost;

static json_t *function_of(const Run *run, const char *name) {
    json_t *function = reported_named(json_at(run->json, "functions"), name);
    if (!function)
        fail_msg("`%s` is not reported\n%s", name, run->err);
    return function;
}

/* Nothing else may be reported. */
static void assert_costs(const Run *run, const ExpectedCost *expected, size_t count) {
    assert_status(*run, 0);
    assert_int_equal(json_array_size(json_at(run->json, "functions")), count);
    for (const ExpectedCost *cost = expected; cost < expected + count; cost++) {
        json_t *function = function_of(run, cost->function);
        print_message("%s\n", cost->function);
        assert_string_equal(json_string_value(json_at(function, "certainty")), cost->certainty);
        if (cost->flops != ANY)
            assert_near(reported_number(function, "flops"), cost->flops, 0);
        if (cost->footprint_bytes != ANY)
            assert_near(reported_number(function, "footprint_bytes"), cost->footprint_bytes, 0);
    }
}

SCRATCH_TEST(a_parallel_algorithm_is_its_sequential_form_on_threads) {
    static const ExpectedCost expected[] = {
        {"axpy", "derived", 2 * N, 16 * N},   {"scale", "derived", N, 4 * N},    {"total", "derived", N, 8 * N},
        {"dot", "derived", 2 * N, 16 * N},    {"in_order", "derived", N, 8 * N}, {"in_lanes", "derived", N, 8 * N},
        {"steps", "derived", 10 * N, 16 * N}, {"copied", "derived", 0, 16 * N},  {"scanned", "assumed", N - 1, 16 * N},
    };
    Run run = RAFTER(scratch, (INPUTS "algorithms.cpp"), "--set", "n=64,v.size()=64", "--target", "epyc-7763",
                     "--format", "json");
    assert_costs(&run, expected, COUNT_OF(expected));
    assert_near(reported_number(function_of(&run, "axpy"), "threads"), 64, 0);
    assert_near(reported_number(function_of(&run, "steps"), "loops.0.loops.1.threads"), 64, 0);
    assert_near(reported_number(function_of(&run, "in_order"), "threads"), 1, 0);
    assert_near(reported_number(function_of(&run, "in_lanes"), "threads"), 1, 0);
    assert_string_equal(json_string_value(json_at(function_of(&run, "dot"), "loops.0.label")), "std::transform_reduce");
}

SCRATCH_TEST(kokkos_policies_are_their_loops) {
    static const ExpectedCost expected[] = {
        {"axpy", "derived", 2 * N, 16 * N},
        {"dot", "derived", 2 * N, 16 * N},
        {"largest", "derived", N + 1, 8 * N},
        {"jacobi", "derived", 10 * 4 * (N - 2) * (N - 2), 16 * SQUARE},
        {"cube", "derived", (N - 2) * SQUARE, 8 * CUBE + 8 * (N - 2) * SQUARE},
        {"transpose", "derived", SQUARE, 16 * SQUARE},
        {"matvec", "derived", 2 * SQUARE, 8 * SQUARE + 16 * N},
        {"lanes", "derived", 32 * N, 8 * 32 * N},
        {"scratch", "derived", 8 * N, 8 * N + 64},
        {"tagged", "derived", N - 2, 8 * N},
        {"prefix", "derived", N, 8 * N},
        {"row", "derived", N, 8 * N},
        {"counted", "derived", N, 9 * N},
        {"main", "derived", 4 * 4096, 16 * 4096},
        {"temporary", "assumed", 0, ANY},
        {"too_wide", "assumed", ANY, ANY},
        {"into_array", "incomplete", ANY, ANY},
    };
    Run run = RAFTER(scratch, (INPUTS "kokkos.cpp"), "--set", "n=64,a.stride()=64,b.stride()=64", "--target",
                     "toy.yaml", "--format", "json", "--", (KOKKOS));
    assert_costs(&run, expected, COUNT_OF(expected));
    assert_near(reported_number(function_of(&run, "transpose"), "loops.0.loops.0.iterations"), SQUARE / 64.0, 0);
}

SCRATCH_TEST(the_stand_in_visits_the_points_in_the_order_of_a_run_of_kokkos) {
    const char *stand_ins = path_absolute(&scratch->arena, "analyzer/frontend/clang/stand_ins");
    Run run =
        scratch_shell(scratch,
                      "run() { '%s' --driver-mode=g++ -w \"$@\" " KOKKOS " " INPUTS "visits.cpp -ltrilinos_kokkoscore "
                      "-o visits && ./visits; }; run >real && run '-I%s' >ours && cmp real ours && wc -l <real",
                      RAFTER_TEST_CLANG, stand_ins);
    assert_status(run, 0);
    assert_string_equal(run.out, "1379\n"); /* 4 * (35 + 56 + 125 + 125) + 9 + 5 + 1 */
}

SCRATCH_TEST(eigen_is_reported_at_the_users_lines) {
    static const ExpectedCost expected[] = {
        {"axpy", "derived", 2 * N, 16 * N},
        {"blend", "derived", 2 * N, 12 * N},
        {"dot", "derived", 2 * N - 1, 16 * N},
        {"total", "derived", SQUARE - 1, 8 * SQUARE},
        {"matvec", "derived", 2 * SQUARE, 8 * SQUARE + 16 * N},
        {"matmul", "derived", 2 * CUBE, 24 * SQUARE},
        {"owned", "derived", 2 * CUBE + 3 * SQUARE + 2 * N, 24 * SQUARE + 16 * N},
        {"moved", "derived", 18 * N, 24 * N + 128 + 64},
        {"fixed", "derived", 2 * 32 * 32 * 32, 12 * 32 * 32},
        {"stencil", "derived", (N - 2) * N, 16 * SQUARE},
        {"power", "derived", 10 * (2 * SQUARE + 3 * N), 8 * SQUARE + 24 * N},
        {"iterate", "derived", 10 * (2 * SQUARE + N), 8 * SQUARE + 24 * N},
        {"integers", "assumed", 0, ANY},
    };
    static const char sizes[] = "n=64,y.size()=64,z.size()=64,a.rows()=64,a.cols()=64,b.m_storage.m_cols=64";
    Run run = RAFTER(scratch, (INPUTS "eigen.cpp"), "--set", sizes, "--target", "toy.yaml", "--format", "json", "--",
                     ("-I" RAFTER_TEST_EIGEN));
    assert_costs(&run, expected, COUNT_OF(expected));
    assert_string_equal(json_string_value(json_at(function_of(&run, "axpy"), "loops.0.label")),
                        "Eigen::MatrixBase::operator+=");
}

SCRATCH_TEST(a_header_of_another_project_is_a_library) {
    static const char body[] = "(int n, double *a) { for (int i = 0; i < n * WIDTH; i++) a[i] *= 2; }\n";
    static const char *const headers[][2] = {
        {"app/include", "own"}, {"app/extern/dep", "vendored"}, {"other", "foreign"}};
    for (size_t k = 0; k < COUNT_OF(headers); k++)
        scratch_write(scratch, arena_printf(&scratch->arena, "%s/%s.h", headers[k][0], headers[k][1]),
                      arena_printf(&scratch->arena, "static inline void %s%s", headers[k][1], body));
    scratch_write(scratch, "other/width.h", "#define WIDTH 1\n");
    scratch_write(scratch, "app/.git", "");
    scratch_write(scratch, "app/extern/dep/LICENSE", "");
    scratch_write(scratch, "app/src/f.c",
                  "#include <width.h>\n#include <own.h>\n#include <vendored.h>\n#include <foreign.h>\n"
                  "void f(int n, double *a) { own(n, a); vendored(n, a); foreign(n, a); }\n");
    static const char line[] =
        "rafter app/src/f.c --set n=8,WIDTH=8 --target toy.yaml --format json %s -- -Iapp/include "
        "-Iapp/extern/dep -Iother";
    Run run = scratch_shell(scratch, line, "");
    assert_costs(&run, (ExpectedCost[]){{"f", "derived", 3 * N, 8 * N}, {"own", "derived", N, 8 * N}}, 2);
    assert_near(reported_number(function_of(&run, "f"), "loops.0.line"), 1, 0);
    assert_near(reported_number(function_of(&run, "f"), "loops.2.line"), 5, 0);
    run = scratch_shell(scratch, line, "--function foreign");
    assert_costs(&run, &(ExpectedCost){"foreign", "derived", N, 8 * N}, 1);
    scratch_shell(scratch, "rm app/.git"); /* nothing then parts `other` from `app` */
    run = scratch_shell(scratch, line, "");
    function_of(&run, "foreign");
}

SCRATCH_TEST(a_header_whose_name_starts_like_a_stand_in_is_the_users) {
    scratch_write(scratch, "execution_plan.h",
                  "inline void g(double *a) { for (int i = 0; i < 64; i++) a[i] *= 2; }\n");
    scratch_write(scratch, "f.cpp", "#include \"execution_plan.h\"\nvoid f(double *a) { g(a); }\n");
    Run run = RAFTER(scratch, "f.cpp", "--target", "toy.yaml", "--format", "json");
    assert_costs(&run, (ExpectedCost[]){{"f", "derived", N, 8 * N}, {"g", "derived", N, 8 * N}}, 2);
}

/* The stand-in makes `__has_include` true, and then finds no Kokkos behind it. */
SCRATCH_TEST(a_file_that_fails_with_the_stand_ins_is_read_without) {
    scratch_write(scratch, "f.cpp",
                  "#if __has_include(<Kokkos_Core.hpp>)\n#include <Kokkos_Core.hpp>\n#endif\n"
                  "void f(double *a) { for (int i = 0; i < 64; i++) a[i] *= 2; }\n");
    Run run = RAFTER(scratch, "f.cpp", "--target", "toy.yaml", "--format", "json");
    assert_costs(&run, &(ExpectedCost){"f", "derived", N, 8 * N}, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(a_parallel_algorithm_is_its_sequential_form_on_threads),
        scratch_unit_test(kokkos_policies_are_their_loops),
        scratch_unit_test(the_stand_in_visits_the_points_in_the_order_of_a_run_of_kokkos),
        scratch_unit_test(eigen_is_reported_at_the_users_lines),
        scratch_unit_test(a_header_of_another_project_is_a_library),
        scratch_unit_test(a_header_whose_name_starts_like_a_stand_in_is_the_users),
        scratch_unit_test(a_file_that_fails_with_the_stand_ins_is_read_without),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
