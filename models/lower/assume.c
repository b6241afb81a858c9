#include "models/lower/assume.h"

#include "models/base/budget.h"
#include "models/base/integer.h"
#include "models/base/map.h"
#include "models/lower/assumptions.h"
#include "models/nest/names.h"
#include "models/sizes/fit.h"
#include "models/sizes/followers.h"
#include "models/sizes/lengths.h"
#include "models/sizes/pitch.h"
#include "models/sizes/refills.h"
#include "models/sizes/splits.h"

#include <math.h>
#include <string.h>

enum {
    OUTGROWTH = 4,            /* the data is so many times the largest cache, */
    NO_CACHE_DATA = 64 << 10, /* or this many if there is no cache at all */
    FIRST_EXTENT = 8,
    LAST_RANK = 63,        /* of the round numbers: the last that fits an int */
    PLAIN_TRIPS = 1000000, /* of a loop that touches next to no memory */
    LINE_BYTES = 64,
};

/* Of one pass of a program's nest: a minute or two. Work that grows faster than its data gets no more. */
static const double most_iterations = 1e11;

static const int64_t typical[ROLE_COUNT] = {
    [ROLE_EXTENT] = FIRST_EXTENT,
    [ROLE_POWER_OF_2] = FIRST_EXTENT,
    [ROLE_EXPONENT] = 3,
    [ROLE_TILE] = 20,
    [ROLE_OUTER_TILE] = 100,
    [ROLE_PARTS] = 4,
    [ROLE_RADIUS] = 2,
    [ROLE_WINDOW] = 3,
    [ROLE_TAPS] = 30,
    [ROLE_FEW] = 4,
    [ROLE_CHANNELS] = 48,
    [ROLE_REPEATS] = 10,
    [ROLE_STEP] = 1,
    [ROLE_PITCH] = 1,
    [ROLE_START] = 0,
    [ROLE_FLAG] = 1,
    [ROLE_INNER_TRIPS] = 20,
    [ROLE_TRIP_CAP] = INT64_C(1) << 50,
};

/* A size that is only tested, and that goes with an extent. */
typedef struct {
    size_t size, extent;
} SizeTie;

typedef struct {
    const Nest *nest;
    Bindings *bindings;
    const SizeRole *roles;
    const PitchIndex *pitches;
    bool *growing;
    bool keeps_tested_pitches; /* at 1: see choose_tested_pitches */
    double wanted_bytes;
    Budget budget;           /* once it is spent, the sizes stay where they have got to */
    Budget cases;            /* for testing assumptions */
    VEC(const Expr *) tests; /* those in the guards, each once */
    VEC(SizeTie) ties;
    Map listed; /* those tests, and the guards' conditions */

    /* The working of one appraisal. Data is added up for each outermost loop over an extent. */
    bool in_extent, found_extent;
    RangeScope scope;
    RangeScope last, middle; /* single iterations, at which bounds that move together are exact */
    double iterations;       /* the most of any loop in the outermost one that is being walked */
    double *most_work;       /* for each size, the most of those where it is a bound; NULL outside a program */
    double *array_bytes;     /* in the outermost loop that is being walked */
    VEC(size_t) touched;     /* the arrays with such bytes */
    VEC(size_t) bounding;    /* the growing sizes in its loops' bounds */
    double *data_bytes;      /* for each size, the most data in an outermost loop that it bounds */
    double reach;            /* how much of the nest can run: loops count for more than accesses */
    int faults;              /* accesses that may pass their array's end; twice if by far */
    size_t last_broken;      /* the assumption to try first */
    Arena *arena;
} Chooser;

static bool is_assumed(const Chooser *c, size_t s) { return size_is_open(c->nest, c->bindings, s); }

static bool is_switched_off(const Chooser *c, size_t s) {
    return c->roles[s].role == ROLE_FLAG && c->roles[s].is_by_name;
}

static void note_bounding(const Expr *size, void *context) {
    Chooser *c = context;
    size_t s = size_leader(c->nest, c->bindings, (size_t)size->value);
    c->in_extent = c->in_extent || c->roles[s].role <= ROLE_EXPONENT;
    if (c->growing[s])
        VEC_PUSH(c->arena, c->bounding, s);
}

static void find_growing(const Expr *size, void *context) {
    Chooser *c = context;
    c->found_extent |= c->roles[size->value].role <= ROLE_EXPONENT && is_assumed(c, (size_t)size->value);
}

