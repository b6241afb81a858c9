#include "models/formula/spelling.h"

#include "models/base/integer.h"
#include "models/base/text.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

enum { LONGEST_TEXT = 400, MOST_TERMS = 40, PLAIN_DENOMINATOR = 32 };

static const char *spell_sum(const Speller *speller, const Expr *f);

static const char *leaf_name(const Expr *leaf, void *context) {
    const Speller *speller = context;
    if (formula_log2_argument(leaf))
        return arena_printf(speller->arena, "log2(%s)", spell_sum(speller, formula_log2_argument(leaf)));
    if (formula_ceil_argument(leaf))
        return arena_printf(speller->arena, "ceil(%s)", spell_sum(speller, formula_ceil_argument(leaf)));
    const Size *size = leaf->kind == EXPR_SIZE ? &speller->nest->sizes.items[leaf->value] : NULL;
    return size && size->kind != SIZE_ROW_PITCH ? size->name : "?";
}

static const char *with_exponent(Arena *arena, const char *base, bool enclosed, int exponent) {
    base = enclosed ? arena_printf(arena, "(%s)", base) : base;
    return exponent == 1 ? base : arena_printf(arena, "%s^%d", base, exponent);
}

/* The coefficient and the factors whose exponents have this sign. */
static StringList side_of(const Speller *speller, const Term *term, int sign) {
    StringList parts = {0};
    int64_t coefficient = sign > 0 ? int_abs(term->numerator) : term->denominator;
    if (coefficient != 1)
        VEC_PUSH(speller->arena, parts, arena_printf(speller->arena, "%" PRId64, coefficient));
    for (int k = 0; k < term->count; k++) {
        const Expr *atom = term->factors[k].atom;
        int exponent = sign * term->factors[k].exponent;
        if (exponent > 0)
            VEC_PUSH(speller->arena, parts,
                     with_exponent(speller->arena, expr_format(speller->arena, atom, leaf_name, (void *)speller),
                                   atom->kind == EXPR_POWER && exponent > 1, exponent));
    }
    return parts;
}

/* Without its sign, and times the factors in `more`. */
static const char *spell_term(const Speller *speller, const Term *term, const StringList *more) {
    Arena *arena = speller->arena;
    StringList above = side_of(speller, term, 1), below = side_of(speller, term, -1);
    VEC_EACH (factor, *more)
        VEC_PUSH(arena, above, *factor);
    const char *top = above.count ? strings_join(arena, &above, "*") : "1";
    if (!below.count)
        return top;
    return arena_printf(arena, "%s/%s", top,
                        with_exponent(arena, strings_join(arena, &below, "*"), below.count > 1, 1));
}

/* Terms go by falling degree, but a positive one starts. */
static int rank_of(const Term *term, bool is_first) {
    int rank = term->numerator > 0 ? (is_first ? 1000 : 1) : 0;
    for (int k = 0; k < term->count; k++)
        rank += 2 * term->factors[k].exponent;
    return rank;
}

static const char *spell_sum(const Speller *speller, const Expr *f) {
    size_t count = formula_term_count(f);
    Term *terms = ARENA_ARRAY(speller->arena, Term, count);
    for (size_t t = 0; t < count; t++)
        if (count > MOST_TERMS || !formula_term(f, t, &terms[t]))
            return "?";
    Text text = {.arena = speller->arena};
    for (size_t done = 0; done < count; done++) {
        Term *next = NULL;
        for (size_t t = 0; t < count; t++)
            if (terms[t].numerator && (!next || rank_of(&terms[t], !done) > rank_of(next, !done)))
                next = &terms[t];
        if (!next)
            break;
        text_printf(&text, "%s%s", next->numerator < 0 ? (done ? " - " : "-") : (done ? " + " : ""),
                    spell_term(speller, next, &(StringList){0}));
        next->numerator = 0;
    }
    return count ? text_string(&text) : "0";
}

/* What all terms of `f` have in common, with the denominators that clear them of fractions. */
static Term common_part(const Expr *f) {
    Term common = {0, .denominator = expr_divisor(f)}, term;
    for (size_t t = 0; t < formula_term_count(f) && formula_term(f, t, &term); t++) {
        common.numerator = int_gcd(common.numerator, term.numerator);
        for (int k = 0; k < common.count; k++)
            common.factors[k].exponent =
                (int)int_min(common.factors[k].exponent, term_exponent(&term, common.factors[k].atom));
        for (int k = 0; k < term.count && common.count < TERM_MAX_FACTORS; k++)
            if (!term_exponent(&common, term.factors[k].atom) && (!t || term.factors[k].exponent < 0))
                common.factors[common.count++] = term.factors[k];
    }
    return common;
}

