/* OpenMP's `target` and OpenACC. Expected values are counted by hand, by the standards' rules for data on a device. */
#include "models/base/text.h"
#include "tests/support/run.h"

#include <string.h>

enum { N = 1000, ARRAY_BYTES = 8 * N };

#define ADD "for (int i = 0; i < n; i++) a[i] += b[i];\n"
#define LOOP "#pragma omp target teams distribute parallel for"
#define FIVE_TIMES "for (int t = 0; t < 5; t++) {\n"

static const struct {
    const char *body;
    double flops, arrays_copied;
    int blocks[2]; /* along x and y, of the first launch; 0 if they are not looked at */
} cases[] = {
    {LOOP " map(to: b[0:n]) map(a[:n])\n" ADD, N, 3, {8, 1}},
    {LOOP " map(from: a[0:n]) map(to: a[0:n], b[n / 2:n / 2])\n" ADD, N, 2.5, {0}},
    {FIVE_TIMES LOOP " map(to: b[0:n]) map(tofrom: a[0:n])\n" ADD "}", 5 * N, 5 * 3, {0}},
    {"#pragma omp target data map(to: b[0:n]) map(a[0:n])\n" FIVE_TIMES LOOP
     " map(always, to: b[0:n]) map(a[0:n])\n" ADD "#pragma omp target update from(a[0:n])\n}",
     5 * N,
     3 + 5 * 2,
     {0}},
    {"#pragma omp target enter data map(to: a[0:n], b[0:n])\n" FIVE_TIMES LOOP " map(a[0:n], b[0:n])\n" ADD
     "}\n#pragma omp target exit data map(from: a[0:n]) map(delete: b[0:n])\n" LOOP " map(to: b[0:n])\n" ADD,
     6 * N,
     4,
     {0}},
    {LOOP "\nfor (int i = 0; i < n; i++) { double own[4]; for (int k = 0; k < 4; k++) own[k] = a[i] * k; table[i] = "
          "own[i % 4]; }",
     4 * N,
     2,
     {0}},
    {LOOP " collapse(2) map(from: m[0:n][0:3])\nfor (int i = 0; i < n; i++) for (int j = 0; j < 3; j++) m[i][j] *= 2;",
     3 * N,
     3,
     {1, N}},
    {"#pragma omp target teams distribute\nfor (int i = 0; i < n; i++) { double s = 0;\n"
     "#pragma omp parallel for reduction(+: s)\nfor (int j = 1; j < n; j++) s += b[i * n + j];\na[i] = 2 * s; }",
     N *N,
     0,
     {N, 1}},
    {"for (int i = 0; i < n; i++) a[i] = 0;\n#pragma acc data copyin(b[0:n]) copy(a[0:n])\n" FIVE_TIMES
     "#pragma acc parallel loop present(a) copy(b[0:n])\n" ADD "#pragma acc update device(b[0:n]) self(a[0:n])\n}",
     5 * N,
     3 + 5 * 2,
     {0}},
    {"#pragma acc kernels create(a[0:n]) copyout(b[0:n])\n" FIVE_TIMES ADD "}", 5 * N, 1, {0}},
    {"#pragma acc parallel loop copy(m)\nfor (int i = 0; i < n; i++) m[i][0]++;", N, 2 * 3, {0}},
    {"#pragma acc parallel\n{\n#pragma acc loop seq\n" ADD "}", N, 0, {1, 1}},
};

SCRATCH_TEST(loops_become_launches_and_data_is_copied_on_a_gpu_alone) {
    Arena *arena = &scratch->arena;
    Text source = {.arena = arena};
    text_printf(&source, "double table[%d];\n", N);
    for (size_t k = 0; k < COUNT_OF(cases); k++)
        text_printf(&source, "void f%zu(int n, double *a, double *b, double m[1000][3]) {\n%s\n}\n", k, cases[k].body);
    scratch_write(scratch, "f.c", text_string(&source));
    Run gpu = RAFTER(scratch, "f.c", "--set", "n=1000", "--target", "a100-sxm", "--format", "json");
    Run cpu = RAFTER(scratch, "f.c", "--set", "n=1000", "--target", "toy.yaml", "--format", "json");
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        const char *at = arena_printf(arena, "functions.%zu", k);
        assert_near(run_number(&gpu, arena_printf(arena, "%s.flops", at)), cases[k].flops, 0);
        assert_near(run_number(&cpu, arena_printf(arena, "%s.flops", at)), cases[k].flops, 0);
        assert_near(run_number(&gpu, arena_printf(arena, "%s.transfer_bytes", at)),
                    cases[k].arrays_copied * ARRAY_BYTES, 0);
        assert_near(json_number_value(json_object_get(json_at(cpu.json, at), "transfer_bytes")), 0, 0);
        for (int axis = 0; axis < 2 && cases[k].blocks[0]; axis++)
            assert_near(run_number(&gpu, arena_printf(arena, "%s.loops.0.gpu.grid.%d", at, axis)),
                        cases[k].blocks[axis], 0);
    }
    assert_contains(gpu.out, "no data clause here has `table`, which is taken to be copied in and out");
    assert_contains(gpu.out, "no data clause here has `a`, which is taken to be on the device already");
    assert_null(strstr(gpu.out, "this directive is not modelled"));
    assert_null(strstr(cpu.out, "no data clause"));
    Run alone = RAFTER(scratch, "f.c", "--set", "n=1000", "--target", "a100-sxm", "--format", "json", "--function",
                       "f0", "--function", "f9", "--", "-fno-openmp", "-fopenacc");
    assert_near(json_number_value(json_object_get(json_at(alone.json, "functions.0"), "transfer_bytes")), 0, 0);
    assert_near(run_number(&alone, "functions.1.transfer_bytes"), ARRAY_BYTES, 0);
    Run tuned = RAFTER(scratch, "tune", "f.c", "--function", "f0", "--target", "a100-sxm");
    assert_status(tuned, 0);
    Run plain = RAFTER(scratch, "compare", "f.c", "--function", "f0", "--with", "tile i=64", "--target", "a100-sxm",
                       "--format", "json");
    assert_status(plain, 0);
    assert_near(run_number(&plain, "variants.0.expected_seconds"), run_number(&plain, "variants.1.expected_seconds"),
                0.05);
    assert_contains(RAFTER(scratch, "f.c", "--set", "n=2000", "--function", "f5", "--target", "a100-sxm").out,
                    "`table` goes past");
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_unit_test(loops_become_launches_and_data_is_copied_on_a_gpu_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
