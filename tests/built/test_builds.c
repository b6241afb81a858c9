/* The time of a given build. What GCC 12 and Clang 19 make of each loop was read from their assembly. */
#include "tests/support/run.h"

#include "models/base/quantity.h"
#include "models/base/text.h"

#define INPUTS "tests/inputs/built/"

static Run reported(Scratch *scratch, const char *arguments, const char *flags) {
    Run run = scratch_shell(scratch, "rafter %s --format json -- %s", arguments, flags);
    assert_status(run, 0);
    return run;
}

static Run blended(Scratch *scratch, const char *options, const char *flags) {
    const char *arguments = INPUTS "instructions.c --function blend --set n=1000 --warm";
    return reported(scratch, arena_printf(&scratch->arena, "%s %s", arguments, options), flags);
}

static int vector_bits(Run run) { return (int)run_number(&run, "functions.0.loops.0.vector_bits"); }

static double seconds(Run run) { return run_number(&run, "functions.0.expected_seconds"); }

static bool finds(Run run, const char *rule) {
    size_t k;
    json_t *finding;
    json_array_foreach (json_at(run.json, "findings"), k, finding)
        if (text_equal(json_string_value(json_at(finding, "rule")), rule))
            return true;
    return false;
}

SCRATCH_TEST(the_vectors_are_those_of_the_build) {
    const char *gcc = "--target xeon-6148 --compiler gcc";
    Run scalar = blended(scratch, gcc, "-O2"), narrow = blended(scratch, gcc, "-O3");
    assert_int_equal(vector_bits(scalar), 0);
    assert_int_equal(vector_bits(narrow), 128);
    assert_int_equal(vector_bits(blended(scratch, gcc, "-O3 -march=native")), 256);
    assert_int_equal(vector_bits(blended(scratch, gcc, "-O3 -march=native -mprefer-vector-width=512")), 512);
    assert_int_equal(vector_bits(blended(scratch, "--target xeon-6148", "-O2")), 128);
    assert_true(seconds(scalar) > 2.5 * seconds(narrow));
    assert_near(run_number(&scalar, "functions.0.seconds"), run_number(&narrow, "functions.0.seconds"), 1e-9);
}

/* Setting a macro changes the text, which the compiler then gets on its standard input. */
SCRATCH_TEST(a_changed_text_is_read_like_a_file) {
    scratch_write(scratch, "f.c",
                  "#define N 100\n"
                  "void f(float *restrict a, float *b) {\n    for (int i = 0; i < N; i++) a[i] += b[i];\n}\n");
    assert_int_equal(vector_bits(reported(scratch, "f.c --target xeon-6148 --set N=4000", "-O2")), 128);
    scratch_write(scratch, "g.c",
                  "#define N 100\nvoid f(float *restrict a, float *b) {\n#pragma omp parallel for\n"
                  "    for (int i = 0; i < N; i++) a[i] += b[i];\n}\n");
    assert_int_equal(vector_bits(reported(scratch, "g.c --target xeon-6148 --set N=4000", "-O2 -fopenmp")), 128);
    scratch_write(scratch, "n.h", "#define N 2\n");
    scratch_write(
        scratch, "h.c",
        "#include \"n.h\"\nvoid f(float *restrict a, float *b) {\n    for (int i = 0; i < N; i++) a[i] += b[i];\n}\n");
    assert_int_equal(vector_bits(reported(scratch, "h.c --target xeon-6148 --set N=4000", "-O2")), 128);
}

