int printf(const char *format, ...);
void opaque(double *a);

void nine_point_in_place(int n, double a[n][n]) {
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            a[i][j] = (a[i - 1][j - 1] + a[i - 1][j] + a[i - 1][j + 1] + a[i][j - 1] + a[i][j] + a[i][j + 1] +
                       a[i + 1][j - 1] + a[i + 1][j] + a[i + 1][j + 1]) / 9;
}

void five_point_in_place(int n, double *restrict a) {
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            a[i * n + j] = a[i * n + j - 1] + a[i * n + j + 1] + a[(i - 1) * n + j] + a[(i + 1) * n + j];
}

double smoothed(int n, const double a[n][n]) {
    double t = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) t = 0.5 * t + a[i][j];
    return t;
}

int quotient(int n, int q, const int a[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) q = q % a[i][j];
    return q;
}

double total(int n, const double a[n][n]) {
    double sum = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) sum += a[i][j];
    return sum;
}

void running_total(int n, const double a[n][n], double b[n][n]) {
    double sum = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) b[i][j] = sum += a[i][j];
}

void scatter(int n, const int *where, double *a) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[where[i * n + j]] = i;
}

void histogram(int n, const int *where, int *count) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) count[where[i * n + j]] += 1;
}

void prints(int n, const double a[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) printf("%f", a[i][j]);
}

void calls_out(int n, double a[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) opaque(&a[i][j]);
}

void device(int n, volatile int *port) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) port[i * n + j] = 1;
}

void copy(int n, const double *a, double *b) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) b[i * n + j] = a[i * n + j];
}

void shifted(int n, int step, double a[n][n]) {
    for (int i = 1; i < n; i++)
        for (int j = 0; j < n - 9; j++) a[i][j] = a[i - 1][j + 9 - step * step];
}

void looks_ahead(int n, const double *x, double *t, double *y) {
    for (int i = 0; i < n; i++) t[i] = 2 * x[i];
    for (int j = 0; j < n; j++) y[j] = t[j + 1];
}

void normalise(int n, double *x) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += x[i];
    for (int j = 0; j < n; j++) x[j] /= sum;
}

void chained(int n, const double *x, double *t, double *y) {
    for (int i = 0; i < n; i++) t[i] = 2 * x[i];
    for (int j = 0; j < n; j++) y[j] = t[j] + 1;
}

void parallel_rows(int n, double a[n][n]) {
    for (int i = 1; i < n; i++)
#pragma omp parallel for
        for (int j = 1; j < n; j++) a[i][j] += a[i - 1][j - 1];
}

void local_pair(int n, double a[restrict n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double pair[2];
            for (int k = 0; k < 2; k++) pair[k] = a[i][j] * k;
            a[i][j] = pair[0] / pair[1];
        }
}

/* Threads over j would add to one bin at once. */
void parallel_bins(int n, const int a[n][n], int *restrict bins) {
    for (int i = 0; i < n; i++)
#pragma omp parallel for
        for (int j = 0; j < n; j++) bins[i + j] += a[i][j];
}

void simd_rows(int n, double a[n][n]) {
    for (int i = 1; i < n; i++)
#pragma omp simd
        for (int j = 1; j < n; j++) a[i][j] += a[i - 1][j - 1];
}

/* The order decides between 0 and -0. */
double largest(int n, const double a[n][n]) {
    double top = -1;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) top = __builtin_fmax(top, a[i][j]);
    return top;
}

void steered(int n, const unsigned c[n][n], unsigned d[restrict n][n]) {
    unsigned sum = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            sum += c[i][j];
            for (unsigned k = 0; k < (sum & 3); k++) d[i][j] += 1;
        }
}

void steered_later(int n, const int *c, double *restrict d) {
    int count = 0;
    for (int i = 0; i < n; i++) count += c[i];
    for (int j = 0; j < n; j++)
        for (int k = 0; k < count; k++) d[j] += 1;
}

void two_searches(int n, const int *length, double *restrict b) {
    for (int t = 0; t < n; t++) {
        for (int i = 0; i < length[t]; i++) b[i] = 1;
        for (int j = 0; j < length[t + 1]; j++) b[j] += 2;
    }
}

