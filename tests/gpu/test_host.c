/* A host's launches and copies, and the ways in which files with kernels are found. Expected values are counted by
 * hand.
 */
#include "models/base/text.h"
#include "tests/support/run.h"

#include <stdlib.h>
#include <string.h>

#define ON_GPU "--target", "a100-sxm", "--format", "json"

static const char program[] =
    "#include <cublas_v2.h>\n"
    "struct Square { int n; float s, *x; };\n"
    "__global__ void axpy(int n, float a, const float *x, float *y) {\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) y[i] += a * x[i]; }\n"
    "static __global__ void scale(Square p) { int i = blockIdx.x * 16 + threadIdx.x, j = blockIdx.y * 8 + "
    "threadIdx.y;\n"
    "    if (i < p.n && j < p.n) p.x[j * p.n + i] *= p.s; }\n"
    "template <int B> __global__ void fixed(int n, float *x) { int i = blockIdx.x * B + threadIdx.x; if (i < n) "
    "x[i]++; }\n"
    "__global__ void twice(float *x) { x[threadIdx.x]++; }\n"
    "void run(int n, int steps, float *h) { float *x, *y; size_t bytes = n * sizeof *x;\n"
    "    cudaMalloc(&x, bytes); cudaMalloc((void **)&y, bytes);\n"
    "    for (int i = 0; i < n; i++) h[i] *= 2;\n"
    "    cudaMemcpy(x, h, bytes, cudaMemcpyHostToDevice); cudaMemset(y, 0, bytes);\n"
    "    for (int t = 0; t < steps; t++) axpy<<<(n + 127) / 128, 128>>>(n, 2, x, y);\n"
    "    cudaMemcpy(x, y, bytes, cudaMemcpyDeviceToDevice); cudaMemcpy(h, x, bytes / 2, cudaMemcpyDeviceToHost); }\n"
    "void square(int n, float *x) { dim3 b(16, 8), g((n + b.x - 1) / b.x, (n + b.y - 1) / b.y);\n"
    "    scale<<<g, b>>>(Square{n, 2, x}); }\n"
    "void blas(cublasHandle_t h, int n, float *a, float *b, float *c) { float one = 1, zero = 0;\n"
    "    cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_T, n, 300, 21, &one, a, n, b, 300, &zero, c, n);\n"
    "    cublasSgemv(h, CUBLAS_OP_T, n, 50, &one, a, n, b, 1, &one, c, 1); cublasSaxpy(h, n, &one, a, 1, b, 1); }\n"
    "void rounded(int n, float *x) { twice<<<ceil((float)n / 32), 32>>>(x); }\n"
    "void others(float *x) { fixed<64><<<100, 64>>>(6400, x); rounded(70, x); twice<<<3, 64>>>(x);\n"
    "    void *args[] = {&x}; cudaLaunchKernel((void *)twice, 5, 32, args, 0, 0); }\n";

static bool is_noted(const Run *run, size_t function, const char *words) {
    const json_t *notes = json_object_get(json_array_get(json_at(run->json, "functions"), function), "assumptions");
    for (size_t k = 0; k < json_array_size(notes); k++)
        if (strstr(json_string_value(json_object_get(json_array_get(notes, k), "message")), words))
            return true;
    return false;
}

SCRATCH_TEST(a_host_function_is_its_launches_and_copies) {
    scratch_write(scratch, "p.cu", program);
    Run run = RAFTER(scratch, "p.cu", ON_GPU, "--set", "n=1000,steps=7", "--function", "run", "--function", "square",
                     "--function", "blas", "--function", "others");
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.flops"), 7 * 2 * 1000, 0);
    assert_near(run_number(&run, "functions.0.transfer_bytes"), 4000 + 2000, 0);
    assert_true(is_noted(&run, 0, "loops on the host") && !is_noted(&run, 1, "loops on the host"));
    assert_near(run_number(&run, "functions.1.flops"), 1000 * 1000, 0);
    assert_near(run_number(&run, "functions.2.flops"), 2 * 1000 * (300 * 21 + 50 + 1), 0);
    assert_true(is_noted(&run, 2, "cuBLAS") && !is_noted(&run, 2, "depends on the data"));
    assert_near(run_number(&run, "functions.3.flops"), 6400 + 3 * 32 + 3 * 64 + 5 * 32, 0);
}

