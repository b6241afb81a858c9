#include "models/cost/outline.h"

#include "models/base/map.h"
#include "models/cost/compiler.h"

#include <math.h>

typedef struct {
    Arena *arena;
    Outline *outline;
    const Bindings *bindings;
} OutlineBuilder;

/* The sampled iteration of `scope`, with the iterator of `bumped` moved on by `bump`. */
typedef struct {
    const Bindings *bindings;
    const Scope *scope, *bumped;
    int64_t bump;
} SampledIteration;

static bool value_at(const Expr *leaf, int64_t *value, void *context) {
    const SampledIteration *point = context;
    *value = 0;
    if (leaf->kind == EXPR_SIZE)
        *value = point->bindings->sizes[leaf->value].value;
    for (const Scope *scope = point->scope; scope->node; scope = scope->parent)
        if (scope->node->loop.iterator == leaf)
            *value = scope->probe + (scope == point->bumped ? point->bump : 0);
    return true;
}

static double evaluate(const Expr *e, SampledIteration point) {
    int64_t value;
    return expr_evaluate(e, value_at, &point, &value) ? (double)value : NAN;
}

static LoopSet loops_mentioned(const Expr *e, const Scope *scope) {
    LoopSet loops = 0;
    for (; scope->node; scope = scope->parent)
        if (expr_mentions(e, scope->node->loop.iterator))
            loops |= scope_bit(scope);
    return loops;
}

static LoopSet loops_around(const Scope *scope) { return (scope_bit(scope) << 1) - 2; }

/* The sampled iteration lies inside the loop, at a fraction of its length that differs with depth, so that two
 * iterators are seldom equal by accident. */
static void place_probe(const OutlineBuilder *builder, Scope *scope) {
    const Loop *loop = &scope->node->loop;
    SampledIteration point = {.bindings = builder->bindings, .scope = scope->parent};
    double lower = evaluate(loop->lower, point), upper = evaluate(loop->upper, point);
    double fraction = 0.2 + 0.5 * fmod(0.618034 * scope->depth, 1);
    double value = lower + floor(fmax(upper - lower, 0) * fraction);
    scope->probe = fabs(value) < 0x1p62 ? (int64_t)value : 0;
    scope->before_probe = value - lower;
}

/* The copies of its innermost body that unrolling `scope` would make; infinite if it is not unrolled. */
static double unrolled_copies(const Scope *scope) {
    const Loop *loop = &scope->node->loop;
    if (loop->lower->kind != EXPR_CONSTANT || loop->upper->kind != EXPR_CONSTANT || loop->parallel ||
        loop->origin == LOOP_LAUNCH)
        return INFINITY;
    double trips = (double)loop->upper->value - (double)loop->lower->value, inner = 1;
    VEC_EACH (child, scope->children)
        inner = fmax(inner, (*child)->unrolled ? unrolled_copies(*child) : INFINITY);
    return trips <= compiler_habits.most_unrolled_trips ? fmax(trips, 1) * inner : INFINITY;
}

typedef struct {
    const Nest *nest;
    Site *site;
} GatheringLoops;

static void note_gather(const Expr *data, void *context) {
    GatheringLoops *search = context;
    if (search->nest->unknowns.items[data->value].kind == UNKNOWN_GATHER)
        search->site->gathers |= loops_mentioned(data, search->site->scope);
}

static void note_division(const Expr *quotient, void *context) {
    Site *site = context;
    site->divided |= loops_mentioned(quotient, site->scope);
    if (quotient->args[1]->kind != EXPR_CONSTANT)
        site->divided_slowly |= loops_mentioned(quotient, site->scope);
}

/* A stride is taken over two steps, so that a[i / 2] counts as dense. */
static void describe_access(const OutlineBuilder *builder, Site *site) {
    const Access *access = &site->node->access;
    const Expr *offset = access->orderly_offset ? access->orderly_offset : access->offset;
    double *strides = ARENA_ARRAY(builder->arena, double, site->scope->depth + 1);
    SampledIteration point = {.bindings = builder->bindings, .scope = site->scope};
    site->address = evaluate(offset, point);
    LoopSet direct = loops_mentioned(access->offset, site->scope);
    site->moves = direct;
    point.bump = 2;
    for (point.bumped = site->scope; point.bumped->node; point.bumped = point.bumped->parent) {
        if (site->moves & scope_bit(point.bumped))
            site->moves |= point.bumped->bounded_by;
        if (direct & scope_bit(point.bumped))
            strides[point.bumped->depth] = (evaluate(offset, point) - site->address) / 2;
    }
    site->stride_bytes = strides;
    if (access->packing <= 1) {
        expr_each(access->offset, EXPR_FLOOR_DIV, note_division, site);
        expr_each(access->offset, EXPR_TRUNC_DIV, note_division, site);
    }
    expr_each(access->offset, EXPR_DATA, note_gather, &(GatheringLoops){builder->outline->nest, site});
}

