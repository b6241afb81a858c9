// Shapes that the reuse model has to cut up, and misses that few samples meet.
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// The remainder strip-mines both loops, so the triangle's edge only cuts corners off blocks.
// want: --function mined_triangle --set n=35,m=10 --target toy.yaml => certainty == derived and footprint_bytes == 6592
void mined_triangle(int n, int m, const double *a, double *c) {
    for (int i = 0; i < n; i++)
        for (int j = i; j < n; j++) c[(i + j) % m] += a[i * n + j];
}

// want: --function two_squares --set n=54 --target toy.yaml => certainty != derived or footprint_bytes == 11072 within 0.02
// want: --function two_squares --set n=600 --target toy.yaml => certainty != derived or footprint_bytes == 1394560 within 0.02
void two_squares(int n, double *c) {
    for (int i = 0; i < n; i++)
        for (int j = i, r = 0; j < n; r += j++) c[r] = 1;
}

// The columns of a packed triangle: 256 * 257 / 2 floats.
// want: --function packed_columns --set n=256 --target toy.yaml => certainty == derived and footprint_bytes == 131584 within 0.01
void packed_columns(int n, float *a) {
    for (int i = 0; i < n; i++)
        for (int j = i, k = i * (i + 1) / 2 + i; j < n; k += ++j) a[k] += 1;
}

// So many pieces that most samples borrow their outcome.
// want: --function many_pieces --set n=37,m=16 --target tiny.yaml => certainty != derived or agrees 16872 5184 500224 452608 5184 4800
void many_pieces(int n, int m, const double *a, double *c) {
    double s = 0;
    for (int i = 0; i < m; i++)
        for (int k = 0; k < n; k++) {
            for (int j = i, r = 0; j < n - 1; r += j++) {
                s += k & 1 ? a[k] : a[n + 3 - j];
                c[r] = s;
            }
            c[k] = s;
        }
}

// The write-backs of `a` are in a stratum whose first few samples all hit.
// want: --function rare_misses --set n=32,m=6 --target tiny.yaml => certainty == derived and agrees 5952 8192 33216 14528 8192 5824
long rare_misses(int n, int m, double *a, const double *b, double *c, const int *d) {
    _Alignas(64) double t[72];
    long total = 0;
    for (int i = 0; i < n - 1; i++)
        for (int twice = 0; twice < 2; twice++) {
            for (int j = 0; j < n; j++) t[j] = a[i + j];
            for (int j = 0; j < n; j++) a[i + j] += t[n - 1 - j];
            for (int j = 0; j <= i; j++) {
                c[i * n + i] = a[j] * b[i * m + i];
                for (int k = j; k < j + 1; k++) {
                    c[i * n + k] += a[j] * b[j / 2 * n];
                    total += d[(k + j) % m];
                }
                c[MAX(j - 2, 0)] = a[i] * b[i];
            }
        }
    return total;
}

// Only a few runs of the middle loop reach the column of 32 lines.
// want: --function few_large_runs --set n=32,m=12 --target toy.yaml => loops.0.loops.0.footprint_bytes >= 2048
void few_large_runs(int n, int m, double *a, double *d) {
    for (int i = 0; i < n; i++)
        for (int j = 1; j <= i; j++) {
            if (j >= 3 && i < m)
                for (int k = 0; k < n; k++) a[k * m + j] += 1;
            d[j] += 1;
        }
}

// A band is thinner than the steps of a staircase, and each of its rows has a line of its own.
// want: --function band_by_columns --set n=100 --target toy.yaml => certainty == derived and agrees 1200 7232 43392 43392 7232 7232
void band_by_columns(int n, double *c) {
    for (int t = 0; t < 6; t++)
        for (int j = 0; j < n; j++)
            for (int k = j; k < j + 2; k++) c[k * n + j] += 1;
}

// The quotient splits the diagonal in two, each of which skips every other step.
// want: --function split_diagonal --set n=100 --target toy.yaml => certainty == derived and agrees 0 6848 216576 206080 6848 6400
void split_diagonal(int n, const double *a, double *c) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            for (int k = j; k < j + 1; k++) c[k * n + j] = a[k / 2];
}

// The loop that moves the block is not in the subscript, and the blocks fill little of the square around them.
// want: --function sliding_block --set n=300 --target toy.yaml => certainty == derived and agrees 7200 24064 144384 144384 24064 24064
void sliding_block(int n, double *c) {
    for (int t = 0; t < 6; t++)
        for (int j = 0; j < n; j++)
            for (int k = j; k < j + 2; k++)
                for (int l = j; l < j + 2; l++) c[k * n + l] += 1;
}

// Its footprint is sampled, and few samples meet it.
// want: --function sliding_back --set n=1000 --target toy.yaml => certainty != derived or footprint_bytes == 88064 within 0.02
void sliding_back(int n, double *c) {
    for (int t = 0; t < 6; t++)
        for (int j = 0; j < n; j++)
            for (int k = j; k < j + 2; k++)
                for (int l = n - j; l < n - j + 3; l++) c[k * n + l] += 1;
}

// want: --function packed_row_walk --set n=256 --target toy.yaml => certainty == derived and agrees 32896 131584 1996928 1985088 145728 144896
void packed_row_walk(int n, float *a) {
    for (int i = 0; i < n; i++)
        for (int j = i, k = i * (i + 1) / 2 + i; j < n; k += ++j) a[k] += a[i * (i + 1) / 2];
}
