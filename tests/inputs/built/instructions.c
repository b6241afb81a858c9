// What compilers make of the code, read from the assembly of GCC 12 and Clang 19.
#include <math.h>

void by_pow(int n, double *restrict y, const double *x) {
    for (int i = 0; i < n; i++) y[i] = pow(x[i], 2);
}
void by_product(int n, double *restrict y, const double *x) {
    for (int i = 0; i < n; i++) y[i] = x[i] * x[i];
}

void divide(int n, int d, int *restrict y, const int *x) {
    for (int i = 0; i < n; i++) y[i] = x[i] / d;
}
void shift(int n, int d, int *restrict y, const int *x) {
    for (int i = 0; i < n; i++) y[i] = x[i] >> d;
}

void ring_by_remainder(int n, int m, int *ring, const int *x) {
    for (int i = 0, at = 0; i < n; i++, at = (at + 1) % m) ring[at] = x[i];
}
void ring_by_test(int n, int m, int *ring, const int *x) {
    for (int i = 0, at = 0; i < n; i++) {
        ring[at] = x[i];
        if (++at == m) at = 0;
    }
}

// Each hop waits for main memory, some 80 to 100 ns; independent gathers overlap.
long chase(int n, const int *next) {
    long sum = 0;
    for (int i = 0, at = 0; i < n; i++) sum += at = next[at];
    return sum;
}

void through_memory(int n, volatile int *count) {
    for (int i = 0; i < n; i++) *count += 1;
}

// GCC 12 leaves this scalar at -O2, and uses 128-bit vectors at -O3.
void blend(int n, float *restrict y, const float *restrict x) {
    for (int i = 0; i < n; i++) y[i] = 0.25f * y[i] + 0.75f * x[i];
}
void blend_often(int rounds, int n, float *restrict y, const float *restrict x) {
    for (int r = 0; r < rounds; r++) blend(n, y, x);
}

// The cause is the divides, and there is no sum to move.
void weigh(long n, double *restrict out, const double *restrict u) {
    double s[4], v[4];
    for (long i = 0; i < n; i++) {
        for (int l = 0; l < 4; l++) {
            for (int q = 0; q < 4; q++) s[q] = u[l * (n + 4) + i + q];
            v[l] = s[0] / 12 + s[1] / 6 + s[2] / 3 + s[3] / 7;
        }
        out[i] = v[0] * v[1] + v[2] * pow(v[3], 1.4);
    }
}