static const char *spell_factored(const Speller *speller, const Expr *f) {
    Term common = common_part(f);
    const Expr *rest = formula_div(speller->pool, f, formula_of_term(speller->pool, &common));
    assert(rest);
    StringList sums = {0};
    VEC_EACH (factor, speller->factors) {
        int exponent = 0;
        for (const Expr *quotient = rest; quotient && formula_term_count(rest) > 1;) {
            quotient = expr_quotient(speller->pool, rest, *factor);
            exponent += quotient != NULL;
            rest = quotient ? quotient : rest;
        }
        if (exponent)
            VEC_PUSH(speller->arena, sums, with_exponent(speller->arena, spell_sum(speller, *factor), true, exponent));
    }
    if (!expr_is(rest, 1))
        VEC_PUSH(speller->arena, sums, with_exponent(speller->arena, spell_sum(speller, rest), true, 1));
    return spell_term(speller, &common, &sums);
}

/* Choices and bit operations have no place in the notation of formulas. */
static const char *usable(const char *text) {
    return strlen(text) > LONGEST_TEXT || strpbrk(text, "?&") || strstr(text, "trunc(") ? NULL : text;
}

static const char *shorter(const char *text, const char *other) {
    return usable(other) && strlen(other) + 2 < strlen(text) ? other : text;
}

static const char *spell_decimal(Arena *arena, long double value) {
    return arena_printf(arena, value < 1000 ? "%.4Lg" : "%.0Lf", value);
}

static const char *shortest_text(const Speller *speller, const Expr *f) {
    if (!expr_has(f, EXPR_SIZE) && f->kind != EXPR_UNKNOWN && expr_divisor(f) > PLAIN_DENOMINATOR)
        return spell_decimal(speller->arena, formula_value(NULL, f));
    const char *plain = spell_sum(speller, f);
    if (formula_term_count(f) < 2 || !usable(plain))
        return usable(plain);
    const char *best = shorter(plain, spell_factored(speller, f));
    /* A few operations before the loops need not hide the factors of the rest. */
    int64_t constant = expr_divisor(f) == 1 ? expr_constant_term(f) : 0;
    const Expr *rest = expr_offset(speller->pool, f, -constant);
    if (constant > 0 && formula_term_count(rest) > 1)
        best = shorter(best, arena_printf(speller->arena, "%s + %" PRId64, spell_factored(speller, rest), constant));
    return best;
}

static const Expr *followed_size(ExprPool *pool, const Expr *size, void *context) {
    (void)pool;
    const Speller *speller = context;
    bool follows = (size_t)size->value < speller->nest->sizes.count && speller->bindings->sizes[size->value].follows;
    return follows ? speller->nest->sizes.items[size->value].fallback : NULL;
}

static const Expr *in_free_sizes(const Speller *speller, const Expr *f) {
    for (size_t s = 0; speller->bindings && s < speller->nest->sizes.count; s++)
        if (speller->bindings->sizes[s].follows)
            return expr_rewrite(speller->pool, f, EXPR_KIND_BIT(EXPR_SIZE), followed_size, (void *)speller);
    return f;
}

Formula spell_formula(const Speller *speller, const Expr *f) {
    f = in_free_sizes(speller, f);
    return (Formula){.text = shortest_text(speller, f), .is_number = !expr_has(f, EXPR_SIZE)};
}

Formula spell_ratio(const Speller *speller, const Expr *numerator, const Expr *denominator) {
    ExprPool *pool = speller->pool;
    numerator = in_free_sizes(speller, numerator);
    denominator = in_free_sizes(speller, denominator);
    if (expr_is(numerator, 0))
        return (Formula){.text = "0", .is_number = true};
    if (!expr_has(numerator, EXPR_SIZE) && !expr_has(denominator, EXPR_SIZE))
        return (Formula){
            .text = spell_decimal(speller->arena, formula_value(NULL, numerator) / formula_value(NULL, denominator)),
            .is_number = true};
    Term common = common_part(denominator);
    const Expr *part = formula_of_term(pool, &common);
    numerator = formula_div(pool, numerator, part);
    denominator = formula_div(pool, denominator, part);
    common = common_part(numerator);
    const Expr *quotient = formula_div(pool, formula_div(pool, numerator, formula_of_term(pool, &common)), denominator);
    if (quotient->kind != EXPR_UNKNOWN)
        return spell_formula(speller, formula_mul(pool, quotient, formula_of_term(pool, &common)));

    /* Clears the numerator of fractions, at the denominator's expense. */
    common.numerator = 1;
    for (int k = 0; k < common.count; k++)
        common.factors[k].exponent = (int)int_min(common.factors[k].exponent, 0);
    numerator = formula_div(pool, numerator, formula_of_term(pool, &common));
    denominator = formula_div(pool, denominator, formula_of_term(pool, &common));
    const char *top =
        with_exponent(speller->arena, spell_sum(speller, numerator), formula_term_count(numerator) > 1, 1);
    const char *bottom = shortest_text(speller, denominator);
    return (Formula){.text = bottom ? usable(arena_printf(speller->arena, "%s/(%s)", top, bottom)) : NULL};
}
