#include "models/base/precision.h"

static const struct {
    const char *name;
    int bits;
} formats[PRECISION_COUNT] = {
    [PRECISION_FP128] = {"fp128", 128}, [PRECISION_FP64] = {"fp64", 64},   [PRECISION_FP32] = {"fp32", 32},
    [PRECISION_TF32] = {"tf32", 32},    [PRECISION_FP16] = {"fp16", 16},   [PRECISION_BF16] = {"bf16", 16},
    [PRECISION_FP8] = {"fp8", 8},       [PRECISION_FP4] = {"fp4", 4},      [PRECISION_INT64] = {"int64", 64},
    [PRECISION_INT32] = {"int32", 32},  [PRECISION_INT16] = {"int16", 16}, [PRECISION_INT8] = {"int8", 8},
    [PRECISION_INT4] = {"int4", 4},
};

const char *precision_name(Precision precision) { return formats[precision].name; }

int precision_bits(Precision precision) { return formats[precision].bits; }
