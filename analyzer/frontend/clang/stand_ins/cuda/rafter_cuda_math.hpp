// Device maths. It is declared before <math.h>, so that `std::` takes these overloads along with the host's.
#pragma once
#pragma clang system_header

#define RAFTER_MATH_1(name) __device__ double name(double); __device__ float name##f(float);
#define RAFTER_MATH_2(name) __device__ double name(double, double); __device__ float name##f(float, float);
#define RAFTER_MATH(result, name, ...)                                                                                 \
    __device__ result name(double, ##__VA_ARGS__); __device__ result name##f(float, ##__VA_ARGS__);

extern "C" {
RAFTER_MATH_1(sqrt) RAFTER_MATH_1(rsqrt) RAFTER_MATH_1(cbrt) RAFTER_MATH_1(rcbrt)
RAFTER_MATH_1(exp) RAFTER_MATH_1(exp2) RAFTER_MATH_1(exp10) RAFTER_MATH_1(expm1)
RAFTER_MATH_1(log) RAFTER_MATH_1(log2) RAFTER_MATH_1(log10) RAFTER_MATH_1(log1p) RAFTER_MATH_1(logb)
RAFTER_MATH_1(sin) RAFTER_MATH_1(cos) RAFTER_MATH_1(tan) RAFTER_MATH_1(sinpi) RAFTER_MATH_1(cospi)
RAFTER_MATH_1(asin) RAFTER_MATH_1(acos) RAFTER_MATH_1(atan)
RAFTER_MATH_1(sinh) RAFTER_MATH_1(cosh) RAFTER_MATH_1(tanh)
RAFTER_MATH_1(asinh) RAFTER_MATH_1(acosh) RAFTER_MATH_1(atanh)
RAFTER_MATH_1(erf) RAFTER_MATH_1(erfc) RAFTER_MATH_1(erfcx) RAFTER_MATH_1(erfinv) RAFTER_MATH_1(erfcinv)
RAFTER_MATH_1(normcdf) RAFTER_MATH_1(normcdfinv) RAFTER_MATH_1(tgamma) RAFTER_MATH_1(lgamma)
RAFTER_MATH_1(j0) RAFTER_MATH_1(j1) RAFTER_MATH_1(y0) RAFTER_MATH_1(y1)
RAFTER_MATH_1(fabs) RAFTER_MATH_1(floor) RAFTER_MATH_1(ceil) RAFTER_MATH_1(trunc)
RAFTER_MATH_1(round) RAFTER_MATH_1(rint) RAFTER_MATH_1(nearbyint)
RAFTER_MATH_2(pow) RAFTER_MATH_2(atan2) RAFTER_MATH_2(hypot) RAFTER_MATH_2(rhypot)
RAFTER_MATH_2(fmod) RAFTER_MATH_2(remainder) RAFTER_MATH_2(fdim) RAFTER_MATH_2(fmin) RAFTER_MATH_2(fmax)
RAFTER_MATH_2(copysign) RAFTER_MATH_2(nextafter)
RAFTER_MATH(long, lround) RAFTER_MATH(long, lrint) RAFTER_MATH(long long, llround) RAFTER_MATH(long long, llrint)
RAFTER_MATH(int, ilogb)

#define RAFTER_MATH_OF(T, f)                                                                                           \
    __device__ T fma##f(T, T, T);                                                                                      \
    __device__ T ldexp##f(T, int);                                                                                     \
    __device__ T scalbn##f(T, int);                                                                                    \
    __device__ T frexp##f(T, int *);                                                                                   \
    __device__ T modf##f(T, T *);                                                                                      \
    __device__ T nan##f(const char *);                                                                                 \
    __device__ void sincos##f(T, T *, T *);
RAFTER_MATH_OF(double, )
RAFTER_MATH_OF(float, f)

// The approximate ones.
__device__ float __expf(float), __exp10f(float), __logf(float), __log2f(float), __log10f(float);
__device__ float __sinf(float), __cosf(float), __tanf(float), __tanhf(float);
__device__ float __powf(float, float), __fdividef(float, float);
}

RAFTER_DEVICE int abs(int a) { return a < 0 ? -a : a; }
RAFTER_DEVICE long labs(long a) { return a < 0 ? -a : a; }
RAFTER_DEVICE long long llabs(long long a) { return a < 0 ? -a : a; }

#include <math.h>
#include <stdlib.h>

// CUDA gives the host these too.
extern "C" {
double rsqrt(double) noexcept;
float rsqrtf(float) noexcept;
}
RAFTER_DEVICE float rsqrt(float a) { return rsqrtf(a); }
RAFTER_DEVICE float exp10(float a) { return exp10f(a); }
RAFTER_DEVICE void sincos(float a, float *sine, float *cosine) { sincosf(a, sine, cosine); }
RAFTER_DEVICE void __sincosf(float a, float *sine, float *cosine) { *sine = __sinf(a), *cosine = __cosf(a); }
RAFTER_DEVICE void sincospif(float a, float *sine, float *cosine) { *sine = sinpif(a), *cosine = cospif(a); }
RAFTER_DEVICE void sincospi(double a, double *sine, double *cosine) { *sine = sinpi(a), *cosine = cospi(a); }
RAFTER_DEVICE float fdividef(float a, float b) { return a / b; }
RAFTER_DEVICE float __saturatef(float a) { return fminf(fmaxf(a, 0), 1); }

#define RAFTER_EXTREMES(R, A, B, least, most)                                                                          \
    RAFTER_BOTH R min(A a, B b) { return least((R)a, (R)b); }                                                          \
    RAFTER_BOTH R max(A a, B b) { return most((R)a, (R)b); }
#define RAFTER_LEAST(a, b) (a < b ? a : b)
#define RAFTER_MOST(a, b) (a > b ? a : b)
#define RAFTER_INTEGER_EXTREMES(T)                                                                                     \
    RAFTER_EXTREMES(T, T, T, __builtin_elementwise_min, __builtin_elementwise_max)                                     \
    RAFTER_EXTREMES(unsigned T, unsigned T, unsigned T, RAFTER_LEAST, RAFTER_MOST)                                     \
    RAFTER_EXTREMES(unsigned T, T, unsigned T, RAFTER_LEAST, RAFTER_MOST)                                              \
    RAFTER_EXTREMES(unsigned T, unsigned T, T, RAFTER_LEAST, RAFTER_MOST)
RAFTER_INTEGER_EXTREMES(int)
RAFTER_INTEGER_EXTREMES(long)
RAFTER_INTEGER_EXTREMES(long long)
RAFTER_EXTREMES(float, float, float, __builtin_fminf, __builtin_fmaxf)
RAFTER_EXTREMES(double, double, double, __builtin_fmin, __builtin_fmax)
RAFTER_EXTREMES(double, float, double, __builtin_fmin, __builtin_fmax)
RAFTER_EXTREMES(double, double, float, __builtin_fmin, __builtin_fmax)
RAFTER_BOTH unsigned umin(unsigned a, unsigned b) { return min(a, b); }
RAFTER_BOTH unsigned umax(unsigned a, unsigned b) { return max(a, b); }

// Arithmetic and conversions with a rounding mode, which changes no count.
#define RAFTER_ROUNDED_ARITHMETIC(T, letter, f, mode)                                                                  \
    RAFTER_DEVICE T __##letter##add_##mode(T a, T b) { return a + b; }                                                 \
    RAFTER_DEVICE T __##letter##sub_##mode(T a, T b) { return a - b; }                                                 \
    RAFTER_DEVICE T __##letter##mul_##mode(T a, T b) { return a * b; }                                                 \
    RAFTER_DEVICE T __##letter##div_##mode(T a, T b) { return a / b; }                                                 \
    RAFTER_DEVICE T __##letter##rcp_##mode(T a) { return 1 / a; }                                                      \
    RAFTER_DEVICE T __##letter##sqrt_##mode(T a) { return sqrt##f(a); }                                                \
    RAFTER_DEVICE T __fma##f##_##mode(T a, T b, T c) { return fma##f(a, b, c); }
#define RAFTER_ROUNDED_INTEGER(name, T, mode, round)                                                                   \
    RAFTER_DEVICE T __float2##name##_##mode(float a) { return round##f(a); }                                           \
    RAFTER_DEVICE T __double2##name##_##mode(double a) { return round(a); }                                            \
    RAFTER_DEVICE float __##name##2float_##mode(T a) { return a; }                                                     \
    RAFTER_DEVICE double __##name##2double_##mode(T a) { return a; }
#define RAFTER_ROUNDED(mode, round)                                                                                    \
    RAFTER_ROUNDED_ARITHMETIC(float, f, f, mode)                                                                       \
    RAFTER_ROUNDED_ARITHMETIC(double, d, , mode)                                                                       \
    RAFTER_ROUNDED_INTEGER(int, int, mode, round)                                                                      \
    RAFTER_ROUNDED_INTEGER(uint, unsigned, mode, round)                                                                \
    RAFTER_ROUNDED_INTEGER(ll, long long, mode, round)                                                                 \
    RAFTER_ROUNDED_INTEGER(ull, unsigned long long, mode, round)                                                       \
    RAFTER_DEVICE float __double2float_##mode(double a) { return a; }
RAFTER_ROUNDED(rn, rint)
RAFTER_ROUNDED(rz, trunc)
RAFTER_ROUNDED(ru, ceil)
RAFTER_ROUNDED(rd, floor)
RAFTER_DEVICE float __frsqrt_rn(float a) { return rsqrtf(a); }

// Bits

#define RAFTER_SAME_BITS(name, To, From) RAFTER_DEVICE To name(From a) { return __builtin_bit_cast(To, a); }
RAFTER_SAME_BITS(__float_as_int, int, float)
RAFTER_SAME_BITS(__float_as_uint, unsigned, float)
RAFTER_SAME_BITS(__int_as_float, float, int)
RAFTER_SAME_BITS(__uint_as_float, float, unsigned)
RAFTER_SAME_BITS(__double_as_longlong, long long, double)
RAFTER_SAME_BITS(__longlong_as_double, double, long long)
RAFTER_DEVICE int __double2hiint(double a) { return __double_as_longlong(a) >> 32; }
RAFTER_DEVICE int __double2loint(double a) { return __double_as_longlong(a); }
RAFTER_DEVICE double __hiloint2double(int high, int low) {
    return __longlong_as_double((long long)high << 32 | (unsigned)low);
}

RAFTER_DEVICE int __mul24(int a, int b) { return a * b; }
RAFTER_DEVICE unsigned __umul24(unsigned a, unsigned b) { return a * b; }
RAFTER_DEVICE int __mulhi(int a, int b) { return (long long)a * b >> 32; }
RAFTER_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
RAFTER_DEVICE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return (unsigned __int128)a * b >> 64;
}
RAFTER_DEVICE unsigned __sad(int a, int b, unsigned sum) { return abs(a - b) + sum; }
RAFTER_DEVICE int __popc(unsigned a) { return __builtin_popcount(a); }
RAFTER_DEVICE int __popcll(unsigned long long a) { return __builtin_popcountll(a); }
RAFTER_DEVICE int __clz(int a) { return __builtin_clz(a); }
RAFTER_DEVICE int __clzll(long long a) { return __builtin_clzll(a); }
RAFTER_DEVICE int __ffs(int a) { return __builtin_ffs(a); }
RAFTER_DEVICE int __ffsll(long long a) { return __builtin_ffsll(a); }
RAFTER_DEVICE unsigned __brev(unsigned a) { return __builtin_bitreverse32(a); }
RAFTER_DEVICE unsigned long long __brevll(unsigned long long a) { return __builtin_bitreverse64(a); }
extern "C" {
__device__ unsigned __byte_perm(unsigned, unsigned, unsigned);
__device__ unsigned __funnelshift_l(unsigned, unsigned, unsigned), __funnelshift_r(unsigned, unsigned, unsigned);
__device__ unsigned __vmaxs4(unsigned, unsigned), __vmins4(unsigned, unsigned);
__device__ unsigned __vmaxu4(unsigned, unsigned), __vminu4(unsigned, unsigned);
__device__ int __dp4a(int, int, int);
}
