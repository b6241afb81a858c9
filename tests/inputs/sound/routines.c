// Library routines and intrinsics, against their own definitions.
#include <immintrin.h>
#include <stdint.h>

void cblas_dgemm(int, int, int, int, int, int, double, const double *, int, const double *, int, double, double *, int);
void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *, const double *,
            const int *, const double *, const int *, const double *, double *, const int *);

// With beta = 0, C is not read.
// want: --function overwrite --set n=8192,k=16 --target h100-sxm -- -mavx512f -mavx512bw => memory_bytes < 590558003.2
void overwrite(int n, int k, double *a, double *b, double *c) { cblas_dgemm(101, 111, 111, n, n, k, 1, a, k, b, n, 0, c, n); }

// A function whose only work is a call must not vanish from the report.
// want: --set n=4000 --target xeon-8480 -- -mavx512f -mavx512bw => by_reference:flops == 128e9 within 0.02
void by_reference(int n, double *a, double *b, double *c) {
    double one = 1;
    dgemm_("N", "N", &n, &n, &n, &one, a, &n, b, &n, &one, c, &n);
}

// want: --function scatter --set n=1000 --target xeon-8480 -- -mavx512f -mavx512bw => levels.0.write_bytes == 64000
void scatter(int n, const double *a, const int *index, double *c) {
    for (int i = 0; i < n; i++)
        _mm512_i32scatter_pd(c, _mm256_loadu_si256((const void *)(index + 8 * i)), _mm512_loadu_pd(a + 8 * i), 8);
}

// want: --function byte_products --set n=32000 --target ryzen-7950x -- -mavx512f -mavx512bw => work_by_precision.int8 >= 48000
void byte_products(int n, const uint8_t *a, const int8_t *b, __m256i *out) {
    __m256i sum = _mm256_setzero_si256(), one = _mm256_set1_epi16(1);
    for (int i = 0; i < n; i += 32) {
        __m256i pairs = _mm256_maddubs_epi16(_mm256_loadu_si256((const void *)(a + i)), _mm256_loadu_si256((const void *)(b + i)));
        sum = _mm256_add_epi32(sum, _mm256_madd_epi16(pairs, one));
    }
    *out = sum;
}
