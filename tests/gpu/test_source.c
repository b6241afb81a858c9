/* CUDA kernels become launches. Expected values are counted by hand from each kernel and CUDA's rules of alignment. */
#include "models/base/text.h"
#include "models/nest/launch.h"
#include "models/nest/tree.h"
#include "tests/support/run.h"
#include "tests/support/source.h"

#include <inttypes.h>
#include <limits.h>

#define HEADERS                                                                                                        \
    "#include <cuda_runtime.h>\n#include <cooperative_groups.h>\n#include <cuda/barrier>\n#include <cublas_v2.h>\n"    \
    "#include <cuda_fp16.h>\n#include <mma.h>\n#include <cub/cub.cuh>\n"                                               \
    "#include <cuComplex.h>\n#include <curand_kernel.h>\n"                                                             \
    "using namespace nvcuda::wmma;\n"                                                                                  \
    "struct Five { float v[5]; };\nstruct Arguments { int n; float s, *x; };\n"                                        \
    "__constant__ float table[64];\n__device__ float twice(float a) { for (int k = 0; k < 2; k++) a += a; return a; "  \
    "}\n"

/* A word for each thing that a thread does. An access is `r` or `w`, its space's letter and its bytes. */
static void describe(Node *node, void *text) {
    const Access *access = &node->access;
    const Operation *operation = &node->operation;
    if (node->kind == NODE_ACCESS && access->array->space != SPACE_LOCAL)
        text_printf(text, " %s%c%c%" PRId64 "%s", access->is_atomic ? "atomic-" : "", "rw"[access->write],
                    "gsc"[access->array->space], access -> bytes, expr_has(access->offset, EXPR_DATA) ? "?" : "");
    else if (node->kind == NODE_OPERATION && operation_flops(operation))
        text_printf(text, " %s%s%s:%s*%" PRId64, operation->is_fast ? "fast-" : "",
                    operation->is_matrix ? "matrix-" : "", op_class_name(operation->op_class),
                    precision_name(operation->precision), operation->lanes);
    else if (node->kind == NODE_OPERATION && operation->move >= MOVE_SHUFFLE)
        text_printf(text, operation->move == MOVE_BARRIER ? " barrier" : " shuffle");
    else if (node->kind == NODE_NOTE && node->note.kind == NOTE_OMITTED)
        text_printf(text, " omitted");
    else if (node->kind == NODE_LOOP && node->loop.origin == LOOP_SOURCE)
        text_printf(text, node->loop.unroll == INT_MAX ? " loop/all" : " loop/%d", node->loop.unroll);
}

typedef struct {
    const char *body, *expected;
} ThreadCase;

