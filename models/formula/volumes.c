#include "models/formula/volumes.h"

#include <math.h>

enum { LINE_BYTES = 64 };

typedef struct {
    const Expr *formula;
    long double value;
} Amount;

typedef struct {
    Amount stride, extent;
} VolumeAxis;

typedef struct {
    Arena *arena;
    Smoother *smoother;
    const Footprint *footprints;
    const Expr **formulas;
    /* For the function and then each loop around the walk: the widest shape so far, for each array that it touches. */
    const Footprint *measured[NEST_MAX_DEPTH + 1];
    Amount *widest[NEST_MAX_DEPTH + 1];
    Amount extents[NEST_MAX_DEPTH];
} VolumeGuesser;

static Amount amount_of(const Smoother *s, const Expr *f) { return (Amount){f, formula_value(&s->middle, f)}; }

/* The largest that `f` gets, with each iterator at one end of its loop. */
static Amount largest(const Smoother *s, const Expr *f) {
    for (int level = s->middle.depth; level-- > 0 && expr_has(f, EXPR_ITERATOR);) {
        const Expr *x = s->middle.iterators[level], *one = expr_constant(s->pool, 1);
        const Expr *first = expr_substitute(s->pool, f, x, s->lower[level]);
        const Expr *last = expr_substitute(s->pool, f, x, expr_sub(s->pool, s->upper[level], one));
        f = formula_mul(s->pool, formula_value(&s->middle, last) > formula_value(&s->middle, first) ? last : first,
                        one);
    }
    return amount_of(s, f);
}

/* A diagonal's stride is a row's and a little more. */
static const Expr *stride_ratio(ExprPool *pool, Amount stride, Amount unit) {
    long double ratio = stride.value / unit.value;
    bool is_nearly_whole = !expr_has(stride.formula, EXPR_SIZE) && !expr_has(unit.formula, EXPR_SIZE) && ratio < 1e9 &&
                           fabsl(ratio - roundl(ratio)) < 0.05L;
    return is_nearly_whole ? expr_constant(pool, llroundl(ratio)) : formula_div(pool, stride.formula, unit.formula);
}

/* The axes come by rising stride. One whose steps mostly overlap, or share lines, lengthens the axis before it; any
 * other multiplies. */
static Amount volume_of(const Smoother *s, int64_t bytes, const VolumeAxis *axes, int count) {
    ExprPool *pool = s->pool;
    const Expr *volume = expr_constant(pool, 1);
    VolumeAxis run = {{volume, 1}, {expr_constant(pool, bytes), bytes}};
    for (int k = 0; k < count; k++) {
        const Expr *ratio = stride_ratio(pool, axes[k].stride, run.stride);
        if (axes[k].stride.value <= fmaxl(0.25L * run.stride.value * run.extent.value, LINE_BYTES) &&
            ratio->kind != EXPR_UNKNOWN) {
            const Expr *added = formula_mul(pool, ratio, expr_offset(pool, axes[k].extent.formula, -1));
            run.extent = amount_of(s, expr_add(pool, run.extent.formula, added));
        } else {
            bool is_part_of_line = run.stride.value == 1 && run.extent.value < LINE_BYTES;
            volume = formula_mul(pool, volume, is_part_of_line ? expr_constant(pool, LINE_BYTES) : run.extent.formula);
            run = axes[k];
        }
    }
    return amount_of(s, formula_mul(pool, volume, run.extent.formula));
}

static void offer(VolumeGuesser *g, int scope, size_t array, Amount volume) {
    for (size_t a = 0; a < g->measured[scope]->arrays.count; a++) {
        Amount *widest = &g->widest[scope][a];
        if (g->measured[scope]->arrays.items[a].array == array && volume.value > widest->value)
            *widest = volume;
    }
}

