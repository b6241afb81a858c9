#include "models/kernel/extents.h"

#include "models/base/integer.h"
#include "models/lower/assume.h"
#include "models/sizes/followers.h"
#include "models/sizes/launches.h"
#include "models/sizes/pitch.h"
#include "models/sizes/range.h"

enum { USUAL_THREADS = 256, USUAL_CORE_THREADS = 2048, OUTGROWTH = 4, MOST_THREADS = 1 << 28 };

/* A test that the threads with work pass: `e >= 0`, or its opposite. */
typedef struct {
    const Expr *e;
    bool holds;
} ThreadTest;

typedef struct {
    Arena *arena;
    const Nest *nest;
    const SettingList *settings;
    const Node *launch;
    const Loop *loops[LAUNCH_SHARED];
    Bindings bindings;
    SizeValue *parts[LAUNCH_PART_COUNT];
    bool is_fixed[LAUNCH_PART_COUNT];                       /* it was given as a size */
    bool is_indexed[LAUNCH_SHARED], is_read[LAUNCH_SHARED]; /* the code has its index; its extent */
    bool *is_open;                                          /* by size: it is left to be chosen, and no part */
    VEC(ThreadTest) tests;
} Launcher;

static void note_uses(Launcher *l, const Expr *e) {
    for (int part = 0; part < LAUNCH_SHARED; part++) {
        l->is_indexed[part] |= expr_mentions(e, l->loops[part]->iterator);
        l->is_read[part] |= expr_mentions(e, l->loops[part]->upper);
    }
}

static void survey(Node *node, void *context) {
    Launcher *l = context;
    if (node->kind == NODE_ACCESS)
        note_uses(l, node->access.offset);
    if (node->kind == NODE_LOOP) {
        note_uses(l, node->loop.lower);
        note_uses(l, node->loop.upper);
    }
    if (node->kind != NODE_GUARD)
        return;
    note_uses(l, node->guard.condition);
    for (const Expr *c = node->guard.condition;
         c->kind == EXPR_IF && (expr_is(c->args[1], 0) || expr_is(c->args[2], 0));) {
        bool holds = expr_is(c->args[2], 0);
        if (c->args[0]->kind == EXPR_NONNEGATIVE)
            VEC_PUSH(l->arena, l->tests, (ThreadTest){c->args[0]->args[0], holds});
        c = c->args[holds ? 1 : 2];
    }
}

typedef struct {
    const Launcher *launcher;
    int64_t indices[LAUNCH_SHARED];
    int64_t open_value; /* the least that an open size is taken to be */
    bool has_open;
} TestedThread;

static bool thread_value(const Expr *leaf, int64_t *value, void *context) {
    TestedThread *thread = context;
    if (leaf->kind == EXPR_SIZE) {
        bool is_open = thread->launcher->is_open[leaf->value];
        *value = int_max(thread->launcher->bindings.sizes[leaf->value].value, is_open ? thread->open_value : 0);
        thread->has_open |= is_open;
        return true;
    }
    for (int part = 0; part < LAUNCH_SHARED; part++)
        if (thread->launcher->loops[part]->iterator == leaf) {
            *value = thread->indices[part];
            return true;
        }
    return false;
}

/* Not negative where the thread passes; NaN if the test depends on more than sizes and the thread. */
static double margin(const ThreadTest *test, TestedThread *thread) {
    int64_t value = 0;
    if (!expr_evaluate(test->e, thread_value, thread, &value))
        return NAN;
    return test->holds ? (double)value : -(double)value - 1;
}

/* The blocks along `axis` that the guards leave work for; 0 if they do not say, or need an open size. */
static int64_t covering_blocks(const Launcher *l, int axis) {
    double most = 0;
    VEC_EACH (test, l->tests) {
        TestedThread first = {.launcher = l}, second = first;
        second.indices[axis] = 1;
        double room = margin(test, &first), step = room - margin(test, &second);
        bool is_alone = true;
        for (int other = 0; other < LAUNCH_AXES; other++)
            is_alone &= !expr_mentions(test->e, l->loops[other]->upper) &&
                        (other == axis || !expr_mentions(test->e, l->loops[other]->iterator));
        if (is_alone && !first.has_open && room >= 0 && step > 0)
            most = fmax(most, floor(room / step) + 1);
    }
    return (int64_t)fmin(most, INT32_MAX);
}