static const ThreadCase thread_cases[] = {
    {"", ""},
    {"x[i] = table[i] * __ldg(y + i);", " rc4 rg4 mul:fp32*1 wg4"},
    {"a.x[i] = a.s;", " rc4 wg4"},
    {"__shared__ float s[64]; s[i] = x[i]; __syncthreads(); y[i] = s[63 - i];", " rg4 ws4 barrier rs4 wg4"},
    {"x[i] = __shfl_down_sync(~0u, y[i], 1); __any_sync(~0u, i);", " rg4 shuffle wg4 shuffle"},
    {"atomicAdd(x, y[i]);", " rg4 atomic-rg4 add:fp32*1 atomic-wg4"},
    {"atomicExch(x + i, 1.f);", " atomic-rg4 atomic-wg4"},
    {"x[atomicAdd(p, 1)] = 0;", " atomic-rg4 atomic-wg4 wg4?"},
    {"x[i] = __fdividef(__expf(y[i]), sqrtf(x[i]));",
     " rg4 fast-special:fp32*1 rg4 special:fp32*1 fast-div:fp32*1 wg4"},
    {"_Pragma(\"unroll\") for (int k = 0; k < 4; k++) x[k] = 0; _Pragma(\"unroll 2\") for (int k = 0; k < i; k++) y[k] "
     "= 0;"
     "for (int k = 0; k < 4; k++) p[k] = 0;",
     " loop/all wg4 loop/2 wg4 loop/0 wg4"},
    /* Widths follow alignment. */
    {"float4 v = ((float4 *)x)[i]; v.y *= v.x; ((float4 *)y)[i] = v;", " rg16 mul:fp32*1 wg16"},
    {"((float2 *)y)[i] = make_float2(x[2 * i], x[2 * i + 1]);", " rg4 rg4 wg8"},
    {"__shared__ float s[256]; *(float4 *)&s[4 * i] = *(float4 *)&x[4 * i]; float4 v = *(float4 *)&s[8 * i];"
     "y[i] = v.z;",
     " rg16 ws16 rs16 wg4"},
    {"((double4 *)y)[i] = ((double4 *)x)[i];", " rg16 rg16 wg16 wg16"},
    {"((Five *)y)[i] = ((Five *)x)[i];", " rg4 rg4 rg4 rg4 rg4 wg4 wg4 wg4 wg4 wg4"},
    {"half2 v = ((half2 *)x)[i]; ((half2 *)y)[i] = __hfma2(v, v, v);", " rg4 fma:fp16*2 wg4"},
    /* What another thread may write is data, whether that store comes before or after in the text. */
    {"__shared__ int s; s = i; __syncthreads(); x[s + i] = 0;", " ws4 barrier rs4 wg4?"},
    {"if (i == 0) *p = 3; __syncthreads(); x[*p + i] = 0;", " wg4 barrier rg4 wg4?"},
    {"x[*p + i] = 0; *p = i;", " rg4 wg4? wg4"},
    {"x[*p + i] = 0;", " rg4 wg4"},
    /* A 16 by 16 tile is 8 elements for each thread, and their product 16^3 / 32 multiply-adds. */
    {"fragment<matrix_a, 16, 16, 16, half, row_major> l; fragment<matrix_b, 16, 16, 16, half, col_major> r;"
     "fragment<accumulator, 16, 16, 16, half> c; fill_fragment(c, 0); load_matrix_sync(l, (half *)x, 16);"
     "load_matrix_sync(r, (half *)y, 16); mma_sync(c, l, r, c); store_matrix_sync((half *)p, c, 16, mem_row_major);",
     " rg16 rg16 matrix-fma:fp16*128 wg16"},
    {"extern __shared__ float4 d[]; unsigned to = __cvta_generic_to_shared(d + i);"
     "asm volatile(\"cp.async.cg.shared.global [%0], [%1], 16;\" :: \"r\"(to), \"l\"(x + 4 * i));"
     "asm volatile(\"cp.async.commit_group; cp.async.wait_group 0;\");",
     " rg16 ws16"},
    {"float u, v; asm(\"ld.global.nc.v2.f32 {%0, %1}, [%2 + 8];\" : \"=f\"(u), \"=f\"(v) : \"l\"(x + 2 * i));"
     "asm(\"ex2.approx.f32 %0, %1;\" : \"=f\"(u) : \"f\"(v)); y[i] = u;",
     " rg8 fast-special:fp32*1 wg4"},
    {"typedef cub::BlockReduce<float, 64> R; __shared__ R::TempStorage s; y[i] = R(s).Sum(x[i]);",
     " rg4 shuffle add:fp32*1 ws4 barrier rs4 add:fp32*1 wg4"},
    {"asm volatile(\"wgmma.fence.sync.aligned;\");", " omitted"},
    {"cuComplex *z = (cuComplex *)x; z[i] = cuCaddf(z[i], z[0]);", " rg8 rg8 add:fp32*1 add:fp32*1 wg8"},
    {"x[i] = curand_uniform((curandState *)p + i);", " omitted wg4"},
    {"x[i] = tex1Dfetch<float>(0, i);", " omitted wg4"},
    {"cooperative_groups::this_grid().sync();", " omitted"},
};

