/* Kernels of kinds that tests/support/random_kernel.h does not write. */
#include "kernels.h"

// rafter: grid=64,1,1 block=128,1,1 n=8192 m=1
KERNEL(warp_sum) {
    float s = a[GX];
    for (int h = warpSize / 2; h > 0; h /= 2) s += __shfl_down_sync(~0u, s, h);
    if ((TX & 31) == 0) atomicAdd(y, s);
}

// rafter: grid=64,1,1 block=256,1,1 n=8192 m=1
KERNEL(block_sum_by_warps) {
    __shared__ float t[32];
    float s = a[GX];
    for (int h = 16; h > 0; h >>= 1) s += __shfl_down_sync(~0u, s, h);
    if (TX % 32 == 0) t[TX / 32] = s;
    __syncthreads();
    if (TX >= 32) return;
    s = 0;
    if (TX < blockDim.x / 32) s = t[TX];
    for (int h = 4; h > 0; h >>= 1) s += __shfl_down_sync(~0u, s, h);
    if (TX == 0) y[BX] = s;
}

// rafter: grid=50,1,1 block=128,1,1 n=1 m=1
KERNEL(divergent_trips) {
    float s = 1;
    for (int k = 0; k < TX % 7; k++) s += a[k * 6400 + GX];
    y[GX] = s;
}

// rafter: grid=5,1,1 block=64,1,1 n=300 m=1
KERNEL(triangular_product) {
    if (GX >= n) return;
    float s = 1;
    for (int k = GX; k < n; k++) s += a[k * n + GX];
    y[GX] = s;
}

// rafter: grid=30,1,1 block=128,1,1 n=3000 m=20
KERNEL(returns_in_a_loop) {
    for (int k = 0; k < m; k++) {
        if (GX + 100 * k >= n) return;
        y[k * 4096 + GX] = a[k * 4096 + GX] * 2;
    }
}

// rafter: grid=30,1,1 block=128,1,1 n=3000 m=20
KERNEL(breaks_and_continues) {
    for (int k = 0; k < m; k++) {
        if (k > TX) break;
        if (k % 2) continue;
        y[k * 4096 + GX] = a[k * 4096 + GX] * 2;
    }
}

// rafter: grid=40,1,1 block=128,1,1 n=1 m=1
KERNEL(scan) {
    __shared__ volatile float t[128];
    t[TX] = a[GX];
    for (int h = 1; h < 128; h <<= 1) {
        __syncthreads();
        float s = 1;
        if (TX >= h) s = t[TX - h];
        __syncthreads();
        t[TX] += s;
    }
    y[GX] = t[TX];
}

// rafter: grid=40,1,1 block=128,1,1 n=1 m=1
KERNEL(sweeps_up) {
    __shared__ volatile float t[256];
    t[2 * TX] = a[GX];
    t[2 * TX + 1] = b[GX];
    int offset = 1;
    for (int h = 128; h > 0; h >>= 1) {
        __syncthreads();
        if (TX < h) t[offset * (2 * TX + 2) - 1] += t[offset * (2 * TX + 1) - 1];
        offset *= 2;
    }
    y[GX] = t[TX];
}

// rafter: grid=128,1,1 block=128,1,1 n=64 m=1
KERNEL(butterfly) {
    int other = GX ^ n;
    if (other > GX) y[GX] = a[GX] + a[other];
}

// rafter: grid=8,8,1 block=32,8,1 n=256 m=1
KERNEL(swizzled_transpose) {
    __shared__ float t[32][32];
    for (int k = 0; k < 32; k += 8) t[TY + k][TX ^ (TY + k)] = a[(BY * 32 + TY + k) * n + GX];
    __syncthreads();
    for (int k = 0; k < 32; k += 8) y[(BX * 32 + TY + k) * n + BY * 32 + TX] = t[TX][(TY + k) ^ TX];
}

// rafter: grid=8,8,1 block=32,8,1 n=256 m=1
KERNEL(diagonal_blocks) {
    int across = (BX + BY) % gridDim.x;
    for (int k = 0; k < 32; k += 8) y[(across * 32 + TX) * n + BX * 32 + TY + k] = a[(BX * 32 + TY + k) * n + across * 32 + TX];
}

// rafter: grid=100,1,1 block=128,1,1 n=12800 m=1
KERNEL(halo) {
    __shared__ volatile float t[134];
    t[TX + 3] = a[GX];
    if (TX < 3) {
        t[TX] = a[GX - 3];
        t[TX + 131] = a[GX + 128];
    }
    __syncthreads();
    float s = 1;
    for (int k = 0; k < 7; k++) s += t[TX + k];
    y[GX] = s;
}

// rafter: grid=10,10,1 block=16,16,1 n=162 m=1
KERNEL(loads_a_tile_in_turns) {
    __shared__ volatile float t[18 * 18];
    for (int k = TY * 16 + TX; k < 18 * 18; k += 256) t[k] = a[(BY * 16 + k / 18) * n + BX * 16 + k % 18];
    __syncthreads();
    y[GY * 160 + GX] = t[TY * 18 + TX] + t[(TY + 2) * 18 + TX + 2];
}

