/* A kernel's traffic below L1. Each expected value is derived beside its kernel. The A100 has 108 multiprocessors,
 * sectors of 32 bytes that main memory reads in pairs, and 20 MiB of L2 that all can fill. */
#include "models/base/text.h"
#include "tests/support/run.h"

#include <math.h>

#define HEAD "#define GID (blockIdx.x * blockDim.x + threadIdx.x)\n"
#define MI 1048576.0

typedef struct {
    const char *launch, *body;
    const char *certainty;
    double footprint, l2_read, l2_written, read, written; /* NAN where nothing is derived */
} CacheCase;

static const CacheCase cases[] = {
    /* Each byte once; a store needs no fill. */
    {"n=2^26 grid=n/256 block=256", "y[GID] = x[GID];", "derived", 512 * MI, 256 * MI, 256 * MI, 256 * MI, 256 * MI},
    {"n=2^26 grid=864 block=256", "for (int i = GID; i < n; i += blockDim.x * gridDim.x) y[i] += x[i];", "derived",
     512 * MI, 512 * MI, 256 * MI, 512 * MI, 256 * MI},
    /* One float of every 128 bytes: a sector from L2, and two from main memory. */
    {"n=2^22 grid=n/256 block=256", "y[GID] = x[32 * GID];", "derived", 144 * MI, 128 * MI, 16 * MI, 256 * MI, 16 * MI},
    /* Stores pass L1 by: each of a thread's eight is a sector at L2, which gathers them. */
    {"n=2^22 grid=n/256 block=256", "for (int k = 0; k < 8; k++) ((volatile float *)y)[8 * GID + k] = k;", "derived",
     128 * MI, 0, 1024 * MI, 0, 128 * MI},
    /* Shared memory is no part of the footprint, and an atomic of each thread is a sector at L2 for each warp. */
    {"n=2^22 grid=n/256 block=256",
     "__shared__ float s[256]; s[threadIdx.x] = x[GID]; __syncthreads(); atomicAdd(y + threadIdx.x, s[255 - "
     "threadIdx.x]);",
     "derived", 16 * MI + 1024, 16 * MI, 16 * MI, 16 * MI + 1024, 1024},
    /* A table of 16 KiB that all read goes once to each multiprocessor, from global or from constant memory. */
    {"n=4096 grid=864 block=256", "float s = 0; for (int k = 0; k < n; k++) s += x[k]; y[GID] = s;", "derived",
     16384 + 864 * 1024, 108 * 16384, 864 * 1024, 16384, 864 * 1024},
    {"n=4096 grid=864 block=256", "float s = 0; for (int k = 0; k < n; k++) s += table[k]; y[GID] = s;", "derived",
     16384 + 864 * 1024, 108 * 16384, 864 * 1024, 16384, 864 * 1024},
    /* Each of 1024 blocks reads 32 rows and 32 columns of 1024 floats, and the matrices fit L2. */
    {"n=1024 grid=32,32 block=32,32",
     "int r = blockIdx.y * 32 + threadIdx.y; float s = 0;"
     "for (int k = 0; k < n; k++) s += x[r * n + k] * x[n * n + k * n + GID]; y[r * n + GID] = s;",
     "derived", 12 * MI, 256 * MI, 4 * MI, 8 * MI, 4 * MI},
    /* A wave is 2 blocks on each multiprocessor: one row of this grid. Each of its 16 rows reads all 54 MiB again. */
    {"n=2048 grid=216,16 block=32,32 registers=32",
     "float s = 0; for (int k = 0; k < n; k++) s += x[k * 6912 + GID]; y[(blockIdx.y * 32 + threadIdx.y) * 6912 + GID] "
     "= s;",
     "assumed", 67.5 * MI, 16 * 54 * MI, 13.5 * MI, 16 * 54 * MI, 13.5 * MI},
    /* Two passes over a row for each block. A wave's 864 rows of 4 KiB stay in L1, and those of 64 KiB not even in L2.
     */
    {"n=1024 grid=8640 block=256 registers=32",
     "float s = 0; for (int k = threadIdx.x; k < n; k += 256) s += x[blockIdx.x * n + k]; __syncthreads();"
     "for (int k = threadIdx.x; k < n; k += 256) y[blockIdx.x * n + k] = x[blockIdx.x * n + k] / s;",
     "derived", 67.5 * MI, 33.75 * MI, 33.75 * MI, 33.75 * MI, 33.75 * MI},
    {"n=16384 grid=8640 block=256 registers=32",
     "float s = 0; for (int k = threadIdx.x; k < n; k += 256) s += x[blockIdx.x * n + k]; __syncthreads();"
     "for (int k = threadIdx.x; k < n; k += 256) y[blockIdx.x * n + k] = x[blockIdx.x * n + k] / s;",
     "derived", 1080 * MI, 1080 * MI, 540 * MI, 1080 * MI, 540 * MI},
    /* A transpose by quotient and remainder: a sector for each thread at L2, and each sector once below. */
    {"n=4096 grid=n*n/256 block=256", "int i = GID; y[i] = x[i % n * n + i / n];", "derived", 128 * MI, 512 * MI,
     64 * MI, 64 * MI, 64 * MI},
    {"n=5000 grid=864 block=256",
     "for (int i = GID; i < n * n; i += blockDim.x * gridDim.x) y[i] = x[i / n * 2 * n + i % n];", "assumed", 2e8, 1e8,
     1e8, 1e8, 1e8},
    /* A warp for each row, which stores one sector of which it fills an eighth. */
    {"n=4096 grid=n/8 block=256",
     "int row = GID >> 5, lane = threadIdx.x & 31; float s = 0;"
     "for (int k = lane; k < n; k += 32) s += x[row * n + k]; if (!lane) y[row] = s;",
     "derived", 64 * MI + 16384, 64 * MI, 4096 * 32, 64 * MI, 16384},
    /* With its halo a block reads 18 rows of 4 sectors; neighbours meet in L2. */
    {"n=4096 grid=n/16,n/16 block=16,16",
     "int r = blockIdx.y * 16 + threadIdx.y, c = GID; float s = 0;"
     "for (int j = -1; j < 2; j++) for (int i = -1; i < 2; i++)"
     " s += x[min(max(r + j, 0), n - 1) * n + min(max(c + i, 0), n - 1)]; y[r * n + c] = s;",
     "derived", 128 * MI, 65536 * 18 * 4 * 32, 64 * MI, 64 * MI, 64 * MI},
    /* A random float costs 64 bytes, beside 8 that stream, so 8/9 of L2 holds parts of its 256 MiB. */
    {"n=2^26 grid=864 block=256", "for (int i = GID; i < n; i += blockDim.x * gridDim.x) y[i] = x[at[i]];", "assumed",
     768 * MI, (256 + 2048) * MI, 256 * MI, (256 + 4096 * (1 - 20 * 8 / 9.0 / 256)) * MI, 256 * MI},
    /* Whole rows that data picks are read as rows. */
    {"n=2^16 grid=n block=256", "y[GID] = x[at[blockIdx.x] * 256 + threadIdx.x];", "assumed", NAN, NAN, 64 * MI,
     64.25 * MI, 64 * MI},
    /* An index that is computed from strides in memory goes through its array once. */
    {"n=2^26 grid=n/256 block=256",
     "int rest = GID, from = 0; for (int d = 0; d < 3; d++) { from += rest % at[d] * at[3 + d]; rest /= at[d]; }"
     "y[GID] = x[from];",
     "assumed", 512 * MI, 256 * MI, 256 * MI, 256 * MI, 256 * MI},
    /* Nothing exact is possible here, but the traffic stays that of the whole arrays. */
    {"n=2^24 grid=n/256 block=256", "long i = GID; y[i] = x[i * (i + 1) / 2 % n];", "assumed", 128 * MI, NAN, 64 * MI,
     64 * MI, 64 * MI},
};

