// Three ways to transpose an n by n matrix on a GPU; n is a multiple of 32.

// rafter: n=8192 grid=n/32,n/32 block=32,32
__global__ void naive(int n, const float *in, float *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[x * n + y] = in[y * n + x];
}

// A block of 32 by 8 threads moves a tile of 32 by 32, whose rows lie PITCH elements apart.
template <int PITCH> __device__ void through_tile(int n, const float *in, float *out) {
    __shared__ float tile[32][PITCH];
    int left = blockIdx.x * 32, top = blockIdx.y * 32, x = threadIdx.x;
    for (int k = 0; k < 32; k += 8) tile[threadIdx.y + k][x] = in[(top + threadIdx.y + k) * n + left + x];
    __syncthreads();
    for (int k = 0; k < 32; k += 8) out[(left + threadIdx.y + k) * n + top + x] = tile[x][threadIdx.y + k];
}

// rafter: n=8192 grid=n/32,n/32 block=32,8
__global__ void tiled(int n, const float *in, float *out) { through_tile<32>(n, in, out); }

// rafter: n=8192 grid=n/32,n/32 block=32,8
__global__ void padded(int n, const float *in, float *out) { through_tile<33>(n, in, out); }
