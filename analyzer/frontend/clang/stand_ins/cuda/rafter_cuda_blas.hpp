// cuBLAS and cuBLASLt. The common routines are plain kernels of the same work, which leave out the scaling by alpha and
// beta as the customary counts do. The other routines have no body, so each call is reported as left out.
#pragma once
#pragma clang system_header

#include <rafter_cuda_half.hpp>

enum cublasStatus_t {
    CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_ALLOC_FAILED, CUBLAS_STATUS_INVALID_VALUE,
    CUBLAS_STATUS_ARCH_MISMATCH, CUBLAS_STATUS_MAPPING_ERROR, CUBLAS_STATUS_EXECUTION_FAILED,
    CUBLAS_STATUS_INTERNAL_ERROR, CUBLAS_STATUS_NOT_SUPPORTED
};
enum cublasOperation_t {
    CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C
};
enum cublasFillMode_t {
    CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER
};
enum cublasPointerMode_t {
    CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE
};
enum cublasComputeType_t {
    CUBLAS_COMPUTE_16F, CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_32I, CUBLAS_COMPUTE_32F_FAST_16F,
    CUBLAS_COMPUTE_32F_FAST_16BF, CUBLAS_COMPUTE_32F_FAST_TF32
};
enum cublasMath_t {
    CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_TF32_TENSOR_OP_MATH
};
enum cublasGemmAlgo_t {
    CUBLAS_GEMM_DEFAULT, CUBLAS_GEMM_DEFAULT_TENSOR_OP
};
enum cublasLtEpilogue_t {
    CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_BIAS, CUBLASLT_EPILOGUE_RELU, CUBLASLT_EPILOGUE_RELU_BIAS,
    CUBLASLT_EPILOGUE_GELU, CUBLASLT_EPILOGUE_GELU_BIAS
};
enum {
    CUBLASLT_MATMUL_DESC_TRANSA, CUBLASLT_MATMUL_DESC_TRANSB, CUBLASLT_MATMUL_DESC_EPILOGUE,
    CUBLASLT_MATMUL_DESC_BIAS_POINTER, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES
};

RAFTER_HANDLE(cublasHandle) RAFTER_HANDLE(cublasLtHandle) RAFTER_HANDLE(cublasLtMatmulDesc)
RAFTER_HANDLE(cublasLtMatmulPreference) RAFTER_HANDLE(cublasLtMatrixLayout) RAFTER_HANDLE(cublasLtMatmulAlgo)
struct cublasLtMatmulHeuristicResult_t {
    cublasLtMatmulAlgo_t algo;
    size_t workspaceSize;
};

#define RAFTER_BLAS(name) RAFTER_HOST_CALL(cublasStatus_t, cublas##name)
RAFTER_BLAS(Create) RAFTER_BLAS(Destroy) RAFTER_BLAS(SetMathMode) RAFTER_BLAS(SetPointerMode) RAFTER_BLAS(SetStream)
RAFTER_BLAS(LtCreate) RAFTER_BLAS(LtDestroy) RAFTER_BLAS(LtMatmulAlgoGetHeuristic) RAFTER_BLAS(LtMatmulDescCreate)
RAFTER_BLAS(LtMatmulDescDestroy) RAFTER_BLAS(LtMatmulDescSetAttribute) RAFTER_BLAS(LtMatmulPreferenceCreate)
RAFTER_BLAS(LtMatmulPreferenceDestroy) RAFTER_BLAS(LtMatmulPreferenceSetAttribute) RAFTER_BLAS(LtMatrixLayoutCreate)
RAFTER_BLAS(LtMatrixLayoutDestroy)
cublasStatus_t cublasHgemm(...), cublasGemmEx(...), cublasGemmBatchedEx(...), cublasGemmStridedBatchedEx(...);
cublasStatus_t cublasLtMatmul(...);

// Whether the code is known to have set it to 0.
int __rafter_is_zero(float) __asm__("__rafter_is_zero_single"), __rafter_is_zero(double) __asm__("__rafter_is_zero");

