// run: --set n=64 -- --target=x86_64-linux-gnu -ffreestanding -march=sapphirerapids
#include <immintrin.h>

// expect wide_fma: flops=128 footprint_bytes=512 certainty=derived
void wide_fma(int n, const float *x, float *y) {
    for (int i = 0; i < n; i += 16)
        _mm512_storeu_ps(y + i, _mm512_fmadd_ps(_mm512_loadu_ps(x + i), _mm512_set1_ps(2), _mm512_loadu_ps(y + i)));
}

// expect roots_and_maxima: flops=128 ops.special=64 ops.add=64 certainty=derived
void roots_and_maxima(int n, double *x) {
    for (int i = 0; i < n; i += 4) {
        __m256d v = _mm256_max_pd(_mm256_load_pd(x + i), _mm256_setzero_pd());
        _mm256_store_pd(x + i, _mm256_hadd_pd(_mm256_sqrt_pd(v), v));
    }
}

// A streaming store fills no line.
// expect streams: levels.-1.read_bytes=256 levels.-1.write_bytes=256 certainty=derived
void streams(int n, const float *x, float *y) {
    for (int i = 0; i < n; i += 8) _mm256_stream_ps(y + i, _mm256_load_ps(x + i));
}

// expect byte_products: int_ops=128 work_by_precision.int8=128 certainty=derived
__m256i byte_products(int n, const __m256i *a, const __m256i *b) {
    __m256i sum = _mm256_setzero_si256();
    for (int i = 0; i < n / 32; i++) sum = _mm256_dpbusd_epi32(sum, a[i], b[i]);
    return sum;
}

// expect gathers: flops=64 certainty=assumed
__m256 gathers(int n, const float *table, const __m256i *index) {
    __m256 sum = _mm256_setzero_ps();
    for (int i = 0; i < n / 8; i++) sum = _mm256_add_ps(sum, _mm256_i32gather_ps(table, index[i], 4));
    return sum;
}

// expect brain_floats: flops=64 footprint_bytes=128 certainty=derived
float brain_floats(int n, const __bf16 *x) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += (float)x[i];
    return sum;
}

// For each 32 bytes: 32 multiplies and 16 adds of bytes, then 16 multiplies and 8 adds of halves.
// expect pair_products: work_by_precision.int8=96 work_by_precision.int16=48 certainty=derived
void pair_products(int n, const __m256i *a, const __m256i *b, __m256i *c) {
    for (int i = 0; i < n / 32; i++) c[i] = _mm256_madd_epi16(_mm256_maddubs_epi16(a[i], b[i]), c[i]);
}

// 16 complex numbers in a vector, at 6 FLOPs for a product and 8 for a multiply-add
// expect complex_halves: work_by_precision.fp16=14336 flops=14336 certainty=derived
void complex_halves(int n, __m512h *a, const __m512h *b) {
    for (int i = 0; i < n; i++) a[i] = _mm512_fmadd_pch(_mm512_fmul_pch(a[i], b[i]), b[i], b[i]);
}

// expect three_products: flops=320 certainty=derived
void three_products(int n, __m128 *a) {
    for (int i = 0; i < n; i++) a[i] = _mm_dp_ps(a[i], a[i], 0x71);
}

// Two indices move two floats.
// expect narrow_scatter: levels.0.write_bytes=512
void narrow_scatter(int n, float *table, const __m128i *index, __m128 value) {
    for (int i = 0; i < n; i++) _mm_i64scatter_ps(table, index[i], value, 4);
}

// expect three_lanes: flops=192 levels.0.read_bytes=1536 levels.0.write_bytes=1536 footprint_bytes=1536
// expect three_lanes: certainty=derived
void three_lanes(int n, double *x) {
    for (int i = 0; i < n; i++) {
        __m512d v = _mm512_maskz_loadu_pd(7, x + 3 * i);
        _mm512_mask_storeu_pd(x + 3 * i, 7, _mm512_maskz_mul_pd(7, v, v));
    }
}

// expect lower_half: levels.0.write_bytes=1024 certainty=derived
void lower_half(int n, double *x, __m256d value) {
    __m256i mask = _mm256_set_epi64x(0, 0, -1, -1);
    for (int i = 0; i < n; i++) _mm256_maskstore_pd(x + 2 * i, mask, value);
}

// expect masked_tail: flops=64 certainty=derived
// expect short_tail: certainty=assumed
void masked_tail(int n, float *x) {
    for (int i = 0; i < n; i += 16) {
        __mmask16 on = n - i >= 16 ? 0xffff : (1 << (n - i)) - 1;
        __m512 v = _mm512_maskz_loadu_ps(on, x + i);
        _mm512_mask_storeu_ps(x + i, on, _mm512_add_ps(v, v));
    }
}
void short_tail(float *x) { masked_tail(19, x); }

// expect mask_from_data: certainty=assumed
void mask_from_data(int n, float *x, const __mmask16 *on, __m512 value) {
    for (int i = 0; i < n; i++) _mm512_mask_storeu_ps(x + 16 * i, on[i], value);
}

// expect masked_and_rounded: certainty=assumed
void masked_and_rounded(int n, __m512d *x) {
    for (int i = 0; i < n; i++) x[i] = _mm512_maskz_add_round_pd(3, x[i], x[i], _MM_FROUND_NO_EXC);
}

// 16 differences, and 7 adds in each half
// expect distances: int_ops=1920 certainty=derived
void distances(int n, __m128i *a, const __m128i *b) {
    for (int i = 0; i < n; i++) a[i] = _mm_sad_epu8(a[i], b[i]);
}