static void assert_figure(const Run *run, const char *path, double expected, double tolerance, const char *body) {
    double found = run_number(run, path);
    if (!isnan(expected) && !(fabs(found - expected) <= tolerance * expected))
        fail_msg("%s is %g, not %g, in: %s", path, found, expected, body);
}

SCRATCH_TEST(kernels_move_what_is_derived) {
    Arena *arena = &scratch->arena;
    const char *source = HEAD "__constant__ float table[4096];\n";
    for (size_t k = 0; k < COUNT_OF(cases); k++)
        source =
            arena_printf(arena,
                         "%s// rafter: %s\n__global__ void k%zu(int n, const int *at, const float *x, float *y) {\n"
                         "%s\n}\n",
                         source, cases[k].launch, k, cases[k].body);
    scratch_write(scratch, "k.cu", source);
    Run run = RAFTER(scratch, "k.cu", "--target", "a100-sxm", "--format", "json");
    assert_status(run, 0);
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        const CacheCase *c = &cases[k];
        const char *paths[] = {"footprint_bytes", "levels.1.read_bytes", "levels.1.write_bytes", "levels.2.read_bytes",
                               "levels.2.write_bytes"};
        const double expected[] = {c->footprint, c->l2_read, c->l2_written, c->read, c->written};
        for (size_t p = 0; p < COUNT_OF(paths); p++)
            assert_figure(&run, arena_printf(arena, "functions.%zu.%s", k, paths[p]), expected[p], 0.02, c->body);
        const char *certainty = json_string_value(json_at(run.json, arena_printf(arena, "functions.%zu.certainty", k)));
        if (!text_equal(certainty, c->certainty))
            fail_msg("it is %s: %s", certainty, c->body);
    }
}

