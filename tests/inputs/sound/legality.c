// Rewrites that change the result are neither legal nor advised.
#include <xmmintrin.h>

// want: compare --function hash --set n=4000 --target epyc-7763 --with 'order i,j' => changed:legal == false
unsigned hash(int n, const unsigned *c) {
    unsigned h = 2166136261u;
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) h = (h ^ c[i * n + j]) * 16777619u;
    return h;
}

// want: compare --function noise --set steps=100,n=3e7 --target xeon-6148 --with 'tile t,i=4096' => changed:legal == false
// want: check --function noise --set steps=100,n=3e7 --target xeon-6148 --format text => status == 0 and omits --with 'tile
void noise(int steps, int n, unsigned s, float *x) {
    for (int t = 0; t < steps; t++)
        for (int i = 0; i < n; i++) {
            s ^= s << 13, s ^= s >> 17, s ^= s << 5;
            x[i] += (float)(s & 255);
        }
}

// want: compare --function running_count --set n=400 --target toy.yaml --with 'order j,i' => changed:legal == false
void running_count(int n, const double *a, int *c) {
    int count = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            if (a[i * n + j] > 8) count++;
            c[i * n + j] = count;
        }
}

// Only one of the loops runs, so there is nothing to fuse.
// want: check --function either --set n=1e8 --target xeon-8480 => warned_lines:fusable-loops == 0
void either(long n, double s, double *restrict w, const double *restrict x) {
    if (s == 1.0)
        for (long i = 0; i < n; i++) w[i] += x[i];
    else
        for (long i = 0; i < n; i++) w[i] += s * x[i];
}

// Substitution waits for each row in turn; the product does not.
// want: --set n=8000 --function substitute --function product --target a100-sxm => substitute:expected_seconds/product:expected_seconds > 2
void substitute(int n, const double *restrict l, double *restrict x) {
    for (long i = 0; i < n; i++)
        for (long j = 0; j < i; j++) x[i] -= l[i * n + j] * x[j];
}
void product(int n, const double *restrict l, double *restrict x, const double *restrict y) {
    for (long i = 0; i < n; i++)
        for (long j = 0; j < i; j++) x[i] -= l[i * n + j] * y[j];
}

// Each layer needs all of the one before: 200 launches of 3 us.
// want: --function layers --set depth=100,n=256 --target h100-sxm => expected_seconds > 400e-6
void layers(int depth, int n, const float *restrict w, float *restrict x, float *restrict t) {
    for (long l = 0; l < depth; l++) {
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) t[l * n + i] += w[(2 * l * n + i) * n + j] * x[l * n + j];
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) x[(l + 1) * n + i] += w[((2 * l + 1) * n + i) * n + j] * t[l * n + j];
    }
}

// want: --function counts_by_pointer --set n=100 --target toy.yaml --with 'fuse i,j' => legal != true and status == 0
void counts_by_pointer(int n, double *restrict a, double *restrict b) {
    int count = 0, *q = &count;
    for (int i = 0; i < n; i++) a[i] += 1, ++*q;
    for (int j = 0; j < n; j++) b[j] = a[j] * *q;
}

// want: compare --function saturated --set n=2,m=2 --target toy.yaml --with 'order j,i' => changed:legal == false
void saturated(int n, int m, const int *x, int *y) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) y[0] = __builtin_elementwise_add_sat(y[0], x[j * n + i]);
}

float fdimf(float, float);

// want: compare --function drained --set n=2,m=2 --target toy.yaml --with 'order j,i' => changed:legal == false
void drained(int n, int m, const float *x, float *y) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) y[0] = fdimf(y[0], x[j * n + i]);
}

typedef short Shorts __attribute__((vector_size(16)));

// want: compare --function high_halves --set n=2,m=2 --target epyc-7763 --with 'order j,i' => changed:legal == false
void high_halves(int n, int m, const Shorts *x, Shorts *y) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) y[0] = __builtin_ia32_pmulhuw128(y[0], x[j * n + i]);
}

