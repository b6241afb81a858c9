// cuComplex.h, by the textbook's formulas.
#pragma once
#pragma clang system_header

#include <rafter_cuda.hpp>

#define RAFTER_COMPLEX(Complex, T, f)                                                                                  \
    typedef T##2 Complex;                                                                                              \
    RAFTER_BOTH Complex make_##Complex(T re, T im) { return {re, im}; }                                                \
    RAFTER_BOTH T cuCreal##f(Complex a) { return a.x; }                                                                \
    RAFTER_BOTH T cuCimag##f(Complex a) { return a.y; }                                                                \
    RAFTER_BOTH Complex cuConj##f(Complex a) { return {a.x, -a.y}; }                                                   \
    RAFTER_BOTH Complex cuCadd##f(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; }                             \
    RAFTER_BOTH Complex cuCsub##f(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; }                             \
    RAFTER_BOTH Complex cuCmul##f(Complex a, Complex b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }     \
    RAFTER_BOTH Complex cuCfma##f(Complex a, Complex b, Complex c) { return cuCadd##f(cuCmul##f(a, b), c); }           \
    RAFTER_BOTH Complex cuCdiv##f(Complex a, Complex b) {                                                              \
        T scale = 1 / (b.x * b.x + b.y * b.y);                                                                         \
        return {(a.x * b.x + a.y * b.y) * scale, (a.y * b.x - a.x * b.y) * scale};                                     \
    }                                                                                                                  \
    RAFTER_BOTH T cuCabs##f(Complex a) { return sqrt##f(a.x * a.x + a.y * a.y); }
RAFTER_COMPLEX(cuFloatComplex, float, f)
RAFTER_COMPLEX(cuDoubleComplex, double, )

typedef cuFloatComplex cuComplex;
RAFTER_BOTH cuComplex make_cuComplex(float re, float im) { return {re, im}; }
RAFTER_BOTH cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return {a.x, a.y}; }
RAFTER_BOTH cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) { return {(float)a.x, (float)a.y}; }
