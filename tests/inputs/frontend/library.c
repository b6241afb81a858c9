// run: --set n=1024
#define _GNU_SOURCE
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// expect exponents: footprint_bytes=12288 certainty=derived
void exponents(int n, double *a, int *e) {
    for (int i = 0; i < n; i++) a[i] = frexp(a[i], &e[i]);
}

// expect fractions: footprint_bytes=8192 certainty=derived
void fractions(int n, float *a, float *whole) {
    for (int i = 0; i < n; i++) a[i] = modff(a[i], &whole[i]);
}

// expect quotients_and_signs: flops=2048 footprint_bytes=16384 certainty=derived
void quotients_and_signs(int n, double *a, int *q, int *sign) {
    for (int i = 0; i < n; i++) a[i] = lgamma_r(remquo(a[i], 3, &q[i]), &sign[i]);
}

// expect bound_from_libm: certainty=assumed
void bound_from_libm(int n, double *a) {
    int e = 0;
    frexp(n, &e);
    for (int i = 0; i < e; i++) a[i] += 1;
}

// expect loads_a_file: footprint_bytes=8192 levels.-1.write_bytes=8192 certainty=derived
void loads_a_file(int n, double *a, FILE *file) { fread(a, sizeof *a, n, file); }

// expect saves_a_file: levels.-1.read_bytes=4096 levels.-1.write_bytes=0 certainty=derived
void saves_a_file(int n, const float *a, FILE *file) { fwrite(a, sizeof *a, n, file); }

// expect lengths: certainty=assumed assumptions.0.message~strlen
void lengths(int n, const char *text, long *out) {
    for (int i = 0; i < n; i++) out[i] = strlen(text + 64 * i);
}

// expect formats_into_an_array: certainty=assumed
void formats_into_an_array(int n, char *text) {
    for (int i = 0; i < n; i++) sprintf(text + 16 * i, "%d", i);
}

// expect scans_into_an_array: certainty=assumed
void scans_into_an_array(int n, double *a) {
    for (int i = 0; i < n; i++) scanf("%lf", &a[i]);
}

// expect prints_a_buffer: certainty=assumed
void prints_a_buffer(int n, const char *text) {
    for (int i = 0; i < n; i++) printf("%s", text);
}

// expect prints_a_label: flops=1024 certainty=derived
void prints_a_label(int n, double *a) {
    char label[32];
    snprintf(label, sizeof label, "run %d", n);
    for (int i = 0; i < n; i++) a[i] += 1;
    printf("%s %s\n", label, n > 5 ? "large" : "small");
}

static void finish(void) { exit(0); }

// expect ends_in_a_callee: certainty=assumed assumptions.0.message~exit
void ends_in_a_callee(int n, double *a) {
    for (int i = 0; i < n; i++) {
        if (i == 10) finish();
        a[i] += 1;
    }
}

// expect never_ends_early: flops=1024 certainty=derived
void never_ends_early(int n, double *a) {
    for (int i = 0; i < n; i++) {
        if (i == 5000) finish();
        a[i] += 1;
    }
}

void sincos_table(double x, double *a, double *b);
double _exp(double x), convert(double x), minimum(double x, double y);
int times(int a, int b);

// expect like_sincos: certainty=incomplete
void like_sincos(double *a, double *b) { sincos_table(1, a, b); }

// expect like_libm: certainty=incomplete assumptions=3
double like_libm(double x) {
    x = _exp(x);
    x = convert(x);
    return minimum(x, 1);
}

// expect like_posix: certainty=incomplete
int like_posix(int a) { return times(a, a); }

// expect only_recurses: flops=1023 certainty=derived
double only_recurses(int n, const double *a) { return n == 1 ? a[0] : only_recurses(n / 2, a) + only_recurses(n - n / 2, a + n / 2); }