/* Ranges are too wide under tiles and triangles, so the last iteration has to agree. An array that grows with the
 * sizes may be passed by a little, as it is where they are meant to be multiples of a tile. */
static int faults_of(Chooser *c, const Access *access, long double high, int64_t declared) {
    long double excess = high + access->bytes - declared;
    if (!(excess > 0) || !isfinite(high))
        return 0;
    if (!expr_has(access->array->bytes, EXPR_SIZE))
        return 1 + (excess > declared / 8.0L + LINE_BYTES);
    excess = range_of(&c->last, access->offset).high + access->bytes - declared;
    c->found_extent = false;
    expr_each(access->array->bytes, EXPR_SIZE, find_growing, c);
    return c->found_extent ? 2 * (excess > declared) : (excess > 0) + (excess > declared / 8.0L + LINE_BYTES);
}

/* Puts the iterator at `share` of the way through `loop`, and returns the trips. */
static long double enter_at(RangeScope *scope, const Loop *loop, long double share) {
    long double low = range_of(scope, loop->lower).low, trips = range_of(scope, loop->upper).high - low;
    trips = isfinite(trips) ? fmaxl(trips, 1) : 1;
    long double at = low + floorl(share * (trips - 1));
    scope->iterators[scope->depth] = loop->iterator;
    scope->ranges[scope->depth++] = (ValueRange){at, at};
    return trips;
}

static void appraise_access(Chooser *c, const Access *access, long double points) {
    bool gathers = expr_has(access->offset, EXPR_DATA);
    ValueRange range = range_of(&c->scope, gathers ? access->orderly_offset : access->offset);
    long double bytes = fminl(range.high - range.low + access->bytes, points * int_max(access->bytes, LINE_BYTES));
    int64_t declared;
    if (access->array->bytes && bindings_evaluate(c->bindings, access->array->bytes, &declared) && declared > 0) {
        c->faults += gathers ? 0 : faults_of(c, access, range.high, declared);
        bytes = fminl(bytes, declared);
    }
    size_t array = access->array->index;
    if (c->array_bytes[array] == 0)
        VEC_PUSH(c->arena, c->touched, array);
    c->array_bytes[array] = fmax(c->array_bytes[array], (double)bytes);
    c->reach++;
}

static void settle_outermost(Chooser *c) {
    double bytes = 0;
    VEC_EACH (array, c->touched) {
        bytes += c->array_bytes[*array];
        c->array_bytes[*array] = 0;
    }
    VEC_EACH (s, c->bounding) {
        c->data_bytes[*s] = fmax(c->data_bytes[*s], bytes);
        if (c->most_work)
            c->most_work[*s] = fmax(c->most_work[*s], c->iterations);
    }
    c->iterations = 0;
    c->touched.count = c->bounding.count = 0;
}

/* `iterations` are those of the loops around, from the outermost over an extent. */
static void appraise_body(Chooser *c, const NodeList *body, long double points, double iterations) {
    enum { LOOP_REACH = 16 };
    VEC_EACH (item, *body) {
        const Node *node = *item;
        if (node->kind == NODE_ACCESS) {
            appraise_access(c, &node->access, points);
        } else if (node->kind == NODE_GUARD && range_of(&c->scope, node->guard.condition).high > 0) {
            appraise_body(c, &node->guard.body, points, iterations);
        } else if (node->kind == NODE_LOOP && range_enter(&c->scope, &node->loop)) {
            bool was_in_extent = c->in_extent;
            expr_each(node->loop.lower, EXPR_SIZE, note_bounding, c);
            expr_each(node->loop.upper, EXPR_SIZE, note_bounding, c);
            c->reach += LOOP_REACH;
            ValueRange *range = &c->scope.ranges[c->scope.depth - 1];
            /* Under a doubling loop, ranges taken over all its steps would be far too wide. */
            if (expr_has(node->loop.upper, EXPR_LOG))
                range->high = range->low;
            enter_at(&c->last, &node->loop, 1);
            double trips = c->most_work ? (double)enter_at(&c->middle, &node->loop, 0.5) : 1;
            double inside = c->in_extent ? iterations * trips : 1;
            c->iterations = fmax(c->iterations, inside);
            appraise_body(c, &node->loop.body, points * range_extent(*range), inside);
            c->last.depth = c->middle.depth = --c->scope.depth;
            c->in_extent = was_in_extent;
        }
        if (!c->in_extent)
            settle_outermost(c);
    }
}

