// run: --set n=64 -- --target=aarch64-linux-gnu -march=armv8.6-a+sve -msve-vector-bits=256 -ffreestanding
#include <arm_sve.h>

typedef svfloat32_t Floats __attribute__((arm_sve_vector_bits(256)));

// expect axpy: flops=128 footprint_bytes=512 certainty=derived
void axpy(long n, float a, const float *x, float *y) {
    for (long i = 0; i < n; i += svcntw()) {
        svbool_t on = svwhilelt_b32(i, n);
        svst1(on, y + i, svmla_x(on, svld1(on, y + i), svld1(on, x + i), a));
    }
}

// 64 multiply-adds, and 7 adds across the vector. The second vector of each pair is read through `vnum`.
// expect pairs: flops=135 footprint_bytes=512 certainty=derived
float pairs(long n, const float *x) {
    Floats sum = svdup_f32(0);
    for (long i = 0; i < 2 * n; i += 16) {
        Floats a = svld1(svptrue_b32(), x + i), b = svld1_vnum(svptrue_b32(), x + i, 1);
        sum += a * b;
    }
    return svaddv(svptrue_b32(), sum);
}

// expect tested_at_the_end: flops=64 footprint_bytes=512 certainty=derived
void tested_at_the_end(long n, double *x) {
    long i = 0;
    svbool_t on = svwhilelt_b64(i, n);
    do {
        svst1(on, x + i, svsqrt_x(on, svld1(on, x + i)));
        i += svcntd();
        on = svwhilelt_b64(i, n);
    } while (svptest_any(svptrue_b64(), on));
}

// expect interleaved: flops=64 footprint_bytes=768 certainty=derived
void interleaved(long n, const float *x, float *y) {
    for (long i = 0; i < n; i += 8) {
        svfloat32x2_t pair = svld2(svptrue_b32(), x + 2 * i);
        svst1(svptrue_b32(), y + i, svmul_x(svptrue_b32(), svget2(pair, 0), svget2(pair, 1)));
    }
}

// expect two_lanes: certainty=assumed
void two_lanes(long n, float *x) {
    svbool_t on = svptrue_pat_b32(SV_VL2);
    for (long i = 0; i < n; i += 2) svst1(on, x + i, svadd_x(on, svld1(on, x + i), 1));
}

// run: --set n=3 -- --target=aarch64-linux-gnu -march=armv8.6-a+sve -msve-vector-bits=256 -ffreestanding
// expect axpy: certainty=assumed
