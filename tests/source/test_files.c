/* Source files as people have them: encodings, paths, languages, platforms, unused code and mistakes. */
#include "tests/support/run.h"

#include "analyzer/frontend/frontend.h"
#include "analyzer/frontend/names.h"

#define ANALYZE(...) RAFTER(scratch, "--target", "toy.yaml", "--format", "json", __VA_ARGS__)

SCRATCH_TEST(encodings_and_paths_change_nothing) {
    static const char *const variants[][4] = {
        /* path, start, line ending, comment */
        {"k.c", "", "\n", ""},
        {"k.c", "\xef\xbb\xbf", "\r\n", "caf\xc3\xa9"},
        {"k.c", "", "\r", "caf\xe9 \xb5s"},
        {"my d\xc3\xa9j\xc3\xa0/k 1.c", "", "\n", "\t"},
        {"a;b/$(k) '\"*.c", "", "\n", ""},
        {"caf\xe9.c", "", "\n", ""},
        {"@k.c", "", "\n", ""},
        {"./-k.c", "", "\n", ""},
    };
    for (size_t k = 0; k < COUNT_OF(variants); k++) {
        const char *path = variants[k][0], *end = variants[k][2];
        scratch_write(
            scratch, path,
            arena_printf(&scratch->arena,
                         "%senum { N = 2 }; static void f(int n, double *a) { for (int t = 0; t < N; t++) // %s%s"
                         "// rafter: n=50%s#pragma omp simd%s\tfor (int i = 0; i < n; i++) a[i] += 1; }",
                         variants[k][1], variants[k][3], end, end, end));
        Run run = ANALYZE(path, "--set", "N=3");
        assert_status(run, 0);
        assert_near(run_number(&run, "functions.0.flops"), 150, 0);
        assert_near(run_number(&run, "functions.0.loops.0.column"), 51, 0);
        assert_near(run_number(&run, "functions.0.loops.0.loops.0.line"), 4, 0);
    }
}

SCRATCH_TEST(unused_functions_are_analysed) {
    scratch_write(scratch, "h.h", "static inline void helper(double *a) { for (int i = 0; i < 3; i++) a[i] += 1; }\n");
    scratch_write(scratch, "k.c",
                  "#include \"h.h\"\n"
                  "#define MAKE(name) static void name(double *a) { for (int i = 0; i < 5; i++) a[i] += 1; }\n"
                  "inline void f(double *a) { for (int i = 0; i < 4; i++) a[i] += 1; }\n"
                  "MAKE(g)\n"
                  "double loopless(double x) { return x * x; }\n");
    Run run = ANALYZE("k.c");
    assert_int_equal(json_array_size(json_at(run.json, "functions")), 2);
    assert_near(run_number(&run, "functions.0.flops") + run_number(&run, "functions.1.flops"), 9, 0);
    run = ANALYZE("k.c", "--function", "loopless", "--function", "helper");
    assert_near(run_number(&run, "functions.0.flops"), 1, 0);
    assert_near(run_number(&run, "functions.1.flops"), 3, 0);
}

SCRATCH_TEST(templates_are_instantiated_on_request) {
    scratch_write(scratch, "k.cpp",
                  "namespace la {\n"
                  "template <int N, class T> void scale(T *a) { for (int i = 0; i < N; i++) a[i] *= 2; }\n"
                  "template <class T> struct Grid { T v[64]; void halve() { for (T &x : v) x /= 2; } };\n"
                  "class Hidden { float v[8]; void bump() { for (float &x : v) x += 1; } };\n"
                  "}\n");
    Run run = ANALYZE("k.cpp");
    assert_string_equal(run_string(&run, "functions.0.name"), "la::Hidden::bump");
    assert_contains(run.err, "--instantiate 'scale<...>'");
    run = ANALYZE("k.cpp", "--instantiate", "la::scale<32, float>", "--instantiate", "la::Grid<double>");
    assert_near(run_number(&run, "functions.0.flops"), 32, 0);
    assert_near(run_number(&run, "functions.1.flops"), 64, 0);
    assert_bad_input(ANALYZE("k.cpp", "--function", "scale"), "nothing instantiates", "--instantiate");
    assert_bad_input(ANALYZE("k.cpp", "--instantiate", "scael<1,float>"), "no template", "`scale`");
    assert_bad_input(ANALYZE("k.cpp", "--instantiate", "la::scale<float>"), "k.cpp: error:", "template arguments");
}

SCRATCH_TEST(the_standard_is_raised_when_needed) {
    scratch_write(scratch, "k.cpp",
                  "template <class T> concept Real = sizeof(T) >= 4;\n"
                  "void twice(Real auto *a) { for (int i = 0; i < 6; i++) a[i] *= 2; }\n"
                  "void f(float *a) { twice(a); }\n");
    Run run = ANALYZE("k.cpp", "--function", "f", "--", "-fipa-pta", "-O3", "-Werror", "-o", "k.o", "-std=c11");
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.flops"), 6, 0);
}

