#include "models/lower/nonlinear.h"

#include <string.h>

enum {
    FEW_QUOTIENTS = 4,   /* up to so many, pieces are simpler than strip-mining */
    MOST_QUOTIENTS = 32, /* where strip-mining cannot help */
    /* Chords over s slabs make the rows of a packed triangle overlap by 1/(4s) of its size. */
    CHORD_SLABS = 48,
};

static bool varies(const AffineScope *scope, const Piece *piece, int level) {
    return piece->value.coefficient[level] && piece->where->box[level].low != piece->where->box[level].high &&
           (!scope->levels[level].held || (scope->chord_width && scope->levels[level].extent > SCOPE_SHORT_LEVEL));
}

bool piece_constant(const AffineScope *scope, const Piece *piece, int64_t *value) {
    const Polytope *p = piece->where;
    Int128 sum = piece->value.constant;
    for (int k = 0; k < p->depth; k++) {
        if (varies(scope, piece, k))
            return false;
        sum += (Int128)piece->value.coefficient[k] *
               (p->box[k].low == p->box[k].high ? p->box[k].low : scope->levels[k].value);
        if (sum <= -UNBOUNDED || sum >= UNBOUNDED)
            return false;
    }
    *value = (int64_t)sum;
    return true;
}

/* The shortest of the levels with which `piece` varies; -1 if there is none. */
static int shortest_level(const AffineScope *scope, const Piece *piece) {
    int best = -1;
    for (int k = 0; k < piece->where->depth; k++)
        if (varies(scope, piece, k) && (best < 0 || scope->levels[k].extent < scope->levels[best].extent))
            best = k;
    return best;
}

static void ask_to_hold(AffineScope *scope, int level) {
    if (!scope->obstacle.kind)
        scope->obstacle = (Obstacle){level < 0 ? OBSTACLE_TOO_LARGE : OBSTACLE_NOT_AFFINE, level, 0};
}

bool piece_need_constant(AffineScope *scope, const Piece *piece, int64_t *value) {
    if (piece_constant(scope, piece, value))
        return true;
    ask_to_hold(scope, shortest_level(scope, piece));
    return false;
}

/* The part of `piece` in which its value is from `first` to `first + width - 1`. */
static const Polytope *slab_of(AffineScope *scope, const Piece *piece, Int128 first, int64_t width) {
    if (first <= -UNBOUNDED || first + width >= UNBOUNDED) {
        scope_block(scope, OBSTACLE_TOO_LARGE);
        return NULL;
    }
    Affine sides[2] = {{.constant = (int64_t)-first}, {.constant = (int64_t)first + width - 1}};
    scope_add(scope, &sides[0], 1, &piece->value);
    scope_add(scope, &sides[1], -1, &piece->value);
    return scope_where(scope, piece->where, sides, 2);
}

static Int128 wide_floor_div(Int128 a, int64_t divisor) { return a / divisor - (a % divisor < 0); }

/* Asks to strip-mine the level that moves `rest` most, of those that go through their period more than once. */
static bool ask_for_period(AffineScope *scope, const Piece *rest, int64_t divisor) {
    Int128 widest = 0;
    for (int k = 0; k < rest->where->depth; k++) {
        int64_t coefficient = int_abs(rest->value.coefficient[k]), period = divisor / int_gcd(divisor, coefficient);
        Int128 steps = (Int128)rest->where->box[k].high - rest->where->box[k].low;
        if (steps >= period && !scope->levels[k].ignores_periods && steps * coefficient > widest) {
            widest = steps * coefficient;
            scope->obstacle = (Obstacle){OBSTACLE_PERIOD, k, period};
        }
    }
    return widest > 0;
}

static bool is_sampled(const AffineScope *scope, const Piece *rest) {
    for (int k = 0; k < rest->where->depth; k++)
        if (rest->value.coefficient[k] && scope->levels[k].ignores_periods)
            return true;
    return false;
}

/* The quotient as a dimension q of its own, with 0 <= rest - divisor * q < divisor. */
static void add_quotient(AffineScope *scope, const Piece *rest, int64_t divisor, Piece quotient, Pieces *pieces) {
    Piece remainder = {quotient.where, rest->value};
    int level = rest->where->depth;
    remainder.value.coefficient[level] = -divisor;
    quotient.value.coefficient[level] = 1;
    quotient.where = slab_of(scope, &remainder, 0, divisor);
    scope->levels[level] = (LevelState){.extent = UNBOUNDED};
    if (quotient.where)
        VEC_PUSH(scope->arena, *pieces, quotient);
}

