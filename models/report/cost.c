#include "models/report/cost.h"

bool limit_equal(Limit a, Limit b) {
    return a.kind == LIMIT_LEVEL     ? limit_is_level(b, a.level)
           : a.kind == LIMIT_CEILING ? limit_is_ceiling(b, a.ceiling)
                                     : a.kind == b.kind;
}

size_t cost_deciding_level(const Cost *cost) {
    return cost->roof.limit.kind == LIMIT_LEVEL ? cost->roof.limit.level : cost->traffic.levels.count - 1;
}

const char *ceiling_name(CeilingKind kind) {
    static const char *const names[CEILING_COUNT] = {
        [CEILING_NO_FMA] = "no-fma",
        [CEILING_NO_SIMD] = "no-simd",
        [CEILING_CONVERT] = "convert",
        [CEILING_DIVIDE] = "divide",
        [CEILING_SPECIAL] = "special",
        [CEILING_LATENCY] = "latency",
        [CEILING_LOAD_STORE] = "load-store",
        [CEILING_SHORT_LOOP] = "short-loop",
        [CEILING_MISPREDICT] = "mispredict",
        [CEILING_MATRIX_SHAPE] = "matrix-shape",
        [CEILING_STRIDED] = "strided",
        [CEILING_LAUNCH] = "launch",
        [CEILING_IMBALANCE] = "imbalance",
        [CEILING_FALSE_SHARING] = "false-sharing",
        [CEILING_OCCUPANCY] = "occupancy",
        [CEILING_SHARED] = "shared-memory",
        [CEILING_BANK_CONFLICT] = "bank-conflict",
        [CEILING_UNCOALESCED] = "uncoalesced",
        [CEILING_ISSUE] = "issue",
        [CEILING_DIVERGENCE] = "divergence",
        [CEILING_ATOMICS] = "atomics",
        [CEILING_SPILLS] = "spills",
        [CEILING_TAIL] = "tail",
        [CEILING_TRANSFER] = "transfer",
    };
    return names[kind];
}

static const char *limit_name(const Cost *cost, Limit limit) {
    if (limit.kind == LIMIT_LEVEL)
        return cost->traffic.levels.items[limit.level].name;
    return limit.kind == LIMIT_CEILING ? ceiling_name(limit.ceiling) : limit.kind == LIMIT_COMPUTE ? "compute" : NULL;
}

const char *cost_limit_name(const Cost *cost) { return limit_name(cost, cost->roof.limit); }

const char *cost_held_by_name(const Cost *cost) { return limit_name(cost, cost->expected.held_by); }

const char *cost_unit_name(const Cost *cost) { return cost->roof.has_arithmetic ? unit_name(cost->roof.unit) : NULL; }

const char *cost_unsupported_name(const Cost *cost) {
    return cost->roof.has_unsupported ? precision_name(cost->roof.unsupported) : NULL;
}
