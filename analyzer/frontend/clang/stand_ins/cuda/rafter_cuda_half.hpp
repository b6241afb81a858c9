// 16-bit floats. They are Clang's own types, so their arithmetic is plain IR; that of a pair has two lanes.
#pragma once
#pragma clang system_header

typedef _Float16 __half, half;
typedef __bf16 __nv_bfloat16, nv_bfloat16;

#define RAFTER_HALF_OPERATOR(Pair, T, name, op)                                                                        \
    RAFTER_DEVICE T __h##name(T a, T b) { return a op b; }                                                             \
    RAFTER_DEVICE Pair __h##name##2(Pair a, Pair b) { return Pair::of(a.lanes() op b.lanes()); }                       \
    RAFTER_DEVICE Pair operator op(Pair a, Pair b) { return __h##name##2(a, b); }                                      \
    RAFTER_DEVICE Pair &operator op##=(Pair &a, Pair b) { return a = a op b; }
#define RAFTER_HALF_TEST(Pair, T, name, op)                                                                            \
    RAFTER_DEVICE bool __h##name(T a, T b) { return a op b; }                                                          \
    RAFTER_DEVICE Pair __h##name##2(Pair a, Pair b) { return Pair(a.x op b.x, a.y op b.y); }
#define RAFTER_HALF_FUNCTION(Pair, T, name)                                                                            \
    RAFTER_DEVICE T h##name(T a) { return name##f(a); }                                                                \
    RAFTER_DEVICE Pair h2##name(Pair a) { return Pair(h##name(a.x), h##name(a.y)); }

#define RAFTER_HALVES(Pair, T, name)                                                                                   \
    struct __align__(4) Pair {                                                                                         \
        typedef T Lanes __attribute__((ext_vector_type(2)));                                                           \
        T x, y;                                                                                                        \
        Pair() = default;                                                                                              \
        RAFTER_BOTH constexpr Pair(T x, T y) : x(x), y(y) {}                                                           \
        RAFTER_BOTH Lanes lanes() const { return Lanes{x, y}; }                                                        \
        RAFTER_BOTH static Pair of(Lanes both) { return Pair(both.x, both.y); }                                        \
    };                                                                                                                 \
    RAFTER_BOTH float __##name##2float(T a) { return a; }                                                              \
    RAFTER_BOTH T __float2##name(float a) { return a; }                                                                \
    RAFTER_BOTH T __float2##name##_rn(float a) { return a; }                                                           \
    RAFTER_BOTH T __float2##name##_rz(float a) { return a; }                                                           \
    RAFTER_BOTH T __double2##name(double a) { return a; }                                                              \
    RAFTER_BOTH T __int2##name##_rn(int a) { return a; }                                                               \
    RAFTER_BOTH int __##name##2int_rz(T a) { return a; }                                                               \
    RAFTER_SAME_BITS(__ushort_as_##name, T, unsigned short)                                                            \
    RAFTER_SAME_BITS(__short_as_##name, T, short)                                                                      \
    RAFTER_SAME_BITS(__##name##_as_ushort, unsigned short, T)                                                          \
    RAFTER_SAME_BITS(__##name##_as_short, short, T)                                                                    \
    RAFTER_BOTH Pair make_##name##2(T x, T y) { return Pair(x, y); }                                                   \
    RAFTER_BOTH Pair __halves2##name##2(T x, T y) { return Pair(x, y); }                                               \
    RAFTER_BOTH Pair __##name##2##name##2(T a) { return Pair(a, a); }                                                  \
    RAFTER_BOTH Pair __float2##name##2_rn(float a) { return __##name##2##name##2(a); }                                 \
    RAFTER_BOTH Pair __floats2##name##2_rn(float x, float y) { return Pair(x, y); }                                    \
    RAFTER_BOTH Pair __float22##name##2_rn(float2 a) { return Pair(a.x, a.y); }                                        \
    RAFTER_BOTH float2 __##name##22float2(Pair a) { return {(float)a.x, (float)a.y}; }                                 \
    RAFTER_BOTH T __low2##name(Pair a) { return a.x; }                                                                 \
    RAFTER_BOTH T __high2##name(Pair a) { return a.y; }                                                                \
    RAFTER_BOTH float __low2float(Pair a) { return a.x; }                                                              \
    RAFTER_BOTH float __high2float(Pair a) { return a.y; }                                                             \
    RAFTER_HALF_OPERATOR(Pair, T, add, +)                                                                              \
    RAFTER_HALF_OPERATOR(Pair, T, sub, -)                                                                              \
    RAFTER_HALF_OPERATOR(Pair, T, mul, *)                                                                              \
    RAFTER_HALF_OPERATOR(Pair, T, div, /)                                                                              \
    RAFTER_HALF_TEST(Pair, T, eq, ==)                                                                                  \
    RAFTER_HALF_TEST(Pair, T, ne, !=)                                                                                  \
    RAFTER_HALF_TEST(Pair, T, lt, <)                                                                                   \
    RAFTER_HALF_TEST(Pair, T, le, <=)                                                                                  \
    RAFTER_HALF_TEST(Pair, T, gt, >)                                                                                   \
    RAFTER_HALF_TEST(Pair, T, ge, >=)                                                                                  \
    RAFTER_HALF_FUNCTION(Pair, T, sqrt)                                                                                \
    RAFTER_HALF_FUNCTION(Pair, T, rsqrt)                                                                               \
    RAFTER_HALF_FUNCTION(Pair, T, exp)                                                                                 \
    RAFTER_HALF_FUNCTION(Pair, T, log)                                                                                 \
    RAFTER_HALF_FUNCTION(Pair, T, sin)                                                                                 \
    RAFTER_HALF_FUNCTION(Pair, T, cos)                                                                                 \
    RAFTER_DEVICE T __hneg(T a) { return -a; }                                                                         \
    RAFTER_DEVICE T __habs(T a) { return __builtin_elementwise_abs(a); }                                               \
    RAFTER_DEVICE T __hmin(T a, T b) { return __builtin_elementwise_min(a, b); }                                       \
    RAFTER_DEVICE T __hmax(T a, T b) { return __builtin_elementwise_max(a, b); }                                       \
    RAFTER_DEVICE T __hfma(T a, T b, T c) { return a * b + c; }                                                        \
    RAFTER_DEVICE Pair __hneg2(Pair a) { return Pair::of(-a.lanes()); }                                                \
    RAFTER_DEVICE Pair __hmin2(Pair a, Pair b) { return Pair::of(__builtin_elementwise_min(a.lanes(), b.lanes())); }   \
    RAFTER_DEVICE Pair __hmax2(Pair a, Pair b) { return Pair::of(__builtin_elementwise_max(a.lanes(), b.lanes())); }   \
    RAFTER_DEVICE Pair __hfma2(Pair a, Pair b, Pair c) { return Pair::of(a.lanes() * b.lanes() + c.lanes()); }         \
    RAFTER_DEVICE Pair __rafter_shuffle(Pair a, int lane) { return Pair::of(__rafter_shuffle(a.lanes(), lane)); }      \
    __device__ Pair::Lanes __rafter_atomic_add(Pair *at, Pair::Lanes value);                                           \
    RAFTER_DEVICE Pair atomicAdd(Pair *at, Pair value) { return Pair::of(__rafter_atomic_add(at, value.lanes())); }

RAFTER_HALVES(__half2, __half, half)
RAFTER_HALVES(__nv_bfloat162, __nv_bfloat16, bfloat16)
typedef __half2 half2;
typedef __nv_bfloat162 nv_bfloat162;
