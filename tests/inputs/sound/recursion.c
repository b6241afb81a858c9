// Recursion on sizes is as countable as a loop. Recursion on data is assumed.
#include <stdlib.h>
#include <string.h>

static double add_halves(int n, const double *a) {
    if (n <= 4) {
        double s = 0;
        for (int i = 0; i < n; i++) s += a[i];
        return s;
    }
    int h = n / 2;
    return add_halves(h, a) + add_halves(n - h, a + h);
}

// want: --function pairwise --set n=100 --target toy.yaml => certainty == derived and agrees 131 832 832 0 832 0
double pairwise(int n, double *a) { return add_halves(n, a); }

static void decimate(int n, int s, const double *x, double *y) {
    if (n == 1) {
        y[0] = x[0];
        y[1] = x[1];
        return;
    }
    int h = n / 2;
    decimate(h, 2 * s, x, y);
    decimate(h, 2 * s, x + 2 * s, y + n);
    for (int k = 0; k < h; k++) {
        double a = y[2 * k], b = y[2 * k + 1], c = y[n + 2 * k] * .5 - y[n + 2 * k + 1] * .3,
               d = y[n + 2 * k] * .3 + y[n + 2 * k + 1] * .5;
        y[2 * k] = a + c;
        y[2 * k + 1] = b + d;
        y[n + 2 * k] = a - c;
        y[n + 2 * k + 1] = b - d;
    }
}

// want: --function fft --set n=512 --target toy.yaml => certainty == derived and agrees 23040 16384 57344 24576 16384 8192
void fft(int n, double *x, double *y) { decimate(n, 1, x, y); }

static void ping_pong(int n, int s, double *x, double *y) {
    if (s < n) {
        ping_pong(n, s * 2, y, x);
        ping_pong(n, s * 2, y + s, x + s);
        for (int i = 0; i < n; i += 2 * s) {
            double t = .5 * y[i + s];
            x[i / 2] = y[i] + t;
            x[(i + n) / 2] = y[i] - t;
        }
    }
}

// want: --function swapped --set n=512 --target toy.yaml => certainty == derived and agrees 6912 8192 169984 120832 8192 8192
void swapped(int n, double *x, double *y) { ping_pong(n, 1, x, y); }

static void split_longer(int r0, int r1, int c0, int c1, int n, const double *a, double *b) {
    if (r1 - r0 <= 8 && c1 - c0 <= 8) {
        for (int i = r0; i < r1; i++)
            for (int j = c0; j < c1; j++) b[j * n + i] = a[i * n + j] * 2;
    } else if (r1 - r0 >= c1 - c0) {
        int m = (r0 + r1) / 2;
        split_longer(r0, m, c0, c1, n, a, b);
        split_longer(m, r1, c0, c1, n, a, b);
    } else {
        int m = (c0 + c1) / 2;
        split_longer(r0, r1, c0, m, n, a, b);
        split_longer(r0, r1, m, c1, n, a, b);
    }
}

// want: --function transpose --set n=128 --target toy.yaml => certainty == derived and agrees 16384 262144 262144 131072 262144 131072
// want: --function transpose --set n=128 --target toy.yaml --with 'order j,i' => legal != true
void transpose(int n, double *a, double *b) { split_longer(0, n, 0, n, n, a, b); }

static void merge_range(double *a, double *t, int lo, int hi) {
    if (hi - lo < 2) return;
    int m = lo + (hi - lo) / 2;
    merge_range(a, t, lo, m);
    merge_range(a, t, m, hi);
    for (int i = lo; i < hi; i++) t[i] = a[i] + 1;
    memcpy(a + lo, t + lo, (hi - lo) * 8);
}

// want: --function merge --set n=4096 --target toy.yaml => certainty == derived and agrees 49152 65536 589824 327680 196608 131072
// want: --function merge --set n=1000000 --target toy.yaml => certainty == assumed and flops == 19951424 within 0.02
void merge(int n, double *a, double *t) { merge_range(a, t, 0, n); }

