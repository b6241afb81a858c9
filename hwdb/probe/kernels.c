/* The build names the table with KERNELS and picks the instruction set; the width of vectors follows from that. An
 * empty `asm` after each step keeps the compiler from merging, moving or vectorising the steps. */
#include "hwdb/probe/kernels.h"

#include <stdint.h>

#ifdef __aarch64__
#include <arm_neon.h>
#include <sys/auxv.h>
#define REGISTER "w"
#define VECTOR_BYTES 16
#define SQRT_F64 vsqrtq_f64
#define SQRT_F32 vsqrtq_f32
#define FREE_INSTRUCTION(word) __asm__ volatile("nop")
enum { CHAINS = 24 };
#else
#include <immintrin.h>
#define REGISTER "x"
#if defined __AVX512F__
#define VECTOR_BYTES 64
#define INTRINSIC(name) _mm512_##name
#elif defined __AVX__
#define VECTOR_BYTES 32
#define INTRINSIC(name) _mm256_##name
#else
#define VECTOR_BYTES 16
#define INTRINSIC(name) _mm_##name
#endif
#define SQRT_F64 INTRINSIC(sqrt_pd)
#define SQRT_F32 INTRINSIC(sqrt_ps)
/* Zeroing a register takes a slot in the front end, and no execution unit. */
#define FREE_INSTRUCTION(word) __asm__ volatile("xor %k0, %k0" : "=r"(word))
enum { CHAINS = 12 }; /* enough to cover latency times pipes, and few enough to stay in registers */
#endif

/* AVX widened only the floating-point instructions. */
#if defined __AVX__ && !defined __AVX2__
#define INTEGER_BYTES 16
#else
#define INTEGER_BYTES VECTOR_BYTES
#endif

typedef double VectorF64 __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef float VectorF32 __attribute__((vector_size(VECTOR_BYTES)));
typedef long long VectorI64 __attribute__((vector_size(INTEGER_BYTES))); /* as the x86 intrinsics take it */
typedef uint32_t VectorI32 __attribute__((vector_size(INTEGER_BYTES)));
typedef uint16_t VectorI16 __attribute__((vector_size(INTEGER_BYTES)));
typedef uint8_t VectorI8 __attribute__((vector_size(INTEGER_BYTES)));

#define HIDE(place, value) __asm__ volatile("" : "+" place(value))
#define EACH_STEP _Pragma("GCC unroll 24") for (int k = 0; k < LOOP_STEPS; k++)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and statements

/* `step` updates `v`, one of `chains` values, from the constants `a` and `b`. */
#define CHAIN(name, Type, place, chains, first, second, step)                                                          \
    static void name(void *scratch, size_t repeats) {                                                                  \
        (void)scratch;                                                                                                 \
        Type a = (Type){0} + (first), b = (Type){0} + (second), values[chains];                                        \
        EACH_STEP values[k % (chains)] = b;                                                                            \
        for (; repeats; repeats--)                                                                                     \
            EACH_STEP {                                                                                                \
                Type v = values[k % (chains)];                                                                         \
                HIDE(place, a);                                                                                        \
                HIDE(place, b);                                                                                        \
                step;                                                                                                  \
                HIDE(place, v);                                                                                        \
                values[k % (chains)] = v;                                                                              \
            }                                                                                                          \
    }

