// Three ways to sum n floats on a GPU; n is a multiple of the block, which is a power of two.

// rafter: n=2^26 grid=n/256 block=256 shared=4*blockDim.x
__global__ void interleaved(int n, const float *x, float *total) {
    extern __shared__ float part[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? x[i] : 0;
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        if (2 * step * t < blockDim.x) part[2 * step * t] += part[2 * step * t + step];
    }
    if (t == 0) atomicAdd(total, part[0]);
}

// rafter: n=2^26 grid=n/256 block=256 shared=4*blockDim.x
__global__ void halving(int n, const float *x, float *total) {
    extern __shared__ float part[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? x[i] : 0;
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half) part[t] += part[t + half];
    }
    if (t == 0) atomicAdd(total, part[0]);
}

// rafter: n=2^26 grid=864 block=256
__global__ void in_registers(int n, const float *x, float *total) {
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i];
    for (int half = 16; half > 0; half /= 2) sum += __shfl_down_sync(0xffffffff, sum, half);
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}
