// What nvcc gives every CUDA file, for analysis with no toolkit. Device functions are either plain C++, or have no body
// and are known to the extractor by name (extract/device.c).
#pragma once
#pragma clang system_header

#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 4
#define CUDA_VERSION 12040
#define CUDART_VERSION 12040

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __grid_constant__
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

#define RAFTER_DEVICE __device__ inline
#define RAFTER_BOTH __host__ __device__ inline

#include <rafter_cuda_math.hpp>

#include <assert.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

// Vectors

#define RAFTER_VECTORS(name, T)                                                                                        \
    struct name##1 { T x; };                                                                                           \
    struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                                               \
    struct name##3 { T x, y, z; };                                                                                     \
    struct __align__(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 { T x, y, z, w; };                                    \
    RAFTER_BOTH name##1 make_##name##1(T x) { return {x}; }                                                            \
    RAFTER_BOTH name##2 make_##name##2(T x, T y) { return {x, y}; }                                                    \
    RAFTER_BOTH name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                                            \
    RAFTER_BOTH name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
RAFTER_VECTORS(char, signed char)
RAFTER_VECTORS(uchar, unsigned char)
RAFTER_VECTORS(short, short)
RAFTER_VECTORS(ushort, unsigned short)
RAFTER_VECTORS(int, int)
RAFTER_VECTORS(uint, unsigned)
RAFTER_VECTORS(long, long)
RAFTER_VECTORS(ulong, unsigned long)
RAFTER_VECTORS(longlong, long long)
RAFTER_VECTORS(ulonglong, unsigned long long)
RAFTER_VECTORS(float, float)
RAFTER_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    RAFTER_BOTH constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    RAFTER_BOTH constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    RAFTER_BOTH constexpr operator uint3() const { return {x, y, z}; }
};

// Threads

#define warpSize __rafter_usual_warp
#include <__clang_cuda_builtin_vars.h>
#undef warpSize
#ifdef __AMDGCN_WAVEFRONT_SIZE
constexpr int warpSize = __AMDGCN_WAVEFRONT_SIZE;
#else
constexpr int warpSize = 32;
#endif

#define RAFTER_INDEX(name)                                                                                             \
    RAFTER_DEVICE __cuda_builtin_##name##_t::operator dim3() const { return dim3(x, y, z); }                           \
    RAFTER_DEVICE __cuda_builtin_##name##_t::operator uint3() const { return {x, y, z}; }
RAFTER_INDEX(threadIdx)
RAFTER_INDEX(blockIdx)
RAFTER_INDEX(blockDim)
RAFTER_INDEX(gridDim)

extern "C" {
__device__ int printf(const char *, ...);
__device__ void *malloc(size_t);
__device__ void free(void *);
__device__ void *memcpy(void *, const void *, size_t);
__device__ void *memset(void *, int, size_t);
__device__ void __assert_fail(const char *, const char *, unsigned, const char *) __attribute__((noreturn));
__device__ clock_t clock();
__device__ long long clock64();
// A copy whose addresses are aligned to its length.
__device__ void __rafter_copy(void *to, const void *from, size_t bytes);
// A value that the warp's threads make together.
__device__ unsigned __rafter_vote(int predicate);
}
template <class T> __device__ T __rafter_shuffle(T value, int lane);

// The second argument of these functions is converted to the type that the first points at.
template <class T> struct __rafter_same { typedef T type; };
#define RAFTER_SAME(T) typename __rafter_same<T>::type

RAFTER_DEVICE void __trap() { __builtin_trap(); }
RAFTER_DEVICE void __threadfence() {}
RAFTER_DEVICE void __threadfence_block() {}
RAFTER_DEVICE void __threadfence_system() {}
RAFTER_DEVICE void __syncwarp(unsigned = ~0u) {}
RAFTER_DEVICE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
RAFTER_DEVICE int __syncthreads_and(int predicate) { return __nvvm_bar0_and(predicate); }
RAFTER_DEVICE int __syncthreads_or(int predicate) { return __nvvm_bar0_or(predicate); }
RAFTER_DEVICE size_t __cvta_generic_to_shared(const void *address) { return (size_t)address; }

#define RAFTER_SHUFFLE(name)                                                                                           \
    template <class T> RAFTER_DEVICE T name(T value, int lane, int = 32) { return __rafter_shuffle(value, lane); }     \
    template <class T> RAFTER_DEVICE T name##_sync(unsigned, T value, int lane, int = 32) {                            \
        return __rafter_shuffle(value, lane);                                                                          \
    }