SCRATCH_TEST(a_kernel_takes_what_its_launches_agree_on) {
    scratch_write(scratch, "p.cu", program);
    Run run = RAFTER(scratch, "p.cu", ON_GPU, "--function", "fixed<64>", "--function", "twice");
    assert_near(run_number(&run, "functions.0.flops"), 6400, 0);
    assert_false(is_noted(&run, 0, "is assumed"));
    assert_true(is_noted(&run, 1, "`blockDim.x` is assumed"));
    /* The host's grid for `fixed` is for another n. */
    run = RAFTER(scratch, "p.cu", ON_GPU, "--function", "axpy", "--function", "fixed<64>", "--set", "n=64000");
    assert_near(run_number(&run, "functions.0.gpu.grid.0"), 500, 0);
    assert_near(run_number(&run, "functions.0.gpu.block.0"), 128, 0);
    assert_false(is_noted(&run, 0, "is assumed"));
    assert_near(run_number(&run, "functions.1.flops"), 64000, 0);
    assert_true(is_noted(&run, 1, "`gridDim.x` is assumed"));
    /* Its grid for `axpy` is for another block. */
    run = RAFTER(scratch, "p.cu", ON_GPU, "--function", "axpy", "--set", "n=64000", "--block", "32");
    assert_near(run_number(&run, "functions.0.flops"), 2 * 64000, 0);
}

SCRATCH_TEST(an_error_on_the_host_leaves_the_kernels) {
    scratch_write(scratch, "a.cu",
                  "#include <no/such.h>\n__global__ void k(float *x) { x[threadIdx.x]++; }\n"
                  "int f() { Unknown u;\n#define LATER 1\n k<<<1, 1>>>(u); }\nint later = LATER;\n");
    Run run = RAFTER(scratch, "a.cu", ON_GPU, "--block", "32");
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.flops"), 32, 0);
    assert_true(is_noted(&run, 0, "without `no/such.h`"));
    assert_contains(run.err, "the host's code is not analysed");
    scratch_write(scratch, "c.cu", "#include \"kernels.cuh\"\n");
    assert_bad_input(RAFTER(scratch, "c.cu", ON_GPU), "'kernels.cuh' file not found", "-I");
    scratch_write(scratch, "b.cu", "#define KERNEL __global__ void\nKERNEL k(float *x) { x[0] = unknown; }\n");
    assert_bad_input(RAFTER(scratch, "b.cu", ON_GPU), "undeclared identifier 'unknown'", "mend the code");
}

SCRATCH_TEST(builds_and_folders_have_kernels_on_a_gpu) {
    const char *kernel = "__global__ void k(float *x) { x[threadIdx.x] += STEP; }\n";
    scratch_write(scratch, "src/a.cu", arena_printf(&scratch->arena, "%s void f() { k << <2, 32 >> >(0); }", kernel));
    scratch_write(
        scratch, "src/b.cpp",
        "#include <hip/hip_runtime.h>\n__global__ void h(float *x) { x[hipThreadIdx_x / warpSize] += STEP; }\n"
        "void g(float *x) { hipLaunchKernelGGL(h, 3, 64, 0, 0, x); hipDeviceSynchronize(); }\n");
    scratch_write(scratch, "src/c.c", "void c(float *x) { for (int i = 0; i < 9; i++) x[i]++; }\n");
    scratch_write(scratch, "compile_commands.json",
                  "[{\"file\": \"src/a.cu\", \"command\": \"nvcc -DSTEP=1 -arch=sm_75 --use_fast_math -c src/a.cu\"},"
                  " {\"file\": \"src/b.cpp\", \"command\": \"hipcc -DSTEP=1 --offload-arch=gfx90a -c src/b.cpp\"},"
                  " {\"file\": \"src/c.c\", \"command\": \"cc -c src/c.c\"}]");
    Run run = RAFTER(scratch, "-p", ".", ON_GPU, "--function", "f", "--function", "g");
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.flops"), 2 * 32, 0);
    assert_near(run_number(&run, "functions.1.flops"), 3 * 64, 0);
    assert_true(is_noted(&run, 0, "without `--use_fast_math`,") && !is_noted(&run, 1, "without"));
    assert_true(is_noted(&run, 1, "`warpSize` is taken to be 32"));
    run = RAFTER(scratch, "check", "-p", ".", "--target", "a100-sxm", "--format", "json");
    assert_status(run, 0);
    assert_contains(run.out, "b.cpp");
    run = RAFTER(scratch, "check", "-p", ".", "--target", "toy.yaml");
    assert_status(run, 0);
    assert_contains(run.err, "kernels need a GPU target: src/a.cu, src/b.cpp");
    assert_bad_input(RAFTER(scratch, "record", "src/a.cu", "--", "-DSTEP=1"), "cannot run code for a GPU", "profiler");
}

