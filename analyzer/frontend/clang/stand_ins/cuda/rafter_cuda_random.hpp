// cuRAND's functions for kernels. They have no bodies, so each call is reported as left out.
#pragma once
#pragma clang system_header

#include <rafter_cuda.hpp>

#define RAFTER_GENERATOR(name, words) typedef struct name { unsigned state[words]; } name##_t;
RAFTER_GENERATOR(curandStateXORWOW, 12)
RAFTER_GENERATOR(curandStateMRG32k3a, 12)
RAFTER_GENERATOR(curandStatePhilox4_32_10, 16)
typedef curandStateXORWOW curandState, curandState_t;

template <class State> __device__ void curand_init(unsigned long long, unsigned long long, unsigned long long, State *);
#define RAFTER_DRAW(T, name) template <class State> __device__ T name(State *);
RAFTER_DRAW(unsigned, curand) RAFTER_DRAW(uint4, curand4)
RAFTER_DRAW(float, curand_uniform) RAFTER_DRAW(float4, curand_uniform4) RAFTER_DRAW(double, curand_uniform_double)
RAFTER_DRAW(float, curand_normal) RAFTER_DRAW(float2, curand_normal2) RAFTER_DRAW(float4, curand_normal4)
RAFTER_DRAW(double, curand_normal_double) RAFTER_DRAW(double2, curand_normal2_double)
