/* What all simulated kernels share. */
#pragma once

#define KERNEL(name) __global__ void name(int n, int m, float *a, float *b, float *c, float *d, float *y)
#define TX ((int)threadIdx.x)
#define TY ((int)threadIdx.y)
#define BX ((int)blockIdx.x)
#define BY ((int)blockIdx.y)
#define GX ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define GY ((int)(blockIdx.y * blockDim.y + threadIdx.y))
#define GZ ((int)(blockIdx.z * blockDim.z + threadIdx.z))
