// Which bytes a pointer leads to.
#include <math.h>
#include <stdlib.h>

// want: --function rows_kept --set n=200 --target toy.yaml => certainty == derived and agrees 40000 321600 321600 321600 321600 321600
void rows_kept(int n, double **m) {
    for (int i = 0; i < n; i++) {
        double *row = malloc(n * sizeof *row);
        for (int j = 0; j < n; j++) row[j] = j * .5;
        m[i] = row;
    }
}

struct Link { struct Link *next; double v[100]; };
// want: --function links_kept --set n=1000 --target toy.yaml => certainty != derived and footprint_bytes == 832064 within 0.1 or footprint_bytes == 832064 within 0.1 and agrees 100000 832064 832064 832064 832064 832064
void links_kept(int n, struct Link **head) {
    for (int r = 0; r < n; r++) {
        struct Link *link = malloc(sizeof *link);
        for (int i = 0; i < 100; i++) link->v[i] = i * .5;
        link->next = *head;
        *head = link;
    }
}

// want: --function rows_chained --set n=100 --target toy.yaml => certainty == derived and agrees 10000 80832 81600 80832 81344 80832
void rows_chained(int n, double **r, double *a) {
    r[0] = a;
    for (int i = 1; i < n; i++) r[i] = r[i - 1] + n;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) r[i][j] += a[i * n + j];
}

// want: --function rows_rotated --set n=1000 --target toy.yaml => certainty != derived or agrees 50000 64256 401280 401280 401280 401280
void rows_rotated(int n) {
    double *r[8];
    for (int k = 0; k < 8; k++) r[k] = calloc(n, 8);
    for (int t = 0; t < 50; t++) {
        for (int j = 0; j < n; j++) r[0][j] += 1;
        double *first = r[0];
        for (int k = 0; k < 7; k++) r[k] = r[k + 1];
        r[7] = first;
    }
}

static void mirror(double *a) {
    double t[2000];
    for (int i = 0; i < 2000; i++) t[i] = a[i] * 2;
    for (int i = 0; i < 2000; i++) a[i] += t[1999 - i];
}
// want: --function stack_reused --target toy.yaml => certainty == derived and agrees 24000 32000 368832 192000 32000 32000
void stack_reused(double *a) { mirror(a), mirror(a), mirror(a), mirror(a), mirror(a), mirror(a); }

static double table[6000], *shifted = table + 8;
// want: --function static_pointer --set n=3000 --target toy.yaml => certainty == derived and agrees 3000 24128 24128 24000 24128 24000
void static_pointer(int n) {
    for (int i = 0; i < n; i++) table[i] += shifted[i];
}

// want: --function written_by_library --set n=1000 --target toy.yaml => certainty != derived or agrees 10000 8064 80704 80064 8064 8064
void written_by_library(int n, double *a) {
    int e = 0;
    frexp(n, &e);
    for (int s = 0; s < e; s++)
        for (int i = 0; i < n; i++) a[i] += 1;
}

// A gather cannot leave its declared array: 8 experts of 14336 x 4096 floats.
// want: --function experts --set tokens=4096 --target h100-sxm => footprint_bytes < 2630667468.8
void experts(int tokens, const int *route, const float w[8][14336][4096], const float *x, float *y) {
    for (long t = 0; t < tokens; t++)
        for (int o = 0; o < 14336; o++) {
            float sum = 0;
            for (int d = 0; d < 4096; d++) sum += w[route[t]][o][d] * x[t * 4096 + d];
            y[t * 14336 + o] = sum;
        }
}

// An allocator may hand the freed work space to the next row, and the work space is then new each time.
// want: --function kept_after_freed --set n=100 --target toy.yaml => certainty == assumed
void kept_after_freed(int n, double **rows) {
    for (int i = 0; i < n; i++) {
        double *row = rows[i] = malloc(n * sizeof *row), *work = malloc(n * sizeof *work);
        for (int j = 0; j < n; j++) work[j] = j;
        for (int j = 0; j < n; j++) row[j] = work[n - 1 - j];
        free(work);
    }
}

