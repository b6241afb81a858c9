/* null_test.h: what the code would do if a pointer that it tests were null. The extractor reads only the other side. */
#pragma once

#include "analyzer/frontend/ir/ir.h"

typedef enum {
    NULL_SKIPS,   /* it only leaves code out, or picks another real: `if (bias) sum += bias[i]` */
    NULL_DIVERTS, /* it runs other code there */
    NULL_DECIDES, /* it may give an integer another value, which any later code may use */
} NullEffect;

/* `test` compares a pointer with null. */
NullEffect ir_null_effect(Arena *scratch, const IrBody *body, const IrInstruction *test);