typedef struct {
    Launcher *launcher;
    int64_t value;
} Raise;

static void raise_open(const Expr *size, void *context) {
    const Raise *raise = context;
    SizeValue *known = &raise->launcher->bindings.sizes[size->value];
    if (raise->launcher->is_open[size->value])
        *known = (SizeValue){.value = int_max(known->value, raise->value), .from = FROM_SOURCE};
}

/* The extents and pitches that no guard tests are taken to be of a square with a thread for each column. */
static void fit_to_side(Launcher *l) {
    double side = (double)l->parts[LAUNCH_GRID]->value * (double)l->parts[LAUNCH_BLOCK]->value;
    if (side < 1 || side > INT16_MAX || !l->is_indexed[LAUNCH_GRID] || l->is_read[LAUNCH_GRID] ||
        l->is_indexed[LAUNCH_GRID + 2])
        return;
    for (size_t s = 0; s < l->nest->sizes.count; s++)
        if (l->is_open[s] && l->bindings.sizes[s].from == FROM_ASSUMED &&
            l->nest->sizes.items[s].kind == SIZE_VARIABLE &&
            (l->bindings.roles[s].role == ROLE_EXTENT || l->bindings.roles[s].role == ROLE_PITCH))
            l->bindings.sizes[s] = (SizeValue){.value = (int64_t)side, .from = FROM_SOURCE};
}

/* Gives the open sizes in the guards the least values that leave work for the last thread. */
static void fit_to_launch(Launcher *l) {
    for (size_t s = 0; s < l->nest->sizes.count; s++)
        if (l->is_open[s])
            l->bindings.sizes[s] = (SizeValue){.from = FROM_ASSUMED};
    VEC_EACH (test, l->tests) {
        TestedThread last = {.launcher = l};
        for (int part = 0; part < LAUNCH_SHARED; part++)
            last.indices[part] = l->parts[part]->value - 1;
        if (!expr_has(test->e, EXPR_ITERATOR) || !(margin(test, &last) < 0) || !last.has_open)
            continue;
        int64_t low = 0, high = (int64_t)INT32_MAX + 1;
        while (high - low > 1) {
            last.open_value = (low + high) / 2;
            *(margin(test, &last) < 0 ? &low : &high) = last.open_value;
        }
        last.open_value = high;
        if (margin(test, &last) >= 0)
            expr_each(test->e, EXPR_SIZE, raise_open, &(Raise){l, high});
    }
    fit_to_side(l);
}

/* The end of the furthest access to global memory, or else to `array`; -1 if there is none. */
static double reach(RangeScope *scope, const NodeList *body, const Array *array) {
    double most = -1;
    VEC_EACH (item, *body) {
        const Node *node = *item;
        if (node->kind == NODE_ACCESS &&
            (array ? node->access.array == array : node->access.array->space == SPACE_GLOBAL)) {
            double end = (double)(range_of(scope, node->access.offset).high + node->access.bytes);
            most = fmax(most, isfinite(end) ? fmax(end, 0) : 0);
        } else if (node->kind == NODE_GUARD) {
            most = fmax(most, reach(scope, &node->guard.body, array));
        } else if (node->kind == NODE_LOOP && range_enter(scope, &node->loop)) {
            most = fmax(most, reach(scope, &node->loop.body, array));
            scope->depth--;
        }
    }
    return most;
}

static double reach_of(const Launcher *l, const Array *array) {
    return reach(&(RangeScope){.bindings = &l->bindings}, &l->nest->body, array);
}

/* Dynamic shared arrays lie one after another. -1 if there is none. */
static double shared_reach(const Launcher *l) {
    double sum = -1;
    VEC_EACH (array, l->nest->arrays) {
        double end = (*array)->space == SPACE_SHARED && !(*array)->bytes ? reach_of(l, *array) : -1;
        sum = end < 0 ? sum : fmax(sum, 0) + end;
    }
    return sum;
}

