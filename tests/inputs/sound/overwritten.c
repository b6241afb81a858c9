// Integers and pointers that are overwritten in a way that is easy to miss. The figures follow from the code.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SCALE(count) for (int i = 0; i < (count); i++) x[i] *= 2
#define REPEAT(count) for (int k = 0; k < (count); k++)
typedef struct { int dim[2], a, b; } ArrayFirst;

// want: --function stored_twice --set n=3000,m=2 --target toy.yaml => certainty != derived or flops == 3000
void stored_twice(int n, int m, float *x) {
    int a = 5, b = 6, *p = &a;
    REPEAT(m) b = 1, *p = n, p = &b;
    SCALE(b);
}

// want: --function stored_in_inner_loop --set n=3000,m=2 --target toy.yaml => certainty != derived or flops == 3001
void stored_in_inner_loop(int n, int m, float *x) {
    int a = 5, b = 6, sum = 0, *p = &a;
    REPEAT(m) {
        for (int j = 0; j < 1; j++) b = 1, *p = n, sum += b;
        p = &b;
    }
    SCALE(sum);
}

// want: --function pointer_stored --set n=3000,m=2 --target toy.yaml => certainty != derived or footprint_bytes > 23000
void pointer_stored(int n, int m, float *x) {
    float *a = x, *b = x, **p = &a;
    REPEAT(m) *p = x + n, p = &b;
    REPEAT(n) b[k] += x[k];
}

// want: --function chosen_member --set n=3000,m=2 --target toy.yaml => certainty != derived or flops == 3000
void chosen_member(int n, int m, float *x) {
    ArrayFirst s;
    s.a = 5, s.b = 6;
    *(m > 1 ? &s.a : &s.b) = n;
    SCALE(s.a);
}

// want: --function array_filled --set n=3000,m=2 --target toy.yaml => certainty == derived and flops == 5
// want: --function array_filled --set n=3000,m=3 --target toy.yaml => certainty != derived
void array_filled(int n, int m, float *x) {
    ArrayFirst s;
    s.a = 5;
    int *p = s.dim;
    REPEAT(m) *p++ = n;
    SCALE(s.a);
}

// want: --function cleared_by_bytes --target toy.yaml => certainty != derived or flops == 100
void cleared_by_bytes(float *x) {
    struct { char name[8]; int count; } s = {"name", 900};
    for (unsigned k = 0; k < sizeof s; k++) ((char *)&s)[k] = 0;
    SCALE(s.count + 100);
}

// want: --function scanned_twice --target toy.yaml => certainty != derived or flops == 2910
void scanned_twice(float *x) {
    int c;
    sscanf("100", "%d", &c);
    int first = c;
    sscanf("3000", "%d", &c);
    SCALE(c - first + 10);
}

int count = 100;
// want: --function scanned_after_use --target toy.yaml => certainty != derived or flops == 3100
void scanned_after_use(float *x) {
    SCALE(count);
    sscanf("3000", "%d", &count);
    SCALE(count);
}

// want: --function parsed_after_use --set count=3000 --target toy.yaml => certainty != derived
void parsed_after_use(const char *text, float *x) {
    int first = count;
    count = atoi(text);
    SCALE(count - first + 10);
}

// want: --function scanned_once --set c=3000 --target toy.yaml => certainty == derived and flops == 3000
void scanned_once(float *x) {
    int c;
    sscanf("3000", "%d", &c);
    SCALE(c);
}

// want: --function scanned_in_a_loop --set c=30 --target toy.yaml => flops == 120
void scanned_in_a_loop(float *x) {
    int c;
    REPEAT(4) {
        scanf("%d", &c);
        SCALE(c);
    }
}

// want: --function printed_length --set n=3000 --target toy.yaml => certainty != derived or flops == 40
void printed_length(int n, float *x) {
    int c = 5;
    char text[64];
    snprintf(text, sizeof text, "%40d%n", n, &c);
    SCALE(c);
}

// want: --function read_through_moving --set n=3000,m=2 --target toy.yaml => certainty != derived or flops == 3000
void read_through_moving(int n, int m, float *x) {
    int a = 5, b = n, *p = &a, last = 0;
    REPEAT(m) last = *p, p = &b;
    SCALE(last);
}

// want: --function byte_counts_wraps --set n=3000 --target toy.yaml => certainty != derived or flops == 1105
// want: --function byte_counts_wraps --set n=200 --target toy.yaml => certainty == derived and flops == 5
void byte_counts_wraps(int n, float *x) {
    unsigned char low = 0;
    int high = 0;
    REPEAT(n) high += ++low == 0;
    SCALE(100 * high + 5);
}

