#include "models/sizes/recorded.h"

#include "models/base/text.h"
#include "models/sizes/followers.h"
#include "models/sizes/gathers.h"
#include "models/sizes/range.h"

#include <math.h>

/* A loop that takes fewer than 1 in SPARSEST_PART of the steps that its data has room for does not cover it. */
enum { SPARSEST_PART = 128, PASSES = 3, NO_SIZE = -1 };

typedef struct {
    const Nest *nest;
    Bindings bindings;      /* a copy, in which assumed sizes have a value */
    bool of_trips;          /* the counts in question are the recorded trip counts, or else the recorded variables */
    const CountBasis *then; /* to scale them from; or NULL */
    CountBasis *now;
    double *array_bytes; /* the most that a loop has been seen to walk */
    RangeScope scope;
    const Node *loops[NEST_MAX_DEPTH];
    /* The first finds extents. The others settle counts, each of which shows the extents of what its loop fills. */
    int pass;
} Scaler;

static double mean_of(SizeValue value) { return value.mean > 0 ? value.mean : (double)value.value; }

static bool is_count(const Scaler *s, size_t size) {
    return s->bindings.sizes[size].from == FROM_RECORD &&
           (s->nest->sizes.items[size].kind != SIZE_VARIABLE) == s->of_trips;
}

/* The first size in `e` that says nothing about extents yet, or NO_SIZE. */
static int64_t open_size(const Scaler *s, const Expr *e) {
    if (e->kind == EXPR_SIZE) {
        SizeKind kind = s->nest->sizes.items[e->value].kind;
        bool is_open = is_count(s, (size_t)e->value)
                           ? s->now[e->value].room == 0
                           : (s->bindings.sizes[e->value].from == FROM_ASSUMED && kind != SIZE_TRIP_CAP) ||
                                 (kind == SIZE_TRIPS && !s->of_trips);
        return is_open ? e->value : NO_SIZE;
    }
    int64_t found = NO_SIZE;
    for (size_t k = 0; k < e->count && found == NO_SIZE && expr_has(e, EXPR_SIZE); k++)
        found = open_size(s, e->args[k]);
    return found;
}

/* Whether the iterator steps through `e`, or through the index that it loads. Loaded data has its address and a
 * constant for its first args; the rest are loops that only overwrite it. */
static bool steps_through(const Expr *e, const Expr *iterator) {
    if (e->kind == EXPR_DATA)
        return e->count > 1 && e->args[1]->kind == EXPR_CONSTANT && steps_through(e->args[0], iterator);
    bool found = e == iterator;
    for (size_t k = 0; k < e->count && !found && (e->kind == EXPR_SUM || e->kind == EXPR_PRODUCT); k++)
        found = steps_through(e->args[k], iterator);
    return found;
}

/* How far `e` moves in one step of the iterator; 0 if the iterator is no factor of its terms. */
static double rate_in(const Scaler *s, const Expr *e, const Expr *iterator) {
    double rate = 0;
    for (size_t k = 0; k < expr_term_count(e); k++) {
        ExprTerm term = expr_term(e, k);
        bool is_product = term.monomial->kind == EXPR_PRODUCT, has_iterator = term.monomial == iterator;
        double part = (double)term.coefficient;
        for (size_t f = 0; is_product && f < term.monomial->count; f++) {
            int64_t value = 1;
            has_iterator = has_iterator || term.monomial->args[f] == iterator;
            part *= bindings_evaluate(&s->bindings, term.monomial->args[f], &value) ? (double)value : 1;
        }
        rate += has_iterator ? part : 0;
    }
    return fabs(rate);
}

static bool is_orderly(const Scaler *s, const Node *gather) {
    const Setting *pattern = gather_pattern(&s->bindings, gather->loc);
    return pattern && isfinite(pattern->value);
}

typedef struct {
    const Scaler *scaler;
    const Expr *iterator;
    int64_t count; /* the size that bounds the loop, or NO_SIZE */
    double rate;   /* at which `iterator` moves with the loop: it may be that of an inner one, which starts there */
    bool walks;
    double room, sure_room; /* the second leaves out gathers, and arrays that are only declared so large */
} WalkedData;

/* Rows that follow on from each other fill the array that was made for them, whatever else has walked a part of it. */
static double extent_of(const Scaler *s, const Array *array, bool is_in_rows) {
    double walked = s->array_bytes[array->index];
    int64_t declared = 0;
    if (!array->bytes || open_size(s, array->bytes) != NO_SIZE ||
        !bindings_evaluate(&s->bindings, array->bytes, &declared))
        return walked;
    return walked > 0 && !is_in_rows ? fmin(walked, (double)declared) : (double)declared;
}

