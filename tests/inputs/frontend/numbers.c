// Integers that wrap, and reals that count. The figures are those of an instrumented run.
// run: --set n=100
#include <math.h>
#include <stddef.h>
#include <stdint.h>

// expect counts_down_past_zero: certainty=derived flops=100 footprint_bytes=832
void counts_down_past_zero(int n, double *a) {
    for (unsigned i = n - 1; i < n; i--) a[i] += 1;
}

// expect hash_as_an_index: certainty=assumed
void hash_as_an_index(int n, double *a) {
    unsigned h = 0;
    for (int i = 0; i < n; i++) {
        h = h * 31 + 7;
        a[h % 1000] += 1;
    }
}

// expect byte_counter: certainty=derived flops=1000 footprint_bytes=2048
void byte_counter(int n, double *a) {
    uint8_t k = 0;
    for (int i = 0; i < 10 * n; i++) {
        a[k] += 1;
        k += 3;
    }
}

// expect product_wraps: certainty=assumed
void product_wraps(int n, double *a) {
    for (int i = 0; i < n; i++) {
        unsigned x = i * 100000000u;
        if (x < 2000000000u) a[i] += 1;
    }
}

// expect product_changes_sign: certainty=assumed
void product_changes_sign(int n, double *a) {
    for (int i = 0; i < n; i++) {
        int x = (int)(i * 100000000u);
        if (x < 0) a[i] += 1;
    }
}

// expect remainder_of_a_wrapped_value: certainty=assumed
void remainder_of_a_wrapped_value(int n, double *a) {
    for (int i = 0; i < n; i++) a[(i - 5u) % 7] += a[i * 8];
}

// expect low_bits_of_a_wrapped_value: certainty=derived flops=100 footprint_bytes=512
void low_bits_of_a_wrapped_value(int n, double *a) {
    for (int i = 0; i < n; i++) a[((i - 5u) % 8) * 8] += 1;
}

// expect short_changes_sign: certainty=derived flops=65 footprint_bytes=640
void short_changes_sign(int n, double *a) {
    for (int i = 0; i < n; i++) {
        short s = i * 1000;
        if (s > 0) a[i] += 1;
    }
}

// expect long_is_cut: certainty=assumed
void long_is_cut(int n, double *a) {
    for (int i = 0; i < n; i++) {
        long v = (long)i << 30;
        if ((int)v == 0) a[i] += 1;
    }
}

// expect range_test: certainty=derived flops=89 footprint_bytes=832
void range_test(int n, double *a) {
    for (int i = 0; i < n; i++)
        if (i - 50u > 10u) a[i] += 1;
}

// expect bound_wraps: certainty=assumed
void bound_wraps(int n, double *a) {
    size_t m = n - 200;
    for (int i = 0; i < n; i++)
        if ((size_t)i < m) a[i] += 1;
}

// expect wrapped_value_as_a_real: certainty=assumed
void wrapped_value_as_a_real(int n, double *a) {
    for (int i = 0; i < n; i++)
        if ((double)(i - 50u) > 1000) a[i] += 1;
}

// expect counts_in_quarters: certainty=derived flops=800 footprint_bytes=832
void counts_in_quarters(int n, double *a) {
    for (float x = 0; x < n; x += 0.25f) a[(int)x] += x;
}

// expect counts_down_in_reals: certainty=derived flops=100 footprint_bytes=832
void counts_down_in_reals(int n, double *a) {
    for (double x = n; x > 0; x -= 2) a[(int)x] += 1;
}

// expect index_through_a_real: certainty=derived flops=200 footprint_bytes=448
void index_through_a_real(int n, double *a) {
    for (int i = 0; i < n; i++) a[(int)(i * 0.5)] += 1;
}

// expect rounds_twice: certainty=assumed
void rounds_twice(int n, double *a) {
    for (int i = 0; i < n; i++)
        if (i / 3.0 * 3.0 == i) a[i] += 1;
}

