#include <immintrin.h>

// Measured on a Zen 5: 2.6 ms against 9.0. LLVM's model of a Zen 3 has 0.5 cycles against 3.
void estimate(int rounds, float *restrict a, float *restrict c) {
    for (int r = 0; r < rounds; r++)
        for (int i = 0; i < 1024; i += 8) _mm256_storeu_ps(c + i, _mm256_rcp_ps(_mm256_loadu_ps(a + i)));
}
void exact(int rounds, float *restrict a, float *restrict c) {
    for (int r = 0; r < rounds; r++)
        for (int i = 0; i < 1024; i += 8) _mm256_storeu_ps(c + i, _mm256_div_ps(_mm256_set1_ps(1), _mm256_loadu_ps(a + i)));
}