static bool mentions_size(const Expr *e, int64_t size) {
    bool found = e->kind == EXPR_SIZE && e->value == size;
    for (size_t k = 0; k < e->count && !found && expr_has(e, EXPR_SIZE); k++)
        found = mentions_size(e->args[k], size);
    return found;
}

/* A walk from a place that data picks, as in a hash table, is local. A variable that the user could have set is not
 * moved by random accesses, nor by an array of which it is one dimension. */
static void note_walked(Node *node, void *context) {
    WalkedData *walked = context;
    const Scaler *s = walked->scaler;
    if (node->kind == NODE_LOOP && steps_through(node->loop.lower, walked->iterator)) {
        WalkedData inner = *walked;
        inner.iterator = node->loop.iterator;
        inner.rate *= fmax(1, rate_in(s, node->loop.lower, walked->iterator));
        nodes_walk(&node->loop.body, note_walked, &inner);
        inner.iterator = walked->iterator;
        inner.rate = walked->rate;
        *walked = inner;
    }
    if (node->kind != NODE_ACCESS || !steps_through(node->access.offset, walked->iterator))
        return;
    walked->walks = true;
    const Expr *gather = gather_in(s->nest, node->access.offset);
    if ((gather && !steps_through(gather, walked->iterator)) ||
        (!s->of_trips && ((gather && !is_orderly(s, node)) || mentions_size(node->access.offset, walked->count))))
        return;
    double step = fmax(rate_in(s, node->access.offset, gather ? gather : walked->iterator), (double)node->access.bytes);
    bool is_in_rows = s->of_trips && !gather && expr_has(node->access.offset, EXPR_DATA);
    double room = ceil(extent_of(s, node->access.array, is_in_rows) / step / walked->rate);
    walked->room = fmax(walked->room, room);
    /* The rows of a table of pointers may differ, so a walk through one says little about the others. */
    if (!gather && s->array_bytes[node->access.array->index] > 0 && !text_ends_with(node->access.array->name, "[]"))
        walked->sure_room = fmax(walked->sure_room, room);
}

static WalkedData walked_by(const Scaler *s, const Node *loop, int64_t count) {
    WalkedData walked = {s, loop->loop.iterator, count, .rate = 1};
    nodes_walk(&loop->loop.body, note_walked, &walked);
    return walked;
}

static void rescale(Scaler *s, size_t count) {
    CountBasis then = s->then[count], now = s->now[count];
    double growth = now.room / then.room, factor = growth * then.around / now.around;
    factor = fmin(fmax(factor, fmin(growth, 1)), fmax(growth, 1));
    SizeValue *value = &s->bindings.sizes[count];
    double mean = fmin(mean_of(*value) * factor, 0x1p50);
    mean = s->of_trips ? mean : round(mean);
    if (fabs(factor - 1) > 1e-3)
        *value = (SizeValue){(int64_t)ceil(mean), FROM_RECORD, .mean = mean == ceil(mean) ? 0 : mean};
}

static void settle_count(Scaler *s, const Node *loop, size_t count) {
    WalkedData walked = walked_by(s, loop, (int64_t)count);
    CountBasis basis = {walked.sure_room > 0 ? walked.sure_room : walked.room, 1};
    for (int k = 0; k < s->scope.depth && basis.room > 0; k++)
        if (walked_by(s, s->loops[k], NO_SIZE).walks)
            basis.around *= (double)range_extent(s->scope.ranges[k]);
    if (!isfinite(basis.around) || !(basis.room > 0) ||
        (s->then ? s->then[count].room == 0
                 : mean_of(s->bindings.sizes[count]) * basis.around * SPARSEST_PART < basis.room))
        return;
    s->now[count] = basis;
    if (s->then)
        rescale(s, count);
}

static void note_extent(Scaler *s, const Node *node) {
    const Access *access = &node->access;
    bool stands_in = !s->of_trips && gather_in(s->nest, access->offset) && is_orderly(s, node);
    const Expr *offset = stands_in ? access->orderly_offset : access->offset;
    if (expr_has(offset, EXPR_DATA) || !expr_has(offset, EXPR_ITERATOR) || open_size(s, offset) != NO_SIZE)
        return;
    for (int k = 0; k < s->scope.depth; k++)
        if (expr_mentions(offset, s->scope.iterators[k]) && open_size(s, s->loops[k]->loop.upper) != NO_SIZE)
            return;
    double bytes = (double)(range_of(&s->scope, offset).high + access->bytes);
    if (isfinite(bytes))
        s->array_bytes[access->array->index] = fmax(s->array_bytes[access->array->index], bytes);
}