SCRATCH_TEST(flags_and_compiler_names_choose_the_platform) {
    scratch_write(scratch, "k.c",
                  "#include <math.h>\n"
                  "#if !defined __arm__ && !defined __aarch64__\n#error not Arm\n#endif\n"
                  "void f(float *a) { for (int i = 0; i < sizeof(long); i++) a[i] = sqrtf(a[i]); }\n");
    Run run = ANALYZE("k.c", "--", "-mcpu=cortex-m7");
    assert_near(run_number(&run, "functions.0.flops"), 4, 0);
    run = ANALYZE("k.c", "--", "--target=aarch64-linux-gnu");
    assert_near(run_number(&run, "functions.0.flops"), 8, 0);
    scratch_write(
        scratch, "compile_commands.json",
        "[{\"directory\": \".\", \"file\": \"k.c\", \"command\": \"ccache /opt/arm-none-eabi-gcc-13 -c k.c\"}]");
    run = ANALYZE("-p", ".");
    assert_near(run_number(&run, "functions.0.flops"), 4, 0);
}

SCRATCH_TEST(mistakes_get_a_place_and_a_remedy) {
    scratch_write(scratch, "good.c", "void sweep(double *a) { for (int i = 0; i < 9; i++) a[i] += 1; }\n");
    scratch_write(scratch, "bad.c", "void f(void) {\n    int x = ;\n}\n");
    scratch_write(scratch, "src/lost.c", "#include \"grid.h\"\n");
    scratch_write(scratch, "include/grid.h", "");
    scratch_write(scratch, "notes.txt", "");
    assert_bad_input(ANALYZE("god.c"), "god.c: error:", "good.c");
    assert_bad_input(ANALYZE("src/lost.c"), "src/lost.c:1:10: error: 'grid.h' file not found", "-Iinclude");
    assert_bad_input(ANALYZE("good.c", "--function", "swep"), "no function named `swep`", "`sweep`");
    assert_bad_input(ANALYZE("notes.txt"), "C or C++", "-x c");
    assert_bad_input(ANALYZE("-p", "src"), "no compilation database", "CMAKE_EXPORT_COMPILE_COMMANDS");
    assert_bad_input(scratch_shell(scratch, "truncate -s 33M big.c && rafter big.c --target toy.yaml"), "big.c", "32");
    Run run = ANALYZE("bad.c", "good.c");
    assert_bad_input(run, "bad.c:2:13: error: expected expression", "int x = ;");
    assert_near(run_number(&run, "functions.0.flops"), 9, 0);
}

SCRATCH_TEST(a_parse_that_never_ends_is_stopped) {
    FrontendRequest request = {.timeout_seconds = 0.5};
    assert_int_equal(scratch_shell(scratch, "mkfifo silent.h").status, 0);
    VEC_PUSH(&scratch->arena, request.files,
             (InputFile){.path = scratch_write(scratch, "k.c", "#include \"silent.h\"\n")});
    const Frontend *frontend = frontend_load(&scratch->arena, &request);
    assert_int_equal(frontend->errors.count, 1);
    assert_contains(frontend->errors.items[0].error.message, "did not finish");
}

TEST(functions_go_by_short_names) {
    assert_true(function_name_matches(LANGUAGE_C, "la::multiply<16ul, float>", "multiply<16,float>"));
    assert_true(function_name_matches(LANGUAGE_C, "la::Grid<std::pair<int, int>>::sum", "Grid::sum"));
    assert_true(function_name_matches(LANGUAGE_C, "la::Grid<float>::operator<<", "operator<<"));
    assert_false(function_name_matches(LANGUAGE_C, "la::Grid<float>::operator<", "operator"));
    assert_false(function_name_matches(LANGUAGE_C, "la::multiply<16ul, float>", "multiply<1, float>"));
    assert_false(function_name_matches(LANGUAGE_C, "f<la::g>", "g"));
    assert_false(function_name_matches(LANGUAGE_C, "step2l", "step2"));
    assert_false(function_name_matches(LANGUAGE_C, "multiply", "ply"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(encodings_and_paths_change_nothing),
        scratch_unit_test(unused_functions_are_analysed),
        scratch_unit_test(templates_are_instantiated_on_request),
        scratch_unit_test(the_standard_is_raised_when_needed),
        scratch_unit_test(flags_and_compiler_names_choose_the_platform),
        scratch_unit_test(mistakes_get_a_place_and_a_remedy),
        scratch_unit_test(a_parse_that_never_ends_is_stopped),
        cmocka_unit_test(functions_go_by_short_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