void past_the_row(int n, double a[][8], double *restrict b) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) b[i * n + j] = a[i][j];
}

/* At the assumed `x[0]`, the inner loop may not run at all. */
unsigned guessed_step(int n, const int *x, const unsigned *c) {
    unsigned h = 1;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < (x[0] & 1) * (x[0] & 2) % (n + 1); j++) h = h * 33 + c[i * n + j];
    return h;
}

void seen_by_a_call(int n, const double *x, double *restrict y) {
    double t[128];
    for (int i = 0; i < n; i++) t[i] = 2 * x[i];
    for (int j = 0; j < n; j++) y[j] = t[j] + 1;
    opaque(t);
}

void each_thread(int n, double a[n][n]) {
    for (int i = 0; i < n; i++) {
#pragma omp parallel num_threads(4)
#pragma omp critical
        for (int j = 0; j < n; j++) a[j][i] = 2 * a[j][i] + 1;
    }
}

// With a shift of 5 or more, the end of one row is the start of the next, and the interchange would be illegal.
void shifted_rows(int n, int shift, double *a) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[j * (n + 4) + i + shift] = 3 * a[j * (n + 4) + i];
}

void swaps_buffers(int n, double a[restrict][128], double b[restrict][128]) {
    double (*to)[128] = a, (*from)[128] = b;
    for (int i = 1; i < n; i++)
        for (int j = 1; j < 40; j++) {
            to[i][j] = from[i - 1][j + 1] + 1;
            double (*held)[128] = to;
            to = from;
            from = held;
        }
}

void counts_then_scales(int n, double *r) {
    int count = 0;
    for (int i = 0; i < n; i++, count++) r[i] += 1;
    for (int j = 0; j < n; j++) r[j] /= count;
}

double scales_then_sums(int n, const double *restrict a, double *restrict r) {
    double scale = 2;
    for (int i = 0; i < n; i++) r[i] = scale * a[i];
    for (int j = 0; j < n; j++) scale += a[j];
    return scale;
}

double sums_afresh(int n, const double *restrict a, double *restrict r) {
    for (int i = 0; i < n; i++) r[i] = 2 * a[i];
    double sum = 0;
    for (int j = 0; j < n; j++) sum += a[j];
    return sum;
}

void optional_bias(int n, double a[restrict][128], const double *restrict bias) {
    for (int i = 1; i < n; i++)
        for (int j = 0; j < 100; j++) {
            a[i][j] *= bias ? bias[j] : 2;
            if (bias && j > 3) a[i][j] += bias[i];
        }
}

void skews_if_null(int n, double a[restrict][128], const double *restrict p) {
    for (int i = 1; i < n; i++)
        for (int j = 0; j < 100; j++)
            if (p) a[i][j] = p[j];
            else a[i][j] = a[i - 1][j + 1];
}

void shifts_if_null(int n, double a[restrict][128], const double *restrict p) {
    int shift = 0;
    if (!p) shift = 1;
    for (int i = 1; i < n; i++)
        for (int j = 0; j < 100; j++) a[i][j] = a[i - 1][j + shift];
}

static int ticks;
static void tick(void) { ticks++; }
static int ticks_so_far(void) { return ticks; }

void counts_in_a_helper(int n, double *r) {
    ticks = 0;
    for (int i = 0; i < n; i++, tick()) r[i] += 1;
    for (int j = 0; j < n; j++) r[j] /= ticks_so_far();
}

void reads_then_overwrites(int n, double *restrict a, double *restrict b) {
    int shift = 0;
    for (int i = 0; i < n; i++) a[i] += shift;
    for (int j = 0; j < n; j++) { b[j] = a[j]; shift = j; }
}

#define REMEMBER(value) shift = (value)
void overwrites_in_a_macro(int n, double *restrict a, double *restrict b) {
    int shift = 0;
    for (int i = 0; i < n; i++) a[i] += shift;
    for (int j = 0; j < n; j++) { b[j] = a[j]; REMEMBER(j); }
}

void overwrites_by_pointer(int n, double *restrict a, double *restrict b) {
    int shift = 0, *from = &shift, *to = &shift;
    for (int i = 0; i < n; i++) a[i] += *from;
    for (int j = 0; j < n; j++) { b[j] = a[j]; *to = j; }
}