SCRATCH_TEST(a_shared_integer_is_known_only_if_the_block_agrees) {
    static const struct {
        const char *set;
        bool is_known;
    } cases[] = {
        {"s = 7;", true},
        {"if (threadIdx.x == 0) s = 7;", true},
        {"s = 3; __syncthreads(); if (threadIdx.x < 32) s = 7;", true},
        {"s = 7; __syncthreads(); if (threadIdx.x == 5) s = 3;", false},
        {"s = 7; __syncthreads(); if (x[threadIdx.x] > 0) s = 3;", false},
        {"s = 7; __syncthreads(); atomicAdd(&s, 1);", false},
        {"s = 7; for (int k = 0; k < 9; k++) { __syncthreads(); if (threadIdx.x == k) s++; }", false},
        {"s = threadIdx.x;", false},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        scratch_write(scratch, "k.cu",
                      arena_printf(&scratch->arena,
                                   "__global__ void k(float *x) { __shared__ int s; %s __syncthreads();\n"
                                   "    for (int j = 0; j < s; j++) x[64 * j + threadIdx.x] += 1; }\n",
                                   cases[k].set));
        Run run = RAFTER(scratch, "k.cu", ON_GPU, "--grid", "1", "--block", "64");
        assert_string_equal(run_string(&run, "functions.0.certainty"), cases[k].is_known ? "derived" : "assumed");
        if (cases[k].is_known)
            assert_near(run_number(&run, "functions.0.flops"), 7 * 64, 0);
    }
}

SCRATCH_TEST(what_the_host_or_the_hardware_decides_is_assumed) {
    scratch_write(scratch, "k.cu",
                  "#include <cooperative_groups.h>\n"
                  "__constant__ int n = 7;\n"
                  "__global__ void bound(float *x) { for (int j = 0; j < n; j++) x[64 * j + threadIdx.x] += 1; }\n"
                  "__global__ void choice(float *x, float *y) { (threadIdx.x % 2 ? x : y)[threadIdx.x] += 1; }\n"
                  "__global__ void active(float *x) { x[cooperative_groups::coalesced_threads().thread_rank()]++; }\n");
    Run run = RAFTER(scratch, "k.cu", ON_GPU, "--grid", "1", "--block", "64");
    assert_near(run_number(&run, "functions.0.flops"), 7 * 64, 0);
    assert_string_equal(run_string(&run, "functions.0.certainty"), "assumed");
    assert_true(is_noted(&run, 1, "each thread chooses this array"));
    assert_string_equal(run_string(&run, "functions.2.certainty"), "incomplete");
    assert_bad_input(RAFTER(scratch, "k.cu", ON_GPU, "--function", "bound", "--block", "1,1,128"), "threads along z",
                     "along x");

    scratch_write(scratch, "h.hip",
                  "#include <hip/hip_runtime.h>\n"
                  "__global__ void k(float *x) { x[blockIdx.x * blockDim.x + threadIdx.x]++; }\n"
                  "void run(float *x, float *h) { hipDeviceProp_t p; hipGetDeviceProperties(&p, 0);\n"
                  "    hipMemcpyHtoD(x, h, 4000); k<<<p.multiProcessorCount, p.warpSize>>>(x); }\n");
    run = RAFTER(scratch, "h.hip", ON_GPU, "--function", "run");
    assert_near(run_number(&run, "functions.0.flops"), 108 * 32, 0);
    assert_near(run_number(&run, "functions.0.transfer_bytes"), 4000, 0);
    assert_string_equal(run_string(&run, "functions.0.certainty"), "assumed");
}

SCRATCH_TEST(local_arguments_lie_one_after_another) {
    scratch_write(scratch, "k.cl",
                  "kernel void k(global float *x, local float *a, local float *b) { int t = get_local_id(0);\n"
                  "    a[t] = b[2 * t + 1] = x[t]; barrier(CLK_LOCAL_MEM_FENCE); x[t] = a[0] + b[1]; }\n");
    Run run = RAFTER(scratch, "k.cl", ON_GPU, "--grid", "1", "--block", "64");
    assert_near(run_number(&run, "functions.0.gpu.shared_bytes"), 3 * 64 * 4, 0);
}