// Whichever branch is taken reads all of `a`, though the first in the code seldom is.
// want: --function either_way --set n=2000 --target toy.yaml => footprint_bytes == 16064 and memory_bytes == 16064 within 0.01
double either_way(int n, const double *a, const double *mode) {
    double s = 0;
    // rafter: taken=0.125
    if (*mode > 0)
        for (int i = 0; i < n; i++) s += a[i];
    else
        for (int i = 0; i < n; i++) s *= a[i];
    return s;
}

// The first tenth of `a` is read, and the rest in a quarter of the calls: 64 + 1600 + 14400 / 4 bytes.
// want: --function seldom --set n=2000 --target toy.yaml => footprint_bytes == 5264 and memory_bytes == 5264 within 0.01
double seldom(int n, const double *a, const double *mode) {
    double s = 0;
    // rafter: taken=0.25
    if (*mode > 0)
        for (int i = 0; i < n; i++) s += a[i];
    for (int i = 0; i < n / 10; i++) s *= a[i];
    return s;
}

// The sweep evicts `*last` in each round, so it cannot be stored only once: 100 doubles.
// want: --function stored_between --set n=2000 --target toy.yaml => levels.0.write_bytes == 800 within 0.05
double stored_between(int n, const double *a, double *last) {
    double s = 0;
    for (int t = 0; t < 100; t++) {
        for (int i = 0; i < n; i++) s += a[i];
        *last = s;
    }
    return s;
}

// The swap makes the extractor go over the outer loop twice. `second` still gets the memory of `first`.
// want: --function freed_before_swaps --set n=100 --target toy.yaml => certainty != derived or footprint_bytes == 2496 within 0.02
void freed_before_swaps(int n, double *a, double *b) {
    struct { double *from, *to; } two = {a, b};
    double *first = malloc(n * sizeof *first);
    for (int j = 0; j < n; j++) first[j] = a[j];
    for (int j = 0; j < n; j++) a[j] += first[j];
    free(first);
    for (int i = 0; i < 4; i++) {
        double *second = malloc(n * sizeof *second);
        for (int j = 0; j < n; j++) second[j] = a[j];
        for (int r = 0; r < 3; r++) {
            double *from = two.to;
            two.to = two.from;
            two.from = from;
            for (int j = 0; j < n; j++) two.to[j] = two.from[j];
        }
        for (int j = 0; j < n; j++) a[j] += second[j];
        free(second);
    }
}

// Likewise on the stack.
// want: --function stack_before_swaps --set n=100 --target toy.yaml => certainty != derived or footprint_bytes == 2496 within 0.02
static void mirror_once(int n, double *a) {
    double first[256];
    for (int j = 0; j < n; j++) first[j] = a[j];
    for (int j = 0; j < n; j++) a[j] += first[n - 1 - j];
}
static void mirror_again(int n, double *a) {
    double second[256];
    for (int j = 0; j < n; j++) second[j] = a[j];
    for (int j = 0; j < n; j++) a[j] += second[n - 1 - j];
}
void stack_before_swaps(int n, double *a, double *b) {
    struct { double *from, *to; } two = {a, b};
    mirror_once(n, a);
    for (int i = 0; i < 4; i++) {
        mirror_again(n, a);
        for (int r = 0; r < 3; r++) {
            double *from = two.to;
            two.to = two.from;
            two.from = from;
            for (int j = 0; j < n; j++) two.to[j] = two.from[j];
        }
    }
}

// The first block has only constant subscripts.
// want: --function freed_unindexed --set n=100 --target toy.yaml => certainty != derived or footprint_bytes == 1664 within 0.02
void freed_unindexed(int n, double *a) {
    double *first = malloc(n * sizeof *first);
    first[0] = first[9] = first[18] = first[27] = a[0];
    a[1] = first[0] + first[9] + first[18] + first[27];
    free(first);
    double *second = malloc(n * sizeof *second);
    for (int j = 0; j < n; j++) second[j] = a[j];
    for (int j = 0; j < n; j++) a[j] += second[j];
    free(second);
}

