/* Legal interchanges and tilings that a patch could not repeat. */
#define TAKE d[at++]
#define N 40

int counter_read_later(int n, double *a) {
    int i, j = 7;
    for (i = 0; i < n; i++)
        for (j = 0; j < n - 5; j++) a[i * n + j] += 1;
    return i;
}

void read_next_time(int n, double *a) {
    int j = 0;
    for (int t = 0; t < 3; t++) {
        a[t] = j;
        for (int i = 0; i < n; i++)
            for (j = 0; j < n; j++) a[i * n + j] += 1;
    }
}

void captured(int n, double *a) {
    int j = n / 2;
    for (int i = 0; i < j; i++)
        for (int j = 0; j < n; j++) a[i * n + j] += 1;
}

void hidden_index(int n, const double *a, double *d) {
    int at = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) TAKE = a[j * n + i];
}

void index_by_pointer(int n, const double *a, double *d) {
    int at = 0, *next = &at;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) d[(*next)++] = a[j * n + i];
}

void sum_used_twice(int n, const double *a, double *b, double *c) {
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < n; j++) sum += a[j * n + i];
        b[i] = 2 * sum;
        c[i] = sum;
    }
}

void frozen_bound(int n, double *a) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= i + N / 2; j++) a[j * N + i] += 1;
}

void mapped(int n, double *a) {
#pragma omp target teams distribute parallel for map(tofrom : a[0 : n * n])
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[j * n + i] += 1;
}

void last_private(int n, double *a) {
    double t;
#pragma omp parallel for lastprivate(t)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) t = a[j * n + i], a[j * n + i] = t * t;
}

void collapsed_above(int n, double *a) {
#pragma omp parallel for collapse(2)
    for (int t = 0; t < n; t++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) a[(t * n + j) * n + i] += 1;
}

void not_in_effect(int n, double *a) {
    for (int i = 1; i < n; i++)
#pragma omp parallel for
        for (int j = 1; j < n; j++) a[i * n + j] += a[(i - 1) * n + j - 1];
}

void not_compiled(int n, double *a) {
#ifdef _OPENMP
#pragma omp parallel for
#endif
    for (int i = 0; i < n; i++)
        for (int j = 1; j < n; j++) a[j * n + i] += a[(j - 1) * n + i];
}

int omp_get_thread_num(void);
void thread_numbers(int n, double *a) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[j * n + i] = omp_get_thread_num();
}

void sum_changed_later(int n, const double *a, double *b, double *c) {
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < n; j++) sum += a[j * n + i];
        b[i] = sum;
        sum /= n;
        c[i] = sum;
    }
}

static void doubles(double **place) { **place *= 2; }
void cleans_up(int n, const double *a, double *b) {
    for (int i = 0; i < n; i++) {
        double *result __attribute__((cleanup(doubles))) = &b[i];
        for (int j = 0; j < n; j++) b[i] += a[j * n + i];
    }
}

void own_constant(int n, double *a) {
    for (int i = 0; i < n; i++) {
        enum { WEIGHT = 2 };
        for (int j = 0; j < n; j++) a[j * n + i] = WEIGHT;
    }
}

void knows_its_line(int n, double *a) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[j * n + i] = __LINE__;
}

void counts_its_trips(int n, double *a, int *trips) {
    for (int i = 0; i < n; i++) {
        int count = 0;
        for (int j = 0; j < n; j++) {
            a[j * n + i] = 1;
            count++;
        }
        trips[i] = count;
    }
}

void reads_old_result(int n, const double *a, double *b) {
    for (int i = 0; i < n; i++) {
        double sum = 1;
        sum += b[i];
        for (int j = 0; j < n; j++) sum += a[j * n + i];
        b[i] = sum;
    }
}

void copies_first_value(int n, const double *a, double *b) {
    for (int i = 0; i < n; i++) {
        double sum = a[i];
        double first = sum;
        for (int j = 0; j < n; j++) sum += a[j * n + i];
        b[i] = sum - first;
    }
}

void other_signedness(int n, const int *x, int *y, double *b) {
    for (int i = 0; i < n; i++) {
        unsigned sum = 0;
        for (int j = 0; j < n; j++) sum += x[j * n + i];
        y[i] = sum;
        b[i] = sum;
    }
}

void sum_by_address(int n, const double *a, double *b, double *c) {
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < n; j++) sum += a[j * n + i];
        const double *result = &sum;
        b[i] = 2 * sum;
        c[i] = *result;
    }
}

void alternates(int n, const double *a, double *r) {
    for (int i = 0; i < n; i++) {
        int sign = 1;
        for (int j = 0; j < n; j++) {
            r[i] += sign * a[j * n + i];
            sign = -sign;
        }
    }
}

void divided_bound(int n, int total, double *r) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < total / n; j++) r[j * n + i] += 1;
}

struct image { int width; };
#define WIDTH (image->width)
void bound_by_pointer(int n, const struct image *image, double *restrict r) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < WIDTH; j++) r[j * n + i] += 1;
}

void declaration_left_behind(int n, const double *a, double *restrict r) {
    for (int i = 0; i < n; i++) {
        double sum = 0;
        double other = sum;
        for (int j = 0; j < n; j++) sum += a[j * n + i];
        other = sum;
        r[i] = 2 * sum + other;
    }
}

#define FLIP(x) ((x) = -(x))
#define AT_MOST(x, most) ((x) = (x) > (most) ? (most) : (x))
static int current_row;
static int row_weight(void) { return current_row; }

void flips_in_a_macro(int n, double *restrict a) {
    for (int i = 0; i < n; i++) {
        int sign = 1;
        for (int j = 0; j < n; j++) {
            a[j * n + i] *= sign;
            FLIP(sign);
        }
    }
}

void clamps_in_a_macro(int n, double *restrict a) {
    for (int i = 0; i < n; i++) {
        int weight = i;
        AT_MOST(weight, 9);
        for (int j = 0; j < n; j++) a[j * n + i] *= weight;
    }
}

void tells_a_helper(int n, double *restrict a) {
    for (int i = 0; i < n; i++) {
        current_row = i;
        for (int j = 0; j < n; j++) a[j * n + i] *= row_weight();
    }
}

void divides_in_brackets(int n, double *restrict a) {
    int total = 2 * n * n;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < total / (2 * n); j++) a[j * n + i] += 1;
}

void counts_below_zero(unsigned long n, double *restrict a) {
    for (unsigned long i = 0; i < n; i++)
        for (unsigned long j = 0; j < n - 1; j++) a[j * n + i] += 1;
}

void shifts_when_small(int n, double *restrict a) {
    for (int i = 1; i < n; i++)
        for (int j = 0; j < n - 1; j++)
            if (n < 5) a[i * n + j] += a[i * n + j + 1 - n / 2 * 2];
}
