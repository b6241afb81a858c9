/* rewrite.c: searching and rebuilding expressions. */
#include "models/base/map.h"
#include "models/expr/pool.h"

/* Below this weight a plain walk is quicker than remembering what was visited. */
enum { LIGHT_WEIGHT = 24 };

bool expr_mentions(const Expr *e, const Expr *part) {
    if (e == part)
        return true;
    if (e->id < part->id || (e->kinds & part->kinds) != part->kinds)
        return false;
    for (size_t k = 0; k < e->count; k++)
        if (expr_mentions(e->args[k], part))
            return true;
    return false;
}

const Expr *expr_find_factor(const Expr *e, unsigned kinds, const Expr *x) {
    if (EXPR_KIND_BIT(e->kind) & kinds)
        return expr_mentions(e, x) ? e : NULL;
    for (size_t k = 0; k < e->count && (e->kind == EXPR_SUM || e->kind == EXPR_PRODUCT); k++) {
        const Expr *atom = expr_find_factor(e->args[k], kinds, x);
        if (atom)
            return atom;
    }
    return NULL;
}

typedef struct {
    Arena arena;
    Map seen;
    ExprKind kind;
    void (*visit)(const Expr *part, void *context);
    void *context;
} PartSearch;

static void search(PartSearch *s, const Expr *e) {
    if (!expr_has(e, s->kind) || map_get(&s->seen, e))
        return;
    map_put(&s->arena, &s->seen, e, e);
    for (size_t k = 0; k < e->count; k++)
        search(s, e->args[k]);
    if (e->kind == s->kind)
        s->visit(e, s->context);
}

void expr_each(const Expr *e, ExprKind kind, void (*visit)(const Expr *part, void *context), void *context) {
    PartSearch s = {.kind = kind, .visit = visit, .context = context};
    search(&s, e);
    arena_release(&s.arena);
}

typedef struct {
    ExprPool *pool;
    unsigned kinds;
    ExprReplacer *replace;
    void *context;
    Arena arena;
    Map done;
} ExprRewrite;

static const Expr *rewrite(ExprRewrite *r, const Expr *e);

static const Expr *product_of(ExprPool *pool, const Expr *const *factors, size_t count) {
    const Expr *result = pool->one;
    for (size_t k = 0; k < count; k++)
        result = expr_mul(pool, result, factors[k]);
    return result;
}

/* `e` over new args. For a test, the result is a condition. */
static const Expr *rebuild(ExprPool *pool, const Expr *e, const Expr *const *args) {
    switch (e->kind) {
    case EXPR_DATA:
        return expr_data(pool, (size_t)e->value, args, e->count);
    case EXPR_BRANCH:
        return expr_branch(pool, (size_t)e->value, args, e->count);
    case EXPR_FLOOR_DIV:
        return expr_floor_div(pool, args[0], args[1]);
    case EXPR_TRUNC_DIV:
        return expr_trunc_div(pool, args[0], args[1]);
    case EXPR_MIN:
        return expr_min(pool, args[0], args[1]);
    case EXPR_MAX:
        return expr_max(pool, args[0], args[1]);
    case EXPR_POWER:
        return expr_power(pool, e->value, args[0]);
    case EXPR_LOG:
        return expr_log(pool, e->value, args[0]);
    case EXPR_BIT_AND:
        return expr_bit_and(pool, args[0], args[1]);
    case EXPR_SELECT:
        return expr_select(pool, args[0], args[1], args[2]);
    case EXPR_IF:
        return expr_if(pool, args[0], args[1], args[2]);
    case EXPR_NONNEGATIVE:
        return expr_at_least(pool, args[0], pool->zero);
    case EXPR_ZERO:
        return expr_equal(pool, args[0], pool->zero);
    case EXPR_SUM:
        return polynomial_with_terms(pool, e, args);
    default:
        return product_of(pool, args, e->count);
    }
}

static bool is_test(const Expr *e) { return e->kind >= EXPR_NONNEGATIVE; }

static const Expr *with_new_args(ExprRewrite *r, const Expr *e) {
    const Expr *few[4] = {e, e, e, e};
    const Expr **args = e->count <= COUNT_OF(few) ? few : ARENA_ARRAY(&r->arena, const Expr *, e->count);
    bool changed = is_test(e);
    for (size_t k = 0; k < e->count; k++) {
        args[k] = rewrite(r, e->args[k]);
        changed |= args[k] != e->args[k];
    }
    return changed ? rebuild(r->pool, e, args) : e;
}

static const Expr *replaced(ExprRewrite *r, const Expr *original, const Expr *e) {
    if (is_test(original)) {
        if (e->kind != EXPR_IF || e->args[1]->kind == EXPR_IF || e->args[2]->kind == EXPR_IF ||
            !(r->kinds & EXPR_KIND_BIT(e->args[0]->kind)))
            return e;
        const Expr *by = r->replace(r->pool, e->args[0], r->context);
        return by ? expr_if(r->pool, by, e->args[1], e->args[2]) : e;
    }
    bool wanted = e->kind == original->kind && r->kinds & EXPR_KIND_BIT(e->kind);
    const Expr *by = wanted ? r->replace(r->pool, e, r->context) : NULL;
    return by ? by : e;
}

static const Expr *rewrite(ExprRewrite *r, const Expr *e) {
    if (!(e->kinds & r->kinds))
        return is_test(e) ? expr_test_holds(r->pool, e) : e;
    bool remember = e->weight > LIGHT_WEIGHT;
    const Expr *result = remember ? map_get(&r->done, e) : NULL;
    if (result)
        return result;
    result = replaced(r, e, with_new_args(r, e));
    if (remember)
        map_put(&r->arena, &r->done, e, result);
    return result;
}

const Expr *expr_rewrite(ExprPool *pool, const Expr *e, unsigned kinds, ExprReplacer *replace, void *context) {
    ExprRewrite r = {.pool = pool, .kinds = kinds, .replace = replace, .context = context};
    const Expr *result = rewrite(&r, e);
    arena_release(&r.arena);
    return result;
}

static const Expr *replace_one(ExprPool *pool, const Expr *part, void *context) {
    (void)pool;
    const Expr **pair = context;
    return part == pair[0] ? pair[1] : NULL;
}

const Expr *expr_substitute(ExprPool *pool, const Expr *e, const Expr *x, const Expr *by) {
    if (!expr_mentions(e, x))
        return e;
    return expr_rewrite(pool, e, EXPR_KIND_BIT(x->kind), replace_one, (const Expr *[]){x, by});
}