// Work space that is used in turn.
#define MIRROR(t, k) \
    for (int j = 0; j < (k); j++) t[j] = a[j]; \
    for (int j = 0; j < (k); j++) a[j] += t[(k) - 1 - j];

// want: --function two_blocks --set n=2000 --target toy.yaml => certainty == derived and agrees 4000 32000 123840 64000 32000 32000
void two_blocks(int n, double *a) {
    { double t[4000]; MIRROR(t, n) }
    { double u[3000]; MIRROR(u, n) }
}

// want: --function slots_by_size --set n=2000 --target toy.yaml => certainty == derived and agrees 5500 40000 169152 88064 54400 54400
void slots_by_size(int n, double *a) {
    { double t[4000], u[3000]; MIRROR(t, n) MIRROR(u, n / 2) }
    { double v[3000], w[4000]; MIRROR(v, n / 4) MIRROR(w, n) }
}

// want: --function slot_in_branches --set n=2000 --target toy.yaml => certainty == derived and agrees 8000 32000 246336 128000 32000 32000
void slot_in_branches(int n, double *a) {
    for (int i = 0; i < 4; i++)
        if (i & 1) { double t[4000]; MIRROR(t, n) } else { double u[3500]; MIRROR(u, n) }
}

// want: --function nested_blocks --set n=2000 --target toy.yaml => certainty == derived and agrees 4000 48000 125184 64000 48000 48000
void nested_blocks(int n, double *a) {
    double u[4000];
    MIRROR(u, n)
    { double t[4000]; MIRROR(t, n) }
}

// want: --function equal_lengths --set n=2000 --target toy.yaml => certainty == derived and agrees 6000 40000 186368 96000 61632 61632
void equal_lengths(int n, double *a) {
    { double t[n], u[n / 2]; MIRROR(t, n) MIRROR(u, n / 2) }
    { double v[n], w[n / 2]; MIRROR(v, n) MIRROR(w, n / 2) }
}

// want: --function other_lengths --set n=2000 --target toy.yaml => certainty != derived or agrees 3000 32192 93184 48000 32192 32192
void other_lengths(int n, double *a) {
    { double t[n]; MIRROR(t, n) }
    { double u[n / 2]; MIRROR(u, n / 2) }
}

// want: --function used_late --set n=2000 --target toy.yaml => certainty != derived or agrees 4000 32000 123840 64000 32000 32000
void used_late(int n, double *a) {
    double u[4000];
    { double t[4000]; MIRROR(t, n) }
    MIRROR(u, n)
}

// `v` may get either slot.
// want: --function equal_slots --set n=2000 --target toy.yaml => certainty == assumed
void equal_slots(int n, double *a) {
    { double t[4000], u[4000]; MIRROR(t, n) MIRROR(u, n / 4) }
    { double v[4000]; MIRROR(v, n) }
}

static void mirror_large(int n, double *a) { double own[4000]; MIRROR(own, n) }

// want: --function call_after_block --set n=2000 --target toy.yaml => certainty != derived or agrees 4000 32000 123840 64000 32000 32000
void call_after_block(int n, double *a) {
    { double t[4000]; MIRROR(t, n) }
    mirror_large(n, a);
}

// want: --function call_in_block --set n=2000 --target toy.yaml => certainty == derived and agrees 4000 48000 125184 64000 48000 48000
void call_in_block(int n, double *a) {
    { double t[4000]; MIRROR(t, n) mirror_large(n, a); }
}

// want: --function block_again --set n=2000 --target toy.yaml => certainty == derived and agrees 12000 32000 368832 192000 32000 32000
void block_again(int n, double *a) {
    for (int i = 0; i < 3; i++) { double *t = malloc(n * sizeof *t); MIRROR(t, n) free(t); }
    for (int i = 0; i < 3; i++) { double *u = malloc(n * sizeof *u); MIRROR(u, n) free(u); }
}

static void mirror_allocated(int n, double *a) { double *own = malloc(n * sizeof *own); MIRROR(own, n) free(own); }