static bool is_free_pitch(const Chooser *c, size_t s) {
    return is_assumed(c, s) && c->roles[s].role == ROLE_PITCH && !(c->keeps_tested_pitches && c->roles[s].is_tested);
}

/* Pitches follow the extents, those of the innermost rows first. */
static void set_pitches(Chooser *c) {
    int deepest = -1;
    VEC_EACH (tie, c->ties)
        c->bindings->sizes[tie->size].value = c->bindings->sizes[tie->extent].value;
    followers_update(c->nest, c->bindings);
    for (size_t s = 0; s < c->nest->sizes.count; s++) {
        if (is_free_pitch(c, s)) {
            c->bindings->sizes[s].value = 0;
            deepest = c->roles[s].depth > deepest ? c->roles[s].depth : deepest;
        }
    }
    for (int depth = deepest; depth >= 0; depth--)
        for (size_t s = 0; s < c->nest->sizes.count; s++)
            if (is_free_pitch(c, s) && c->roles[s].depth == depth)
                c->bindings->sizes[s].value = pitch_needed(c->pitches, c->bindings, s);
    pitch_set_indexed_rows(c->pitches, c->bindings);
}

static void appraise(Chooser *c) {
    c->budget.left -= (int64_t)(c->nest->node_count + c->nest->assumptions.count);
    set_pitches(c);
    c->reach = c->faults = 0;
    for (size_t s = 0; s < c->nest->sizes.count; s++) {
        c->data_bytes[s] = 0;
        if (c->most_work)
            c->most_work[s] = 0;
    }
    appraise_body(c, &c->nest->body, 1, 1);
}

static int log2_of(int64_t value) { return 63 - __builtin_clzll((uint64_t)value | 1); }

static void set_extent(Chooser *c, size_t s, int64_t extent) {
    Role role = c->roles[s].role;
    int bits = c->nest->sizes.items[s].bits;
    if (role != ROLE_EXPONENT && bits > 1 && bits < 32)
        extent = int_min(extent, (INT64_C(1) << (bits - 1)) - 1);
    c->bindings->sizes[s].value = role == ROLE_EXPONENT     ? log2_of(extent)
                                  : role == ROLE_POWER_OF_2 ? INT64_C(1) << log2_of(extent)
                                                            : extent;
}

static void appraise_at(Chooser *c, int64_t extent) {
    for (size_t s = 0; s < c->nest->sizes.count; s++)
        if (c->growing[s])
            set_extent(c, s, extent);
    appraise(c);
}

/* Round numbers in rising order: 8, 12, 20, ... 1000, 1400, ... They have small factors for tiles and unrolling, but
 * too few factors of 2 to make rows collide in a cache. */
static int64_t round_number(int rank) {
    static const int64_t first[] = {FIRST_EXTENT, 12, 20, 40, 60, 100, 120, 200, 280, 360, 440, 600, 760};
    static const int64_t later[] = {1000, 1400, 1800, 2200, 3000, 4200, 5000, 7000};
    if (rank < (int)COUNT_OF(first))
        return first[rank];
    rank -= COUNT_OF(first);
    int64_t value = later[rank % COUNT_OF(later)];
    for (; rank >= (int)COUNT_OF(later); rank -= COUNT_OF(later))
        value *= 10;
    return value;
}

static bool is_large_enough(const Chooser *c, size_t s, int64_t extent) {
    return c->data_bytes[s] >= c->wanted_bytes || (c->most_work && c->most_work[s] >= most_iterations) ||
           (extent >= PLAIN_TRIPS && c->data_bytes[s] < (double)extent / LINE_BYTES);
}

/* What must not get worse as the sizes grow, at the sizes last appraised. */
typedef struct {
    double reach;
    int faults;
    const bool *broken; /* for each assumption */
} Standing;

static bool is_broken(Chooser *c, size_t p) {
    return assumption_seems_broken(c->nest, &c->nest->assumptions.items[p], c->bindings, &c->cases);
}

static Standing standing_of(Chooser *c) {
    bool *broken = ARENA_ARRAY(c->arena, bool, c->nest->assumptions.count);
    for (size_t p = 0; p < c->nest->assumptions.count; p++)
        broken[p] = c->nest->assumptions.items[p].kind == ASSUMPTION_LOOP_ENDS || is_broken(c, p);
    return (Standing){c->reach, c->faults, broken};
}