static void add_site(OutlineBuilder *builder, Scope *scope, const Node *node) {
    Outline *outline = builder->outline;
    Site site = {.node = node, .scope = scope};
    if (node->kind == NODE_ACCESS)
        describe_access(builder, &site);
    VEC_PUSH(builder->arena, outline->sites, site);
    outline->site_of[node->id] = outline->sites.count;
    outline->scope_of[node->id] = scope;
}

static Scope *add_scope(OutlineBuilder *builder, Scope *parent, const Node *node) {
    Outline *outline = builder->outline;
    Scope *scope = ARENA_NEW(builder->arena, Scope);
    *scope = (Scope){.node = node, .index = outline->scopes.count, .parent = parent, .threads = 1};
    scope->first_site = outline->sites.count;
    VEC_PUSH(builder->arena, outline->scopes, scope);
    return scope;
}

static void add_nodes(OutlineBuilder *builder, Scope *scope, const NodeList *nodes);

static void add_loop(OutlineBuilder *builder, Scope *parent, const Node *node) {
    const Loop *loop = &node->loop;
    Scope *scope = add_scope(builder, parent, node);
    VEC_PUSH(builder->arena, parent->children, scope);
    builder->outline->scope_of[node->id] = scope;
    scope->depth = parent->depth + 1;
    scope->can_move_inwards = builder->outline->dependences.loops[node->id].can_move_inwards;
    scope->carries = builder->outline->dependences.loops[node->id].carries;
    scope->tuned = parent->tuned || loop->origin == LOOP_ROUTINE;
    /* A bound that alone moves makes a triangle, whose rows still share their first addresses. */
    scope->bounded_by = loops_mentioned(loop->lower, parent) & loops_mentioned(loop->upper, parent);
    for (Scope *outer = parent; outer->node; outer = outer->parent)
        outer->steps_tiles |= (scope->bounded_by & scope_bit(outer)) != 0;
    place_probe(builder, scope);
    if (loop->threads && !bindings_evaluate(builder->bindings, loop->threads, &scope->written_threads))
        scope->written_threads = 0;
    VEC_EACH (scalar, loop->scalars)
        add_site(builder, scope, *scalar);
    add_nodes(builder, scope, &loop->body);
    scope->end_site = builder->outline->sites.count;
    scope->unrolled = parent->node && unrolled_copies(scope) <= compiler_habits.most_unrolled_copies;
}

static void add_guard(OutlineBuilder *builder, Scope *scope, const Node *node) {
    size_t first = builder->outline->sites.count;
    add_nodes(builder, scope, &node->guard.body);
    if (!expr_has(node->guard.condition, EXPR_BRANCH))
        return;
    for (size_t k = first; k < builder->outline->sites.count; k++) {
        Site *site = &builder->outline->sites.items[k];
        site->branch = site->scope == scope ? node->guard.condition : site->branch;
    }
}

static void add_nodes(OutlineBuilder *builder, Scope *scope, const NodeList *nodes) {
    VEC_EACH (item, *nodes) {
        const Node *node = *item;
        builder->outline->scope_of[node->id] = scope;
        if (node->kind == NODE_LOOP)
            add_loop(builder, scope, node);
        else if (node->kind == NODE_GUARD)
            add_guard(builder, scope, node);
        else if (node->kind != NODE_NOTE)
            add_site(builder, scope, node);
    }
}

/* A load from a fixed place still changes in a loop that keeps writing over one part of its array. `overwritten` holds
 * each such loop and array. */
static LoopSet load_varies(const Site *load, const Map *overwritten) {
    if (load->node->access.is_volatile)
        return loops_around(load->scope);
    LoopSet varies = load->moves;
    for (const Scope *scope = load->scope; scope->node; scope = scope->parent)
        if (map_get_pair(overwritten, scope, load->node->access.array))
            varies |= scope_bit(scope);
    return varies;
}

/* An operand that is not a node may be an index if it is converted or chosen, and anything at all in a declared cost.
 */