static const ThreadCase opencl_cases[] = {
    {"x[i] = c[i] * y[get_group_id(1)];", " rc4 rg4 mul:fp32*1 wg4"},
    {"local float t[64]; t[i] = s[i]; barrier(CLK_LOCAL_MEM_FENCE); y[i] = t[63 - i];", " rs4 ws4 barrier rs4 wg4"},
    {"float4 v = vload4(i, x); vstore3(mad(v, v, sqrt(v)).xyz, i, y);", " rg16 special:fp32*4 fma:fp32*4 wg4 wg4 wg4"},
    {"x[mad24(min(i, 7), 2, 1)] = native_divide(native_exp(y[i]), 3.f);",
     " rg4 fast-special:fp32*1 fast-div:fp32*1 wg4"},
    {"float4 v = ((global float4 *)x)[i]; y[i] = clamp(dot(v, v), 0.f, 1.f);", " rg16 mul:fp32*1 fma:fp32*3 wg4"},
    {"x[atomic_inc(p)] = convert_float(i);", " atomic-rg4 atomic-wg4 wg4?"},
    {"x[i] = work(y[i]);", " rg4 omitted wg4"},
};

static void check_threads(const char *path, const char *headers, const char *head, const char *parameters,
                          const ThreadCase *cases, size_t count) {
    Arena arena = {0};
    Text source = {.arena = &arena};
    text_printf(&source, "%s", headers);
    for (size_t k = 0; k < count; k++)
        text_printf(&source, "%s void k%zu%s %s }\n", head, k, parameters, cases[k].body);
    const Frontend *frontend = test_frontend(&arena, (TestSource){.source = text_string(&source), .path = path});
    assert_int_equal(frontend->functions.count, count);
    int failures = 0;
    for (size_t k = 0; k < count; k++) {
        const NodeList *body = &frontend->functions.items[k].nest->body;
        assert_true(body->count == 1 && node_is_launch(body->items[0]));
        Text found = {.arena = &arena};
        nodes_walk(launch_loops(body->items[0]).body, describe, &found);
        if (text_equal(text_string(&found), cases[k].expected))
            continue;
        print_error("`%s` gives%s\n", cases[k].body, text_string(&found));
        failures++;
    }
    assert_int_equal(failures, 0);
    arena_release(&arena);
}

TEST(what_a_thread_does) {
    check_threads("test.cu", HEADERS, "__global__", "(float *x, float *y, int *p, Arguments a) { int i = threadIdx.x;",
                  thread_cases, COUNT_OF(thread_cases));
    check_threads("test.cl", "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\nfloat work(float);\n", "kernel",
                  "(global float *x, global float *y, global int *p, constant float *c, local float *s) {"
                  "int i = get_global_id(0);",
                  opencl_cases, COUNT_OF(opencl_cases));
}

TEST(opencl_may_require_a_block) {
    Arena arena = {0};
    const char *source = "kernel __attribute__((reqd_work_group_size(8, 4, 2))) void k(global int *x) { *x = 0; }";
    const Nest *nest =
        test_frontend(&arena, (TestSource){.source = source, .path = "test.cl"})->functions.items[0].nest;
    const Expr *const *block = nest->body.items[0]->loop.launch->defaults + LAUNCH_BLOCK;
    assert_true(expr_is(block[0], 8) && expr_is(block[1], 4) && expr_is(block[2], 2));
    arena_release(&arena);
}