/* With dividend = divisor * whole + rest, the quotient is whole + floor(rest / divisor): one piece for each value of
 * the second term. */
void piece_floor_div(AffineScope *scope, const Piece *dividend, int64_t divisor, Pieces *pieces) {
    Piece rest = {dividend->where, {.constant = 0}};
    Affine whole = {0};
    scope_add(scope, &rest.value, divisor < 0 ? -1 : 1, &dividend->value);
    divisor = int_abs(divisor);
    for (int k = 0; k < rest.where->depth; k++) {
        int64_t *coefficient = &rest.value.coefficient[k];
        whole.coefficient[k] = *coefficient / divisor;
        *coefficient %= divisor;
        if (int_abs(*coefficient) > divisor - int_abs(*coefficient)) {
            whole.coefficient[k] += *coefficient > 0 ? 1 : -1;
            *coefficient -= *coefficient > 0 ? divisor : -divisor;
        }
    }
    Int128 first = wide_floor_div(polytope_least(rest.where, &rest.value), divisor);
    Int128 last = wide_floor_div(polytope_greatest(rest.where, &rest.value), divisor);
    if (scope->may_add_quotients && last - FEW_QUOTIENTS >= first && rest.where->depth < STREAM_MAX_DEPTH &&
        first > -UNBOUNDED && last < UNBOUNDED) {
        const Polytope *extended = polytope_extend(scope->arena, rest.where, (Interval){(int64_t)first, (int64_t)last});
        add_quotient(scope, &rest, divisor, (Piece){extended, whole}, pieces);
        return;
    }
    if (scope->obstacle.kind || (last - FEW_QUOTIENTS >= first && ask_for_period(scope, &rest, divisor)))
        return;
    if (last - MOST_QUOTIENTS >= first || (last > first && is_sampled(scope, &rest))) {
        int64_t value;
        if (!piece_need_constant(scope, &rest, &value))
            return;
        whole.constant = int_floor_div(value, divisor);
        VEC_PUSH(scope->arena, *pieces, (Piece){rest.where, whole});
        return;
    }
    for (Int128 quotient = first; quotient <= last; quotient++) {
        const Polytope *slab = first == last ? rest.where : slab_of(scope, &rest, quotient * divisor, divisor);
        whole.constant = (int64_t)quotient;
        if (slab)
            VEC_PUSH(scope->arena, *pieces, (Piece){slab, whole});
    }
}

/* Below zero, rounding towards zero is rounding down after adding divisor - 1. */
void piece_trunc_div(AffineScope *scope, const Piece *dividend, int64_t divisor, Pieces *pieces) {
    Affine value = {0};
    scope_add(scope, &value, divisor < 0 ? -1 : 1, &dividend->value);
    Affine raised = {.constant = int_abs(divisor) - 1}, negative = affine_complement(&value);
    Piece above = {scope_where(scope, dividend->where, &value, 1), value};
    if (above.where)
        piece_floor_div(scope, &above, int_abs(divisor), pieces);
    Piece below = {scope_where(scope, dividend->where, &negative, 1), raised};
    if (!below.where)
        return;
    scope_add(scope, &below.value, 1, &value);
    piece_floor_div(scope, &below, int_abs(divisor), pieces);
}

/* x & mask is a sum of remainders: a run of ones from bit a up to bit b gives x mod 2^b - x mod 2^a. So each bit at
 * which the mask changes adds or takes off 2^bit * floor(x / 2^bit). */
static void add_mask_runs(AffineScope *scope, const Affine *x, const Piece *sum, int64_t mask, int bit,
                          Pieces *pieces) {
    uint64_t changes = (uint64_t)mask ^ (uint64_t)mask << 1;
    while (bit >= 0 && !(changes >> bit & 1))
        bit--;
    if (bit < 0) {
        VEC_PUSH(scope->arena, *pieces, *sum);
        return;
    }
    if (!scope_spend(scope, POLYTOPE_STEPS))
        return;
    Pieces quotients = {0};
    int64_t unit = INT64_C(1) << bit;
    piece_floor_div(scope, &(Piece){sum->where, *x}, unit, &quotients);
    VEC_EACH (quotient, quotients) {
        Piece next = {quotient->where, sum->value};
        scope_add(scope, &next.value, mask & unit ? unit : -unit, &quotient->value);
        add_mask_runs(scope, x, &next, mask, bit - 1, pieces);
    }
}