void overwrites_a_field(int n, double *restrict a, double *restrict b) {
    struct { int x, y; } by = {1, 2};
    for (int i = 0; i < n; i++) a[i] += by.y;
    for (int j = 0; j < n; j++) { b[j] = a[j]; by.y = j; }
}

void set_between(int n, double *restrict a, double *restrict b) {
    int shift = 1;
    for (int i = 0; i < n; i++) a[i] += shift;
    shift = 2;
    for (int j = 0; j < n; j++) b[j] = a[j] + shift;
}

void reads_the_counter(int n, double *restrict a, double *restrict b) {
    int i;
    for (i = 0; i < n; i++) a[i] += 1;
    for (int j = 0; j < n; j++) b[j] = a[j] + i;
}

void shares_temporaries(int n, double a[restrict][128], double b[restrict][128]) {
    int i, j, k;
    double t;
    for (i = 0; i < n; i++)
        for (k = 0; k < n; k++) { t = a[i][k]; a[i][k] = t * t; }
    for (j = 0; j < n; j++)
        for (k = 0; k < n; k++) { t = a[j][k]; b[j][k] = t + t; }
}

int keeps_the_last(int n, double a[restrict][128]) {
    int last = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n - i; j++) { a[j][i] += 1; last = i; }
    return last;
}

int keeps_it_by_pointer(int n, double a[restrict][128]) {
    int last = 0, *kept = &last;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n - i; j++) { a[j][i] += 1; *kept = i; }
    return *kept;
}

void wraps_round(int n, double *restrict a, double *restrict b) {
    for (int t = 0; t < n; t++) {
        for (int j = 0; j < n; j++) a[j] = a[(n - 2) * n + j];
        for (int i = 1; i < n - 1; i++)
            for (int j = 0; j < n; j++) b[i * n + j] = a[(i - 1) * n + j] + a[(i + 1) * n + j];
        for (int i = 1; i < n - 1; i++)
            for (int j = 0; j < n; j++) a[i * n + j] = b[i * n + j];
    }
}

void looks_far_ahead(int n, const double *x, double *t, double *y) {
    for (int i = 0; i < n; i++) t[i] = 2 * x[i];
    for (int j = 0; j < n; j++) y[j] = t[n - 1 - j];
}

void differences(int n, const double *x, double *t, double *y) {
    for (int i = 0; i < n; i++) t[i] = 2 * x[i];
    for (int j = 0; j < n - 1; j++) y[j] = t[j + 1] - t[j];
}

void smooths_each_row(int n, double *restrict a) {
    for (int i = 0; i < n; i++) {
        double t = 0;
        for (int j = 0; j < n; j++) a[j * n + i] = t = t / 2 + a[j * n + i];
    }
}

void before_the_row(int n, double *a) {
    for (int i = 1; i < n; i++)
        for (int j = 0; j < n; j++) a[i * n + j] += a[i * n + j - 1];
}

void stores_now_and_then(int n, double *t, double *y) {
    for (int i = 0; i < n; i++) {
        if (y[i] > 0) t[i + 1] = y[i];
        if (i > 0) y[i] = t[i];
    }
}

void private_counter(int n, double a[n][n]) {
    int i, j;
#pragma omp parallel for private(j)
    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++) a[i][j] *= 2;
}

/* With a step of -1 the distance is (1, -1). */
void upwind(int n, int step, double a[n][n]) {
    for (int i = 1; i < n; i++)
        for (int j = 7; j < n - 7; j++) a[i][j] = a[i - 1][j - step] * 0.5 + 1;
}

/* With a step of 0 all rows meet in one element. */
void strided_result(int n, int step, const double a[restrict n][n], double *restrict y) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) y[i * step] = y[i * step] * 0.5 + a[j][i];
}

void local_on_one_line(int n, double a[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) { double pair[2]; for (int k = 0; k < 2; k++) pair[k] = a[i][j] + k; a[i][j] = pair[j & 1]; }
}

/* It lasts through a row, and is set afresh for the next. */
void local_of_the_header(int n, double a[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0,
                 pair[2] = {0, 0}; j < n; j++) {
            a[i][j] = pair[j & 1];
            pair[j & 1] = i + j;
        }
}