static void eight_calls(int n, int p, const double *a, const double *b, double *c) {
    if (n <= 16) {
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                double s = c[i * p + j];
                for (int k = 0; k < n; k++) s += a[i * p + k] * b[k * p + j];
                c[i * p + j] = s;
            }
        return;
    }
    int h = n / 2, q = h * p;
    eight_calls(h, p, a, b, c);
    eight_calls(h, p, a + h, b + q, c);
    eight_calls(h, p, a, b + h, c + h);
    eight_calls(h, p, a + h, b + q + h, c + h);
    eight_calls(h, p, a + q, b, c + q);
    eight_calls(h, p, a + q + h, b + q, c + q);
    eight_calls(h, p, a + q, b + h, c + q + h);
    eight_calls(h, p, a + q + h, b + q + h, c + q + h);
}

// want: --function eight --set n=64 --target toy.yaml => certainty == derived and agrees 524288 98304 393216 131072 163840 32768
void eight(int n, double *a, double *b, double *c) { eight_calls(n, n, a, b, c); }

// want: --function wcycle --set n=3000 --target toy.yaml => certainty == derived and agrees 100806 95808 430016 247808 178944 104896
void wcycle(int n, double *u, double *r) {
    for (int i = 1; i < n - 1; i++) u[i] = .5 * (u[i - 1] + u[i + 1] - r[i]);
    if (n < 16) return;
    for (int g = 0; g < 2; g++) wcycle(n / 2, u + n, r + n);
    for (int i = 0; i < n; i++) u[i] += u[n + i / 2];
}

static void partition(double *a, int lo, int hi) {
    if (lo >= hi) return;
    int p = lo;
    for (int i = lo; i < hi; i++)
        if (a[i] < a[hi]) {
            double t = a[i];
            a[i] = a[p];
            a[p++] = t;
        }
    partition(a, lo, p - 1);
    partition(a, p + 1, hi);
}

// want: --function quick --set n=1000 --target toy.yaml => certainty == assumed
void quick(int n, double *a) { partition(a, 0, n - 1); }

static void odd_level(int n, double *a);

static void even_level(int n, double *a) {
    if (n < 2) return;
    for (int i = 0; i < n; i++) a[i] += 1;
    odd_level(n / 2, a);
}

static void odd_level(int n, double *a) {
    if (n < 2) return;
    for (int i = 0; i < n; i++) a[i] *= a[i] + 2;
    even_level(n / 2, a + n);
}

// want: --function mutual --set n=3000 --target toy.yaml => certainty == derived and agrees 7988 24000 46592 46592 24000 24000
void mutual(int n, double *a) { even_level(n, a); }

static void with_copy(int n, double *a) {
    if (n < 8) return;
    double *t = malloc(n * 8);
    for (int i = 0; i < n; i++) t[i] = a[i] * 2;
    with_copy(n / 2, a);
    with_copy(n / 2, a + n / 2);
    for (int i = 0; i < n; i++) a[i] = t[i];
    free(t);
}

// want: --function scratch --set n=1024 --target toy.yaml => certainty == assumed and flops == 8192
void scratch(int n, double *a) { with_copy(n, a); }

static void halve_range(double *b, double *e) {
    if (e - b <= 4) {
        for (; b < e; b++) *b += 1;
        return;
    }
    double *m = b + (e - b) / 2;
    halve_range(b, m);
    halve_range(m, e);
}

// want: --function range --set n=4096 --target toy.yaml => certainty == derived and agrees 12288 32768 98304 98304 32768 32768
void range(int n, double *a) {
    for (int t = 0; t < 3; t++) halve_range(a, a + n);
}

static double fibonacci(int k, double *a) { return k < 2 ? a[k] : fibonacci(k - 1, a) + fibonacci(k - 2, a); }

// want: --function fibo --set n=100 --target toy.yaml => certainty == derived and agrees 54 64 64 0 64 0
double fibo(int n, double *a) { return fibonacci(n % 13, a); }

static void in_three(int n, double *a) {
    if (n < 3) {
        for (int i = 0; i < n; i++) a[i] += 1;
        return;
    }
    for (int k = 0; k < 3; k++) in_three(n / 3, a + k * (n / 3));
    a[0] += a[n - 1];
}

// want: --function thirds --set n=3000 --target toy.yaml => certainty == derived and agrees 3280 24000 24256 24256 24000 24000
void thirds(int n, double *a) { in_three(n, a); }

// want: --function v_cycle --set n=100000 --target toy.yaml => certainty == derived and agrees 899824 3199744 7991104 3999104 7920832 3987776
void v_cycle(int n, double *u, double *r) {
    for (int i = 1; i < n - 1; i++) u[i] = 0.5 * (u[i - 1] + u[i + 1] - r[i]);
    if (n < 16) return;
    for (int i = 0; i < n / 2; i++) r[n + i] = r[2 * i] + r[2 * i + 1];
    v_cycle(n / 2, u + n, r + n);
    for (int i = 0; i < n; i++) u[i] += u[n + i / 2];
}

