/* The kernels of twins.f90, as C programmers write them. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

// rafter: n=4000000
void triad(int n, double s, double *a, const double *b, const double *c) {
    for (int i = 0; i < n; i++) a[i] = b[i] + s * c[i];
}

// rafter: n=2000
void jacobi(int n, double a[n + 2][n + 2], double b[n + 2][n + 2]) {
    for (int j = 1; j <= n; j++)
        for (int i = 1; i <= n; i++) b[j][i] = 0.25 * (a[j][i - 1] + a[j][i + 1] + a[j - 1][i] + a[j + 1][i]);
}

// rafter: n=200, steps=5
void heat(int n, int steps, float u[n][n][n]) {
    float(*v)[n][n] = malloc(sizeof(float) * n * n * n);
    for (int t = 0; t < steps; t++) {
        for (int k = 1; k < n - 1; k++)
            for (int j = 1; j < n - 1; j++)
                for (int i = 1; i < n - 1; i++)
                    v[k][j][i] = u[k][j][i - 1] + u[k][j][i + 1] + u[k][j - 1][i] + u[k][j + 1][i] + u[k - 1][j][i] +
                                 u[k + 1][j][i] - 6 * u[k][j][i];
        for (int k = 1; k < n - 1; k++)
            for (int j = 1; j < n - 1; j++)
                for (int i = 1; i < n - 1; i++) u[k][j][i] += 0.1f * v[k][j][i];
    }
    free(v);
}

// rafter: n=600
void product_of(int n, const double *a, const double *b, double *c) {
    for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
            for (int i = 0; i < n; i++) c[j * n + i] += a[k * n + i] * b[j * n + k];
}

// rafter: n=1500
void turn(int n, double a[n][n], double b[n][n]) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) b[j][i] = 2 * a[i][j];
}

// rafter: n=700
void factorise(int n, double a[n][n]) {
    for (int k = 0; k < n; k++) {
        for (int i = k + 1; i < n; i++) a[k][i] /= a[k][k];
        for (int j = k + 1; j < n; j++)
            for (int i = k + 1; i < n; i++) a[j][i] -= a[k][i] * a[j][k];
    }
}

// rafter: n=3000
void substitute(int n, double u[n][n], double *x) {
    for (int j = n - 1; j >= 0; j--) {
        x[j] /= u[j][j];
        for (int i = 0; i < j; i++) x[i] -= x[j] * u[j][i];
    }
}

// rafter: n=2000000
double residual(int n, double s, double *r, const double *q) {
    double sum = 0;
    for (int i = 0; i < n; i++) r[i] -= s * q[i];
    for (int i = 0; i < n; i++) sum += r[i] * r[i];
    return sqrt(sum);
}

// rafter: n=1000000
void rotate(int n, double r, double complex *u, const double complex *w) {
    for (int i = 0; i < n; i++) u[i] = 2 * u[i] * w[i] / r + 1;
}

struct body {
    double x, y, z, mass, pull;
};

// rafter: n=3000
void attract(int n, struct body *p) {
    for (int i = 0; i < n; i++) {
        double pull = 0;
        for (int j = 0; j < n; j++) {
            double dx = p[j].x - p[i].x, dy = p[j].y - p[i].y, dz = p[j].z - p[i].z;
            pull += p[j].mass / sqrt(dx * dx + dy * dy + dz * dz + 0.01);
        }
        p[i].pull = pull;
    }
}
