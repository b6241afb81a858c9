/* remarks.h: what GCC's and Clang's vectorisers say of each loop. */
#pragma once

#include "models/options/build.h"

typedef struct {
    SourceLoc loc; /* whose file has no folder */
    bool is_vectorised, is_interchanged;
    VectorRefusal refusal; /* if it is not */
} VectorRemark;
typedef VEC(VectorRemark) VectorRemarks;

/* Those among `messages` that give a verdict or a reason, in order. */
VectorRemarks remarks_read(Arena *arena, const char *messages);
