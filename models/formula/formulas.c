#include "models/formula/formulas.h"

#include "models/base/budget.h"
#include "models/formula/probes.h"
#include "models/formula/totals.h"
#include "models/formula/volumes.h"

#include <math.h>
#include <string.h>

/* How far a leading-order formula may be from the truth at each probe, as a factor. */
static const double leeway[PROBE_KIND_COUNT] = {[PROBE_GIVEN] = 1.5, [PROBE_LARGE] = 1.15, [PROBE_UNEVEN] = 1.25};

typedef enum { FIGURE_FLOPS, FIGURE_WORK, FIGURE_RUNS, FIGURE_FOOTPRINT } FigureKind;

typedef struct {
    Arena *results, *scratch;
    Probes probes;
    Smoother smoother;
    Speller speller;
    const WorkFormulas *guesses[ROUNDING_COUNT]; /* made when first needed */
    const Expr **volumes;
} FormulaFinder;

static long double truth_of(const SizeProbe *probe, size_t index, FigureKind kind) {
    const Figures *figures = &probe->figures[index];
    if (kind == FIGURE_FOOTPRINT)
        return probe->footprints[index].bytes;
    return kind == FIGURE_FLOPS ? figures->flops : kind == FIGURE_WORK ? figures->work : figures->runs;
}

/* Sizes at which the code does not run at all, say for an assertion, tell nothing about its formula. */
static bool is_telling(const FormulaFinder *f, ProbeKind probe, size_t index) {
    const Figures *there = &f->probes.at[probe].figures[index], *given = &f->probes.at[PROBE_GIVEN].figures[index];
    return there->runs > 0 && (there->work > 0 || given->work == 0);
}

static bool agrees(const FormulaFinder *f, const Expr *formula, size_t index, FigureKind kind, bool exactly) {
    if (!formula || formula->kind == EXPR_UNKNOWN)
        return false;
    for (ProbeKind probe = 0; probe < (exactly ? PROBE_KIND_COUNT : PROBE_ODD); probe++) {
        long double value = formula_value(&(RangeScope){.bindings = &f->probes.at[probe].bindings}, formula);
        long double truth = truth_of(&f->probes.at[probe], index, kind);
        long double factor = exactly ? 1 + (truth == floorl(truth) ? 1e-17L : 1e-14L) : leeway[probe];
        if (is_telling(f, probe, index) && !(value <= truth * factor && truth <= value * factor))
            return false;
    }
    return true;
}

static const Expr *guess(FormulaFinder *f, Rounding rounding, size_t index, FigureKind kind) {
    f->smoother.rounding = rounding;
    if (!f->guesses[rounding])
        f->guesses[rounding] = totals_guess(f->scratch, &f->smoother, f->probes.reached, &f->speller.factors);
    const WorkFormulas *formulas = &f->guesses[rounding][index];
    return kind == FIGURE_FLOPS ? formulas->flops : kind == FIGURE_WORK ? formulas->work : formulas->runs;
}

/* The leading terms of `formula` if they come near, or else all of it if that does; else NULL. */
static const Expr *near_part(const FormulaFinder *f, const Expr *formula, size_t index, FigureKind kind) {
    const Expr *leading = formula ? formula_leading(f->smoother.pool, formula, f->probes.growth) : NULL;
    return agrees(f, leading, index, kind, false) ? leading : agrees(f, formula, index, kind, false) ? formula : NULL;
}

static long double error_of(const FormulaFinder *f, const Expr *formula, size_t index, FigureKind kind) {
    const SizeProbe *large = &f->probes.at[PROBE_LARGE];
    return fabsl(formula_value(&(RangeScope){.bindings = &large->bindings}, formula) - truth_of(large, index, kind));
}

/* The nearer of the two guesses without rounding; if neither comes near, the guess that keeps its rounding. */
static const Expr *near_guess(FormulaFinder *f, size_t index, FigureKind kind) {
    const Expr *found = NULL;
    for (Rounding rounding = 0; rounding < ROUNDING_COUNT; rounding++) {
        if (found && (rounding == ROUNDED_AS_IS || !f->guesses[rounding]))
            break;
        const Expr *near = near_part(f, guess(f, rounding, index, kind), index, kind);
        if (near && (!found || error_of(f, near, index, kind) < error_of(f, found, index, kind)))
            found = near;
    }
    return found;
}

static Formula kept(const FormulaFinder *f, Formula spelt, bool leading_order) {
    return spelt.text ? (Formula){arena_strdup(f->results, spelt.text), leading_order, spelt.is_number} : (Formula){0};
}

