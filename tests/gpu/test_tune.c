/* Sweeps and searches over a kernel's launch. Every variant must cover the same problem. */
#include "models/base/text.h"
#include "tests/support/run.h"

#include <string.h>

#define ON_GPU "--target", "a100-sxm"

static const char source[] = "__global__ void axpy(int n, float a, const float *x, float *y) {\n"
                             "    int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) y[i] += a * x[i]; }\n"
                             "void run(int n, float *x, float *y) { axpy<<<(n + 255) / 256, 256>>>(n, 2, x, y); }\n"
                             "__global__ void rows(int n, float *x) {\n"
                             "    for (int k = threadIdx.x; k < n; k += blockDim.x) x[blockIdx.x * n + k] *= 2; }\n";

static void assert_all_flops(Scratch *scratch, const Run *run, size_t count, double flops) {
    assert_status(*run, 0);
    assert_int_equal(json_array_size(json_at(run->json, "variants")), count);
    for (size_t k = 0; k < count; k++)
        assert_near(run_number(run, arena_printf(&scratch->arena, "variants.%zu.flops", k)), flops, 0);
}

SCRATCH_TEST(the_grid_follows_a_swept_block) {
    scratch_write(scratch, "k.cu", source);
    Run run = RAFTER(scratch, "compare", "k.cu", ON_GPU, "--function", "axpy", "--set", "n=2^24", "--sweep",
                     "block=32..1024", "--format", "json");
    assert_all_flops(scratch, &run, 6, 2 << 24);
}

SCRATCH_TEST(what_cannot_run_comes_last) {
#define SWEEP "compare", "examples/gemm.cu", ON_GPU, "--function", "shared_tiles", "--sweep"
    Run run = RAFTER(scratch, SWEEP, "TILE=64,16");
    assert_status(run, 0);
    assert_non_null(strstr(run.out, "  1    16 "));
    assert_non_null(strstr(run.out, "`TILE=64` cannot run"));
    assert_non_null(strstr(run.out, "4096 threads in a block"));
    assert_bad_input(RAFTER(scratch, SWEEP, "TILE=64"), "cannot run", "smaller block");
    assert_bad_input(RAFTER(scratch, SWEEP, "TILE=16", "--grid", "n/TLE"), "size named `TLE`", "macro");
}

SCRATCH_TEST(tune_searches_the_block) {
    scratch_write(scratch, "k.cu", source);
#define TUNE "tune", "k.cu", ON_GPU, "--format", "json", "--function"
    Run run = RAFTER(scratch, TUNE, "axpy", "--set", "n=2^24", "--grid", "n/32", "--block", "32");
    assert_all_flops(scratch, &run, 6, 2 << 24);
    assert_non_null(strstr(run.out, "--block 128 --grid 131072"));
    assert_false(json_is_true(json_at(run.json, "variants.0.legal")));
    run = RAFTER(scratch, TUNE, "rows", "--set", "n=4096", "--grid", "1000", "--block", "32");
    assert_all_flops(scratch, &run, 6, 4096 * 1000);
    assert_non_null(strstr(run.out, "--block 128 --grid 1000"));
    assert_bad_input(RAFTER(scratch, "tune", "examples/transpose.cu", ON_GPU, "--function", "tiled"),
                     "`tile` has a fixed size", "--sweep TILE");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(the_grid_follows_a_swept_block),
        scratch_unit_test(what_cannot_run_comes_last),
        scratch_unit_test(tune_searches_the_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
