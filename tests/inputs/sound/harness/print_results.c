/* Prints all that FUNCTION leaves in its arrays, at two sizes. */
#include <stdio.h>

void FUNCTION(int n, double *a, double *b, int *c);

static double a[9000], b[9000];
static int c[9000];

int main(void) {
    for (int n = 3; n <= 40; n += 37) {
        for (int k = 0; k < 9000; k++) a[k] = k % 17 + 1, b[k] = k % 5, c[k] = k % 7 + 1;
        FUNCTION(n, a, b, c);
        for (int k = 0; k < 9000; k++) printf("%.9g %.9g %d\n", a[k], b[k], c[k]);
    }
}