// expect compares_a_quotient: certainty=derived flops=125 footprint_bytes=256
void compares_a_quotient(int n, double *a) {
    for (int i = 0; i < n; i++)
        if (i / (double)n < 0.25) a[i] += 1;
}

// expect doubles_a_real: certainty=derived flops=14 footprint_bytes=320
void doubles_a_real(int n, double *a) {
    for (double x = 1; x < n; x *= 2) a[(int)x] += 1;
}

// expect bound_by_ceil: certainty=derived flops=31 footprint_bytes=128
void bound_by_ceil(int n, double *a) {
    for (int i = 0; i < ceil(n / 7.0); i++) a[i] += 1;
}

// expect float_runs_out_of_bits: certainty=assumed
void float_runs_out_of_bits(int n, double *a) {
    for (int i = 0; i < n; i++) {
        float x = 16777200 + i;
        if (x == 16777216.f) a[i] += 1;
    }
}

// The inner `m` is not the parameter.
// run: --function shadows_a_size --function shadows_with_a_size --set n=59,m=12
// expect shadows_a_size: certainty=assumed
void shadows_a_size(int n, int m, double *a) {
    int e;
    frexp(n, &e);
    {
        int m = e;
        for (int i = 0; i < m; i++) a[i] += 1;
    }
}

// expect shadows_with_a_size: certainty=derived flops=71
void shadows_with_a_size(int m, int n, double *a) {
    for (int i = 0; i < m; i++) a[i] += 1;
    {
        int m = n;
        for (int i = 0; i < m; i++) a[i] += 1;
    }
}

// run: --set n=100
struct Pair { int low, high; };
static struct Pair pair_of(int low, int high) { return (struct Pair){low, high}; }

// Two fields travel in one 64-bit register: 98 * 8 adds.
// expect pair_by_value: certainty=derived flops=784
void pair_by_value(int n, double *a) {
    struct Pair p = pair_of(n - 2, 8);
    for (int i = 0; i < p.low * p.high; i++) a[i] += 1;
}

// expect pair_of_one_size: certainty=derived flops=300
void pair_of_one_size(int n, double *a) {
    struct Pair p = pair_of(n, 2 * n);
    for (int i = 0; i < p.low + p.high; i++) a[i] += 1;
}

// expect fixed_point_carries: certainty=assumed
void fixed_point_carries(int n, double *a, double *b) {
    uint64_t at = 2ull << 32;
    for (int i = 0; i < n; i++, at += 3ull << 31) b[i] = a[at >> 32] * 2;
}

// expect element_before_and_after: certainty=assumed
void element_before_and_after(int n, int *d, double *a) {
    for (int i = 0; i < n; i++) {
        int old = d[i];
        d[i] = i;
        if (d[i] < old) a[i] += 1;
    }
}

// No power of two is 100, so all 12 iterations run.
// expect doubles_past_its_goal: certainty=derived flops=12
void doubles_past_its_goal(int n, double *a) {
    for (int m = 1; m < 4096; m *= 2) {
        if (m == n) break;
        a[m] += 1;
    }
}

// In `float`, 10 * 0.7f is 7.
static int part_of(int whole, float share) { return (int)(whole * share); }
// expect folds_in_float: certainty=derived flops=700
void folds_in_float(int n, double *a) {
    for (int i = 0; i < n * part_of(10, 0.7f); i++) a[i] += 1;
}

// expect shifts_all_ones: certainty=assumed
void shifts_all_ones(int n, double *a) {
    for (uint64_t m = ~0ull; m; m >>= 8)
        for (int i = 0; i < n; i++) a[i] += 1;
}

// expect asks_for_nan: certainty=assumed
void asks_for_nan(int n, double *a, double *b) {
    for (int i = 0; i < n; i++)
        if (isunordered(a[i], 0.0)) b[i] += 1;
}

// expect tests_a_remainder: certainty=assumed
void tests_a_remainder(int n, double *a) {
    for (int i = 0; i < n; i++)
        if (fmod(i, 2.0) == 0) a[i] += 1;
}