/* Goes outwards, with each loop counted from its lower bound, so that a tile's start moves with the tile loop. */
static void guess_access(VolumeGuesser *g, const Access *access) {
    const Smoother *s = g->smoother;
    const Expr *offset = smooth(s, expr_has(access->offset, EXPR_DATA) ? access->orderly_offset : access->offset);
    VolumeAxis axes[NEST_MAX_DEPTH] = {0};
    int count = 0;
    Amount volume = volume_of(s, access->bytes, axes, 0);
    for (int level = s->middle.depth; level-- > 0 && offset->kind != EXPR_UNKNOWN;) {
        const Expr *x = s->middle.iterators[level], *next = expr_offset(s->pool, x, 1);
        if (expr_mentions(offset, x)) {
            const Expr *step = expr_sub(s->pool, expr_substitute(s->pool, offset, x, next), offset);
            VolumeAxis axis = {largest(s, formula_value(&s->middle, step) < 0 ? expr_scale(s->pool, step, -1) : step),
                               g->extents[level]};
            int at = count++;
            for (; at > 0 && axes[at - 1].stride.value > axis.stride.value; at--)
                axes[at] = axes[at - 1];
            axes[at] = axis;
            volume = volume_of(s, access->bytes, axes, count);
            offset = expr_substitute(s->pool, offset, x, s->lower[level]);
        }
        offer(g, level + 1, array_memory(access->array), volume);
    }
    offer(g, 0, array_memory(access->array), volume);
}

/* `f` times the simplest fraction that is near `factor`. */
static const Expr *times_about(ExprPool *pool, const Expr *f, double factor) {
    static const int denominators[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64};
    if (fabs(factor - 1) < 0.15)
        return f;
    for (size_t d = 0; factor < 1e6 && d < COUNT_OF(denominators); d++) {
        double scaled = factor * denominators[d];
        if (fabs(round(scaled) - scaled) < 0.06 * scaled)
            return expr_exact_div(pool, expr_scale(pool, f, llround(scaled)), denominators[d]);
    }
    return NULL;
}

static void guess_body(VolumeGuesser *g, const NodeList *body);

static void guess_scope(VolumeGuesser *g, size_t index, const NodeList *body) {
    ExprPool *pool = g->smoother->pool;
    int scope = g->smoother->middle.depth;
    const Footprint *measured = g->measured[scope] = &g->footprints[index];
    g->widest[scope] = ARENA_ARRAY(g->arena, Amount, measured->arrays.count);
    guess_body(g, body);
    const Expr *total = expr_constant(pool, 0);
    for (size_t a = 0; a < measured->arrays.count; a++) {
        Amount shape = g->widest[scope][a];
        double bytes = measured->arrays.items[a].bytes;
        if (shape.formula) { /* a stencil's halo gives back what its bounds take off */
            Amount leading = amount_of(g->smoother, formula_leading(pool, shape.formula, g->smoother->growth));
            shape = fabsl(leading.value - bytes) < fabsl(shape.value - bytes) ? leading : shape;
        }
        const Expr *fitted = shape.formula ? times_about(pool, shape.formula, bytes / (double)shape.value) : NULL;
        if (!fitted || !expr_has(fitted, EXPR_SIZE))
            fitted = bytes <= LINE_BYTES * ((double)shape.value + LINE_BYTES) && bytes < 0x1p60
                         ? expr_constant(pool, llround(bytes))
                         : expr_unknown(pool);
        total = expr_add(pool, total, fitted);
    }
    g->formulas[index] = total;
}

static void guess_body(VolumeGuesser *g, const NodeList *body) {
    Smoother *s = g->smoother;
    VEC_EACH (item, *body) {
        const Node *node = *item;
        if (node->kind == NODE_ACCESS) {
            guess_access(g, &node->access);
        } else if (node->kind == NODE_GUARD && range_of(&s->whole, node->guard.condition).high > 0) {
            guess_body(g, &node->guard.body);
        } else if (node->kind == NODE_LOOP && g->footprints[node->id].bytes > 0 && smoother_enter(s, &node->loop)) {
            int level = s->middle.depth - 1;
            /* Each step of a doubling loop goes over much the same data, and the first has the simplest bounds. */
            if (expr_has(node->loop.upper, EXPR_LOG))
                s->upper[level] = expr_offset(s->pool, s->lower[level], 1);
            g->extents[level] = largest(s, expr_sub(s->pool, s->upper[level], s->lower[level]));
            guess_scope(g, node->id, &node->loop.body);
            smoother_leave(s);
        }
    }
}

const Expr **volumes_guess(Arena *arena, Smoother *smoother, const Footprint *footprints) {
    const Nest *nest = smoother->nest;
    VolumeGuesser g = {arena, smoother, footprints, .formulas = ARENA_ARRAY(arena, const Expr *, nest->node_count + 1)};
    guess_scope(&g, nest->node_count, &nest->body);
    return g.formulas;
}