SCRATCH_TEST(a_remark_at_a_pragma_is_for_its_loop) {
    scratch_write(scratch, "f.c",
                  "void shared(int n, float *restrict a, float *b) {\n#pragma omp parallel for\n"
                  "    for (int i = 0; i < n; i++) a[i] += b[i];\n}\n"
                  "void asked(int n, float *a, float *b) {\n#pragma omp simd\n"
                  "    for (int i = 0; i < n; i++) a[i] += b[i];\n}\n"
                  "void called(int n, float *restrict a, float *b) {\n#pragma omp parallel for\n"
                  "    for (int i = 0; i < n; i++) a[i] = __builtin_sinf(b[i]);\n}\n");
    Run run = reported(scratch, "f.c --target xeon-6148 --set n=4000", "-O2 -fopenmp");
    assert_int_equal(vector_bits(run), 128);
    assert_near(run_number(&run, "functions.1.loops.0.vector_bits"), 128, 0);
    assert_near(run_number(&run, "functions.2.loops.0.vector_bits"), 0, 0);
    scratch_write(scratch, "g.c",
                  "static inline void add(float *a, float *b, int i) { a[i] += b[i]; }\n"
                  "void f(int n, float *restrict a, float *b) {\n"
                  "    _Pragma(\"omp parallel for\") for (int i = 0; i < n; i++) add(a, b, i);\n}\n");
    assert_int_equal(vector_bits(reported(scratch, "g.c --target xeon-6148 --set n=4000", "-O3 -fopenmp")), 128);
    assert_int_equal(
        vector_bits(reported(scratch, "g.c --target xeon-6148 --set n=4000 --compiler gcc", "-O3 -fopenmp")), 128);
}

SCRATCH_TEST(a_patch_promises_the_time_of_its_own_build) {
    scratch_write(scratch, "f.c",
                  "void f(int n, float *restrict a, float *restrict b) {\n    for (int i = 0; i < n; i++)\n"
                  "        for (int j = 0; j < n; j++) a[j * 1000 + i] = b[j * 1000 + i] / 3;\n}\n");
    Run patch =
        scratch_shell(scratch, "rafter f.c --target xeon-6148 --set n=1000 --with 'order j,i' --emit-patch -- -O2 "
                               "> f.diff && patch -s f.c f.diff");
    assert_status(patch, 0);
    Run built = reported(scratch, "f.c --target xeon-6148 --set n=1000", "-O2");
    assert_contains(patch.err, quantity_seconds(seconds(built)).text);
}

SCRATCH_TEST(a_report_names_its_build) {
    Run run = blended(scratch, "--target xeon-6148 --compiler gcc", "-O3 -march=native -Wall -DX");
    assert_true(text_starts_with(run_string(&run, "functions.0.built_with"), "gcc "));
    assert_true(text_ends_with(run_string(&run, "functions.0.built_with"), " -O3 -march=skylake-avx512"));
    assert_true(json_is_null(json_at(blended(scratch, "--target xeon-6148", "-DX").json, "functions.0.built_with")));
    assert_contains(RAFTER(scratch, "examples/stream.c", "--target", "xeon-6148").out, "well compiled");
    run = RAFTER(scratch, "check", "examples/stream.c", "--target", "xeon-6148", "--compiler", "gcc-99", "--", "-O2");
    assert_contains(run.out, "Times are for gcc -O2 (by its flags alone");
    assert_bad_input(RAFTER(scratch, "examples/stream.c", "--compiler", "tcc"), "`tcc`", "--compiler gcc");
}

SCRATCH_TEST(clang_builds_for_arm) {
    scratch_write(scratch, "k.c", "void f(int n, float *restrict y) { for (int i = 0; i < n; i++) y[i] *= 3; }\n");
    assert_int_equal(vector_bits(reported(scratch, "k.c --set n=1000 --target apple-m1", "-O2")), 128);
    assert_int_equal(vector_bits(reported(scratch, "k.c --set n=1000 --target apple-m1", "-O1")), 0);
}

SCRATCH_TEST(a_store_of_a_byte_may_change_a_vectors_bound) {
    Run run = reported(scratch, INPUTS "bytes.cpp --set 'v.size()=20000' --warm --target xeon-6148", "-O3");
    assert_int_equal(vector_bits(run), 0);
    assert_true(seconds(run) > 1.5 * run_number(&run, "functions.1.expected_seconds"));
}

SCRATCH_TEST(without_the_compiler_its_flags_decide) {
    Run run = blended(scratch, "--target xeon-6148 --compiler gcc-99", "-O2");
    assert_contains(run.out, "go by its flags alone");
    assert_int_equal(vector_bits(run), 0);
    assert_int_equal(vector_bits(blended(scratch, "--target xeon-6148 --compiler gcc-99", "-O3")), 128);
}

