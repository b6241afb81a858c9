// What a program only repeats, refills or lays out is not what makes it large.
// want: --function main --set n=1000 --target xeon-8480 => sizes.runs.value == 10 and sizes.across.value == 1
// 10 runs of 16 sweeps over 1000 elements, and a refill of 1000 in one of every 1000 runs.
// want: --function main --set n=1000 --target xeon-8480 => flops == 160010
// want: --function main --set n=1000 --taken 26=1 --target xeon-8480 => flops == 170000
#include <stdlib.h>

int n, runs, across;
double *x, *pool, *history, *grid;
int read_size(void);

#define SWEEP for (int i = 0; i < n; i++) x[i] += 1;
#define FOUR(code) code code code code

int main(void) {
    n = read_size();
    runs = read_size();
    across = read_size();
    if (across > 8)
        return 1;
    for (int row = 0; row < 100; row++)
        for (int i = 0; i < n; i++) grid[row * across * 2 + i] = 0;
    for (int run = 0; run < runs; run++) {
        FOUR(FOUR(SWEEP))
        history[run] = x[0];
        if (pool[0] <= 0) {
            pool[0] = 1;
            for (int i = 1; i <= n; i++) pool[i] *= 3;
        }
    }
}