/* Remainder loops come and go with the sizes, so a little less reach is not worse. */
static bool is_worse(Chooser *c, const Standing *before) {
    if (c->reach < before->reach / 2 || c->faults > before->faults)
        return true;
    size_t count = c->nest->assumptions.count;
    for (size_t step = 0; step < count; step++) {
        size_t p = (c->last_broken + step) % count;
        if (!before->broken[p] && is_broken(c, p)) {
            c->last_broken = p;
            return true;
        }
    }
    return false;
}

/* Going from one round number to the next makes things worse. Stops the sizes that can go no further, or all of them
 * if only their product is too large. A declared dimension is met exactly; an overflow is kept clear of. */
static void stop_at_limit(Chooser *c, int64_t from, int64_t to, const Standing *before) {
    bool overflows = c->reach >= before->reach / 2 && c->faults <= before->faults &&
                     c->nest->assumptions.items[c->last_broken].kind == ASSUMPTION_NO_OVERFLOW;
    int64_t good = from;
    while (!overflows && to - good > 1) {
        int64_t middle = good + (to - good) / 2;
        appraise_at(c, middle);
        *(is_worse(c, before) ? &to : &good) = middle;
    }
    appraise_at(c, good);
    bool any_alone = false;
    for (size_t s = 0; s < c->nest->sizes.count; s++) {
        if (!c->growing[s] || budget_is_spent(&c->budget))
            continue;
        set_extent(c, s, to);
        appraise(c);
        c->growing[s] = !is_worse(c, before);
        any_alone = any_alone || !c->growing[s];
        set_extent(c, s, good);
    }
    for (size_t s = 0; !any_alone && s < c->nest->sizes.count; s++)
        c->growing[s] = false;
}

static bool any_growing(const Chooser *c) {
    for (size_t s = 0; s < c->nest->sizes.count; s++)
        if (c->growing[s])
            return true;
    return false;
}

static bool any_large_enough(const Chooser *c, int64_t extent) {
    for (size_t s = 0; s < c->nest->sizes.count; s++)
        if (c->growing[s] && is_large_enough(c, s, extent))
            return true;
    return false;
}

/* The first rank after `low` at which some size is large enough, or at which things are worse than `before` if that is
 * given; `high` if there is none earlier. Leaves the sizes there. */
static int first_rank(Chooser *c, int low, int high, const Standing *before) {
    while (high - low > 1) {
        int middle = (low + high) / 2;
        appraise_at(c, round_number(middle));
        *((before ? is_worse(c, before) : any_large_enough(c, round_number(middle))) ? &high : &low) = middle;
    }
    appraise_at(c, round_number(high));
    return high;
}

/* Each round stops at least one size. */
static void grow(Chooser *c) {
    int rank = 0;
    while (any_growing(c) && rank < LAST_RANK && !budget_is_spent(&c->budget)) {
        appraise_at(c, round_number(rank));
        Standing before = standing_of(c);
        int next = first_rank(c, rank, LAST_RANK, NULL);
        if (is_worse(c, &before)) {
            next = first_rank(c, rank, next, &before);
            is_worse(c, &before);
            stop_at_limit(c, round_number(next - 1), round_number(next), &before);
            rank = next - 1;
            continue;
        }
        rank = next;
        for (size_t s = 0; s < c->nest->sizes.count; s++)
            c->growing[s] = c->growing[s] && !is_large_enough(c, s, round_number(rank));
    }
}

typedef struct {
    Chooser *chooser;
    size_t size;
    VEC(int64_t) values;
} SizeCandidates;

static void add_candidate(SizeCandidates *candidates, int64_t value) {
    enum { MOST_CANDIDATES = 12 };
    VEC_EACH (other, candidates->values)
        if (*other == value)
            return;
    if (value >= 0 && candidates->values.count < MOST_CANDIDATES)
        VEC_PUSH(candidates->chooser->arena, candidates->values, value);
}

