// A patch compiles, and changes nothing that the program computes.
#include <math.h>

// want: --function dangling_else --set n=40 --target toy.yaml --with 'order j,i' --emit-patch => same_results
void dangling_else(int n, double *a, double *b, int *c) {
    if (n > 5)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                if (i > j) a[i * n + j] += 1;
            }
    else
        b[0] = 99;
}

// want: --function sum_read_later --set n=40 --target toy.yaml --with 'order i,k,j' --emit-patch => status == 2 and output_bytes == 0 or same_results
void sum_read_later(int n, double *a, double *b, int *c) {
    double s = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            s = 0;
            for (int k = 0; k < n; k++) s += a[i * n + k] * a[k * n + j];
            b[i * n + j] = s;
        }
    c[0] = s;
}

// want: --function captured_name --set n=40 --target toy.yaml --with 'order j,i' --emit-patch => status == 2 and output_bytes == 0 or same_results
void captured_name(int n, double *a, double *b, int *c) {
    int j = 20;
    for (int i = 0; i < j; i++)
        for (int j = 0; j < n; j++) a[i * n + j] += 1;
}

// want: --function counters_read_later --set n=40 --target toy.yaml --with 'order j,i' --emit-patch => status == 2 and output_bytes == 0 or same_results
void counters_read_later(int n, double *a, double *b, int *c) {
    int i, j = 7;
    for (i = 0; i < n; i++)
        for (j = 0; j < n - 5; j++) a[i * n + j] += 1;
    c[0] = i, c[1] = j;
}

// want: --function own_rows --set n=40 --target toy.yaml --with 'order j,i' --emit-patch => status == 2 and output_bytes == 0 or same_results
void own_rows(int n, double *a, double *b, int *c) {
    double *r[64];
    r[0] = a;
    for (int k = 1; k < 64; k++) r[k] = r[k - 1] + n;
    for (int i = 1; i < n; i++)
        for (int j = 0; j < n - 1; j++) r[i][j] = a[(i - 1) * n + j + 1] * .5;
}

// want: --function library_writes --set n=40 --target toy.yaml --with 'order j,i' --emit-patch => status == 2 and output_bytes == 0 or same_results
void library_writes(int n, double *a, double *b, int *c) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[i * n + j] = frexp(a[i * n + j] * c[i + j], &c[i + j + 1]);
}

// want: --function clauses --set n=40 --target toy.yaml --with 'order j,i' --emit-patch => status == 2 and output_bytes == 0 or same_results
void clauses(int n, double *a, double *b, int *c) {
#pragma omp parallel for default(none) shared(n, a)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[j * n + i] += 1;
}