typedef int Ints __attribute__((vector_size(16)));
typedef char Chars __attribute__((vector_size(16)));
#define BY_COLUMNS for (int i = 0; i < n; i++) for (int j = 0; j < m; j++)

// want: compare --function rotated --set n=2,m=2 --target toy.yaml --with 'order j,i' => changed:legal == false
void rotated(int n, int m, const Ints *x, Ints *y) {
    BY_COLUMNS y[0] = __builtin_shufflevector(y[0], y[0], 1, 2, 3, 0) + x[j * n + i];
}

// want: compare --function two_widths --set n=2,m=2 --target toy.yaml --with 'order j,i' => changed:legal == false
void two_widths(int n, int m, const Chars *a, const Shorts *b, Chars *y) {
    BY_COLUMNS y[0] = (Chars)((Shorts)(y[0] + a[j * n + i]) + b[j * n + i]);
}

// want: compare --function one_width --set n=2,m=2 --target toy.yaml --with 'order j,i' => changed:legal == true
void one_width(int n, int m, const Shorts *a, const Shorts *b, Chars *y) {
    BY_COLUMNS y[0] = (Chars)((Shorts)y[0] + a[j * n + i] + b[j * n + i]);
}

// want: compare --function two_signs --set n=2,m=2 --target toy.yaml --with 'order j,i' => changed:legal == false
void two_signs(int n, int m, const unsigned *a, const int *b, int *y) {
    BY_COLUMNS y[0] = __builtin_elementwise_min((int)__builtin_elementwise_min((unsigned)y[0], a[j * n + i]), b[j * n + i]);
}

// want: compare --function narrowed --set n=2,m=2 --target toy.yaml --with 'order j,i' => changed:legal == false
void narrowed(int n, int m, const int *x, unsigned char *y) {
    BY_COLUMNS y[0] = __builtin_elementwise_max((int)y[0], x[j * n + i]);
}

// want: compare --function punned --set n=2,m=2 --target toy.yaml --with 'order j,i' => changed:legal == false
void punned(int n, int m, const float *x, float *y) {
    BY_COLUMNS y[0] = __builtin_bit_cast(float, __builtin_bit_cast(int, y[0] + x[j * n + i]) + 0x800000);
}

// want: compare --function rounding --set n=2,m=2 --target epyc-7763 --with 'order j,i' => changed:legal != true and says floating-point mode
void rounding(int n, int m, const float *x, float *y) {
    for (int i = 0; i < n; i++) {
        _mm_setcsr(i & 1 ? 0x5f80 : 0x3f80);
        for (int j = 0; j < m; j++) y[j * n + i] = x[j * n + i] / 3;
    }
}

// want: compare --function two_statements --set n=2,m=2 --target toy.yaml --with 'order j,i' => changed:legal == false
void two_statements(int n, int m, const unsigned *a, const int *b, int *y) {
    BY_COLUMNS {
        y[0] = __builtin_elementwise_min((unsigned)y[0], a[j * n + i]);
        y[0] = __builtin_elementwise_min(y[0], b[j * n + i]);
    }
}

// want: compare --function limbs --set n=2,m=2 --target toy.yaml --with 'order j,i' => changed:legal == false
void limbs(int n, int m, const unsigned *a, const unsigned *b, unsigned *product) {
    BY_COLUMNS *(unsigned long *)(product + i + j) += (unsigned long)a[i] * b[j];
}

typedef float Floats __attribute__((vector_size(16)));
typedef double Doubles __attribute__((vector_size(16)));

// want: compare --function two_precisions --set n=2,m=2 --target toy.yaml --with 'order j,i' => changed:legal == false
void two_precisions(int n, int m, const Floats *a, const Doubles *b, Floats *y) {
    BY_COLUMNS y[0] = (Floats)((Doubles)(y[0] + a[j * n + i]) + b[j * n + i]);
}