namespace cublas {
enum { TILE = 128, DEPTH = 8, SIDE = 16, RUN = 4, OWN = TILE / SIDE, LANES = 32 };

// Copies DEPTH steps of TILE rows, with neighbouring threads on neighbouring elements.
template <class T>
RAFTER_DEVICE void stage(T (*to)[TILE + RUN], const T *from, long pitch, bool rows_are_near, int rows, int depth) {
    for (int k = 0; k < TILE * DEPTH / (SIDE * SIDE); k++) {
        int x = threadIdx.x, y = threadIdx.y;
        if (rows_are_near) {
            int row = y % (TILE / SIDE) * SIDE + x, step = 2 * k + y / (TILE / SIDE);
            if (row < rows && step < depth)
                to[step][row] = from[row + step * pitch];
        } else {
            int row = k * 2 * SIDE + 2 * y + x / DEPTH, step = x % DEPTH;
            if (row < rows && step < depth)
                to[step][row] = from[row * pitch + step];
        }
    }
}

template <class T>
__global__ void __launch_bounds__(SIDE *SIDE)
    gemm(bool flips_a, bool flips_b, int m, int n, int k, const T *a, long lda, long next_a, const T *b, long ldb,
         long next_b, bool adds, T *c, long ldc, long next_c) {
    __shared__ __align__(16) T left[DEPTH][TILE + RUN], right[DEPTH][TILE + RUN];
    int top = blockIdx.x * TILE, first = blockIdx.y * TILE;
    T sum[OWN][OWN], column[OWN], row[OWN];
    a += blockIdx.z * next_a + (flips_a ? top * lda : top);
    b += blockIdx.z * next_b + (flips_b ? first : first * ldb);
    c += blockIdx.z * next_c + top + first * ldc;
#define RAFTER_EACH_OWN                                                                                                \
    for (int half_j = 0; half_j < 2; half_j++)                                                                         \
        for (int j = 0; j < RUN; j++)                                                                                  \
            for (int half_i = 0; half_i < 2; half_i++)                                                                 \
                for (int i = 0; i < RUN; i++)                                                                          \
                    if (top + RAFTER_ROW < m && first + RAFTER_COLUMN < n)
#define RAFTER_ROW (half_i * SIDE * RUN + (int)threadIdx.x * RUN + i)
#define RAFTER_COLUMN (half_j * SIDE * RUN + (int)threadIdx.y * RUN + j)
#define RAFTER_SUM sum[half_j * RUN + j][half_i * RUN + i]
    RAFTER_EACH_OWN RAFTER_SUM = adds ? c[RAFTER_ROW + RAFTER_COLUMN * ldc] : 0;
    for (int done = 0; done < k; done += DEPTH) {
        stage(left, a + (flips_a ? done : done * lda), lda, !flips_a, m - top, k - done);
        stage(right, b + (flips_b ? done * ldb : done), ldb, flips_b, n - first, k - done);
        __syncthreads();
        for (int step = 0; step < DEPTH; step++) {
            struct __align__(16) Run { T at[RUN]; };
            for (int half = 0; half < 2; half++) {
                ((Run *)column)[half] = ((Run *)left[step])[half * SIDE + threadIdx.x];
                ((Run *)row)[half] = ((Run *)right[step])[half * SIDE + threadIdx.y];
            }
            if (done + step < k)
                RAFTER_EACH_OWN RAFTER_SUM += column[half_i * RUN + i] * row[half_j * RUN + j];
        }
        __syncthreads();
    }
    RAFTER_EACH_OWN c[RAFTER_ROW + RAFTER_COLUMN * ldc] = RAFTER_SUM;
}

// The threads' sums are not combined, which would add FLOPs that nobody counts.
template <class T>
__global__ void gemv(bool flips, int m, int n, const T *a, long lda, const T *x, long incx, T *y, long incy) {
    T sum = 0;
    long at = flips ? blockIdx.x * blockDim.y + threadIdx.y : blockIdx.x * LANES + threadIdx.x;
    if (flips && at < n)
        for (long i = threadIdx.x; i < m; i += LANES)
            sum += a[i + at * lda] * x[i * incx];
    if (!flips && at < m)
        for (long j = threadIdx.y; j < n; j += LANES)
            sum += a[at + j * lda] * x[j * incx];
    if (flips ? at < n && threadIdx.x == 0 : at < m && threadIdx.y == 0)
        y[at * incy] = sum;
}

enum Work { AXPY, SCAL, COPY, DOT, ASUM };
template <Work work, class T> __global__ void elements(int n, T alpha, const T *x, long incx, T *y, long incy) {
    __shared__ T partial[RAFTER_THREADS];
    long i = RAFTER_ITEM;
    if (i >= n)
        return;
    if (work == DOT || work == ASUM)
        partial[threadIdx.x] = work == ASUM ? alpha + fabs(x[i * incx]) : alpha + x[i * incx] * y[i * incy];
    else
        y[i * incy] = work == AXPY ? alpha * x[i * incx] + y[i * incy] : work == SCAL ? alpha * x[i * incx] : x[i * incx];
}

inline cublasStatus_t stood_in() {
    __rafter_assume("this cuBLAS routine is costed as a plain kernel of the same work, with no tensor cores");
    return CUBLAS_STATUS_SUCCESS;
}

template <Work work, class T> cublasStatus_t over(int n, const T *x, int incx, const T *y, int incy, T *result = 0) {
    elements<work> RAFTER_OVER(n)(n, x[0], x, incx, (T *)y, incy);
    if (work == DOT || work == ASUM)
        __rafter_transfer(result, x, sizeof(T), cudaMemcpyDeviceToHost);
    return stood_in();
}
}

