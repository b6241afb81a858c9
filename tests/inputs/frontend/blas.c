// run: --set n=64
void cblas_dgemv(int, int, int, int, double, const double *, int, const double *, int, double, double *, int);
void cblas_daxpy(int, double, const double *, int, double *, int);
void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *, const double *,
            const int *, const double *, const int *, const double *, double *, const int *);
float sdot_(const long *, const float *, const long *, const float *, const long *);

// The matrix is 64 x 8 by rows, x has 8 elements and y 64.
// expect overwrites: flops=1024 footprint_bytes=4672 certainty=derived
void overwrites(int n, const double *a, const double *x, double *y) { cblas_dgemv(101, 111, n, 8, 1, a, 8, x, 1, 0, y, 1); }

// The matrix is 64 x 8 by columns, x has 64 elements, and y has 8 that lie a line apart.
// expect transposed: flops=1024 footprint_bytes=5120 certainty=derived
void transposed(int n, const double *a, const double *x, double *y) { cblas_dgemv(102, 112, n, 8, 1, a, n, x, -1, 1, y, 8); }

// expect does_nothing: certainty=assumed
void does_nothing(int n, const double *x, double *y) { cblas_daxpy(n, 0, x, 1, y, 1); }

// A is stored 16 x 64, B 16 x 8 and C 64 x 8.
// expect by_reference: flops=16384 footprint_bytes=13312 certainty=derived
void by_reference(int n, const double *a, const double *b, double *c) {
    static const double one = 1;
    double zero = 0;
    int columns = 8, depth = 16;
    char plain = 'n';
    dgemm_("Transpose", &plain, &n, &columns, &depth, &one, a, &depth, b, &depth, &zero, c, &n);
}

// expect wide_integers: flops=128 footprint_bytes=768 certainty=derived
float wide_integers(long n, const float *x, const float *y) {
    long one = 1, two = 2;
    return sdot_(&n, x, &one, y, &two);
}
