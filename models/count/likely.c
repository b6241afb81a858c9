/* The lines of the accesses that all but surely happen are counted exactly. Of an array's other lines, no more are
 * touched than by each remaining access on its own, nor than if all ran whenever any does. */
#include "models/count/likely.h"

#include <float.h>
#include <math.h>

/* An access that touches this share of its lines counts in full. */
static const double sure_share = 0.995;

/* The accesses to one array that are not sure. */
typedef struct {
    const Expr *any;              /* the condition that one happens; NULL if there are none */
    double bytes;                 /* that they touch, summed */
    double decisions, real_share; /* the most that one has: for each of its lines, and of its iterations */
} UnsureAccesses;

typedef struct {
    Arena *arena;
    ExprPool *pool;
    const Lowered *lowered;
    const BranchProbabilities *probabilities;
    double line_bytes;
    double *possible;     /* for each array: its bytes if every access happens */
    double *unsure_bytes; /* for each placement: what it touches on average; 0 if it is sure */
} LikelyCount;

/* An upper bound on the bytes of the lines that the access touches if it always happens. */
static double most_bytes(const LikelyCount *c, const Placement *p) {
    const Reference *reference = &p->reference;
    double line = c->line_bytes, span = (double)reference->bytes, places = 1;
    for (int k = 0; k < reference->domain->depth; k++) {
        double stride = (double)int_abs(reference->address.coefficient[k]);
        double steps = (double)interval_length(reference->domain->box[k]);
        span += stride * (steps - 1);
        places *= stride == 0 ? 1 : fmin(steps, ceil(steps * stride / line) + 1);
    }
    double lines = p->kind == PLACED_NOWHERE ? (double)p->points : fmin(places, (double)p->points);
    lines *= ceil((double)reference->bytes / line);
    return fmin(c->possible[reference->array],
                line * fmin(lines, p->kind == PLACED_NOWHERE ? INFINITY : ceil(span / line) + 1));
}

/* Fills `unsure_bytes`, and returns whether any access is not sure. */
static bool find_unsure(const LikelyCount *c) {
    bool found = false;
    const Expr *condition = NULL;
    double taken = 1;
    for (size_t k = 0; k < c->lowered->placements.count; k++) {
        const Placement *p = &c->lowered->placements.items[k];
        if (expr_is(p->condition, 1) && p->share == 1)
            continue;
        taken = p->condition == condition ? taken : probability_of(c->probabilities, p->condition, CASE_ESTIMATE);
        condition = p->condition;
        double most = most_bytes(c, p),
               bytes = placement_real_share(p) * placement_thinned(p, c->line_bytes, most, taken);
        c->unsure_bytes[k] = bytes < sure_share * most ? fmax(bytes, DBL_MIN) : 0;
        found |= c->unsure_bytes[k] > 0;
    }
    return found;
}

/* The footprint of the sure accesses, in those arrays that have others too. count_likely adds the scattered ones. */
static Footprint sure_footprint(const LikelyCount *c, Budget *budget) {
    Stream sure = {.array_count = c->lowered->stream.array_count};
    bool *is_mixed = ARENA_ARRAY(c->arena, bool, sure.array_count);
    for (size_t k = 0; k < c->lowered->placements.count; k++)
        is_mixed[c->lowered->placements.items[k].reference.array] |= c->unsure_bytes[k] > 0;
    for (size_t k = 0; k < c->lowered->placements.count; k++) {
        const Placement *p = &c->lowered->placements.items[k];
        if (c->unsure_bytes[k] == 0 && is_mixed[p->reference.array] && p->kind != PLACED_NOWHERE)
            VEC_PUSH(c->arena, sure.references, p->reference);
    }
    return sure.references.count ? footprint_of(c->arena, &sure, NULL, (int64_t)c->line_bytes, budget) : (Footprint){0};
}