static void halve(int n, int pitch, const float *a, const float *b, float *c) {
    if (n <= 8) {
        for (int i = 0; i < n; i++)
            for (int k = 0; k < n; k++)
                for (int j = 0; j < n; j++) c[i * pitch + j] += a[i * pitch + k] * b[k * pitch + j];
        return;
    }
    int h = n / 2;
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            for (int k = 0; k < 2; k++)
                halve(h, pitch, a + (i * pitch + k) * h, b + (k * pitch + j) * h, c + (i * pitch + j) * h);
}

// want: --function oblivious --set n=256 --target toy.yaml => certainty == derived and agrees 33554432 786432 10485760 2097152 4194304 1048576
// want: --function oblivious --set n=16384 --target toy.yaml => certainty == assumed and flops == 8796093022208 and footprint_bytes == 3221225472
void oblivious(int n, const float *a, const float *b, float *c) { halve(n, n, a, b, c); }

// want: --function count_down --set n=20 --target toy.yaml => certainty == derived and flops == 20
// want: --function count_down --set n=100 --target toy.yaml => certainty == incomplete
void count_down(int n, double *a) {
    if (n == 0) return;
    a[n - 1] *= 2;
    count_down(n - 1, a);
}

struct Tree {
    struct Tree *left, *right;
    double value;
};

// want: --function walk --target toy.yaml => certainty == assumed
double walk(const struct Tree *t) { return t ? t->value + walk(t->left) + walk(t->right) : 0; }

static void shifted(double *a, int m, int shift) {
    for (int i = 1; i < 8; i++)
        for (int j = 1; j < 8; j++) a[i * 64 + j] = a[(i - 1) * 64 + j + shift] * 2 + 1;
    if (m > 1) {
        shifted(a + 1024, m / 2, shift + 1);
        shifted(a + 2048, m / 2, shift + 1);
    }
}

// The interchange is legal at the top level alone.
// want: --function legal_at_the_top --set n=4 --target toy.yaml --with 'order j,i' --emit-patch => status == 2
void legal_at_the_top(int n, double *a) { shifted(a, n, 0); }

static double *cursor;
static void emit_leaves(int m) {
    if (m <= 1) {
        *cursor++ = 1;
        return;
    }
    emit_leaves(m / 2);
    emit_leaves(m / 2);
}

// want: --function moving_cursor --set n=64 --target toy.yaml => certainty != derived
void moving_cursor(int n, double *a) {
    cursor = a;
    emit_leaves(n);
}

static void by_way_of(double *a, int depth, int m);
static void keeps_its_size(double *a, int depth, int m) {
    for (int i = 0; i < m; i++) a[i] += 1;
    if (depth == 0) return;
    keeps_its_size(a, depth - 1, m);
    by_way_of(a, depth - 1, m);
}
static void by_way_of(double *a, int depth, int m) { keeps_its_size(a, depth, m / 2); }

// Three levels of 64, 64 + 32, and 64 + 2 * 32 + 16.
// want: --function changed_elsewhere --set n=64 --target toy.yaml => certainty != derived or flops == 304
void changed_elsewhere(int n, double *a) { keeps_its_size(a, 2, n); }

static void narrow_index(double *a, int depth, unsigned char c) {
    for (int i = 0; i < c; i++) a[i] += 1;
    if (depth == 0) return;
    narrow_index(a, depth - 1, c * 2);
    narrow_index(a, depth - 1, c * 2 + 1);
}

// 100; then 200 and 201; then 144, 145, 146 and 147.
// want: --function wraps_on_the_way --target toy.yaml => flops == 1083
void wraps_on_the_way(double *a) { narrow_index(a, 2, 100); }

static void own_copy(double *a, int m) {
    double t[m];
    for (int i = 0; i < m; i++) t[i] = a[i] * 2;
    if (m > 256) own_copy(a, m / 2);
    for (int i = 0; i < m; i++) a[i] += t[i];
}

// `a`, and copies of 1024, 512 and 256 elements that are all live at once.
// want: --function copy_at_each_level --target toy.yaml => footprint_bytes == 22528
void copy_at_each_level(double *a) { own_copy(a, 1024); }
