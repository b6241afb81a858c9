/* The rules for kernels. Sectors and turns are counted by hand, and a gain is held against the analysis of the source
 * that the remedy describes. */
#include "models/base/text.h"
#include "tests/support/run.h"

#include <string.h>

#define ON_GPU "--target", "a100-sxm", "--format", "json"

static size_t count_findings(const Run *run) { return json_array_size(json_at(run->json, "findings")); }

static void assert_finding(const Run *run, const char *rule, int line, const char *evidence, const char *remedy) {
    assert_status(*run, 0);
    assert_int_equal(count_findings(run), 1);
    assert_string_equal(run_string(run, "findings.0.rule"), rule);
    assert_near(run_number(run, "findings.0.line"), line, 0);
    assert_non_null(strstr(run_string(run, "findings.0.message"), evidence));
    assert_non_null(strstr(run_string(run, "findings.0.help"), remedy));
    assert_false(json_is_string(json_object_get(json_at(run->json, "findings.0"), "with")));
}

static void assert_gain(const Run *found, const Run *mended) {
    assert_status(*mended, 0);
    assert_int_equal(count_findings(mended), 0);
    double gain =
        run_number(found, "functions.0.expected_seconds") / run_number(mended, "functions.0.expected_seconds");
    assert_near(run_number(found, "findings.0.gain") / gain, 1, 0.05);
}

SCRATCH_TEST(exchanges_the_thread_indices) {
    Run naive = RAFTER(scratch, "check", "examples/gemm.cu", "--function", "naive", ON_GPU);
    assert_finding(&naive, "uncoalesced", 8, "32 sectors of 32 bytes, where 4", "exchange `threadIdx.x`");
    Run mended = RAFTER(scratch, "check", "examples/gemm.cu", "--function", "coalesced", ON_GPU);
    assert_gain(&naive, &mended);
}

SCRATCH_TEST(transposes_an_array_and_says_so_once) {
    const char *start = "__global__ void sums(int n, const float *a, float *out) {\n"
                        "    int row = blockIdx.x * blockDim.x + threadIdx.x; float sum = 0;\n"
                        "    for (int k = 0; k < 512; k++) sum += a[";
    const char *end = "];\n    out[row] = sum; }\n"
                      "void once(int n, float *a, float *out) { sums<<<n / 256, 256>>>(n, a, out); }\n"
                      "void twice(int n, float *a, float *out) { once(n, a, out); once(n, a, out); }\n";
    scratch_write(scratch, "rows.cu", arena_printf(&scratch->arena, "%s%s%s", start, "row * 512 + k", end));
    scratch_write(scratch, "columns.cu", arena_printf(&scratch->arena, "%s%s%s", start, "k * n + row", end));
    Run rows = RAFTER(scratch, "check", "rows.cu", "--set", "n=2^20", ON_GPU);
    assert_finding(&rows, "uncoalesced", 3, "32 sectors", "store `a` transposed");
    assert_string_equal(run_string(&rows, "findings.0.function"), "sums");
    Run columns = RAFTER(scratch, "check", "columns.cu", "--set", "n=2^20", ON_GPU);
    assert_gain(&rows, &columns);
}

SCRATCH_TEST(transposes_arrays_that_hide_each_other) {
    scratch_write(scratch, "k.cu",
                  "__global__ void rows(float *a, float *b, const float *in) {\n"
                  "    int row = blockIdx.x * blockDim.x + threadIdx.x; float x = in[row];\n"
                  "    for (int k = 0; k < 512; k++) a[row * 512 + k] = b[row * 512 + k] = x * k; }\n");
    Run run = RAFTER(scratch, "check", "k.cu", "--grid", "4096", "--block", "256", ON_GPU);
    assert_finding(&run, "uncoalesced", 3, "32 sectors", "` and `");
}

SCRATCH_TEST(pads_a_tile) {
    Run tiled = RAFTER(scratch, "check", "examples/transpose.cu", "--function", "tiled", ON_GPU);
    assert_finding(&tiled, "bank-conflict", 15, "32 turns", "from 32 to 33 elements");
    Run padded = RAFTER(scratch, "check", "examples/transpose.cu", "--function", "padded", ON_GPU);
    assert_gain(&tiled, &padded);
}

