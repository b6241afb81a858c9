#include "models/expr/pool.h"

#include "models/base/map.h"

#include <string.h>

enum { FIRST_CAPACITY = 64 };

/* Never 0. */
static uint32_t hash_shape(const Expr *e) {
    uint64_t hash = hash_mix(hash_mix(e->kind, (uint64_t)e->value), (uint64_t)e->divisor);
    for (size_t k = 0; k < e->count; k++)
        hash = hash_mix(hash_mix(hash, e->args[k]->id), e->coefficients ? (uint64_t)e->coefficients[k] : 0);
    return (uint32_t)hash | 1U << 31;
}

static bool same_shape(const Expr *a, const Expr *b) {
    if (a->kind != b->kind || a->value != b->value || a->divisor != b->divisor || a->count != b->count)
        return false;
    for (size_t k = 0; k < a->count; k++)
        if (a->args[k] != b->args[k] ||
            (a->coefficients && b->coefficients && a->coefficients[k] != b->coefficients[k]))
            return false;
    return true;
}

/* With no `shape`, the first empty one. */
static size_t find_slot(const ExprPool *pool, const Expr *shape, uint32_t hash) {
    size_t mask = pool->capacity - 1, at = hash & mask;
    while (pool->hashes[at] && !(shape && pool->hashes[at] == hash && same_shape(pool->table[at], shape)))
        at = (at + 1) & mask;
    return at;
}

static const Expr *add_entry(ExprPool *pool, const Expr *e, uint32_t hash) {
    size_t at = find_slot(pool, NULL, hash);
    pool->hashes[at] = hash;
    return pool->table[at] = e;
}

static bool is_crowded(size_t count, size_t capacity) { return 4 * count > 3 * capacity; }

static void remake_table(ExprPool *pool, size_t capacity) {
    ExprPool old = *pool;
    pool->capacity = capacity;
    pool->table = ARENA_ARRAY(pool->table_arena, const Expr *, pool->capacity);
    pool->hashes = ARENA_ARRAY(pool->table_arena, uint32_t, pool->capacity);
    for (size_t k = 0; k < old.capacity; k++)
        if (old.hashes[k])
            add_entry(pool, old.table[k], old.hashes[k]);
}

static bool all_nonnegative(const Expr *e) {
    for (size_t k = 0; k < e->count; k++)
        if (!e->args[k]->nonnegative || (e->coefficients && e->coefficients[k] < 0))
            return false;
    return true;
}

static bool is_nonnegative(const Expr *e) {
    switch (e->kind) {
    case EXPR_CONSTANT:
    case EXPR_SUM:
        return e->value >= 0 && all_nonnegative(e);
    case EXPR_SIZE:
    case EXPR_POWER:
    case EXPR_IF:
        return true;
    case EXPR_PRODUCT:
    case EXPR_FLOOR_DIV:
    case EXPR_TRUNC_DIV:
    case EXPR_MIN:
        return all_nonnegative(e);
    case EXPR_MAX:
    case EXPR_BIT_AND:
        return e->args[0]->nonnegative || e->args[1]->nonnegative;
    case EXPR_SELECT:
        return e->args[1]->nonnegative && e->args[2]->nonnegative;
    default:
        return e->nonnegative;
    }
}

/* False if it is too large, or has an unknown part. */
static bool summarise(Expr *e) {
    e->kinds = EXPR_KIND_BIT(e->kind);
    e->height = 0;
    e->weight = 1;
    for (size_t k = 0; k < e->count; k++) {
        const Expr *arg = e->args[k];
        e->kinds |= arg->kinds;
        e->weight += arg->weight;
        if (arg->height >= e->height)
            e->height = arg->height + 1;
    }
    e->nonnegative = is_nonnegative(e);
    return !e->count || (!expr_has(e, EXPR_UNKNOWN) && e->height <= EXPR_MAX_HEIGHT && e->weight <= EXPR_MAX_WEIGHT);
}