// want: --function block_taken_meanwhile --set n=2000 --target toy.yaml => certainty != derived or agrees 6000 48000 186432 96000 48000 48000
void block_taken_meanwhile(int n, double *a) {
    mirror_allocated(n, a);
    double *kept = malloc(n * sizeof *kept);
    MIRROR(kept, n)
    mirror_allocated(n, a);
    free(kept);
}

// want: --function allocas_outlive_blocks --set n=2000 --target toy.yaml => certainty != derived or agrees 8000 48000 172160 80000 78464 55616
void allocas_outlive_blocks(int n, double *a) {
    double *p, *q;
    { double *t = __builtin_alloca(16000); MIRROR(t, n) p = t; }
    { double *u = __builtin_alloca(16000); MIRROR(u, n) q = u; }
    for (int j = 0; j < n; j++) a[j] += p[j] + q[j];
}

// GCC gives the two arrays one slot, and Clang two.
// want: --function passed_by_goto --set n=2000 --target toy.yaml => certainty == assumed
void passed_by_goto(int n, double *a) {
    { if (n < 0) goto past; double t[4000]; MIRROR(t, n) past:; }
    { double u[3000]; MIRROR(u, n) }
}

// want: --function passed_by_switch --set n=2000,mode=0 --target toy.yaml => certainty == assumed
void passed_by_switch(int n, int mode, double *a) {
    switch (mode) { case 0:; double t[4000]; MIRROR(t, n) break; case 1: a[0] = 0; }
    { double u[3000]; MIRROR(u, n) }
}

// want: --function block_of_a_case --set n=2000,mode=0 --target toy.yaml => certainty == derived and agrees 4000 32000 123840 64000 32000 32000
void block_of_a_case(int n, int mode, double *a) {
    switch (mode) { case 0: { double t[4000]; MIRROR(t, n) break; } case 1: a[0] = 0; }
    { double u[3000]; MIRROR(u, n) }
}

// want: --function beside_a_square --set n=400 --target toy.yaml => certainty != derived or agrees 399 31808 31808 25472 31808 25472
void beside_a_square(int n, double *a) {
    for (int i = 1; i < n; i++) a[i * i] += a[i * i + 5];
}

// want: --function square_of_a_sum --set n=400 --target toy.yaml => certainty != derived or agrees 798 25536 25536 25536 25536 25536
void square_of_a_sum(int n, double *a) {
    for (int i = 1; i < n; i++)
        for (int j = 0; j < 2; j++) a[(i + j) * (i + j)] += 1;
}

// want: --function case_in_a_block --set n=2000,mode=1 --target toy.yaml => certainty == assumed
void case_in_a_block(int n, int mode, double *a) {
    switch (mode) { case 0: { double t[4000]; a[0] = 0; case 1: MIRROR(t, n) } }
    { double u[3000]; MIRROR(u, n) }
}

typedef struct { double v[400]; } Record;

// want: --function large_records --set n=40 --target toy.yaml => certainty == derived and agrees 16000 134400 819200 473600 134400 134400
void large_records(int n, Record *x) {
    Record a, r;
    for (int i = 0; i < n; i++) {
        a = x[i];
        for (int j = 0; j < 400; j++) a.v[j] *= a.v[j];
        r = a;
        x[i] = r;
    }
}

typedef struct { int n, stride; double weights[200]; } Settings;

// want: --function large_settings --set n=1000 --target toy.yaml => certainty == derived and agrees 1000 19264 26432 19264 19264 19264
void large_settings(int n, double *a) {
    Settings first = {.n = n, .stride = 2}, copy = first;
    for (int j = 0; j < copy.n; j++) a[j * copy.stride] += copy.weights[j % 200];
}

static void doubled_on_heap(int n, double *x) {
    double *t = malloc(n * sizeof *t);
    for (int j = 0; j < n; j++) t[j] = x[j];
    for (int j = 0; j < n; j++) x[j] += t[n - 1 - j];
    free(t);
}

// want: --function heap_in_and_out_of_a_team --set n=100 --target toy.yaml -- -fopenmp => certainty == assumed and says get the memory
void heap_in_and_out_of_a_team(int n, double *x) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) doubled_on_heap(n, x + i * n);
    doubled_on_heap(n, x);
}