/* The values of the size on each side of where the test changes its outcome. */
static void add_turning_points(const Expr *test, SizeCandidates *candidates) {
    const Expr *e = test->args[0];
    int64_t value, current = candidates->chooser->bindings->sizes[candidates->size].value;
    for (size_t t = 0; t < expr_term_count(e); t++) {
        ExprTerm term = expr_term(e, t);
        if (term.monomial->kind != EXPR_SIZE || (size_t)term.monomial->value != candidates->size ||
            !bindings_evaluate(candidates->chooser->bindings, e, &value) || int_abs(value) > INT32_MAX)
            continue;
        int64_t turning = current - value / term.coefficient;
        add_candidate(candidates, turning);
        add_candidate(candidates, turning + (test->kind == EXPR_ZERO || term.coefficient < 0 ? 1 : -1));
    }
}

static void list_test(const Expr *test, void *context) {
    Chooser *c = context;
    if (!map_get(&c->listed, test))
        VEC_PUSH(c->arena, c->tests, test);
    map_put(c->arena, &c->listed, test, test);
}

static void list_tests(Node *node, void *context) {
    Chooser *c = context;
    if (node->kind != NODE_GUARD || !expr_has(node->guard.condition, EXPR_SIZE) ||
        map_get(&c->listed, node->guard.condition))
        return;
    map_put(c->arena, &c->listed, node->guard.condition, node);
    expr_each(node->guard.condition, EXPR_ZERO, list_test, c);
    expr_each(node->guard.condition, EXPR_NONNEGATIVE, list_test, c);
}

static void add_tie(Chooser *c, const Expr *test) {
    const Expr *e = test->args[0];
    if (test->kind != EXPR_ZERO || expr_term_count(e) != 2 || expr_constant_term(e) ||
        expr_term(e, 0).coefficient != -expr_term(e, 1).coefficient)
        return;
    for (size_t t = 0; t < 2; t++) {
        const Expr *size = expr_term(e, t).monomial, *extent = expr_term(e, 1 - t).monomial;
        if (size->kind == EXPR_SIZE && extent->kind == EXPR_SIZE && is_assumed(c, (size_t)size->value) &&
            c->roles[size->value].role == ROLE_FLAG && c->growing[extent->value])
            VEC_PUSH(c->arena, c->ties, (SizeTie){(size_t)size->value, (size_t)extent->value});
    }
}

/* Code checks that shapes agree, as in `if (a->columns != b->rows) return`. If more of it runs where they all do, they
 * stay equal as the extents grow. */
static void tie_equal_sizes(Chooser *c) {
    nodes_walk(&c->nest->body, list_tests, c);
    VEC_EACH (test, c->tests)
        add_tie(c, *test);
    size_t count = c->ties.count, bytes = c->nest->sizes.count * sizeof(SizeValue);
    if (!count)
        return;
    c->ties.count = 0;
    appraise(c);
    double apart = c->reach;
    const SizeValue *before = arena_copy(c->arena, c->bindings->sizes, bytes);
    c->ties.count = count;
    appraise(c);
    if (c->reach > 2 * apart)
        return;
    c->ties.count = 0;
    memcpy(c->bindings->sizes, before, bytes);
}

/* Moves each tested size to a nearby value at which clearly more of the nest runs, if there is one. */
static void open_guards(Chooser *c, bool extents) {
    appraise(c);
    double best = c->reach;
    for (size_t s = 0; s < c->nest->sizes.count && !budget_is_spent(&c->budget); s++) {
        if (!is_assumed(c, s) || is_switched_off(c, s) || !c->roles[s].is_tested ||
            c->roles[s].role >= ROLE_INNER_TRIPS || (c->roles[s].role <= ROLE_EXPONENT) != extents)
            continue;
        int64_t *value = &c->bindings->sizes[s].value, chosen = *value;
        SizeCandidates candidates = {.chooser = c, .size = s};
        add_candidate(&candidates, extents ? (int_ceil_div(chosen, 64) | 1) * 64 : 0);
        add_candidate(&candidates, INT64_C(1) << log2_of(chosen));
        VEC_EACH (test, c->tests)
            add_turning_points(*test, &candidates);
        VEC_EACH (candidate, candidates.values) {
            if (*candidate == chosen || (c->nest->sizes.items[s].bits == 1 && *candidate > 1))
                continue;
            *value = *candidate;
            appraise(c);
            if (c->reach > best * (extents ? 2 : 1) + (extents ? 4 : 0)) {
                best = c->reach;
                chosen = *candidate;
            }
        }
        *value = chosen;
    }
}

/* A factor of a global index, such as the side of a grid of processes, looks like a pitch. It is none if a test of it
 * stops most of the code when it is as long as a row. */
