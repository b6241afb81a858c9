/* Requests and times of kernels whose figures can be worked out by hand. */
#include "tests/support/run.h"

enum { WARPS = 1024 * 8 }; /* in the launch that `analyse` makes */

/* `kernels` has the functions, in the order of the report. */
static Run analyse(Scratch *scratch, const char *kernels, const char *grid, const char *shared) {
    scratch_write(
        scratch, "k.cu",
        arena_printf(&scratch->arena, "#define T threadIdx.x\n#define I (blockIdx.x * 256 + T)\n%s", kernels));
    Run run = RAFTER(scratch, "k.cu", "--target", "a100-sxm", "--format", "json", "--grid", grid, "--block", "256",
                     "--shared", shared);
    assert_status(run, 0);
    return run;
}

static double figure(Scratch *scratch, Run *run, size_t kernel, const char *path) {
    return run_number(run, arena_printf(&scratch->arena, "functions.%zu.%s", kernel, path));
}

static void assert_held_by(Scratch *scratch, Run *run, size_t kernel, const char *name) {
    const char *path = arena_printf(&scratch->arena, "functions.%zu.held_by", kernel);
    assert_string_equal(json_string_value(json_at(run->json, path)), name);
    assert_true(figure(scratch, run, kernel, "seconds") <= figure(scratch, run, kernel, "expected_seconds"));
}

SCRATCH_TEST(counts_sectors_and_requests) {
    Run run = analyse(scratch,
                      "__global__ void plain(float *x) { x[I] = 0; }\n"
                      "__global__ void shifted(float *x) { x[I + 1] = 0; }\n"
                      "__global__ void second(float *x) { x[2 * I] = 0; }\n"
                      "__global__ void apart(float *x) { x[64 * I] = 0; }\n"
                      "__global__ void wide(float4 *x) { x[I] = make_float4(0, 0, 0, 0); }\n"
                      "__global__ void few(float *x) { if (T % 32 < 8) x[I] = 0; }\n"
                      "__global__ void one_warp(float *x) { if (T < 32) x[I] = 0; }\n"
                      "__global__ void hoisted(float *__restrict__ x, const float *s) {\n"
                      "    for (int k = 0; k < 5000; k++) x[k * 262144 + I] = s[I]; }\n"
                      "__global__ void aliased(float *x, const float *s) {\n"
                      "    for (int k = 0; k < 5000; k++) x[k * 262144 + I] = s[I]; }\n"
                      "__global__ void ragged(float *x) { for (int k = 0; k <= T % 32; k++) x[k * 262144 + I] = 0; }\n",
                      "1024", "0");
    /* In `ragged`, 32 - k lanes are left in iteration k: four sectors for eight iterations, then three, and so on. */
    const double sectors[] = {4, 5, 8, 32, 16, 1, 4, 4, 4, 2.5},
                 requests[] = {1, 1, 1, 1, 1, 1, 0.125, 5001, 10000, 32};
    for (size_t k = 0; k < COUNT_OF(sectors); k++) {
        assert_near(figure(scratch, &run, k, "gpu.sectors_per_request"), sectors[k], 1e-9);
        assert_near(figure(scratch, &run, k, "gpu.requests"), requests[k] * WARPS, 1e-9);
    }
    assert_near(figure(scratch, &run, 5, "gpu.active_lane_share"), 0.25, 1e-9);
    assert_near(figure(scratch, &run, 6, "gpu.active_lane_share"), 1, 1e-9);
}

SCRATCH_TEST(counts_wavefronts) {
    Run run =
        analyse(scratch,
                "#define K(name, type, sum) __global__ void name(type *x) { __shared__ type s[2048]; x[I] = sum; }\n"
                "K(plain, float, s[T])\n"
                "K(broadcast, float, s[T / 8])\n"
                "K(second, float, s[2 * T])\n"
                "K(odd, float, s[3 * T])\n"
                "K(bytes, char, s[T])\n"
                "K(doubles, double, s[T])\n"
                "K(quads, float4, s[T])\n"
                "K(widened, float, s[4 * T] + s[4 * T + 1] + s[4 * T + 2] + s[4 * T + 3])\n"
                "K(unaligned, float, s[4 * T + 1] + s[4 * T + 2])\n"
                "__global__ void repeated(float *x) { __shared__ float s[512]; float sum = 0;\n"
                "    for (int i = 0; i < 4; i++) for (int j = 0; j < 4; j++) sum += s[T + i + j];\n"
                "    x[I] = sum; }\n"
                "__global__ void fenced(float *x) { __shared__ float s[512]; float sum = 0;\n"
                "    for (int i = 0; i < 4; i++) { sum += s[T]; __syncthreads(); }\n"
                "    x[I] = sum; }\n",
                "1024", "0");
    const double wavefronts[] = {1, 1, 2, 1, 1, 2, 4, 4, 2 * 4, 7, 4};
    for (size_t k = 0; k < COUNT_OF(wavefronts); k++)
        assert_near(figure(scratch, &run, k, "gpu.shared_load_wavefronts"), wavefronts[k] * WARPS, 1e-9);
}