// rafter: grid=60,1,1 block=128,1,1 n=1 m=1
KERNEL(doubles_in_shared) {
    __shared__ double t[512];
    t[2 * TX] = ((double *)a)[GX];
    __syncthreads();
    ((double *)y)[GX] = t[4 * (127 - TX)];
}

// rafter: grid=60,1,1 block=128,1,1 n=1 m=1
KERNEL(vectors_in_shared) {
    __shared__ float4 t[256];
    t[TX] = ((float4 *)a)[GX];
    __syncthreads();
    ((float4 *)y)[GX] = t[2 * (TX % 64)];
}

// rafter: grid=60,1,1 block=128,1,1 n=1 m=1
KERNEL(one_field) { y[GX] = ((float4 *)a)[GX].y * 2; }

// rafter: grid=60,1,1 block=128,1,1 n=7680 m=1000
KERNEL(wraps_round) { y[GX] = a[(GX + m) % n] - b[(GX + n - 1) % n]; }

// rafter: grid=60,1,1 block=128,1,1 n=7000 m=1
KERNEL(wraps_unsigned) {
    unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at - 3000 < 1000) y[at] = a[at] * 2;
}

// rafter: grid=60,1,1 block=128,1,1 n=7000 m=1
KERNEL(narrow_index) {
    unsigned char at = GX;
    y[GX] = a[at] * 2;
}

// rafter: grid=60,1,1 block=128,1,1 n=7000 m=1
KERNEL(divides_below_zero) {
    int at = (GX - 3000) / 4;
    if ((GX - 3000) % 2 == 1) y[GX] = a[at] * 2;
}

// rafter: grid=9,1,1 block=64,1,1 n=30000 m=1
KERNEL(chunks) {
    int each = (n + gridDim.x * blockDim.x - 1) / (gridDim.x * blockDim.x);
    for (int k = GX * each; k < min(n, (GX + 1) * each); k++) y[k] = a[k] * 2;
}

// rafter: grid=9,1,1 block=128,1,1 n=30000 m=1
KERNEL(walks_pointers) {
    float *to = y + GX;
    for (float *from = a + GX; from < a + n; from += 1152, to += 1152) *to = *from * 2;
}

// rafter: grid=9,1,1 block=128,1,1 n=30000 m=1
KERNEL(counts_down) {
    for (int k = n - 1 - GX; k >= 0; k -= gridDim.x * blockDim.x) y[k] = a[k] * 2;
}

// rafter: grid=80,1,1 block=128,1,1 n=1 m=1
KERNEL(warps_specialise) {
    switch (TX / 32) {
    case 0: y[GX] = a[GX] * 2; break;
    case 1: y[GX] = b[2 * GX] * 2 + 1; break;
    default: break;
    }
}

// rafter: grid=80,1,1 block=128,1,1 n=1 m=1
KERNEL(chooses_an_array) {
    float *from = TX / 32 % 2 ? a : b;
    y[GX] = from[GX] * 2;
}

// rafter: grid=2000,1,1 block=32,1,1 n=777 m=3000
KERNEL(one_block_does_more) {
    y[GX] = a[GX] * 2;
    if (BX == n)
        for (int k = 0; k < m; k++) d[TX * m + k] = b[TX * m + k] * 2;
}

// rafter: grid=80,1,1 block=128,1,1 n=1 m=1
KERNEL(reads_what_it_wrote) {
    y[GX] = a[GX] * 2;
    __syncthreads();
    d[GX] = y[BX * 128 + 127 - TX] * 2;
}

// rafter: grid=80,1,1 block=128,1,1 n=1 m=6
KERNEL(updates_in_place) {
    for (int k = 0; k < m; k++) {
        y[GX] += a[k * 10240 + GX];
        __syncthreads();
    }
}

// rafter: grid=80,1,1 block=128,1,1 n=1 m=1
KERNEL(counts_in_shared) {
    __shared__ float t[128];
    t[TX] = a[GX];
    __syncthreads();
    if (TX < 16) atomicAdd(y + TX, t[8 * TX]);
}

// rafter: grid=28,1,1 block=64,1,1 n=20000 m=1
KERNEL(one_block_reads_a_table) {
    float s = 1;
    if (BX == 0)
        for (int k = 0; k < 300; k++) s += a[TX * 300 + k];
    y[GX] = s;
}

// rafter: grid=28,1,1 block=64,1,1 n=2000 m=1
KERNEL(blocks_read_ever_more) {
    float s = 1;
    for (int k = 0; k < 70 * BX; k++) s += a[k];
    y[GX] = s;
}

template <int STEP> __device__ float pair(const float *from) { return from[0] * from[STEP]; }

// rafter: grid=80,1,1 block=128,1,1 n=1 m=1
KERNEL(calls_a_template) { y[GX] = pair<1>(a + 2 * GX) + pair<20000>(b + GX); }

// rafter: grid=3,5,4 block=8,4,3 n=23 m=19
KERNEL(stencil_in_space) {
    if (GX >= n || GY >= m || GZ == 0 || GZ == 11) return;
    int at = (GZ * m + GY) * n + GX;
    y[at] = a[at - n * m] + a[at + n * m] + a[at];
}
