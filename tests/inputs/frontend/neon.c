// run: --set n=64 -- --target=aarch64-linux-gnu -march=armv8.6-a -ffreestanding
#include <arm_neon.h>

// 64 multiply-adds, and 3 adds across the vector
// expect dot: flops=131 footprint_bytes=512 certainty=derived
float dot(int n, const float *x, const float *y) {
    float32x4_t sum = vdupq_n_f32(0);
    for (int i = 0; i < n; i += 4) sum = vfmaq_f32(sum, vld1q_f32(x + i), vld1q_f32(y + i));
    return vaddvq_f32(sum);
}

// expect interleaved: flops=32 footprint_bytes=512 certainty=derived
void interleaved(int n, const float *in, float *out) {
    for (int i = 0; i < n; i += 8) {
        float32x4x2_t pair = vld2q_f32(in + i);
        pair.val[0] = vmulq_f32(pair.val[0], pair.val[1]);
        vst2q_f32(out + i, pair);
    }
}

// expect byte_products: int_ops=128 work_by_precision.int8=128 certainty=derived
int32x4_t byte_products(int n, const int8_t *a, const int8_t *b) {
    int32x4_t sum = vdupq_n_s32(0);
    for (int i = 0; i < n; i += 16) sum = vdotq_s32(sum, vld1q_s8(a + i), vld1q_s8(b + i));
    return sum;
}

// A 2 x 8 matrix times an 8 x 2 is 32 multiply-adds.
// expect byte_matrices: work_by_precision.int8=4096 certainty=derived
int32x4_t byte_matrices(int n, const int8x16_t *a, const int8x16_t *b) {
    int32x4_t sum = vdupq_n_s32(0);
    for (int i = 0; i < n; i++) sum = vmmlaq_s32(sum, a[i], b[i]);
    return sum;
}

// 2 x 4 times 4 x 2 is 16 multiply-adds, a dot product 8, and the even lanes 4.
// expect brain_matrices: work_by_precision.bf16=3584 certainty=derived
float32x4_t brain_matrices(int n, const bfloat16x8_t *a, const bfloat16x8_t *b) {
    float32x4_t sum = vdupq_n_f32(0);
    for (int i = 0; i < n; i++) sum = vbfmlalbq_f32(vbfdotq_f32(vbfmmlaq_f32(sum, a[i], b[i]), a[i], b[i]), a[i], b[i]);
    return sum;
}