/* Ten launches each read and write n floats. L1 starts cold; L2 keeps 8 MiB, and nothing of 512 MiB. */
SCRATCH_TEST(launches_leave_in_l2_what_fits) {
    scratch_write(scratch, "k.cu",
                  HEAD "__global__ void step(float *x) { x[GID] *= 2; }\n"
                       "void run(int n, float *x) { for (int t = 0; t < 10; t++) step<<<n / 256, 256>>>(x); }\n");
    const struct {
        const char *set, *target;
        double bytes, passes;
    } runs[] = {
        {"n=2^21", "a100-sxm", 8 * MI, 1}, {"n=2^10", "a100-sxm", 4096, 1}, {"n=2^27", "a100-sxm", 512 * MI, 10}};
    for (size_t k = 0; k < COUNT_OF(runs); k++) {
        Run run = RAFTER(scratch, "k.cu", "--function", "run", "--set", runs[k].set, "--target", runs[k].target,
                         "--format", "json");
        assert_status(run, 0);
        assert_figure(&run, "functions.0.footprint_bytes", runs[k].bytes, 0, runs[k].set);
        assert_figure(&run, "functions.0.levels.1.read_bytes", 10 * runs[k].bytes, 0.02, runs[k].set);
        assert_figure(&run, "functions.0.levels.2.read_bytes", runs[k].passes * runs[k].bytes, 0.02, runs[k].set);
        assert_figure(&run, "functions.0.levels.2.write_bytes", runs[k].passes * runs[k].bytes, 0.02, runs[k].set);
    }
    /* 128 MiB pass through the MI300X's 32 MiB of L2, and stay in its 256 MiB of L3. */
    Run run = RAFTER(scratch, "k.cu", "--function", "run", "--set", "n=2^25", "--target", "mi300x", "--format", "json");
    assert_figure(&run, "functions.0.levels.2.read_bytes", 1280 * MI, 0.02, "L3");
    assert_figure(&run, "functions.0.levels.3.read_bytes", 128 * MI, 0.02, "HBM");
}

/* A square is 0, 1 or 2 modulo 7 for five remainders of the seven; and of an n by n by n cube, (n - 2)^3 are inside. */
SCRATCH_TEST(irregular_threads_are_counted) {
    scratch_write(scratch, "k.cu",
                  HEAD
                  "// rafter: grid=2^20 block=256\n"
                  "__global__ void squares(float *x) { long i = GID; if (i * i % 7 < 3) x[i] *= 2; }\n"
                  "// rafter: n=999 grid=(n*n*n+255)/256 block=256\n"
                  "__global__ void inside(int n, float *x) { int i = GID, a = i % n, b = i / n % n, c = i / (n * n);\n"
                  "  if (a > 0 && a < n - 1 && b > 0 && b < n - 1 && c > 0 && c < n - 1) x[i] *= 2; }\n");
    Run run = RAFTER(scratch, "k.cu", "--target", "a100-sxm", "--format", "json");
    assert_figure(&run, "functions.0.flops", 256 * MI * 5 / 7, 0.02, "squares");
    assert_string_equal(json_string_value(json_at(run.json, "functions.0.certainty")), "assumed");
    assert_figure(&run, "functions.1.flops", 997.0 * 997 * 997, 0, "inside");
}

/* 4096 multiply-adds of 16 bytes pass the 46 KiB that 11 multiprocessors share; 2048 do not. */
SCRATCH_TEST(long_code_is_read_from_l2) {
    scratch_write(scratch, "k.cu",
                  HEAD "#define STEPS 1\n// rafter: grid=1100 block=32\n"
                       "__global__ void chain(float s, float *x) {\n#pragma unroll\n"
                       "  for (int k = 0; k < STEPS; k++) s = s * s + 1;\n  x[GID] = s; }\n");
    Run run = RAFTER(scratch, "k.cu", "--target", "rtx-2080-ti", "--set", "STEPS=4096", "--format", "json");
    assert_figure(&run, "functions.0.levels.1.read_bytes", 100 * 4096 * 16, 0.02, "long");
    run = RAFTER(scratch, "k.cu", "--target", "rtx-2080-ti", "--set", "STEPS=2048", "--format", "json");
    assert_figure(&run, "functions.0.levels.1.read_bytes", 0, 0, "short");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(kernels_move_what_is_derived), scratch_unit_test(launches_leave_in_l2_what_fits),
        scratch_unit_test(irregular_threads_are_counted), scratch_unit_test(long_code_is_read_from_l2)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