static LikelyBytes count_likely(const LikelyCount *c, const Footprint *possible, const Footprint *sure, bool writes) {
    size_t arrays = c->lowered->stream.array_count, placements = c->lowered->placements.count;
    LikelyBytes likely = {ARENA_ARRAY(c->arena, double, arrays), ARENA_ARRAY(c->arena, double, placements)};
    UnsureAccesses *unsure = ARENA_ARRAY(c->arena, UnsureAccesses, arrays);
    VEC_EACH (part, sure->arrays)
        likely.bytes[part->array] = writes ? part->written_bytes : part->bytes;
    for (size_t k = 0; k < placements; k++) {
        const Placement *p = &c->lowered->placements.items[k];
        UnsureAccesses *of_array = &unsure[p->reference.array];
        if (writes && !p->reference.write)
            continue;
        if (c->unsure_bytes[k] == 0) {
            if (p->kind == PLACED_NOWHERE)
                likely.bytes[p->reference.array] =
                    fmax(likely.bytes[p->reference.array], fmin(p->span_bytes, most_bytes(c, p)));
            likely.first_bytes[k] = of_array->any ? most_bytes(c, p) : 0;
            continue;
        }
        of_array->any = of_array->any ? expr_or(c->pool, of_array->any, p->condition) : p->condition;
        likely.first_bytes[k] = c->unsure_bytes[k];
        of_array->bytes += c->unsure_bytes[k];
        of_array->real_share = fmax(of_array->real_share, placement_real_share(p));
        of_array->decisions =
            fmax(of_array->decisions, (double)p->points / p->per_decision * c->line_bytes / most_bytes(c, p));
    }
    VEC_EACH (part, possible->arrays) {
        const UnsureAccesses *of_array = &unsure[part->array];
        double all = writes ? part->written_bytes : part->bytes, *bytes = &likely.bytes[part->array];
        if (!of_array->any || *bytes >= all) {
            *bytes = all;
            continue;
        }
        double missed =
            pow(1 - probability_of(c->probabilities, of_array->any, CASE_ESTIMATE), fmax(of_array->decisions, 1));
        *bytes += fmin(of_array->bytes, (all - *bytes) * (1 - missed) * of_array->real_share);
    }
    return likely;
}

Likely likely_footprint(Arena *arena, ExprPool *pool, const Lowered *lowered, const BranchProbabilities *probabilities,
                        const Footprint *possible, int64_t line_bytes, Budget *budget) {
    LikelyCount c = {arena,
                     pool,
                     lowered,
                     probabilities,
                     (double)line_bytes,
                     .possible = ARENA_ARRAY(arena, double, lowered->stream.array_count),
                     .unsure_bytes = ARENA_ARRAY(arena, double, lowered->placements.count)};
    VEC_EACH (part, possible->arrays)
        c.possible[part->array] = part->bytes;
    if (!(possible->bytes > 0) || !find_unsure(&c))
        return (Likely){0};
    Footprint sure = sure_footprint(&c, budget);
    if (isnan(sure.bytes))
        return (Likely){0};
    return (Likely){count_likely(&c, possible, &sure, false), count_likely(&c, possible, &sure, true)};
}

static void lower_footprint(const Likely *likely, Footprint *footprint) {
    if (isnan(footprint->bytes))
        return;
    footprint->bytes = footprint->written_bytes = 0;
    VEC_EACH (part, footprint->arrays) {
        part->bytes = fmin(part->bytes, likely->touched.bytes[part->array]);
        footprint->bytes += part->bytes;
        part->written_bytes = fmin(part->bytes, fmin(part->written_bytes, likely->written.bytes[part->array]));
        footprint->written_bytes += part->written_bytes;
    }
}

void likely_apply(const Likely *likely, const Nest *nest, Footprint *function, NodeMeasure *nodes) {
    if (!likely->touched.bytes)
        return;
    lower_footprint(likely, function);
    for (size_t id = 0; id < nest->node_count; id++)
        lower_footprint(likely, &nodes[id].footprint);
}