SCRATCH_TEST(a_file_is_compiled_once_and_only_for_a_costly_loop) {
    scratch_write(scratch, "my-gcc", "#!/bin/sh\necho ran >> runs\nexec gcc \"$@\"\n");
    scratch_write(scratch, "short.c", "void f(double *a) { for (int i = 0; i < 30; i++) a[i] *= 2; }\n");
    scratch_shell(scratch, "chmod +x my-gcc");
    reported(scratch, "short.c --target xeon-6148 --compiler ./my-gcc", "-O2");
    assert_false(file_exists(scratch_path(scratch, "runs")));
    reported(scratch, "check " INPUTS "instructions.c --target xeon-6148 --compiler ./my-gcc", "-O2");
    assert_string_equal(scratch_read(scratch, "runs"), "ran\n");
}

SCRATCH_TEST(a_scalar_loop_is_reported_only_where_memory_lets_the_gain_through) {
    const char *check = "check " INPUTS "instructions.c --function blend_often --target xeon-6148 --compiler gcc";
    const char *cached = arena_printf(&scratch->arena, "%s --set n=1000,rounds=1e6", check);
    Run run = reported(scratch, cached, "-O2");
    assert_string_equal(run_string(&run, "findings.0.rule"), "not-vectorized");
    assert_contains(run_string(&run, "findings.0.help"), "-O3");
    assert_false(finds(reported(scratch, cached, "-O3"), "not-vectorized"));
    scratch_write(scratch, "starved.yaml",
                  "extends: xeon-6148\nmemory:\n  - {name: L1, size: 32 KiB, line: 64 B, bandwidth: 128 B/cycle}\n"
                  "  - {name: DRAM, bandwidth: {measured: 20 GB/s, one_core: 2 GB/s}}\n");
    run = reported(scratch,
                   "check " INPUTS "instructions.c --function blend --set n=1e8 --compiler gcc "
                   "--target starved.yaml",
                   "-O2");
    assert_string_equal(run_string(&run, "findings.0.rule"), "memory-bound");
}

SCRATCH_TEST(an_interchange_that_the_compiler_makes_is_not_advised) {
    scratch_write(scratch, "k.c",
                  "float a[1000][1000], b[1000][1000];\nvoid f(void) {\nfor (int i = 0; i < 1000; i++)\n"
                  "for (int j = 1; j < 1000; j++)\na[j][i] = a[j - 1][i] + b[j][i];\n}\n");
    assert_contains(reported(scratch, "k.c --target xeon-6148 --compiler gcc", "-O3").out, "compiler interchanges");
    assert_false(finds(reported(scratch, "check k.c --target xeon-6148 --compiler gcc", "-O3"), "strided-access"));
    assert_true(finds(reported(scratch, "check k.c --target xeon-6148", "-O3"), "strided-access"));
}

/* `maxss` takes 4 cycles on Skylake, and 1 to 2 on Zen. */
SCRATCH_TEST(a_running_maximum_is_a_chain) {
    scratch_write(
        scratch, "k.c",
        "float f(int n, const float *a) {\nfloat x = 0;\nfor (int i = 0; i < n; i++) if (a[i] > x) x = a[i];\n"
        "return x; }\n");
    Run run = reported(scratch, "k.c --set n=4000 --warm --target xeon-6148", "-O3");
    assert_string_equal(run_string(&run, "functions.0.held_by"), "latency");
}

SCRATCH_TEST(the_reason_is_one_that_the_loop_bears_out) {
    static const char *const loops[][2] = {
        {"for (int i = 0; i < *n; i++) k[i] += i;", "copy the bound"},
        {"for (int i = 0; i < 2048; i++) a[i] += floorf(b[i]);", "-fno-trapping-math"},
        {"for (unsigned i = 0; i < m; i++) a[i + m] += b[i + m];", "signed"},
        {"for (int i = 0; i < 2048; i++) a[k[i] & 63] += b[i] / (b[i] + 1);", NULL},
    };
    for (size_t k = 0; k < COUNT_OF(loops); k++) {
        scratch_write(scratch, "k.c",
                      arena_printf(&scratch->arena,
                                   "#include <math.h>\n"
                                   "void f(const int *n, unsigned m, int *k, float *restrict a, float *restrict b) {\n"
                                   "for (int r = 0; r < 100000; r++)\n%s\n}\n",
                                   loops[k][0]));
        const char *set = k == 0 ? "--set 'n[0]=2000'" : k == 2 ? "--set m=2000" : "";
        Run run = reported(scratch,
                           arena_printf(&scratch->arena, "check k.c --target xeon-6148 --compiler gcc %s", set), "-O3");
        assert_int_equal(finds(run, "not-vectorized"), loops[k][1] != NULL);
        if (loops[k][1])
            assert_contains(run_string(&run, "findings.0.help"), loops[k][1]);
    }
}