static void survey_body(Scaler *s, const NodeList *body) {
    VEC_EACH (item, *body) {
        const Node *node = *item;
        if (node->kind == NODE_ACCESS)
            note_extent(s, node);
        else if (node->kind == NODE_GUARD && range_of(&s->scope, node->guard.condition).high > 0)
            survey_body(s, &node->guard.body);
        if (node->kind != NODE_LOOP)
            continue;
        int64_t count = s->pass ? open_size(s, node->loop.upper) : NO_SIZE;
        if (count != NO_SIZE && is_count(s, (size_t)count))
            settle_count(s, node, (size_t)count);
        if (range_enter(&s->scope, &node->loop)) {
            s->loops[s->scope.depth - 1] = node;
            survey_body(s, &node->loop.body);
            s->scope.depth--;
        }
    }
}

static Scaler survey(Arena *arena, const Nest *nest, const Bindings *bindings, bool of_trips, const CountBasis *then) {
    Scaler s = {nest,
                *bindings,
                of_trips,
                then,
                ARENA_ARRAY(arena, CountBasis, nest->sizes.count),
                .array_bytes = ARENA_ARRAY(arena, double, nest->arrays.count)};
    s.bindings.sizes = arena_copy(arena, bindings->sizes, nest->sizes.count * sizeof *bindings->sizes);
    s.scope.bindings = &s.bindings;
    for (size_t k = 0; k < nest->sizes.count; k++)
        if (bindings->sizes[k].from == FROM_ASSUMED)
            s.bindings.sizes[k].value = nest->sizes.items[k].kind == SIZE_TRIP_CAP ? INT64_C(1) << 50 : 1;
    for (; s.pass < PASSES; s.pass++)
        survey_body(&s, &nest->body);
    s.scope.bindings = NULL;
    return s;
}

CountBasis *recorded_bases(Arena *arena, const Nest *nest, const Bindings *bindings) {
    return survey(arena, nest, bindings, true, NULL).now;
}

static void scale_from(Arena *arena, const Nest *nest, const CountBasis *then, bool of_trips, Bindings *bindings) {
    Scaler s = survey(arena, nest, bindings, of_trips, then);
    for (size_t k = 0; k < nest->sizes.count; k++) {
        bindings->sizes[k] = is_count(&s, k) ? s.bindings.sizes[k] : bindings->sizes[k];
        bindings->has_means = bindings->has_means || bindings->sizes[k].mean > 0;
    }
    followers_update(nest, bindings);
}

int64_t recorded_default(const Size *size) {
    if (size->fallback)
        return size->fallback->kind == EXPR_CONSTANT ? size->fallback->value : -1;
    return size->has_default ? size->default_value : -1;
}

void recorded_scale(const Nest *nest, const SettingList *settings, Bindings *bindings) {
    bool has_record = false, is_overridden = false;
    VEC_EACH (setting, *settings)
        has_record = has_record || setting->from == FROM_RECORD;
    if (!has_record)
        return;
    Arena arena = {0};
    CountBasis *bases = ARENA_ARRAY(&arena, CountBasis, nest->sizes.count);
    Bindings as_run = *bindings;
    as_run.sizes = arena_copy(&arena, bindings->sizes, nest->sizes.count * sizeof *bindings->sizes);
    VEC_EACH (setting, *settings)
        for (size_t k = 0; setting->from == FROM_RECORD && k < nest->sizes.count; k++) {
            const Size *size = &nest->sizes.items[k];
            if (setting->kind == SETTING_BASIS && text_equal(setting->name, size->name) &&
                as_run.sizes[k].from == FROM_RECORD && as_run.sizes[k].value == setting->size &&
                recorded_default(size) >= 0)
                bindings->sizes[k].value = recorded_default(size);
            if (setting->kind == SETTING_BASIS && !setting->name && size->kind != SIZE_VARIABLE &&
                setting_is_place(setting->place, size->loc))
                bases[k] = (CountBasis){(double)setting->size, setting->value};
            if (setting->kind == SETTING_SIZE && as_run.sizes[k].from < FROM_RECORD &&
                text_equal(setting->name, size->name)) {
                as_run.sizes[k].value = setting->size;
                is_overridden = true;
            }
        }
    if (is_overridden)
        scale_from(&arena, nest, survey(&arena, nest, &as_run, false, NULL).now, false, bindings);
    scale_from(&arena, nest, bases, true, bindings);
    arena_release(&arena);
}