RAFTER_SHUFFLE(__shfl)
RAFTER_SHUFFLE(__shfl_up)
RAFTER_SHUFFLE(__shfl_down)
RAFTER_SHUFFLE(__shfl_xor)

#define RAFTER_VOTE(T, name)                                                                                           \
    RAFTER_DEVICE T name(int predicate) { return __rafter_vote(predicate); }                                           \
    RAFTER_DEVICE T name##_sync(unsigned, int predicate) { return __rafter_vote(predicate); }
RAFTER_VOTE(int, __all)
RAFTER_VOTE(int, __any)
RAFTER_VOTE(unsigned, __ballot)
RAFTER_VOTE(unsigned, __match_any)
RAFTER_VOTE(int, __reduce_add)
RAFTER_VOTE(int, __reduce_min)
RAFTER_VOTE(int, __reduce_max)
RAFTER_DEVICE unsigned __activemask() { return __rafter_vote(1); }

// Memory

#define RAFTER_ATOMIC(name, builtin)                                                                                   \
    template <class T> RAFTER_DEVICE T name(T *at, RAFTER_SAME(T) value) { return builtin(at, value, __ATOMIC_RELAXED); }
#define RAFTER_ATOMICS(name, builtin)                                                                                  \
    RAFTER_ATOMIC(name, builtin) RAFTER_ATOMIC(name##_block, builtin) RAFTER_ATOMIC(name##_system, builtin)
RAFTER_ATOMICS(atomicAdd, __atomic_fetch_add)
RAFTER_ATOMICS(atomicSub, __atomic_fetch_sub)
RAFTER_ATOMICS(atomicMin, __atomic_fetch_min)
RAFTER_ATOMICS(atomicMax, __atomic_fetch_max)
RAFTER_ATOMICS(atomicAnd, __atomic_fetch_and)
RAFTER_ATOMICS(atomicOr, __atomic_fetch_or)
RAFTER_ATOMICS(atomicXor, __atomic_fetch_xor)
// What an atomic gives is never followed, so these need not wrap.
RAFTER_DEVICE unsigned atomicInc(unsigned *at, unsigned) { return atomicAdd(at, 1); }
RAFTER_DEVICE unsigned atomicDec(unsigned *at, unsigned) { return atomicSub(at, 1); }
template <class T> RAFTER_DEVICE T atomicExch(T *at, RAFTER_SAME(T) value) {
    T old;
    __atomic_exchange(at, &value, &old, __ATOMIC_RELAXED);
    return old;
}
template <class T> RAFTER_DEVICE T atomicCAS(T *at, RAFTER_SAME(T) expected, RAFTER_SAME(T) value) {
    return __sync_val_compare_and_swap(at, expected, value);
}

// Hints for the caches are passed over.
#define RAFTER_LOAD(name)                                                                                              \
    template <class T> RAFTER_DEVICE T name(const T *at) { return *at; }
#define RAFTER_STORE(name)                                                                                             \
    template <class T> RAFTER_DEVICE void name(T *at, RAFTER_SAME(T) value) { *at = value; }
RAFTER_LOAD(__ldg)
RAFTER_LOAD(__ldca)
RAFTER_LOAD(__ldcg)
RAFTER_LOAD(__ldcs)
RAFTER_LOAD(__ldcv)
RAFTER_LOAD(__ldlu)
RAFTER_STORE(__stcg)
RAFTER_STORE(__stcs)
RAFTER_STORE(__stwb)
RAFTER_STORE(__stwt)

// Textures have no bodies, so each fetch is reported as left out.
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
template <class T, int = 1, int = 0> struct __attribute__((device_builtin_texture_type)) texture {
    int normalized, filterMode, addressMode[3];
};
template <class T, int N, int M, class... At> __device__ T tex1Dfetch(texture<T, N, M>, At...);
template <class T, int N, int M, class... At> __device__ T tex1D(texture<T, N, M>, At...);
template <class T, int N, int M, class... At> __device__ T tex2D(texture<T, N, M>, At...);
template <class T, int N, int M, class... At> __device__ T tex3D(texture<T, N, M>, At...);
template <class T> __device__ T tex1Dfetch(cudaTextureObject_t, int);
template <class T> __device__ T tex1D(cudaTextureObject_t, float);
template <class T> __device__ T tex2D(cudaTextureObject_t, float, float);
template <class T> __device__ T tex3D(cudaTextureObject_t, float, float, float);

#include <rafter_cuda_host.hpp>
