// run: --set n=100
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

double mystery(double x);
// rafter: flops=20
double declared(double x);
void cblas_dgemm(int, int, int, int, int, int, double, const double *, int, const double *, int, double, double *, int);
float cblas_sdot(int, const float *, int, const float *, int);

// expect no_body: flops=100 certainty=incomplete assumptions.0.line=16 assumptions.0.message~mystery
void no_body(int n, double *a) {
    for (int i = 0; i < n; i++)
        a[i] += mystery(a[i]);
}

// expect declared_cost: flops=2100
void declared_cost(int n, double *a) {
    for (int i = 0; i < n; i++) a[i] += declared(a[i]);
}

// expect recursive: flops=197 certainty=derived
void recursive(int n, double *a) {
    for (int i = 0; i < n; i++) a[i] += 1;
    if (n > 1) recursive(n / 2, a);
}

// expect through_a_pointer: certainty=incomplete assumptions.0.message~pointer
void through_a_pointer(int n, double *a, double (*f)(double)) {
    for (int i = 0; i < n; i++) a[i] = f(a[i]);
}

static double square(double x) { return x * x; }

// expect known_pointer: flops=100 certainty=derived
void known_pointer(int n, double *a) { through_a_pointer(n, a, square); }

// expect prints_and_times: flops=100 certainty=derived
void prints_and_times(int n, double *a) {
    clock_t start = clock();
    for (int i = 0; i < n; i++) printf("%f\n", 2 * a[i]);
    printf("%ld\n", (long)(clock() - start));
}

static void by_name(const char *name, int n, double *a) {
    if (strcmp(name, "double") == 0)
        for (int i = 0; i < n; i++) a[i] *= 2;
    else
        for (int i = 0; i < n; i++) a[i] = a[i] * a[i] + 1;
}

// expect chosen_by_name: flops=100 certainty=derived
void chosen_by_name(int n, double *a) { by_name("double", n, a); }

// 2 * 100 * 8 * 16, over 100 * 16 + 16 * 8 + 100 * 8 doubles
// expect matrix_product: flops=25600 footprint_bytes=20224 certainty=derived
void matrix_product(int n, const double *a, const double *b, double *c) {
    cblas_dgemm(101, 111, 111, n, 8, 16, 1, a, 16, b, 8, 0, c, 8);
}

// expect dot_product: flops=200 certainty=derived
float dot_product(int n, const float *x, const float *y) { return cblas_sdot(n, x, 1, y, 1); }

static void split_with_scratch(double *a, const int *factors, int at) {
    if (factors[at] > 1) split_with_scratch(a, factors, factors[at]);
    a[at] = a[at + 1] * 3.0 + a[at + 2];
    double *scratch = malloc(8 * at);
    scratch[0] = a[0];
}

// expect allocates_in_a_recursion_on_data: certainty=assumed
void allocates_in_a_recursion_on_data(int n, double *a, const int *factors) {
    for (int i = 0; i < n; i++) split_with_scratch(a, factors, factors[i]);
}
