// For each row: 27 values and indices, a row start, x once, and y filled and written: 356 bytes.
// want: --function sparse_product --set rows=3e7 --trips 9=27 --gather 9=ordered --target xeon-8480 => memory_bytes == 1.068e10 within 0.05
// want: --function sparse_product --set rows=3e7 --trips 9=27 --gather 9=20000 --target xeon-8480 => memory_bytes == 1.068e10 within 0.05
// want: --function sparse_product --set rows=3e7 --trips 9=27 --gather 9=random --target xeon-8480 => memory_bytes > 3e10
// want: --function sparse_product --gather 7=ordered => status == 2
void sparse_product(int rows, const long *start, const int *column, const double *value, const double *x, double *y) {
    for (int i = 0; i < rows; i++) {
        double sum = 0;
        for (long k = start[i]; k < start[i + 1]; k++) sum += value[k] * x[column[k]];
        y[i] = sum;
    }
}

// A comment covers its whole statement: 4 + 8 + 8 + 16 bytes for each element.
// want: --function commented --set n=1e6 --target toy.yaml => memory_bytes == 3.6e7 within 0.02 and certainty == assumed
void commented(int n, const int *index, const double *x, const double *z, double *y) {
    // rafter: gather=100
    for (int i = 0; i < n; i++) {
        double first = x[index[i]];
        y[i] = first + z[index[i]];
    }
}

// Ten sweeps of a table that is smaller than its index, and larger than the cache: 10 * (4 * 4e6 + 8 * 1e6) bytes.
// want: --function swept --gather 30=ordered --target toy.yaml => memory_bytes == 2.4e8 within 0.02
double table[1000000];
double swept(const int *index) {
    double sum = 0;
    for (int t = 0; t < 10; t++)
        for (int i = 0; i < 4000000; i++) sum += table[index[i]];
    return sum;
}

// Four lists of a million elements reach more than four elements: 4 + 16 bytes for each.
// want: --function regions --trips 38=1e6 --gather 38=ordered --target toy.yaml => memory_bytes == 8e7 within 0.02
void regions(const int *count, int **list, double *x) {
    for (int r = 0; r < 4; r++)
        for (int i = 0; i < count[r]; i++) x[list[r][i]] += 1;
}

// want: --function sized => flops == 50 and certainty == derived
// rafter: gather=50
void sized(int gather, double *x) {
    for (int i = 0; i < gather; i++) x[i] += 1;
}

// want: --function sized_inside => flops == 70
void sized_inside(int gather, double *x) {
    // rafter: gather=70
    for (int i = 0; i < gather; i++) x[i] += 1;
}
