/* null_test.h: what the code would do if a pointer that it tests were null. The extractor reads only the other side. */
#pragma once

#include "analyzer/frontend/ir/ir.h"

typedef enum {
    NULL_SKIPS,   /* it only leaves out work on reals that are data: `if (bias) sum += bias[i]` */
    NULL_DIVERTS, /* it runs other code there, which changes nothing that later code is known to rest on */
    NULL_DECIDES, /* anything else: later code may get another address, bound or path */
} NullEffect;

/* The edge that `branch` takes if the pointer is null. Its selector is `test`, which compares the pointer with null. */
const IrEdge *ir_null_edge(const IrBlock *branch, const IrInstruction *test);

/* `is_outermost`: nothing runs after `body` returns. */
NullEffect ir_null_effect(Arena *scratch, const IrBody *body, const IrInstruction *test, bool is_outermost);
