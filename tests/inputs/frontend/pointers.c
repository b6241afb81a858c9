// Pointers that the function stores, and blocks that it allocates. The figures are those of an instrumented run.
// run: --set n=100
#include <stdlib.h>
#include <string.h>

// expect rows_allocated_and_freed: certainty=derived flops=10000 footprint_bytes=84032
void rows_allocated_and_freed(int n) {
    double **m = malloc(n * 8);
    for (int i = 0; i < n; i++) m[i] = malloc(n * 8);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) m[i][j] = i + j;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) m[i][j] += 1;
    for (int i = 0; i < n; i++) free(m[i]);
    free(m);
}

static double **chained_rows(int r, int c) {
    double **m = malloc(r * 8);
    m[0] = malloc(r * c * 8);
    for (int i = 1; i < r; i++) m[i] = m[i - 1] + c;
    return m;
}

static double **offset_rows(int r, int c) {
    double **m = malloc(r * 8);
    m[0] = malloc(r * c * 8);
    for (int i = 1; i < r; i++) m[i] = m[0] + i * c;
    return m;
}

// expect rows_in_one_block: certainty=derived flops=10000 footprint_bytes=161664
void rows_in_one_block(int n) {
    double **a = chained_rows(n, n), **b = offset_rows(n, n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[i][j] = 1;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) b[j][i] = a[i][j] * 2;
}

// expect row_used_at_once: certainty=derived flops=10000 footprint_bytes=84032
void row_used_at_once(int n, double **m) {
    for (int i = 0; i < n; i++) {
        m[i] = malloc(n * 8);
        for (int j = 0; j < n; j++) m[i][j] = j * .5;
    }
}

// expect block_freed_each_time: certainty=derived flops=20000 footprint_bytes=1664
void block_freed_each_time(int n, double *a) {
    for (int i = 0; i < n; i++) {
        double *t = malloc(n * 8);
        for (int j = 0; j < n; j++) t[j] = a[j] * 2;
        for (int j = 0; j < n; j++) a[j] += t[j];
        free(t);
    }
}

// expect rows_of_a_triangle: certainty=derived flops=5050 footprint_bytes=44096
void rows_of_a_triangle(int n) {
    double **m = malloc(n * 8);
    for (int i = 0; i < n; i++) m[i] = malloc((i + 1) * 8);
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) m[i][j] = j * 2.0;
}

// expect rows_chained_by_a_growing_step: certainty=derived flops=5050 footprint_bytes=41280
void rows_chained_by_a_growing_step(int n, double *a) {
    double *r[200];
    r[0] = a;
    for (int i = 1; i < n; i++) r[i] = r[i - 1] + i;
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) r[i][j] += 1;
}

// expect planes_and_rows_of_one_block: certainty=derived flops=40000 footprint_bytes=323392
void planes_and_rows_of_one_block(int n, double *d) {
    int m = 20;
    double ***a = malloc(m * 8);
    double **p = malloc(m * m * 8);
    for (int i = 0; i < m; i++) {
        a[i] = p + i * m;
        for (int j = 0; j < m; j++) a[i][j] = d + (i * m + j) * n;
    }
    for (int i = 0; i < m; i++)
        for (int j = 0; j < m; j++)
            for (int k = 0; k < n; k++) a[i][j][k] += d[k];
}

// expect planes_and_rows_allocated: certainty=derived flops=10000 footprint_bytes=84608
void planes_and_rows_allocated(int n) {
    int m = 10;
    double ***a = malloc(m * 8);
    for (int i = 0; i < m; i++) {
        a[i] = malloc(m * 8);
        for (int j = 0; j < m; j++) a[i][j] = malloc(n * 8);
    }
    for (int i = 0; i < m; i++)
        for (int j = 0; j < m; j++)
            for (int k = 0; k < n; k++) a[i][j][k] = k * .5;
}

// expect rows_filled_backwards: certainty=derived flops=10000 footprint_bytes=80832
void rows_filled_backwards(int n, double **r, double *a) {
    for (int i = n - 1; i >= 0; i--) r[i] = a + (n - 1 - i) * n;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) r[i][j] += a[i * n + j];
}

// expect rows_through_a_cursor: certainty=derived flops=10000 footprint_bytes=80832
void rows_through_a_cursor(int n, double **r, double *a) {
    double **p = r;
    for (int i = 0; i < n; i++) {
        *p++ = a;
        a += n;
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) r[i][j] += 1;
}

// expect all_rows_the_same: certainty=derived flops=10000 footprint_bytes=1664
void all_rows_the_same(int n, double **r, double *a) {
    for (int i = 0; i < n; i++) r[i] = a;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) r[i][j] += 1;
}

// expect rows_in_pairs: certainty=derived flops=10000 footprint_bytes=40832
void rows_in_pairs(int n, double **r, double *a) {
    for (int i = 0; i < n; i++) r[i] = a + (i / 2) * n;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) r[i][j] += 1;
}

// expect one_row_changed: certainty=assumed
void one_row_changed(int n, double **r, double *a) {
    for (int i = 0; i < n; i++) r[i] = a + i * n;
    r[5] = a;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) r[i][j] += 1;
}

// expect table_copied: certainty=assumed
void table_copied(int n, double **r, double **s, double *a) {
    for (int i = 0; i < n; i++) r[i] = a + i * n;
    memcpy(s, r, n * 8);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) s[i][j] += a[i * n + j];
}

// expect table_reversed: certainty=derived flops=10000 footprint_bytes=81664
void table_reversed(int n, double **r, double **s, double *a) {
    for (int i = 0; i < n; i++) r[i] = a + i * n;
    for (int i = 0; i < n; i++) s[i] = r[n - 1 - i];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) s[i][j] += a[i * n + j];
}

