/* What the generated programs include. With COUNT defined they tell counter.c of their work and their accesses. */
#include <assert.h>
#include <math.h>
#include <omp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef COUNT
#include "counter.h"
#define READ(p, i) (*(__typeof__(&*(p)))counter_touch((p) + (i), 0))
#define WRITE(p, i) (*(__typeof__(&*(p)))counter_touch((p) + (i), 1))
#define STORES(variable) counter_touch(&(variable), 1)
#define FLOPS(k) counter_work(k, 0)
#define INT_OPS(k) counter_work(0, k)
/* Whether the `m` in scope comes from floating point, so that arithmetic on it is work. */
#define M_IS_DATA(truth) enum { m_is_data = truth }
M_IS_DATA(0);
#define ALIGNED _Alignas(64)
#define malloc counter_malloc
#define calloc(count, size) counter_malloc((count) * (size))
#define free counter_free
#define memcpy counter_copy
#define memset counter_fill
#else
#define READ(p, i) (p)[i]
#define WRITE(p, i) (p)[i]
#define FLOPS(k) (void)0
#define ALIGNED
#endif

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define FLOOR(a, b) (FLOPS(1), floor((double)(a) / (double)(b)))
#define CEIL(a, b) (FLOPS(1), ceil((double)(a) / (double)(b)))

/* No counter reaches ROWS, and no subscript ROOM. */
enum { ROWS = 72, ROOM = 8192 };

typedef struct {
    double *data;
    int rows, cols;
} Grid;

typedef struct {
    double *from, *to;
} Buffers;

static ALIGNED double table[ROOM + 8];
static double *shifted = table + 8, *current;

static inline double *cell(const Grid *grid, int row, int column) { return grid->data + row * grid->cols + column; }

static inline int least(int x, int y) {
    if (x < y) return x;
    return y;
}

static inline void exchange(double **x, double **y) {
    double *old = *x;
    *x = *y;
    *y = old;
}

static inline void halve(int count, int *half) { *half = count / 2; }

static inline double *new_vector(int count) { return malloc(count * sizeof(double)); }

static inline void point_rows(double **rows, double *block, int count, int length) {
    for (int k = 0; k < count; k++) WRITE(rows, k) = block + k * length;
}

static inline void add_scaled(int count, double factor, const double *x, double *y) {
    for (int k = 0; k < count; k++) FLOPS(2), WRITE(y, k) += factor * READ(x, k);
}

static inline double dot(int count, const double *x, const double *y, int stride) {
    double sum = 0;
    for (int k = 0; k < count; k++) FLOPS(2), sum += READ(x, k) * READ(y, k * stride);
    return sum;
}

static inline void mirror_on_stack(int count, double *x) {
    ALIGNED double copy[ROWS];
    for (int k = 0; k < count; k++) WRITE(copy, k) = READ(x, k);
    for (int k = 0; k < count; k++) FLOPS(1), WRITE(x, k) += READ(copy, count - 1 - k);
}

static inline void mirror_on_heap(int count, double *x) {
    double *copy = new_vector(count);
    for (int k = 0; k < count; k++) WRITE(copy, k) = READ(x, k);
    for (int k = 0; k < count; k++) FLOPS(1), WRITE(x, k) += READ(copy, count - 1 - k);
    free(copy);
}

static inline void share_doubling(int count, double *x) {
#pragma omp for
    for (int k = 0; k < count; k++) FLOPS(1), WRITE(x, k) *= 2;
}