/* An A100 has 108 multiprocessors at 1.41 GHz. Each does a wavefront, and two warps' multiply-adds, in a cycle. */
SCRATCH_TEST(takes_the_time_of_the_busiest_pipe) {
    Run run = analyse(scratch,
                      "__global__ void conflicts(float *x) { __shared__ volatile float s[1024]; float sum = 0;\n"
                      "    for (int k = 0; k < 4000; k++) sum += s[T % 32 * 32];\n"
                      "    x[I] = sum; }\n"
                      "__global__ void one_address(float *x) { for (int k = 0; k < 10; k++) atomicAdd(x, 1.0f); }\n"
                      "__global__ void one_block(float *x) { float v = x[I];\n"
                      "    if (I == 0) for (int k = 0; k < 1000000; k++) v = v * v + 1;\n"
                      "    x[I] = v; }\n"
                      "__global__ void arithmetic(float *x) { float v = x[I];\n"
                      "    for (int k = 0; k < 100000; k++) v = v * v + 1;\n"
                      "    x[I] = v; }\n",
                      "108*8*4", "0");
    const double warps = 8 * 4 * 8, hz = 1.41e9;
    assert_held_by(scratch, &run, 0, "bank-conflict");
    assert_near(figure(scratch, &run, 0, "expected_seconds"), warps * 4000 * 32 / hz, 0.02);
    assert_held_by(scratch, &run, 1, "atomics");
    assert_near(figure(scratch, &run, 1, "expected_seconds"), 108 * warps * 32 * 10 / hz, 0.02);
    assert_held_by(scratch, &run, 2, "tail");
    assert_true(figure(scratch, &run, 2, "expected_seconds") >= 1e6 * 4 / hz); /* the latency of its chain */
    assert_near(figure(scratch, &run, 3, "expected_seconds"), warps * 1e5 / 2 / hz, 0.05);
}

SCRATCH_TEST(needs_warps_to_hide_latency) {
    const char *copy = "__global__ void copy(float *x, const float *y) { x[I] = y[I]; }\n";
    Run full = analyse(scratch, copy, "2^20", "0"), starved = analyse(scratch, copy, "2^20", "100000");
    assert_held_by(scratch, &full, 0, "HBM");
    assert_held_by(scratch, &starved, 0, "occupancy");
    /* With one block at a time, each waits at least once for main memory's 530 cycles. */
    assert_true(figure(scratch, &starved, 0, "expected_seconds") >= (1 << 20) / 108.0 * 530 / 1.41e9);
}

SCRATCH_TEST(atomics_take_turns) {
    Run run = analyse(scratch,
                      "__global__ void real(float *x) { __shared__ float s; atomicAdd(&s, x[I]); }\n"
                      "__global__ void count(int *x, int *n) { if (x[I] > 0) if (x[I] < 9) atomicAdd(n, 1); }\n"
                      "__global__ void line(float *x) { atomicAdd(&x[T % 32], 1); }\n",
                      "2^16", "0");
    const double blocks = 1 << 16, hz = 1.41e9;
    /* Each of a block's 8 warps tries in each of 256 rounds, with a load and a swap of a cycle each. */
    assert_held_by(scratch, &run, 0, "atomics");
    assert_near(figure(scratch, &run, 0, "expected_seconds"), blocks / 108 * 8 * 256 * 2 / hz, 0.15);
    /* One update for a warp, at one in a cycle. */
    assert_near(figure(scratch, &run, 1, "expected_seconds"), blocks * 8 / hz, 0.15);
    assert_near(figure(scratch, &run, 2, "expected_seconds"), blocks * 256 / hz, 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(counts_sectors_and_requests),
        scratch_unit_test(counts_wavefronts),
        scratch_unit_test(takes_the_time_of_the_busiest_pipe),
        scratch_unit_test(needs_warps_to_hide_latency),
        scratch_unit_test(atomics_take_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
