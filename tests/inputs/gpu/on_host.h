/* on_host.h: makes CUDA text into host C++ that tells simulator.h what it does. Compile it with -O0, which keeps code
 * in the source's order. `float`, `double` and `float4` report their accesses and FLOPs, and `for` its iterations. */
#pragma once

extern "C" {
#include "simulator.h"
}

#define CALLER __builtin_return_address(0)

template <class T> struct Real {
    T value;
    Real() = default;
    Real(double value) : value(value) {}
    Real(const Real &from) : value(from.value) { simulate_touch(CALLER, &from, sizeof(T), TOUCH_LOAD); }
    void operator=(Real) { simulate_touch(CALLER, this, sizeof(T), TOUCH_STORE); }
    void operator+=(Real) {
        simulate_touch(CALLER, this, sizeof(T), TOUCH_LOAD);
        simulate_touch(CALLER, this, sizeof(T), TOUCH_STORE);
        simulated_flops++;
    }
    friend Real operator+(Real, Real) { return simulated_flops++, 0; }
    friend Real operator-(Real, Real) { return simulated_flops++, 0; }
    friend Real operator*(Real, Real) { return simulated_flops++, 0; }
    friend Real __shfl_down_sync(unsigned, Real, int) { return 0; }
    friend void atomicAdd(Real *to, Real) {
        simulate_touch(CALLER, to, sizeof(T), TOUCH_ATOMIC);
        simulated_flops++;
    }
};

struct float4 {
    Real<float> x, y, z, w;
    float4() = default;
    float4(const float4 &from) { simulate_touch(CALLER, &from, sizeof from, TOUCH_LOAD); }
    void operator=(float4) { simulate_touch(CALLER, this, sizeof *this, TOUCH_STORE); }
};

struct Loop {
    Loop() { simulate_enter_loop(CALLER); }
    ~Loop() { simulate_leave_loop(); }
};

inline float4 make_float4(Real<float>, Real<float>, Real<float>, Real<float>) { return {}; }
inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a > b ? a : b; }
inline void __syncthreads() {}
inline void __syncwarp() {}
const int warpSize = 32;

#define for(...) if (Loop loop; false) {} else for (__VA_ARGS__) if (simulate_iteration(), false) {} else
#define float Real<float>
#define double Real<double>
#define volatile
#define __global__
#define __device__ __attribute__((always_inline)) inline
#define __shared__ __attribute__((section("block_memory"), aligned(128))) static
