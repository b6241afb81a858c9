/* facts.c: a small prover. It finds what a reader sees at once, such as n - i >= 0 inside `for (; i < n; )`. Where it
 * fails, an expression stays exact, and keeps a min, max or choice that it does not need. */
#include "analyzer/frontend/extract/extractor.h"

enum { MAX_FACTS = 48, PROOF_DEPTH = 2 };

/* Expressions known to be at least 0. */
typedef struct {
    const Expr *items[MAX_FACTS];
    size_t count;
} Facts;

const Expr *facts_here(Extractor *ex) {
    const Expr *facts = expr_and(ex->pool, ex->known, ex->reach);
    return facts->kind == EXPR_UNKNOWN ? ex->one : facts;
}

bool facts_imply(Extractor *ex, const Expr *condition) {
    return condition == ex->one || condition == ex->reach ||
           expr_assuming(ex->pool, condition, facts_here(ex)) == ex->one;
}

static Facts collect_facts(Extractor *ex) {
    Facts facts = {0};
    const Expr *rest = facts_here(ex);
    while (rest->kind == EXPR_IF && facts.count < MAX_FACTS) {
        const Expr *test = rest->args[0];
        bool holds = rest->args[2] == ex->zero, fails = rest->args[1] == ex->zero;
        if (test->kind == EXPR_NONNEGATIVE && (holds || fails))
            facts.items[facts.count++] =
                holds ? test->args[0] : expr_offset(ex->pool, expr_scale(ex->pool, test->args[0], -1), -1);
        rest = expr_or(ex->pool, rest->args[1], rest->args[2]);
    }
    return facts;
}

/* The multiple of `fact` that cancels a term of `e` which stands in the way; 0 if there is none. */
static int64_t cancelling_multiple(const Expr *e, const Expr *fact) {
    for (size_t i = 0; i < expr_term_count(e); i++)
        for (size_t j = 0; j < expr_term_count(fact); j++) {
            ExprTerm mine = expr_term(e, i), theirs = expr_term(fact, j);
            bool in_the_way = mine.coefficient < 0 || !mine.monomial->nonnegative || expr_constant_term(e) < 0;
            if (in_the_way && mine.monomial == theirs.monomial && mine.coefficient % theirs.coefficient == 0 &&
                mine.coefficient / theirs.coefficient > 0)
                return mine.coefficient / theirs.coefficient;
        }
    return 0;
}

static bool prove(Extractor *ex, const Facts *facts, const Expr *e, int depth);

/* With a minimum it takes both arguments to prove a lower bound; with a maximum, either. */
static bool prove_by_cases(Extractor *ex, const Facts *facts, const Expr *e, int depth) {
    for (size_t k = 0; k < expr_term_count(e); k++) {
        ExprTerm term = expr_term(e, k);
        const Expr *atom = term.monomial;
        if (atom->kind == EXPR_FLOOR_DIV && atom->args[1]->nonnegative && !atom->nonnegative && term.coefficient > 0)
            return prove(ex, facts, atom->args[0], depth) &&
                   prove(ex, facts, expr_substitute(ex->pool, e, atom, ex->zero), depth);
        if (atom->kind != EXPR_MIN && atom->kind != EXPR_MAX)
            continue;
        bool needs_both = (atom->kind == EXPR_MIN) == (term.coefficient > 0);
        bool first = prove(ex, facts, expr_substitute(ex->pool, e, atom, atom->args[0]), depth);
        return first == needs_both ? prove(ex, facts, expr_substitute(ex->pool, e, atom, atom->args[1]), depth) : first;
    }
    return false;
}

/* A remainder is not negative. Each floor(a/b) lies between (a - b + 1)/b and a/b, and an integer above -1 is at least
 * 0. */
static bool is_remainder(Extractor *ex, const Expr *e) {
    const Expr *least = e;
    for (size_t k = 0; k < expr_term_count(e); k++) {
        ExprTerm term = expr_term(e, k);
        const Expr *atom =
            term.monomial->kind == EXPR_PRODUCT ? term.monomial->args[term.monomial->count - 1] : term.monomial;
        if (atom->kind != EXPR_FLOOR_DIV || !atom->args[1]->nonnegative)
            continue;
        const Expr *a = atom->args[0], *b = atom->args[1];
        if (b->kind != EXPR_CONSTANT && expr_sub(ex->pool, e, expr_floor_mod(ex->pool, a, b))->nonnegative)
            return true;
        if (b->kind == EXPR_CONSTANT && atom == term.monomial)
            least = expr_add(
                ex->pool, least,
                expr_scale(
                    ex->pool,
                    expr_sub(ex->pool,
                             expr_exact_div(ex->pool, expr_offset(ex->pool, a, term.coefficient > 0 ? 1 - b->value : 0),
                                            b->value),
                             atom),
                    term.coefficient));
    }
    return least != e &&
           expr_offset(ex->pool, expr_scale(ex->pool, least, expr_divisor(least)), expr_divisor(least) - 1)
               ->nonnegative;
}

static bool prove(Extractor *ex, const Facts *facts, const Expr *e, int depth) {
    enum { HEAVIEST = 64 };
    if (e->nonnegative || e->kind == EXPR_CONSTANT || e->weight > HEAVIEST)
        return e->nonnegative;
    for (size_t k = facts->count; k-- > 0 && depth > 0;) {
        int64_t multiple = cancelling_multiple(e, facts->items[k]);
        if (multiple &&
            prove(ex, facts, expr_sub(ex->pool, e, expr_scale(ex->pool, facts->items[k], multiple)), depth - 1))
            return true;
    }
    return (expr_has(e, EXPR_FLOOR_DIV) && is_remainder(ex, e)) || prove_by_cases(ex, facts, e, depth);
}

bool facts_show_nonnegative(Extractor *ex, const Expr *e) {
    if (e->nonnegative || e->kind == EXPR_CONSTANT)
        return e->nonnegative;
    Facts facts = collect_facts(ex);
    return prove(ex, &facts, expr_scale(ex->pool, e, expr_divisor(e)), PROOF_DEPTH);
}

static const Expr *decide_extreme(ExprPool *pool, const Expr *extreme, void *ex) {
    for (int side = 0; side < 2; side++)
        if (facts_show_nonnegative(ex, expr_sub(pool, extreme->args[side], extreme->args[!side])))
            return extreme->args[extreme->kind == EXPR_MAX ? side : !side];
    return NULL;
}

const Expr *facts_simplify(Extractor *ex, const Expr *e, const Expr *condition) {
    const unsigned extremes = EXPR_KIND_BIT(EXPR_MIN) | EXPR_KIND_BIT(EXPR_MAX);
    const Expr *reach = ex->reach;
    if (!(e->kinds & extremes) || depends_on_data(e))
        return e;
    ex->reach = expr_and(ex->pool, reach, condition);
    e = expr_rewrite(ex->pool, e, extremes, decide_extreme, ex);
    ex->reach = reach;
    return e;
}

const Expr *facts_clamp(Extractor *ex, const Expr *e) {
    return facts_show_nonnegative(ex, e) ? e : expr_max(ex->pool, ex->zero, e);
}