SCRATCH_TEST(the_toolkit_is_read_only_where_our_headers_fail) {
    scratch_write(scratch, "kit/targets/x/include/cuda.h", "#error the toolkit was read\n");
    scratch_write(scratch, "kit/targets/x/include/cuda_runtime.h", "");
    scratch_write(scratch, "kit/bin/nvcc", "#!/bin/sh\ntouch ran\n");
    scratch_write(scratch, "plain.cu", "__global__ void k(float *x) { x[threadIdx.x]++; }\n");
    scratch_write(scratch, "host.cu", "#include \"plain.cu\"\nint f() { Unknown u; }\n");
    scratch_write(scratch, "more.cu", "__global__ void k(float *x) { x[0] = surface(); }\n");
    static const char *const ways[] = {"CUDA_HOME=$PWD/kit", "env -u CUDA_HOME CUDA_PATH=$PWD/kit",
                                       "chmod +x kit/bin/nvcc; env -u CUDA_HOME -u CUDA_PATH PATH=$PWD/kit/bin:$PATH"};
    for (size_t k = 0; k < COUNT_OF(ways); k++) {
        Run run = scratch_shell(scratch, "%s rafter more.cu --target h100-sxm", ways[k]);
        assert_bad_input(run, "the toolkit was read", "mend the code");
    }
    assert_false(file_exists(scratch_path(scratch, "ran")));
    Run run = scratch_shell(scratch, "%s rafter plain.cu host.cu --target h100-sxm --block 32 --format json", ways[0]);
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.flops"), 32, 0);
}

SCRATCH_TEST(an_installed_toolkit_gives_what_our_headers_lack) {
    if (!getenv("RAFTER_TEST_CUDA_HOME"))
        skip();
    scratch_write(scratch, "a.cu",
                  "#include <thrust/pair.h>\n"
                  "__global__ void k(thrust::pair<int, int> p, int n, float *x, const float *y) {\n"
                  "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                  "    if (i < min(n, 1 << 30)) x[i] = __expf(y[i]) * sqrtf(__ldg(y + i));\n}\n"
                  "void run(int n, float *host) {\n"
                  "    float *x, *y;\n"
                  "    cudaMalloc(&x, n * 4L), cudaMalloc(&y, n * 4L);\n"
                  "    cudaMemcpy(y, host, n * 4L, cudaMemcpyHostToDevice);\n"
                  "    k<<<(n + 255) / 256, 256>>>({}, n, x, y);\n"
                  "    cudaDeviceSynchronize(), cudaFree(x);\n}\n");
    Run run = scratch_shell(scratch, "CUDA_HOME=$RAFTER_TEST_CUDA_HOME rafter a.cu --target a100-sxm --format json "
                                     "--function run --set n=1000");
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.flops"), 3 * 1000, 0);
    assert_near(run_number(&run, "functions.0.transfer_bytes"), 4 * 1000, 0);
    assert_string_equal(run_string(&run, "functions.0.certainty"), "derived");
}

SCRATCH_TEST(with_a_toolkit_other_copies_and_launches_count) {
    if (!getenv("RAFTER_TEST_CUDA_HOME"))
        skip();
    scratch_write(scratch, "a.cu",
                  "#include <thrust/pair.h>\n"
                  "__constant__ float table[64];\n"
                  "__global__ void k(float *x) { x[blockIdx.x * 128 + threadIdx.x] *= table[0]; }\n"
                  "void run(float *x, float *host) {\n"
                  "    cudaMemcpyToSymbol(table, host, 256);\n"
                  "    cudaMemcpy2D(x, 512, host, 512, 512, 10, cudaMemcpyHostToDevice);\n"
                  "    void *arguments[] = {&x};\n"
                  "    cudaLaunchKernel((void *)k, dim3(10), dim3(128), arguments, 0, 0);\n"
                  "    cudaGetLastError();\n}\n");
    Run run = scratch_shell(scratch, "CUDA_HOME=$RAFTER_TEST_CUDA_HOME rafter a.cu --target a100-sxm --format json "
                                     "--function run");
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.flops"), 10 * 128, 0);
    assert_near(run_number(&run, "functions.0.transfer_bytes"), 256 + 10 * 512, 0);
    assert_string_equal(run_string(&run, "functions.0.certainty"), "derived");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(a_host_function_is_its_launches_and_copies),
        scratch_unit_test(a_kernel_takes_what_its_launches_agree_on),
        scratch_unit_test(an_error_on_the_host_leaves_the_kernels),
        scratch_unit_test(builds_and_folders_have_kernels_on_a_gpu),
        scratch_unit_test(a_shared_integer_is_known_only_if_the_block_agrees),
        scratch_unit_test(what_the_host_or_the_hardware_decides_is_assumed),
        scratch_unit_test(local_arguments_lie_one_after_another),
        scratch_unit_test(the_toolkit_is_read_only_where_our_headers_fail),
        scratch_unit_test(an_installed_toolkit_gives_what_our_headers_lack),
        scratch_unit_test(with_a_toolkit_other_copies_and_launches_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