/* In one piece with its args and coefficients. */
static const Expr *store(Arena *arena, Expr shape) {
    size_t arg_bytes = shape.count * sizeof *shape.args;
    size_t coefficient_bytes = shape.coefficients ? shape.count * sizeof *shape.coefficients : 0;
    Expr *e = arena_alloc(arena, 1, sizeof *e + coefficient_bytes + arg_bytes);
    if (shape.coefficients)
        shape.coefficients = memcpy(e + 1, shape.coefficients, coefficient_bytes);
    if (shape.count)
        shape.args = (const Expr **)memcpy((char *)(e + 1) + coefficient_bytes, (const void *)shape.args, arg_bytes);
    *e = shape;
    return e;
}

const Expr *pool_intern(ExprPool *pool, Expr shape) {
    if (!pool_step(pool) && shape.count)
        return pool->unknown;
    uint32_t hash = hash_shape(&shape);
    for (const ExprPool *owner = pool; owner; owner = owner->parent) {
        size_t at = find_slot(owner, &shape, hash);
        if (owner->hashes[at])
            return owner->table[at];
    }
    if (!summarise(&shape))
        return pool->unknown;
    shape.id = pool->next_id++;
    if (is_crowded(++pool->count, pool->capacity))
        remake_table(pool, 4 * pool->capacity);
    return add_entry(pool, store(pool->arena, shape), hash);
}

const Expr *pool_unary(ExprPool *pool, ExprKind kind, int64_t value, const Expr *a) {
    return pool_intern(pool, (Expr){.kind = kind, .value = value, .count = 1, .args = &a});
}

const Expr *pool_binary(ExprPool *pool, ExprKind kind, const Expr *a, const Expr *b) {
    return pool_intern(pool, (Expr){.kind = kind, .count = 2, .args = (const Expr *[]){a, b}});
}

const Expr *pool_ternary(ExprPool *pool, ExprKind kind, const Expr *a, const Expr *b, const Expr *c) {
    return pool_intern(pool, (Expr){.kind = kind, .count = 3, .args = (const Expr *[]){a, b, c}});
}

ExprPool *expr_pool_new(Arena *arena, const ExprPool *parent) {
    ExprPool *pool = ARENA_NEW(arena, ExprPool);
    *pool = (ExprPool){.arena = arena, .table_arena = arena, .parent = parent, .work_limit = SIZE_MAX};
    pool->next_id = parent ? parent->next_id : 0;
    remake_table(pool, FIRST_CAPACITY);
    pool->zero = pool_intern(pool, (Expr){.kind = EXPR_CONSTANT, .value = 0});
    pool->one = pool_intern(pool, (Expr){.kind = EXPR_CONSTANT, .value = 1});
    pool->unknown = pool_intern(pool, (Expr){.kind = EXPR_UNKNOWN});
    return pool;
}

void expr_pool_move_table(ExprPool *pool, Arena *arena) {
    size_t capacity = FIRST_CAPACITY;
    while (is_crowded(pool->count, capacity))
        capacity *= 2;
    pool->table_arena = arena;
    remake_table(pool, capacity);
}

size_t expr_pool_work(const ExprPool *pool) { return pool->work; }

void expr_pool_limit_work(ExprPool *pool, size_t limit) { pool->work_limit = limit; }

const Expr *expr_constant(ExprPool *pool, int64_t value) {
    if (value == 0 || value == 1)
        return value ? pool->one : pool->zero;
    if (value == INT64_MIN) /* so that every number can be negated */
        return pool->unknown;
    return pool_intern(pool, (Expr){.kind = EXPR_CONSTANT, .value = value});
}

const Expr *expr_unknown(ExprPool *pool) { return pool->unknown; }

const Expr *expr_size(ExprPool *pool, size_t index) {
    return pool_intern(pool, (Expr){.kind = EXPR_SIZE, .value = (int64_t)index});
}

const Expr *expr_base(ExprPool *pool, size_t index) {
    return pool_intern(pool, (Expr){.kind = EXPR_BASE, .value = (int64_t)index});
}

const Expr *expr_fresh(ExprPool *pool, ExprKind kind, bool nonnegative) {
    return pool_intern(pool, (Expr){.kind = kind, .value = pool->next_id, .nonnegative = nonnegative});
}

const Expr *expr_data(ExprPool *pool, size_t index, const Expr *const *args, size_t count) {
    return pool_intern(pool, (Expr){.kind = EXPR_DATA, .value = (int64_t)index, .count = count, .args = args});
}