typedef struct {
    const Bindings *bindings;
    bool is_assumed;
} DefaultSearch;

static void note_assumed(const Expr *size, void *context) {
    DefaultSearch *search = context;
    search->is_assumed |= search->bindings->sizes[size->value].from == FROM_ASSUMED;
}

/* The grid and the shared bytes that the source gives are for its own block. */
static bool has_another_block(const Launcher *l) {
    for (int part = LAUNCH_BLOCK; part < LAUNCH_SHARED; part++) {
        const Expr *stated = l->launch->loop.launch->defaults[part];
        int64_t value = 0;
        if (stated && l->parts[part]->from < FROM_SOURCE && bindings_evaluate(&l->bindings, stated, &value) &&
            value != l->parts[part]->value)
            return true;
    }
    return false;
}

/* Sets `part` to what the user or the source says, at the sizes so far. False if they say nothing. */
static bool take_stated(Launcher *l, int part, Error *err) {
    if (l->is_fixed[part])
        return true;
    const Setting *setting = launch_setting(l->settings, l->nest, launch_part_key(part));
    LaunchValues said;
    if (setting && launch_setting_values(setting, l->nest, &l->bindings, &said, err)) {
        int axis = part % LAUNCH_AXES;
        *l->parts[part] =
            (SizeValue){.value = said.values[axis], .from = said.is_assumed[axis] ? FROM_ASSUMED : setting->from};
        return true;
    }
    const Expr *stated = l->launch->loop.launch->defaults[part];
    DefaultSearch search = {&l->bindings, false};
    int64_t value = 0;
    if (!stated || !bindings_evaluate(&l->bindings, stated, &value) || value < 0)
        return false;
    if ((part < LAUNCH_BLOCK || part == LAUNCH_SHARED) && has_another_block(l))
        return false;
    expr_each(stated, EXPR_SIZE, note_assumed, &search);
    *l->parts[part] = (SizeValue){.value = value, .from = search.is_assumed ? FROM_ASSUMED : FROM_SOURCE};
    return true;
}

static bool is_used(const Launcher *l, int part) { return l->is_indexed[part] || l->is_read[part]; }

/* The threads are dealt out to the axes in use, by factors of 2. */
static void assume_block(Launcher *l) {
    int64_t bound = l->launch->loop.launch->most_threads, room = bound ? int_min(bound, USUAL_THREADS) : USUAL_THREADS;
    bool is_free[LAUNCH_AXES], any = false;
    for (int axis = 0; axis < LAUNCH_AXES; axis++) {
        SizeValue *part = l->parts[LAUNCH_BLOCK + axis];
        bool is_known = take_stated(l, LAUNCH_BLOCK + axis, &(Error){0}) && part->from != FROM_ASSUMED;
        any |= is_free[axis] = !is_known && (axis == 0 || is_used(l, LAUNCH_BLOCK + axis));
        if (!is_known)
            *part = (SizeValue){.value = 1, .from = is_free[axis] ? FROM_ASSUMED : FROM_SOURCE};
        room /= int_max(part->value, 1);
    }
    for (int axis = 0; any && room > 1; axis = (axis + 1) % LAUNCH_AXES)
        if (is_free[axis]) {
            l->parts[LAUNCH_BLOCK + axis]->value *= 2;
            room /= 2;
        }
}

static double product_of(const Launcher *l, int first, int end) {
    double product = 1;
    for (int part = first; part < end; part++)
        product *= (double)int_max(l->parts[part]->value, 1);
    return product;
}

/* An axis that nothing decides grows until the data outgrows the caches. If the kernel strides by the grid, the data
 * does not depend on it, and it only fills the machine. */