static const char axpy[] = "__global__ void axpy(int n, float a, const float *x, float *y) {\n"
                           "    int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) y[i] += a * x[i]; }\n"
                           "__global__ void fixed(float *x) { x[blockIdx.x * 32 + threadIdx.x] *= 2; }\n"
                           "void steps(int n, float *h, float *x, float *y) { for (int t = 0; t < 10; t++) {\n"
                           "    cudaMemcpy(x, h, n * sizeof *x, cudaMemcpyHostToDevice);\n"
                           "    axpy<<<(n + 255) / 256, 256>>>(n, 2, x, y); } }\n"
                           "void kept(int n, float *h, float *x, float *y) {\n"
                           "    cudaMemcpy(x, h, n * sizeof *x, cudaMemcpyHostToDevice);\n"
                           "    for (int t = 0; t < 10; t++) axpy<<<(n + 255) / 256, 256>>>(n, 2, x, y); }\n";

SCRATCH_TEST(raises_the_occupancy) {
    scratch_write(scratch, "k.cu", axpy);
#define CHECK(...) RAFTER(scratch, "check", "k.cu", ON_GPU, "--function", __VA_ARGS__)
    Run small = CHECK("axpy", "--set", "n=2^26", "--grid", "n/32", "--block", "32");
    assert_finding(&small, "low-occupancy", 1, "50%", "change the block");
    Run fixed = CHECK("fixed", "--grid", "2^21", "--block", "32");
    assert_int_equal(count_findings(&fixed), 0);
    Run shared = CHECK("fixed", "--grid", "2^21", "--block", "32", "--shared", "40000");
    assert_finding(&shared, "low-occupancy", 3, "39.1 KiB of shared memory", "19.5 KiB");
    Run registers = CHECK("fixed", "--grid", "2^18", "--block", "256", "--registers", "200");
    assert_finding(&registers, "low-occupancy", 3, "200 registers", "__launch_bounds__(256, 2)");
}

SCRATCH_TEST(keeps_data_on_the_device) {
    scratch_write(scratch, "k.cu", axpy);
    Run steps = CHECK("steps", "--set", "n=2^26"), kept = CHECK("kept", "--set", "n=2^26");
    assert_finding(&steps, "transfer-bound", 5, "2.50 GiB", "outside the loop");
    assert_near(run_number(&steps, "findings.0.gain") * run_number(&kept, "functions.0.expected_seconds") /
                    run_number(&steps, "functions.0.expected_seconds"),
                1, 0.01);
    assert_finding(&kept, "transfer-bound", 8, "256 MiB", "from call to call");
}

SCRATCH_TEST(leaves_a_library_and_ignored_kernels_alone) {
    scratch_write(scratch, "k.cu",
                  "#include <cublas_v2.h>\n"
                  "void blas(cublasHandle_t h, int n, float *a, float *x, float *y) { float one = 1;\n"
                  "    cublasSaxpy(h, n, &one, x, 64, y, 64); }\n"
                  "// rafter: ignore uncoalesced\n"
                  "__global__ void apart(int n, float *x) {\n"
                  "    int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[64 * i] *= 2; }\n");
    Run run = RAFTER(scratch, "check", "k.cu", "--set", "n=2^22", ON_GPU);
    assert_status(run, 0);
    assert_int_equal(count_findings(&run), 0);
}

SCRATCH_TEST(the_page_describes_the_launch) {
    Run run =
        RAFTER(scratch, "examples/transpose.cu", "--function", "tiled", "--target", "a100-sxm", "--format", "html");
    assert_non_null(strstr(run.out, "launch: 256x256 blocks of 32x8 threads"));
}

SCRATCH_TEST(reaches_sarif_and_baselines) {
#define TRANSPOSE "check", "examples/transpose.cu", "--target", "a100-sxm"
    Run sarif = RAFTER(scratch, TRANSPOSE, "--format", "sarif", "-Wno-uncoalesced");
    assert_string_equal(run_string(&sarif, "runs.0.results.0.ruleId"), "bank-conflict");
    Run written = RAFTER(scratch, TRANSPOSE, "--write-baseline", "b.json", "-Wno-uncoalesced");
    assert_status(written, 0);
    Run same = RAFTER(scratch, TRANSPOSE, "--baseline", "b.json", "-Wno-uncoalesced");
    assert_status(same, 0);
    Run more = RAFTER(scratch, TRANSPOSE, "--baseline", "b.json");
    assert_status(more, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(exchanges_the_thread_indices),
        scratch_unit_test(transposes_an_array_and_says_so_once),
        scratch_unit_test(transposes_arrays_that_hide_each_other),
        scratch_unit_test(pads_a_tile),
        scratch_unit_test(raises_the_occupancy),
        scratch_unit_test(keeps_data_on_the_device),
        scratch_unit_test(leaves_a_library_and_ignored_kernels_alone),
        scratch_unit_test(the_page_describes_the_launch),
        scratch_unit_test(reaches_sarif_and_baselines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
