// run: --set n=100
#include <complex.h>
#include <math.h>
#include <stdint.h>

// expect squares: flops=300 ops.mul=100 ops.special=100
void squares(int n, double *a) {
    for (int i = 0; i < n; i++) a[i] = pow(a[i], 2) / pow(a[i], 2.5);
}

// expect classes: flops=800 ops.add=100 ops.mul=100 ops.fma=100 ops.div=200 ops.special=200
void classes(int n, double *a, const double *b) {
    for (int i = 0; i < n; i++) {
        double product = a[i] * b[i];
        a[i] = fma(sqrt(fabs(product)), fmod(a[i], 3), exp(-b[i])) / fmax(a[i] - b[i], 1);
    }
}

// expect complex_product: flops=600 certainty=derived
void complex_product(int n, double complex *a, const double complex *b) {
    for (int i = 0; i < n; i++) a[i] *= b[i];
}

// expect complex_quotient: flops=1100 ops.div=200 certainty=derived
void complex_quotient(int n, float complex *a, const float complex *b) {
    for (int i = 0; i < n; i++) a[i] /= b[i];
}

// expect half_precision: flops=200 footprint_bytes=512 work_by_precision.fp16=200
void half_precision(int n, _Float16 *a, const _Float16 *b) {
    for (int i = 0; i < n; i++) a[i] += a[i] * b[i];
}

// The arithmetic on the index is no work.
// expect fixed_point: flops=0 int_ops=200 work_by_precision.int16=200
int32_t fixed_point(int n, const int16_t *a, const int16_t *b) {
    int32_t sum = 0;
    for (int i = 0; i < n; i++) sum += a[2 * i + 1] * b[n - i];
    return sum >> 15;
}

// expect index_from_data: flops=100 int_ops=0
void index_from_data(int n, const int *row, double *a) {
    for (int i = 0; i < n; i++) a[row[i] * n + 1] += 1;
}

typedef float Four __attribute__((vector_size(16)));

// expect vector_type: flops=800 footprint_bytes=1600
void vector_type(int n, Four *a) {
    for (int i = 0; i < n; i++) a[i] = a[i] * a[i] + 1;
}

static double scaled(double x, double factor) { return x * (factor / 2); }

// expect constants_fold: flops=100
void constants_fold(int n, double *a) {
    for (int i = 0; i < n; i++) a[i] = scaled(a[i], 2.0 * 3.0);
}

// expect running_maximum: flops=0 certainty=derived
double running_maximum(int n, const double *a) {
    double top = 0;
    for (int i = 0; i < n; i++)
        if (a[i] > top) top = a[i];
    return top;
}

// expect largest_magnitude: flops=0 certainty=derived
double largest_magnitude(int n, const double *a) {
    double top = 0;
    for (int i = 0; i < n; i++)
        if (fabs(a[i]) > top) top = fabs(a[i]);
    return top;
}