static Formula flops_formula(FormulaFinder *f, size_t index) {
    enum { READABLE_LENGTH = 72 };
    Formula exact = {0}, none = {0};
    for (Rounding rounding = 0; !exact.text && rounding < ROUNDING_COUNT; rounding++) {
        const Expr *formula = guess(f, rounding, index, FIGURE_FLOPS);
        exact = agrees(f, formula, index, FIGURE_FLOPS, true) ? spell_formula(&f->speller, formula) : none;
    }
    const Expr *near = exact.text && strlen(exact.text) <= READABLE_LENGTH ? NULL : near_guess(f, index, FIGURE_FLOPS);
    Formula leading = near ? spell_formula(&f->speller, near) : none;
    return leading.text && (!exact.text || 2 * strlen(leading.text) < strlen(exact.text)) ? kept(f, leading, true)
                                                                                          : kept(f, exact, false);
}

/* `ratio` without the terms that fade as the sizes grow, and are small already. */
static const Expr *without_fading(const FormulaFinder *f, const Expr *ratio) {
    ExprPool *pool = f->smoother.pool;
    RangeScope given = {.bindings = &f->probes.at[PROBE_GIVEN].bindings};
    const Expr *result = ratio;
    Term term;
    for (size_t t = 0; t < formula_term_count(ratio) && formula_term(ratio, t, &term); t++) {
        bool fades = false;
        for (int k = 0; k < term.count; k++)
            fades = fades || term.factors[k].exponent < 0;
        const Expr *part = formula_of_term(pool, &term);
        if (fades && fabsl(formula_value(&given, part)) < 0.2L * formula_value(&given, ratio))
            result = expr_sub(pool, result, part);
    }
    return result;
}

static void fill_cost(FormulaFinder *f, Cost *cost, size_t index) {
    if (!(f->probes.at[PROBE_GIVEN].figures[index].runs > 0))
        return;
    cost->formulas.flops = flops_formula(f, index);
    const Expr *footprint = near_part(f, f->volumes[index], index, FIGURE_FOOTPRINT);
    if (!footprint || expr_is(footprint, 0))
        return;
    cost->formulas.footprint = kept(f, spell_formula(&f->speller, footprint), true);
    const Expr *work = near_guess(f, index, FIGURE_WORK), *runs = near_guess(f, index, FIGURE_RUNS);
    if (!work || !runs)
        return;
    /* Work over all runs, against the footprint of one. A loop that runs only now and then counts as run once. */
    if (f->probes.at[PROBE_GIVEN].figures[index].runs >= 1)
        footprint = formula_mul(f->smoother.pool, footprint, runs);
    if (formula_term_count(footprint) == 1 && expr_has(footprint, EXPR_SIZE)) {
        const Expr *ratio = without_fading(f, formula_div(f->smoother.pool, work, footprint));
        cost->formulas.best_intensity = kept(f, spell_formula(&f->speller, ratio), true);
        return;
    }
    cost->formulas.best_intensity = kept(f, spell_ratio(&f->speller, work, footprint), true);
}

static void fill_loops(FormulaFinder *f, const LoopReportList *loops) {
    VEC_EACH (loop, *loops)
        fill_cost(f, &(*loop)->cost, (*loop)->node->id);
    VEC_EACH (loop, *loops)
        fill_loops(f, &(*loop)->loops);
}

void formulas_fill(Arena *arena, FunctionReport *report, int64_t line_bytes) {
    Arena scratch = {0};
    const Nest *nest = report->nest;
    ExprPool *pool = expr_pool_new(&scratch, nest->pool);
    expr_pool_limit_work(pool, expr_pool_work(pool) + BUDGET_FORMULAS);
    FormulaFinder f = {arena, &scratch,
                       .probes = probes_take(&scratch, nest, &report->bindings, report->measure, line_bytes)};
    const SizeProbe *large = &f.probes.at[PROBE_LARGE];
    f.smoother = (Smoother){pool, nest, f.probes.growth, .whole = {.bindings = &large->bindings},
                            .middle = {.bindings = &large->bindings}};
    f.speller = (Speller){&scratch, pool, .nest = nest, .bindings = &report->bindings};
    guess(&f, ROUNDED_UP, nest->node_count, FIGURE_FLOPS);
    f.volumes = volumes_guess(&scratch, &f.smoother, large->footprints);
    fill_cost(&f, &report->cost, nest->node_count);
    fill_loops(&f, &report->loops);
    arena_release(&scratch);
}