struct V {
    double *x, *y;
    int len;
};

// expect two_pointer_fields: certainty=derived flops=10000 footprint_bytes=82432
void two_pointer_fields(int n, struct V *v, double *a) {
    for (int i = 0; i < n; i++) v[i].x = a + i * n;
    for (int i = 0; i < n; i++) v[i].y = a;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) v[i].x[j] += v[i].y[j];
}

// expect rows_by_a_branch: certainty=derived flops=10000 footprint_bytes=2496
void rows_by_a_branch(int n, double **r, double *a, double *b) {
    for (int i = 0; i < n; i++) {
        if (i % 2)
            r[i] = a;
        else
            r[i] = b;
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) r[i][j] += 1;
}

// expect frees_the_last_block: certainty=assumed
void frees_the_last_block(int n) {
    double *p = malloc(n * 8);
    for (int j = 0; j < n; j++) p[j] = 0;
    for (int i = 0; i < n; i++) {
        double *q = malloc(n * 8);
        for (int j = 0; j < n; j++) q[j] = p[j] + 1;
        free(p);
        p = q;
    }
}

// expect keeps_every_block: certainty=derived flops=10000 footprint_bytes=84032
void keeps_every_block(int n) {
    double *p = malloc(n * 8);
    for (int j = 0; j < n; j++) p[j] = 0;
    for (int i = 0; i < n; i++) {
        double *q = malloc(n * 8);
        for (int j = 0; j < n; j++) q[j] = p[j] + 1;
        p = q;
    }
}

static void work(int n, double *a) {
    double *t = malloc(n * n * 8);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) t[i * n + j] = a[j] * 2;
    free(t);
}

// expect helper_frees_its_block: certainty=derived flops=1875 footprint_bytes=5312
void helper_frees_its_block(int n, double *a) {
    work(n / 4, a);
    work(n / 4, a);
    work(n / 4, a);
}

// expect allocates_after_a_free: certainty=assumed
void allocates_after_a_free(int n) {
    double *p = malloc(n * 80);
    for (int i = 0; i < 10 * n; i++) p[i] = i * .5;
    free(p);
    p = malloc(n * 160);
    for (int i = 0; i < 10 * n; i++) p[i] = i * .5;
    free(p);
}

// expect alloca_in_a_loop: certainty=assumed
void alloca_in_a_loop(int n, double *a) {
    for (int i = 0; i < n; i++) {
        double *t = __builtin_alloca(n * 8);
        for (int j = 0; j < n; j++) t[j] = a[j] * 2;
        for (int j = 0; j < n; j++) a[j] += t[j];
    }
}

struct Passed { long n; double *p; long more[4]; };
static void halve(struct Passed s) {
    s.n /= 2;
    for (long i = 0; i < s.n; i++) s.p[i] += 1;
}

// The callee halves its own copy: 50 adds there, and 100 here.
// expect passed_by_value: certainty=derived flops=150
void passed_by_value(int n, double *a) {
    struct Passed s = {n, a};
    halve(s);
    for (long i = 0; i < s.n; i++) a[i] += 1;
}

// Each of the 100 doubles is reached from both ends: 13 lines.
// run: --function from_both_ends --set end-begin=100
// expect from_both_ends: certainty=derived footprint_bytes=832
void from_both_ends(double *begin, double *end) {
    for (long i = 0; i < end - begin; i++) begin[i] += end[-1 - i];
}

// Row 0 is one of the 100 rows of 13 lines, and their table has 25 lines.
// run: --function first_row_by_name --set n=100
// expect first_row_by_name: certainty=derived footprint_bytes=84800
struct Row { double *data; long length; };
void first_row_by_name(int n, struct Row *rows) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) rows[i].data[j] += rows->data[j];
}

// Each of these changes what was known in a way that is not followed.
// run: --set n=100
struct Buffer { int id, count; double v[2000]; };
// expect large_structure_copied: certainty=assumed
void large_structure_copied(int n, struct Buffer *b) {
    b[0].count = 20 * n, b[1].count = n;
    b[1] = b[0];
    for (int i = 0; i < b[1].count; i++) b[1].v[i] += 1;
}

// expect frees_the_last_only: certainty=assumed
void frees_the_last_only(int n) {
    for (int t = 0; t < 5; t++) {
        double *a = malloc(n * 160);
        for (int i = 0; i < 20 * n; i++) a[i] = i * 2.0;
        if (t == 4) free(a);
    }
}

// expect table_cleared: certainty=assumed
void table_cleared(int n, double **r, double *a) {
    for (int i = 0; i < n; i++) r[i] = a + i * n;
    memset(r, 0, n * sizeof *r);
    for (int i = 0; i < n; i++)
        if (r[i]) r[i][0] += 1;
}

// expect through_a_union: certainty=assumed
void through_a_union(int n, double *a) {
    union { float f; int i; } u[4];
    u[1].i = n;
    for (int k = 0; k < 4; k++) u[k].f = 0;
    for (int i = 0; i < u[1].i; i++) a[i] += 1;
}

// The last block gets the memory of one of the rows, and which one is the allocator's choice.
static double *new_row(int n) { return malloc(n * sizeof(double)); }
// expect block_after_rows: certainty=assumed
void block_after_rows(int n, const double *a) {
    double *rows[8];
    for (int i = 0; i < 8; i++) rows[i] = new_row(n);
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < n; j++) rows[i][j] = 2 * a[j];
    for (int i = 0; i < 8; i++) free(rows[i]);
    double *last = new_row(n);
    for (int j = 0; j < n; j++) last[j] = 2 * a[j];
}
