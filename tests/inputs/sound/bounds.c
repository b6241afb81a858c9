// Bounds as polyhedral compilers print them, and a floating-point counter.
#include <math.h>
#define FLOOR(a, b) floor((double)(a) / (double)(b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))

// want: --function skewed --set steps=200,n=20000 --target toy.yaml => certainty == derived and flops == 11998800 within 0.002
void skewed(int steps, int n, double *a) {
    for (int u = 0; u <= FLOOR(steps - 1, 32); u++)
        for (int v = u; v <= MIN(FLOOR(steps + n - 3, 32), FLOOR(32 * u + n + 29, 32)); v++)
            for (int t = MAX(32 * u, 32 * v - n + 2); t <= MIN(MIN(steps - 1, 32 * u + 31), 32 * v + 30); t++)
                for (int x = MAX(32 * v, t + 1); x <= MIN(32 * v + 31, t + n - 2); x++)
                    a[x - t] = (a[x - t - 1] + a[x - t] + a[x - t + 1]) / 3;
}

// want: --function float_counter --set n=10000000 --target toy.yaml => flops == 3e7 within 0.02
double float_counter(int n) {
    double sum = 0;
    for (double v = 0; v < n; v += 1.0) sum += v * v;
    return sum;
}

// An unsigned counter that its test keeps in range is an exact real: 8 divisions, and 4 * 1 + 4 * 2 additions.
// want: --function quarters --set n=7 --target toy.yaml => certainty == derived and flops == 20
void quarters(int n, double *a) {
    for (unsigned u = n; u < 1000; u--) {
        int last = FLOOR(u, 4);
        for (int i = 0; i <= last; i++) a[i] += 1;
    }
}