#define BOTH(name, Type, place, chains, first, second, step)                                                           \
    CHAIN(name, Type, place, chains, first, second, step) CHAIN(name##_latency, Type, place, 1, first, second, step)

/* The values neither overflow nor settle on round numbers, which some dividers finish early. NEON can only
 * accumulate in place, so the peak is timed that way; the latency is timed through the multiplier, its longer path. */
#define FLOATING(name, Type, root)                                                                                     \
    BOTH(name##_add, Type, REGISTER, CHAINS, 0.7F, 1.3F, v += a)                                                       \
    BOTH(name##_mul, Type, REGISTER, CHAINS, -1.0F, 1.3F, v *= a)                                                      \
    CHAIN(name##_fma, Type, REGISTER, CHAINS, 0.7F, 1.3F, v += a * b)                                                  \
    CHAIN(name##_fma_latency, Type, REGISTER, 1, 0.7F, 1.3F, v = v * a + b)                                            \
    BOTH(name##_div, Type, REGISTER, CHAINS, 0.7F, 1.3F, v = a / v)                                                    \
    BOTH(name##_sqrt, Type, REGISTER, CHAINS, 0.7F, 1.3F, v = root(v + a))

FLOATING(scalar_f64, double, __builtin_sqrt)
FLOATING(scalar_f32, float, __builtin_sqrtf)
FLOATING(vector_f64, VectorF64, SQRT_F64)
FLOATING(vector_f32, VectorF32, SQRT_F32)

enum { WORD_CHAINS = 8 };
BOTH(word_add, uint64_t, "r", WORD_CHAINS, 3, 5, v += a)
BOTH(word_mul, uint64_t, "r", WORD_CHAINS, 3, 5, v *= a)
CHAIN(vector_i64_add, VectorI64, REGISTER, CHAINS, 3, 5, v += a)
CHAIN(vector_i32_add, VectorI32, REGISTER, CHAINS, 3, 5, v += a)
CHAIN(vector_i32_mul, VectorI32, REGISTER, CHAINS, 3, 5, v *= a)
CHAIN(vector_i16_add, VectorI16, REGISTER, CHAINS, 3, 5, v += a)
CHAIN(vector_i8_add, VectorI8, REGISTER, CHAINS, 3, 5, v += a)

/* An instruction that adds products of `a` and `b` to `v`. The operands' bits are normal numbers in every format. */
#define PRODUCTS(name, text)                                                                                           \
    CHAIN(name, VectorI32, REGISTER, CHAINS, 0x3c013c01, 0x3c033c03,                                                   \
          __asm__(text : "+" REGISTER(v) : REGISTER(a), REGISTER(b)))

#ifdef __aarch64__
PRODUCTS(products_i16, "mla %0.8h, %1.8h, %2.8h")
PRODUCTS(products_i8, "mla %0.16b, %1.16b, %2.16b")
PRODUCTS(dot_i8, ".arch armv8.2-a+dotprod\nsdot %0.4s, %1.16b, %2.16b")
PRODUCTS(products_f16, ".arch armv8.2-a+fp16\nfmla %0.8h, %1.8h, %2.8h")
PRODUCTS(dot_bf16, ".arch armv8.2-a+bf16\nbfdot %0.4s, %1.8h, %2.8h")
static bool has_dot_i8(void) { return getauxval(AT_HWCAP) & HWCAP_ASIMDDP; }
static bool has_f16(void) { return getauxval(AT_HWCAP) & HWCAP_ASIMDHP; }
static bool has_bf16(void) { return getauxval(AT_HWCAP2) & HWCAP2_BF16; }
#elif defined __AVX2__
CHAIN(products_i16, VectorI32, REGISTER, CHAINS, 3, 5,
      v += (VectorI32)INTRINSIC(madd_epi16)((VectorI64)a, (VectorI64)b))
CHAIN(products_i8, VectorI32, REGISTER, CHAINS, 3, 5,
      v += (VectorI32)INTRINSIC(maddubs_epi16)((VectorI64)a, (VectorI64)b))
#ifdef __AVX512F__
PRODUCTS(dot_i16, "vpdpwssd %1, %2, %0")
PRODUCTS(dot_i8, "vpdpbusd %1, %2, %0")
PRODUCTS(products_f16, "vfmadd231ph %1, %2, %0")
PRODUCTS(dot_bf16, "vdpbf16ps %1, %2, %0")
static bool has_dot_i8(void) { return __builtin_cpu_supports("avx512vnni"); }
static bool has_f16(void) { return __builtin_cpu_supports("avx512fp16"); }
static bool has_bf16(void) { return __builtin_cpu_supports("avx512bf16"); }
#else
PRODUCTS(dot_i16, "%{vex%} vpdpwssd %1, %2, %0")
PRODUCTS(dot_i8, "%{vex%} vpdpbusd %1, %2, %0")
static bool has_dot_i8(void) { return __builtin_cpu_supports("avxvnni"); }
#endif
#endif

/* The arguments spread over (0, 3), where no function takes a short cut. */
#define CALLS(name, Type, call)                                                                                        \
    static void name(void *scratch, size_t repeats) {                                                                  \
        (void)scratch;                                                                                                 \
        for (; repeats; repeats--)                                                                                     \
            EACH_STEP {                                                                                                \
                Type x = (Type)(0.11 + 0.12 * k);                                                                      \
                HIDE(REGISTER, x);                                                                                     \
                x = call;                                                                                              \
                HIDE(REGISTER, x);                                                                                     \
            }                                                                                                          \
    }
#define LIBRARY(name, call, call_f32) CALLS(name##_f64, double, call) CALLS(name##_f32, float, call_f32)

LIBRARY(call_exp, exp(x), expf(x))
LIBRARY(call_log, log(x), logf(x))
LIBRARY(call_sin, sin(x), sinf(x))
LIBRARY(call_pow, pow(x, 1.7), powf(x, 1.7F))
LIBRARY(call_tanh, tanh(x), tanhf(x))

#define PORTS(name, Type)                                                                                              \
    static void name##_loads(void *scratch, size_t repeats) {                                                          \
        for (; repeats; repeats--)                                                                                     \
            EACH_STEP __asm__ volatile("" : : REGISTER(((volatile Type *)scratch)[k]));                                \
    }                                                                                                                  \
    static void name##_stores(void *scratch, size_t repeats) {                                                         \
        Type value = (Type){0} + 1;                                                                                    \
        HIDE(REGISTER, value);                                                                                         \
        for (; repeats; repeats--)                                                                                     \
            EACH_STEP((volatile Type *)scratch)[k] = value;                                                            \
    }

PORTS(scalar, double)
PORTS(vector, VectorF64)

/* `step` works on element `i` of the arrays `a` to `d`. The values stay whole numbers, so none is subnormal. */
#define STREAM(name, step)                                                                                             \
    static void name(char *const *arrays, size_t bytes, size_t repeats) {                                              \
        enum { UNROLL = 8 };                                                                                           \
        VectorF64 s = (VectorF64){0} - 1;                                                                              \
        HIDE(REGISTER, s);                                                                                             \
        for (; repeats; repeats--) {                                                                                   \
            volatile VectorF64 *a = (void *)arrays[0], *b = (void *)arrays[1], *c = (void *)arrays[2],                 \
                               *d = (void *)arrays[3], *end = (void *)(arrays[0] + bytes);                             \
            for (; a < end; a += UNROLL, b += UNROLL, c += UNROLL, d += UNROLL)                                        \
                _Pragma("GCC unroll 8") for (int i = 0; i < UNROLL; i++) step;                                         \
        }                                                                                                              \
    }

// NOLINTEND(bugprone-macro-parentheses)

STREAM(stream_load, __asm__ volatile("" : : REGISTER(a[i])))
STREAM(stream_dot, __asm__ volatile("" : : REGISTER(a[i]), REGISTER(b[i])))
STREAM(stream_store, a[i] = s)
STREAM(stream_copy, a[i] = b[i])
STREAM(stream_update, a[i] = s * a[i])
STREAM(stream_accumulate, a[i] = a[i] + b[i])
STREAM(stream_triad, a[i] = b[i] + c[i] * d[i])

static void issue(void *scratch, size_t repeats) {
    uint64_t word = (uintptr_t)scratch;
    for (; repeats; repeats--)
        EACH_STEP {
#pragma GCC unroll 8
            for (int n = 0; n < ISSUE_STEP_INSTRUCTIONS; n++)
                FREE_INSTRUCTION(word);
        }
    HIDE("r", word);
}

static void forward(void *scratch, size_t repeats) {
    double value = 1;
    for (; repeats; repeats--)
        EACH_STEP {
            *(volatile double *)scratch = value;
            value = *(volatile double *)scratch;
            HIDE(REGISTER, value);
        }
}

static void divide(void *scratch, size_t repeats) {
    (void)scratch;
    for (; repeats; repeats--)
        EACH_STEP {
            int32_t dividend = 1000003, divisor = 1009;
            HIDE("r", dividend);
            HIDE("r", divisor);
            dividend /= divisor;
            HIDE("r", dividend);
        }
}

static void atomic(void *scratch, size_t repeats) {
    for (; repeats; repeats--)
        EACH_STEP __atomic_fetch_add((uint64_t *)scratch, 1, __ATOMIC_SEQ_CST);
}

#ifdef __AVX512F__
static void gather(void *scratch, size_t repeats) {
    __m256i indices = _mm256_set_epi32(3, 6, 1, 4, 7, 2, 5, 0);
    for (; repeats; repeats--)
        EACH_STEP {
            HIDE(REGISTER, indices);
            __m512d values = _mm512_mask_i32gather_pd(_mm512_setzero_pd(), UINT8_MAX, indices, scratch, sizeof(double));
            HIDE(REGISTER, values);
        }
}
#endif

/* Branches on bits of a random number, or with a `mask` of 0 always one way. */
static inline void branch(uint64_t *state, size_t repeats, uint64_t mask) {
    uint64_t random = *state;
    HIDE("r", mask);
    for (; repeats; repeats--) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        EACH_STEP if ((random & mask) >> (40 + k) & 1) __asm__ volatile("nop");
    }
    *state = random;
}

static void random_branch(void *scratch, size_t repeats) { branch(scratch, repeats, UINT64_MAX); }
static void steady_branch(void *scratch, size_t repeats) { branch(scratch, repeats, 0); }

#define TIMED(unit, precision, instruction, operations, name)                                                          \
    {unit, precision, instruction, operations, name, name##_latency, NULL}
#define FLOATING_ROWS(unit, precision, lanes, name)                                                                    \
    TIMED(unit, precision, INSTRUCTION_ADD, 0, name##_add), TIMED(unit, precision, INSTRUCTION_MUL, 0, name##_mul),    \
        TIMED(unit, precision, INSTRUCTION_FMA, 2.0 * (lanes), name##_fma),                                            \
        TIMED(unit, precision, INSTRUCTION_DIV, 0, name##_div),                                                        \
        TIMED(unit, precision, INSTRUCTION_SQRT, 0, name##_sqrt)
#define LIBRARY_ROWS(instruction, name)                                                                                \
    {UNIT_SCALAR, PRECISION_FP64, instruction, 0, name##_f64, NULL, NULL}, {                                           \
        UNIT_SCALAR, PRECISION_FP32, instruction, 0, name##_f32, NULL, NULL                                            \
    }
#define VECTOR_ROW(precision, instruction, operations, name, runs)                                                     \
    {UNIT_VECTOR, precision, instruction, operations, name, NULL, runs}

static const ArithmeticKernel arithmetic[] = {
    FLOATING_ROWS(UNIT_SCALAR, PRECISION_FP64, 1, scalar_f64),
    FLOATING_ROWS(UNIT_SCALAR, PRECISION_FP32, 1, scalar_f32),
    FLOATING_ROWS(UNIT_VECTOR, PRECISION_FP64, VECTOR_BYTES / 8.0, vector_f64),
    FLOATING_ROWS(UNIT_VECTOR, PRECISION_FP32, VECTOR_BYTES / 4.0, vector_f32),
    LIBRARY_ROWS(INSTRUCTION_EXP, call_exp),
    LIBRARY_ROWS(INSTRUCTION_LOG, call_log),
    LIBRARY_ROWS(INSTRUCTION_SIN, call_sin),
    LIBRARY_ROWS(INSTRUCTION_POW, call_pow),
    LIBRARY_ROWS(INSTRUCTION_TANH, call_tanh),
    TIMED(UNIT_SCALAR, PRECISION_INT64, INSTRUCTION_ADD, 1, word_add),
    TIMED(UNIT_SCALAR, PRECISION_INT64, INSTRUCTION_MUL, 0, word_mul),
    TIMED(UNIT_SCALAR, PRECISION_INT32, INSTRUCTION_ADD, 1, word_add),
    TIMED(UNIT_SCALAR, PRECISION_INT32, INSTRUCTION_MUL, 0, word_mul),
    VECTOR_ROW(PRECISION_INT64, INSTRUCTION_ADD, INTEGER_BYTES / 8.0, vector_i64_add, NULL),
    VECTOR_ROW(PRECISION_INT32, INSTRUCTION_ADD, INTEGER_BYTES / 4.0, vector_i32_add, NULL),
    VECTOR_ROW(PRECISION_INT32, INSTRUCTION_MUL, 0, vector_i32_mul, NULL),
    VECTOR_ROW(PRECISION_INT16, INSTRUCTION_ADD, INTEGER_BYTES / 2.0, vector_i16_add, NULL),
    VECTOR_ROW(PRECISION_INT8, INSTRUCTION_ADD, INTEGER_BYTES, vector_i8_add, NULL),
#if defined __aarch64__ || defined __AVX2__
    VECTOR_ROW(PRECISION_INT16, INSTRUCTION_FMA, VECTOR_BYTES, products_i16, NULL),
    VECTOR_ROW(PRECISION_INT8, INSTRUCTION_FMA, 2 * VECTOR_BYTES, products_i8, NULL),
    VECTOR_ROW(PRECISION_INT8, INSTRUCTION_FMA, 2 * VECTOR_BYTES, dot_i8, has_dot_i8),
#endif
#ifdef __AVX2__
    VECTOR_ROW(PRECISION_INT16, INSTRUCTION_FMA, VECTOR_BYTES, dot_i16, has_dot_i8),
#endif
#if defined __aarch64__ || defined __AVX512F__
    VECTOR_ROW(PRECISION_FP16, INSTRUCTION_FMA, VECTOR_BYTES, products_f16, has_f16),
    VECTOR_ROW(PRECISION_BF16, INSTRUCTION_FMA, VECTOR_BYTES, dot_bf16, has_bf16),
#endif
};

static const StreamKernel streams[] = {
    {PATTERN_LOAD, 1, 0, 0, stream_load},        {PATTERN_STORE, 0, 1, 0, stream_store},
    {PATTERN_COPY, 1, 1, 0, stream_copy},        {PATTERN_UPDATE, 0, 0, 1, stream_update},
    {PATTERN_TRIAD, 3, 1, 0, stream_triad},      {PATTERN_COUNT, 2, 0, 0, stream_dot},
    {PATTERN_COUNT, 1, 0, 1, stream_accumulate},
};

const Kernels KERNELS = {
    .arithmetic = arithmetic,
    .arithmetic_count = COUNT_OF(arithmetic),
    .streams = streams,
    .stream_count = COUNT_OF(streams),
    .cycle = word_add_latency,
    .issue = issue,
    .forward = forward,
    .divide = divide,
    .atomic = atomic,
    .loads = {scalar_loads, vector_loads},
    .stores = {scalar_stores, vector_stores},
    .random_branch = random_branch,
    .steady_branch = steady_branch,
#ifdef __AVX512F__
    .gather = gather,
#endif
};
