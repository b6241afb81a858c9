// c = a * b for n by n matrices on a GPU, in four steps; n is a multiple of 64.
#define TILE 32

// rafter: n=4096 grid=n/32,n/32 block=32,32
__global__ void naive(int n, const float *a, const float *b, float *c) {
    int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

// rafter: n=4096 grid=n/32,n/32 block=32,32
__global__ void coalesced(int n, const float *a, const float *b, float *c) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

// rafter: n=4096 TILE=32 grid=n/TILE,n/TILE block=TILE,TILE
__global__ void shared_tiles(int n, const float *a, const float *b, float *c) {
    __shared__ float as[TILE][TILE], bs[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int from = 0; from < n; from += TILE) {
        as[y][x] = a[row * n + from + x];
        bs[y][x] = b[(from + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += as[y][k] * bs[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

// A block makes 64 by 64 results, and each of its threads keeps 4 by 4 of them.
// rafter: n=4096 grid=n/64,n/64 block=16,16
__global__ void register_tiles(int n, const float *a, const float *b, float *c) {
    __shared__ float as[64][16], bs[16][64];
    int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 64, left = blockIdx.x * 64;
    float sums[4][4] = {};
    for (int from = 0; from < n; from += 16) {
        for (int part = 0; part < 64; part += 16) {
            as[part + y][x] = a[(top + part + y) * n + from + x];
            bs[y][part + x] = b[(from + y) * n + left + part + x];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sums[i][j] += as[4 * y + i][k] * bs[k][4 * x + j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(top + 4 * y + i) * n + left + 4 * x + j] = sums[i][j];
}