static LoopSet operation_varies(const Outline *outline, const Site *site) {
    const Operation *operation = &site->node->operation;
    LoopSet varies = 0;
    bool has_operand = false;
    for (int k = 0; k < NODE_MAX_OPERANDS; k++) {
        const Site *operand = outline_site(outline, site->node->operands[k]);
        if (!operand)
            continue;
        const Scope *common = site->scope;
        while (!scope_holds(common, operand->scope))
            common = common->parent;
        varies |= operand->varies & loops_around(common);
        has_operand = true;
    }
    bool opaque = operation->op_class == OP_CONVERT || operation->op_class == OP_MOVE || operation->lanes > 1;
    return !has_operand && opaque ? loops_around(site->scope) : varies;
}

static void find_variation(Arena *arena, Outline *outline) {
    Map overwritten = {0};
    VEC_EACH (site, outline->sites)
        for (const Scope *scope = site->scope; site_is_store(site) && scope->node; scope = scope->parent)
            if (!(site->moves & scope_bit(scope)))
                map_put_pair(arena, &overwritten, scope, site->node->access.array, site);
    VEC_EACH (site, outline->sites) {
        if (site_is_load(site))
            site->varies = load_varies(site, &overwritten);
        else
            site->varies = site_is_operation(site) ? operation_varies(outline, site) : loops_around(site->scope);
    }
}

Outline *outline_build(Arena *arena, const Nest *nest, const Bindings *bindings, bool tuned) {
    Outline *outline = ARENA_NEW(arena, Outline);
    outline->nest = nest;
    outline->dependences = dependences_find(arena, nest, bindings);
    outline->site_of = ARENA_ARRAY(arena, size_t, nest->node_count);
    outline->scope_of = ARENA_ARRAY(arena, Scope *, nest->node_count);
    outline->sites.items = ARENA_ARRAY(arena, Site, nest->node_count + 1);
    outline->sites.capacity = nest->node_count + 1;
    OutlineBuilder builder = {arena, outline, bindings};
    Scope *function = add_scope(&builder, NULL, NULL);
    function->tuned = tuned;
    add_nodes(&builder, function, &nest->body);
    function->end_site = outline->sites.count;
    find_variation(arena, outline);
    return outline;
}

void outline_count(Outline *outline, const Measure *measure) {
    VEC_EACH (item, outline->scopes) {
        Scope *scope = *item;
        scope->runs = scope->node ? (double)measure->nodes[scope->node->id].runs[CASE_ESTIMATE] : 1;
        scope->iterations = scope->node ? (double)measure->nodes[scope->node->id].iterations : 1;
    }
    VEC_EACH (site, outline->sites) {
        bool is_scalar = site->node->kind == NODE_SCALAR;
        site->runs = is_scalar ? site->scope->iterations : (double)measure->nodes[site->node->id].runs[CASE_ESTIMATE];
        site->charged = site->runs;
        for (const Scope *scope = site->scope; scope->node && !(site->varies & scope_bit(scope)); scope = scope->parent)
            site->charged = fmin(site->charged, scope->runs);
        if (site->scope->tuned) /* with the loops in any order */
            site->charged = fmin(site->charged, site->runs / scope_extent(site->scope, ~site->varies));
    }
}

const Site *outline_site(const Outline *outline, const Node *node) {
    size_t index = node ? outline->site_of[node->id] : 0;
    return index ? &outline->sites.items[index - 1] : NULL;
}

bool scope_holds(const Scope *outer, const Scope *inner) {
    while (inner->depth > outer->depth)
        inner = inner->parent;
    return inner == outer;
}

const Scope *scope_host(const Scope *scope) {
    while (scope->unrolled)
        scope = scope->parent;
    return scope;
}

bool scope_is_innermost(const Scope *scope) {
    VEC_EACH (child, scope->children)
        if (!(*child)->unrolled && (*child)->iterations > 0)
            return false;
    return scope->node != NULL;
}

double scope_extent(const Scope *scope, LoopSet loops) {
    double extent = 1;
    for (; scope->node; scope = scope->parent)
        if (loops & scope_bit(scope))
            extent *= fmax(scope_trips(scope), 1);
    return extent;
}

const Site *site_past_conversions(const Outline *outline, const Site *site) {
    while (site_is_class(site, OP_CONVERT) || site_is_class(site, OP_NEGATE))
        site = site_operand(outline, site, 0);
    return site;
}

const char *site_name(const Site *site) {
    const Node *node = site->node;
    if (node->kind == NODE_ACCESS)
        return node->access.text ? node->access.text : node->access.array->name;
    return node->kind == NODE_SCALAR && node->scalar.name ? node->scalar.name : "a value";
}
