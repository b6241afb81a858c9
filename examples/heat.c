/* A whole program: heat spreads over a plate, and the change is measured after each step. */
#include <stdio.h>
#include <stdlib.h>

static void spread(int n, double *next, const double *now) {
    for (int j = 1; j < n - 1; j++)
        for (int i = 1; i < n - 1; i++)
            next[i * n + j] =
                0.25 * (now[(i - 1) * n + j] + now[(i + 1) * n + j] + now[i * n + j - 1] + now[i * n + j + 1]);
}

static double change(int n, const double *next, const double *now) {
    double sum = 0;
    for (int k = 0; k < n * n; k++) sum += (next[k] - now[k]) * (next[k] - now[k]);
    return sum;
}

static void blend(int n, double *now, const double *next) {
    for (int k = 0; k < n * n; k++) now[k] = 0.1 * now[k] + 0.9 * next[k];
}

int main(int argc, char **argv) {
    if (argc < 3) return 1;
    int n = atoi(argv[1]), steps = atoi(argv[2]);
    double *now = calloc((size_t)n * n, sizeof *now), *next = calloc((size_t)n * n, sizeof *next);
    for (int k = 0; k < n; k++) now[k] = next[k] = 100;
    for (int step = 0; step < steps; step++) {
        spread(n, next, now);
        printf("%g\n", change(n, next, now));
        blend(n, now, next);
    }
    free(now);
    free(next);
}