// Each is a template, so that only those that are called are compiled.
#define RAFTER_ROUTINE(T) template <class U = T> cublasStatus_t
#define RAFTER_ROUTINES(T, S)                                                                                          \
    RAFTER_ROUTINE(T)                                                                                                  \
    cublas##S##gemmStridedBatched(cublasHandle_t, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, \
                                  const T *, const T *a, int lda, long long next_a, const T *b, int ldb,               \
                                  long long next_b, const T *beta, T *c, int ldc, long long next_c, int count) {       \
        using namespace cublas;                                                                                        \
        gemm<U><<<dim3((m + TILE - 1) / TILE, (n + TILE - 1) / TILE, count), dim3(SIDE, SIDE)>>>(                      \
            op_a, op_b, m, n, k, a, lda, next_a, b, ldb, next_b, !__rafter_is_zero(*beta), c, ldc, next_c);            \
        return stood_in();                                                                                             \
    }                                                                                                                  \
    RAFTER_ROUTINE(T)                                                                                                  \
    cublas##S##gemm(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,        \
                    const T *alpha, const T *a, int lda, const T *b, int ldb, const T *beta, T *c, int ldc) {          \
        return cublas##S##gemmStridedBatched<U>(handle, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c,     \
                                                ldc, 0, 1);                                                            \
    }                                                                                                                  \
    RAFTER_ROUTINE(T)                                                                                                  \
    cublas##S##gemv(cublasHandle_t, cublasOperation_t op, int m, int n, const T *, const T *a, int lda, const T *x,    \
                    int incx, const T *, T *y, int incy) {                                                             \
        using namespace cublas;                                                                                        \
        gemv<U><<<((op ? n : m) + LANES - 1) / LANES, dim3(LANES, LANES)>>>(op, m, n, a, lda, x, incx, y, incy);       \
        return stood_in();                                                                                             \
    }                                                                                                                  \
    RAFTER_ROUTINE(T) cublas##S##axpy(cublasHandle_t, int n, const T *, const T *x, int incx, T *y, int incy) {        \
        return cublas::over<cublas::AXPY, U>(n, x, incx, y, incy);                                                     \
    }                                                                                                                  \
    RAFTER_ROUTINE(T) cublas##S##scal(cublasHandle_t, int n, const T *, T *x, int incx) {                              \
        return cublas::over<cublas::SCAL, U>(n, x, incx, x, incx);                                                     \
    }                                                                                                                  \
    RAFTER_ROUTINE(T) cublas##S##copy(cublasHandle_t, int n, const T *x, int incx, T *y, int incy) {                   \
        return cublas::over<cublas::COPY, U>(n, x, incx, y, incy);                                                     \
    }                                                                                                                  \
    RAFTER_ROUTINE(T) cublas##S##dot(cublasHandle_t, int n, const T *x, int incx, const T *y, int incy, T *result) {   \
        return cublas::over<cublas::DOT, U>(n, x, incx, y, incy, result);                                              \
    }                                                                                                                  \
    RAFTER_ROUTINE(T) cublas##S##nrm2(cublasHandle_t, int n, const T *x, int incx, T *result) {                        \
        return cublas::over<cublas::DOT, U>(n, x, incx, x, incx, result);                                              \
    }                                                                                                                  \
    RAFTER_ROUTINE(T) cublas##S##asum(cublasHandle_t, int n, const T *x, int incx, T *result) {                        \
        return cublas::over<cublas::ASUM, U>(n, x, incx, x, incx, result);                                             \
    }                                                                                                                  \
    cublasStatus_t cublas##S##gemmBatched(...), cublas##S##geam(...), cublas##S##ger(...), cublas##S##syrk(...);
RAFTER_ROUTINES(float, S)
RAFTER_ROUTINES(double, D)

#define RAFTER_BLAS_COPIES(verb, kind)                                                                                 \
    inline cublasStatus_t cublas##verb##Matrix(int rows, int columns, int bytes, const void *from, int, void *to, int) { \
        __rafter_transfer(to, from, (size_t)rows * columns * bytes, kind);                                             \
        return CUBLAS_STATUS_SUCCESS;                                                                                  \
    }                                                                                                                  \
    inline cublasStatus_t cublas##verb##Vector(int n, int bytes, const void *from, int, void *to, int) {               \
        return cublas##verb##Matrix(n, 1, bytes, from, 0, to, 0);                                                      \
    }
RAFTER_BLAS_COPIES(Set, cudaMemcpyHostToDevice)
RAFTER_BLAS_COPIES(Get, cudaMemcpyDeviceToHost)
