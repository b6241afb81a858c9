/* precision.h: the number formats that data is stored in and arithmetic is done in. */
#pragma once

#include <stdbool.h>

typedef enum {
    PRECISION_FP128, /* also x87 extended precision */
    PRECISION_FP64,
    PRECISION_FP32,
    PRECISION_TF32,
    PRECISION_FP16,
    PRECISION_BF16,
    PRECISION_FP8,
    PRECISION_FP4,
    PRECISION_INT64, /* also pointers */
    PRECISION_INT32,
    PRECISION_INT16,
    PRECISION_INT8,
    PRECISION_INT4,
    PRECISION_COUNT,
} Precision;

const char *precision_name(Precision precision); /* "fp64", "int8" */
int precision_bits(Precision precision);         /* in memory */
static inline bool precision_is_integer(Precision precision) { return precision >= PRECISION_INT64; }