void piece_bit_and(AffineScope *scope, const Piece *piece, int64_t mask, Pieces *pieces) {
    Int128 least = polytope_least(piece->where, &piece->value);
    if (least == polytope_greatest(piece->where, &piece->value) && least > -UNBOUNDED && least < UNBOUNDED)
        VEC_PUSH(scope->arena, *pieces, (Piece){piece->where, {.constant = (int64_t)least & mask}});
    else
        add_mask_runs(scope, &piece->value, &(Piece){.where = piece->where}, mask, 62, pieces);
}

static int64_t checked_power(AffineScope *scope, int64_t base, size_t exponent) {
    Affine power = {.constant = 1};
    while (exponent--) {
        Affine next = {0};
        scope_add(scope, &next, base, &power);
        power = next;
    }
    return power.constant;
}

/* The slabs lie on a fixed grid, so that all accesses to an array agree on where each row starts. An odd width keeps
 * the slope of x^2 + x even. A short range gets slabs of one point, which are exact. */
static void add_chords(AffineScope *scope, const Piece *base, int64_t factor, size_t exponent, Pieces *pieces) {
    Int128 least = polytope_least(base->where, &base->value), greatest = polytope_greatest(base->where, &base->value);
    if (least <= -UNBOUNDED || greatest >= UNBOUNDED) {
        scope_block(scope, OBSTACLE_TOO_LARGE);
        return;
    }
    Int128 span = greatest - least;
    if (span < scope->exact_rows)
        *scope->chord_width = int_max(*scope->chord_width, 1);
    else if (*scope->chord_width * (Int128)(2 * CHORD_SLABS) <= span)
        *scope->chord_width = (int64_t)(span / CHORD_SLABS + 1) | 1;
    int64_t width = *scope->chord_width;
    scope->has_chords |= width > 1;
    for (int64_t first = int_floor_div((int64_t)least, width) * width; first <= greatest; first += width) {
        int64_t start = checked_power(scope, first, exponent), end = checked_power(scope, first + width, exponent);
        Affine along = base->value, chord = {.constant = start};
        Piece piece = {.where = slab_of(scope, base, first, width)};
        along.constant -= first;
        scope_add(scope, &chord, (end - start) / width, &along);
        scope_add(scope, &piece.value, factor, &chord);
        if (piece.where)
            VEC_PUSH(scope->arena, *pieces, piece);
    }
}

/* Whether only levels with one value make up `piece`. */
static bool is_fixed(const Piece *piece) {
    return polytope_least(piece->where, &piece->value) == polytope_greatest(piece->where, &piece->value);
}

void piece_product(AffineScope *scope, const Polytope *where, const Affine *factors, size_t count, Pieces *pieces) {
    /* One factor may vary. Best is one that cannot be held; next, one that would be held only roughly. */
    size_t free = 0;
    long double longest = -1;
    for (size_t f = 0; f < count; f++) {
        Piece piece = {where, factors[f]};
        int level = shortest_level(scope, &piece);
        long double extent = level >= 0 ? 2 + scope->levels[level].extent : !is_fixed(&piece);
        free = extent >= longest ? f : free;
        longest = extent >= longest ? extent : longest;
    }
    Affine scale = {.constant = 1};
    size_t exponent = 1;
    for (size_t f = 0; f < count; f++) {
        Piece piece = {where, factors[f]};
        Affine scaled = {0};
        int64_t value = 1;
        if (f == free)
            continue;
        if (scope->chord_width && !is_fixed(&piece) && !memcmp(&factors[f], &factors[free], sizeof *factors))
            exponent++;
        else if (!piece_need_constant(scope, &piece, &value))
            return;
        scope_add(scope, &scaled, value, &scale);
        scale = scaled;
    }
    if (exponent > 1) {
        add_chords(scope, &(Piece){where, factors[free]}, scale.constant, exponent, pieces);
        return;
    }
    Piece result = {.where = where};
    scope_add(scope, &result.value, scale.constant, &factors[free]);
    VEC_PUSH(scope->arena, *pieces, result);
}