TEST(bounds_and_spaces) {
    Arena arena = {0};
    const char *source = "#define PITCH 32\n"
                         "template <int N> __global__ void __launch_bounds__(N, 3) k(float *x, int unused) {\n"
                         "    __shared__ float tile[2][PITCH]; extern __shared__ float rest[]; float own[N];\n"
                         "    own[threadIdx.x] = tile[1][threadIdx.x]; rest[threadIdx.x] = own[blockIdx.x]; }\n"
                         "void host() { k<64><<<1, 64>>>(0, 0); }\n";
    TestSource test = {.source = source, .path = "test.cu", .function = "_Z1kILi64EEvPfi", .set = "PITCH=33,unused=1"};
    const Nest *nest = test_frontend(&arena, test)->functions.items[0].nest;
    const Launch *launch = nest->body.items[0]->loop.launch;
    assert_string_equal(launch->name, "k<64>");
    assert_true(launch->most_threads == 64 && launch->least_blocks == 3);
    assert_int_equal(nest->arrays.count, 3);
    Array *const *arrays = nest->arrays.items;
    assert_true(arrays[0]->space == SPACE_SHARED && expr_is(arrays[0]->bytes, 2L * 33 * 4));
    assert_true(arrays[1]->space == SPACE_LOCAL && expr_is(arrays[1]->bytes, 64L * 4));
    assert_true(arrays[2]->space == SPACE_SHARED && !arrays[2]->bytes);
    arena_release(&arena);
}

TEST(takes_the_symbols_of_nvcc) {
    Arena arena = {0};
    const char *source = "#include <cuda_fp16.h>\ntemplate <class T> __global__ void k(T *x) { x[0] = 0; }\n"
                         "void host() { k<float><<<1, 1>>>(0); k<__half><<<1, 1>>>(0); }\n";
    TestSource test = {.source = source, .path = "test.cu", .function = "_Z1kI6__halfEvPT_"};
    assert_string_equal(test_frontend(&arena, test)->functions.items[0].nest->name, "k<_Float16>");
    arena_release(&arena);
}

SCRATCH_TEST(counts_active_threads) {
    scratch_write(scratch, "k.cu",
                  "// rafter: n=1000\n"
                  "__global__ void guarded(int n, float *x) { int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                  "    if (i < n) x[i] = 2 * x[i] + 1; }\n"
                  "// rafter: n=5000\n"
                  "__global__ void strided(long n, float *x) {\n"
                  "    for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)\n"
                  "        x[i] *= 2; }\n"
                  "__device__ void add(float *to, float value) { *to += value; }\n"
                  "__global__ void tree(float *total) { __shared__ float part[256];\n"
                  "    for (unsigned half = blockDim.x / 2; half > 0; half >>= 1) { __syncthreads();\n"
                  "        if (threadIdx.x < half) add(&part[threadIdx.x], part[threadIdx.x + half]); }\n"
                  "    if (threadIdx.x == 0) atomicAdd(total, part[0]); }\n");
    Run run = RAFTER(scratch, "k.cu", "--target", "a100-sxm", "--format", "json", "--set",
                     "gridDim.x=4,gridDim.y=1,gridDim.z=1,blockDim.x=256,blockDim.y=1,blockDim.z=1,shared_bytes=0");
    assert_status(run, 0);
    const double flops[] = {2 * 1000, 5000, 4 * (255 + 1)};
    for (size_t k = 0; k < COUNT_OF(flops); k++) {
        assert_near(run_number(&run, arena_printf(&scratch->arena, "functions.%zu.flops", k)), flops[k], 0);
        const char *path = arena_printf(&scratch->arena, "functions.%zu.certainty", k);
        assert_string_equal(json_string_value(json_at(run.json, path)), "derived");
    }
    assert_bad_input(RAFTER(scratch, "verify", "k.cu", "--target", "a100-sxm"), "cannot run code for a GPU",
                     "profiler");
    assert_bad_input(RAFTER(scratch, "k.cu", "--target", "a100-sxm", "--function", "add"), "no kernel named `add`",
                     "tree");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_a_thread_does), cmocka_unit_test(bounds_and_spaces),
                                       cmocka_unit_test(opencl_may_require_a_block),
                                       cmocka_unit_test(takes_the_symbols_of_nvcc),
                                       scratch_unit_test(counts_active_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