/* Both compilers vectorise the loop once `image->data` is in a local. */
SCRATCH_TEST(a_store_of_a_byte_may_change_its_own_pointer) {
    scratch_write(scratch, "k.c",
                  "struct image { unsigned char *data; };\nvoid f(struct image *image, int n, int least) {\n"
                  "for (int i = 0; i < n; i++) image->data[i] = image->data[i] >= least ? 255 : 0;\n}\n");
    static const char *const compilers[] = {"gcc", "clang"};
    for (size_t k = 0; k < COUNT_OF(compilers); k++) {
        const char *command =
            arena_printf(&scratch->arena, "check k.c --target xeon-6148 --set n=1e8 --compiler %s", compilers[k]);
        Run run = reported(scratch, command, "-O3");
        assert_true(finds(run, "not-vectorized"));
        assert_contains(run_string(&run, "findings.0.help"), "local variable");
    }
}

SCRATCH_TEST(a_files_name_changes_nothing) {
    const char *options = "--function blend --set n=1000 --warm --target xeon-6148 --compiler gcc";
    scratch_shell(scratch, "cp " INPUTS "instructions.c 'ü \"q\".c'");
    Run odd = reported(scratch, arena_printf(&scratch->arena, "'ü \"q\".c' %s", options), "-O1");
    assert_near(seconds(odd), seconds(blended(scratch, "--target xeon-6148 --compiler gcc", "-O1")), 1e-9);
}

SCRATCH_TEST(dividing_by_a_power_of_two_takes_as_long_as_multiplying) {
    double seconds[3];
    static const char *const forms[] = {"* 0.25", "/ 4", "/ 3"};
    for (size_t k = 0; k < COUNT_OF(forms); k++) {
        scratch_write(scratch, "d.c",
                      arena_printf(&scratch->arena,
                                   "void f(double *a) { for (int i = 0; i < 999; i++) a[i] = a[i] %s; }", forms[k]));
        Run run = RAFTER(scratch, "d.c", "--warm", "--target", "epyc-7763", "--format", "json");
        seconds[k] = run_number(&run, "functions.0.expected_seconds");
    }
    assert_near(seconds[1], seconds[0], 1e-9);
    assert_true(seconds[2] > 2 * seconds[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(the_vectors_are_those_of_the_build),
        scratch_unit_test(a_changed_text_is_read_like_a_file),
        scratch_unit_test(a_remark_at_a_pragma_is_for_its_loop),
        scratch_unit_test(a_patch_promises_the_time_of_its_own_build),
        scratch_unit_test(a_report_names_its_build),
        scratch_unit_test(clang_builds_for_arm),
        scratch_unit_test(a_store_of_a_byte_may_change_a_vectors_bound),
        scratch_unit_test(without_the_compiler_its_flags_decide),
        scratch_unit_test(a_file_is_compiled_once_and_only_for_a_costly_loop),
        scratch_unit_test(a_scalar_loop_is_reported_only_where_memory_lets_the_gain_through),
        scratch_unit_test(an_interchange_that_the_compiler_makes_is_not_advised),
        scratch_unit_test(a_running_maximum_is_a_chain),
        scratch_unit_test(the_reason_is_one_that_the_loop_bears_out),
        scratch_unit_test(a_store_of_a_byte_may_change_its_own_pointer),
        scratch_unit_test(a_files_name_changes_nothing),
        scratch_unit_test(dividing_by_a_power_of_two_takes_as_long_as_multiplying),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