static void choose_tested_pitches(Chooser *c) {
    bool any = false;
    for (size_t s = 0; s < c->nest->sizes.count; s++)
        any |= is_free_pitch(c, s) && c->roles[s].is_tested;
    if (!any)
        return;
    c->keeps_tested_pitches = true;
    appraise(c);
    double reach = c->reach;
    c->keeps_tested_pitches = false;
    appraise(c);
    for (size_t s = 0; s < c->nest->sizes.count && reach > 2 * c->reach; s++)
        if (is_free_pitch(c, s) && c->roles[s].is_tested)
            c->bindings->sizes[s].value = 1;
    c->keeps_tested_pitches = reach > 2 * c->reach;
}

/* A size that is fitted to one test may fail another, and stop the main loop. It then stays as it was. */
static void fit_unless_worse(Chooser *c) {
    size_t bytes = c->nest->sizes.count * sizeof(SizeValue);
    SizeValue *sizes = c->bindings->sizes, *before = arena_copy(c->arena, sizes, bytes);
    if (!fit_to_extents(c->nest, c->bindings, c->roles))
        return;
    appraise(c);
    double reach = c->reach;
    for (size_t s = 0; s < c->nest->sizes.count && !budget_is_spent(&c->budget); s++) {
        int64_t fitted = sizes[s].value;
        if (c->roles[s].role != ROLE_FLAG || fitted == before[s].value)
            continue;
        sizes[s].value = before[s].value;
        appraise(c);
        sizes[s].value = c->reach > 2 * reach ? before[s].value : fitted;
        reach = c->reach > 2 * reach ? c->reach : reach;
    }
    set_pitches(c);
}

void assume_sizes(const Nest *nest, Bindings *bindings, double largest_cache_bytes) {
    bool any = false;
    for (size_t s = 0; s < nest->sizes.count; s++)
        any = any || bindings->sizes[s].from == FROM_ASSUMED;
    if (!any)
        return;
    Arena arena = {0};
    Chooser c = {.nest = nest,
                 .bindings = bindings,
                 .roles = roles_of(&arena, nest),
                 .pitches = pitch_index(&arena, nest),
                 .growing = ARENA_ARRAY(&arena, bool, nest->sizes.count),
                 .wanted_bytes = largest_cache_bytes > 0 ? OUTGROWTH * largest_cache_bytes : NO_CACHE_DATA,
                 .scope = {.bindings = bindings},
                 .last = {.bindings = bindings},
                 .middle = {.bindings = bindings},
                 .most_work = nest->is_program ? ARENA_ARRAY(&arena, double, nest->sizes.count) : NULL,
                 .array_bytes = ARENA_ARRAY(&arena, double, nest->arrays.count),
                 .data_bytes = ARENA_ARRAY(&arena, double, nest->sizes.count),
                 .cases = {.left = BUDGET_NEST_CASES},
                 .arena = &arena};
    for (size_t s = 0; s < nest->sizes.count; s++) {
        if (!is_assumed(&c, s))
            continue;
        c.growing[s] = c.roles[s].role <= ROLE_EXPONENT;
        bool counts_from_1 = c.roles[s].role == ROLE_START && nest->sizes.items[s].language == LANGUAGE_FORTRAN;
        bindings->sizes[s].value = is_switched_off(&c, s) ? 0 : counts_from_1 ? 1 : typical[c.roles[s].role];
        if (c.growing[s])
            set_extent(&c, s, 120);
    }
    c.budget.left = BUDGET_SIZES / 2;
    tie_equal_sizes(&c);
    choose_tested_pitches(&c);
    open_guards(&c, false);
    c.budget.left = int_max(c.budget.left, 0) + BUDGET_SIZES / 2;
    grow(&c);
    open_guards(&c, true);
    lengths_fit(nest, bindings, c.roles);
    splits_assume(nest, bindings, c.wanted_bytes);
    set_pitches(&c);
    fit_unless_worse(&c);
    arena_release(&arena);
}

Bindings bindings_resolve(Arena *arena, const Nest *nest, const SettingList *settings, double largest_cache_bytes) {
    Bindings bindings = bindings_given(arena, nest, settings);
    if (nest->branches.count)
        refills_assume(nest, &bindings);
    assume_sizes(nest, &bindings, largest_cache_bytes);
    pitch_set_rows(nest, &bindings);
    return bindings;
}