static void assume_grid(Launcher *l, const Target *target, double cache_bytes) {
    bool is_free[LAUNCH_AXES], any = false, strides = false;
    for (int axis = 0; axis < LAUNCH_AXES; axis++) {
        is_free[axis] = false;
        if (take_stated(l, axis, &(Error){0}) && l->parts[axis]->from != FROM_ASSUMED)
            continue;
        int64_t blocks = covering_blocks(l, axis);
        *l->parts[axis] =
            (SizeValue){.value = int_max(blocks, 1), .from = is_used(l, axis) ? FROM_ASSUMED : FROM_SOURCE};
        is_free[axis] = !blocks && is_used(l, axis);
        any |= is_free[axis];
        strides |= is_free[axis] && l->is_read[axis];
    }
    double full = target->cores.value * fmin(GPU_FIGURE(target, resident.threads), USUAL_CORE_THREADS); /* not NaN */
    for (int axis = 0; any; axis = (axis + 1) % LAUNCH_AXES) {
        fit_to_launch(l);
        double threads = product_of(l, 0, LAUNCH_SHARED);
        if (threads >= (strides ? full : MOST_THREADS) || reach_of(l, NULL) >= OUTGROWTH * cache_bytes)
            break;
        if (!is_free[axis])
            continue;
        int64_t blocks = strides ? (int64_t)ceil(full / threads) : 2 * l->parts[axis]->value;
        if (axis && (double)blocks > GPU_FIGURE(target, most.grid_yz))
            break;
        l->parts[axis]->value = blocks;
    }
    fit_to_launch(l);
}

/* The other sizes are chosen with the launch, and what was fitted to it, held still. */
static void assume_others(Launcher *l, double cache_bytes) {
    Origin origins[LAUNCH_PART_COUNT];
    for (int part = 0; part < LAUNCH_PART_COUNT; part++) {
        origins[part] = l->parts[part]->from;
        l->parts[part]->from = FROM_SOURCE;
    }
    assume_sizes(l->nest, &l->bindings, cache_bytes);
    for (int part = 0; part < LAUNCH_PART_COUNT; part++)
        l->parts[part]->from = origins[part];
    for (size_t s = 0; s < l->nest->sizes.count; s++)
        if (l->is_open[s])
            l->bindings.sizes[s].from = FROM_ASSUMED;
}

Bindings extents_resolve(Arena *arena, const Nest *nest, const SettingList *settings, const Target *target,
                         double largest_cache_bytes, Error *err) {
    NodeList launches = launches_in(arena, &nest->body);
    if (!launches.count)
        return bindings_resolve(arena, nest, settings, largest_cache_bytes);
    Launcher l = {arena,
                  nest,
                  settings,
                  launches.items[0],
                  .bindings = bindings_given(arena, nest, settings),
                  .is_open = ARENA_ARRAY(arena, bool, nest->sizes.count)};
    LaunchLoops loops = launch_loops(l.launch);
    for (int part = 0; part < LAUNCH_PART_COUNT; part++) {
        l.parts[part] = &l.bindings.sizes[launch_size(nest, part)];
        const Setting *whole = launch_setting(settings, nest, launch_part_key(part));
        l.is_fixed[part] = l.parts[part]->from <= (whole ? whole->from : FROM_RECORD);
        if (part < LAUNCH_SHARED)
            l.loops[part] = &(part < LAUNCH_BLOCK ? loops.grid : loops.block)[part % LAUNCH_AXES]->loop;
    }
    for (size_t s = 0; s < nest->sizes.count; s++)
        l.is_open[s] = nest->sizes.items[s].kind != SIZE_LAUNCH && size_is_open(nest, &l.bindings, s);
    nodes_walk(loops.body, survey, &l);
    assume_block(&l);
    assume_grid(&l, target, largest_cache_bytes);
    assume_others(&l, largest_cache_bytes);
    for (int k = 0; k < LAUNCH_SHARED; k++) /* the grid may be a formula over the block */
        take_stated(&l, (k + LAUNCH_BLOCK) % LAUNCH_SHARED, err);
    if (!take_stated(&l, LAUNCH_SHARED, err)) {
        double bytes = fmin(shared_reach(&l), GPU_FIGURE(target, most.shared_bytes));
        *l.parts[LAUNCH_SHARED] = (SizeValue){.value = (int64_t)fmax(fmin(bytes, INT32_MAX), 0),
                                              .from = bytes < 0 ? FROM_SOURCE : FROM_ASSUMED};
    }
    followers_update(nest, &l.bindings);
    pitch_set_rows(nest, &l.bindings);
    return l.bindings;
}