// want: --function rounded_on_the_way --set n=3000 --target toy.yaml => certainty != derived or flops == 402
// want: --function rounded_on_the_way --set n=300 --target toy.yaml => certainty == derived and flops == 502
void rounded_on_the_way(int n, float *x) {
    float start = n * 10000, end = start + 5;
    int count = (int)(end - start) * 100;
    SCALE(count);
}

// want: --function bits_of_a_real --set n=3000 --target toy.yaml => certainty != derived or flops == 3000
void bits_of_a_real(int n, float *x) {
    float signs[4] = {0};
    int bits;
    REPEAT(4) signs[k] = -1;
    memcpy(&bits, signs, sizeof bits);
    if (bits < 0) SCALE(n);
}

// want: --function unordered_with_itself --set n=3000 --target toy.yaml => certainty != derived or flops == 3000
void unordered_with_itself(int n, float *x) {
    REPEAT(n) x[k] = NAN;
    REPEAT(n) {
        float value = x[k];
        if (isunordered(value, value)) x[k] = x[k + n] * 2;
    }
}

static int is_bad(double value) { return isunordered(value, 0.0); }
// want: --function literal_nan --set n=3000 --target toy.yaml => certainty != derived or flops == 3000
void literal_nan(int n, float *x) { if (is_bad(NAN)) SCALE(n); }

// want: --function checked_overflow --set n=100 --target toy.yaml => certainty != derived or flops == 500
void checked_overflow(int n, float *x) {
    unsigned left;
    REPEAT(n) if (!__builtin_usub_overflow(k, 50, &left)) SCALE(10);
}

// want: --function byte_from_real --set n=3000 --target toy.yaml => certainty != derived or flops == 45
void byte_from_real(int n, float *x) {
    unsigned char byte = n / 15.0;
    SCALE((signed char)byte + 100);
}

// want: --function top_bit_set --set n=3000 --target toy.yaml => certainty != derived or flops == 320
void top_bit_set(int n, float *x) { SCALE(320 - 10 * __builtin_clz(~(unsigned)n)); }

// want: --function not_found --set n=3000 --target toy.yaml => certainty != derived or flops == 3000
void not_found(int n, float *x) { if (!strrchr("name", '.')) SCALE(n); }

typedef struct { float weights[16]; } Row;
static const Row rows[1000] = {{{1}}};
// want: --function row_of_a_table --target toy.yaml => certainty == derived and footprint_bytes > 64000
void row_of_a_table(float *x) {
    REPEAT(1000) {
        Row row = rows[k];
        for (int j = 0; j < 16; j++) x[j] += row.weights[j];
    }
}

// want: --function inner_struct_filled --target toy.yaml => certainty != derived
void inner_struct_filled(float *x) {
    struct { int id; struct timespec now; } s = {0};
    clock_gettime(CLOCK_REALTIME, &s.now);
    SCALE(s.now.tv_nsec + 5);
}

typedef struct { int a, b; } Pair;
static struct Holder { Pair pair; int count; } holder = {{0, 0}, 3000};
static Pair pair_of(int n) { return (Pair){n, n}; }
static int count_of(const struct Holder *of) { return of->count; }
// want: --function copied_after_two_stores --set n=3000 --target toy.yaml => certainty != derived or flops == 3005
void copied_after_two_stores(int n, float *x) {
    holder.pair = pair_of(n), holder.pair.b = 1;
    struct Holder copy = holder;
    SCALE(count_of(&copy) + 5);
}

// want: --function integers_stored_as_reals --set n=3000 --target toy.yaml => certainty != derived or flops == 3005
void integers_stored_as_reals(int n, float *x) {
    typedef int Integers __attribute__((vector_size(16)));
    typedef float Reals __attribute__((vector_size(16), may_alias, aligned(4)));
    int counts[8] = {0};
    REPEAT(2) *(Reals *)(counts + 4 * k) = (Reals)(Integers){n, n, n, n};
    SCALE(counts[1] + 5);
}

typedef struct { float *channels[4]; } Sound;
// want: --function member_rows --set n=3000 --target toy.yaml => certainty == derived and footprint_bytes < 48500
void member_rows(int n, Sound *sound) {
    for (int c = 0; c < 3; c++) REPEAT(n) sound->channels[c + 1][k] += sound->channels[c][k];
}

static const float weights[3000] = {1};
static const float *chosen = weights;
// want: --function points_at_constants --set n=3000 --target toy.yaml => certainty != derived or footprint_bytes < 12500
void points_at_constants(int n, float *x) { REPEAT(n) x[0] += chosen[k] * weights[k]; }

// want: --function found_at_start --set n=3000 --target toy.yaml => certainty != derived or flops == 3005
void found_at_start(int n, float *x) {
    const char *name = "fwd_fft";
    if (strstr(name, "fwd") == name) SCALE(n);
    SCALE(5);
}
