// State that the C library or the linker sets behind the code's back. The figures are those of runs.
#include <math.h>
#include <string.h>
#include <unistd.h>

#define SCALE(count) for (int i = 0; i < (count); i++) x[i] *= 2

// want: --function after_options --set argc=40 --target toy.yaml => certainty != derived or flops > 0
void after_options(int argc, char **argv, float *x) {
    int before = optind;
    getopt(argc, argv, "a");
    SCALE(100 * (optind - before));
}

// want: --function sign_of_gamma --target toy.yaml => certainty != derived or flops > 200
void sign_of_gamma(float *x) {
    signgam = 1;
    x[0] = lgamma(x[1]);
    SCALE(100 - 100 * signgam);
}

void hook(void) __attribute__((weak));

// want: --function without_hook --set n=300 --target toy.yaml => certainty != derived or flops == 300
void without_hook(int n, float *x) {
    if (!hook)
        SCALE(n);
}

// want: --function cut_text --target toy.yaml => certainty != derived or flops == 0
void cut_text(float *x) {
    char text[4] = {'a', 'b', 0, 0};
    char *found = strchr(text, 'a');
    text[0] = 'c';
    *found = 0;
    SCALE(text[0]);
}

// want: --function steps_by_clause --set n=3000 --target toy.yaml -- -fopenmp => certainty != derived or footprint_bytes > 11000
void steps_by_clause(int n, float *x) {
    int at = 0;
#pragma omp simd linear(at : 1)
    for (int i = 0; i < n; i++)
        x[at] = 1;
}
