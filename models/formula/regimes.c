#include "models/formula/regimes.h"

#include "models/base/integer.h"
#include "models/base/quantity.h"
#include "models/base/text.h"
#include "models/cost/caches.h"
#include "models/cost/driver/cost.h"
#include "models/lower/assume.h"
#include "models/lower/assumptions.h"
#include "models/search/schedule.h"
#include "models/sizes/roles.h"

#include <inttypes.h>
#include <math.h>

enum {
    MOST_SIZES = 4,
    MOST_NODES = 4000, /* in a larger nest, only one size is varied */
    RUNG_FACTOR = 4,
    RUNGS_EACH_WAY = 7,
    EXACT_BELOW = 200, /* larger thresholds are found to two digits */
};
/* A reuse that is less than this part of all the function's is not worth a line. */
static const double least_reuse_share = 0.02;

typedef struct {
    int64_t value;
    const FunctionReport *report;
} Rung;

/* From `value` on, the verdict is that of `above`. */
typedef struct {
    int64_t value;
    const Cost *below, *above;
} VerdictChange;

typedef struct {
    Arena *results, *scratch;
    const Nest *nest;
    AnalysisOptions options;
    FunctionReport *report;
    size_t size;
    const char *name;
    VEC(Rung) ladder;
    VEC(VerdictChange) changes; /* in rising order */
} RegimeSweep;

static const char *verdict_of(Arena *arena, const Cost *cost) {
    return cost_limit_name(cost) ? arena_printf(arena, "%s-bound", cost_limit_name(cost)) : "idle";
}

static bool same_verdict(const Cost *a, const Cost *b) { return limit_equal(a->roof.limit, b->roof.limit); }

/* Powers of two and their multiples have set conflicts of their own, which would pass for regimes. */
static int64_t ordinary(int64_t value) { return value > EXACT_BELOW && value % 32 == 0 ? value + 8 : value; }

/* NULL if the nest cannot be judged there. */
static const FunctionReport *analyze_at(RegimeSweep *sweep, int64_t value, bool verdict_only) {
    Bindings bindings = bindings_with(sweep->scratch, sweep->nest, &sweep->report->bindings, sweep->size, value);
    if (assumptions_passed(sweep->nest, &sweep->report->bindings, &bindings, ASSUMPTION_IN_BOUNDS))
        return NULL;
    AnalysisOptions options = sweep->options;
    options.bindings = &bindings;
    options.ranking_only = verdict_only;
    const FunctionReport *report = schedule_cost(sweep->scratch, sweep->nest, sweep->report->target, &options);
    bool is_whole =
        report->cost.certainty != CERTAINTY_INCOMPLETE || sweep->report->cost.certainty == CERTAINTY_INCOMPLETE;
    return is_whole && cost_limit_name(&report->cost) ? report : NULL;
}

static double largest_cache(const FunctionReport *report) { return caches_largest_bytes(report->target); }

/* Goes up until the data is far beyond any memory, and down until next to nothing is left. */
static void build_ladder(RegimeSweep *sweep, bool is_extent) {
    const double most_bytes = 0x1p42, least_bytes = 4096;
    Rung rungs[2 * RUNGS_EACH_WAY + 1];
    int low = RUNGS_EACH_WAY, high = RUNGS_EACH_WAY;
    rungs[low] = (Rung){sweep->report->bindings.sizes[sweep->size].value, sweep->report};
    while (low > 0 && rungs[low].value > (is_extent ? 16 : 1) &&
           !(rungs[low].report->cost.traffic.footprint_bytes < least_bytes)) {
        int64_t value = ordinary(int_max(1, rungs[low].value / RUNG_FACTOR));
        rungs[low - 1] = (Rung){value, analyze_at(sweep, value, false)};
        if (!rungs[low - 1].report)
            break;
        low--;
    }
    while (high < 2 * RUNGS_EACH_WAY && rungs[high].value < INT32_MAX / RUNG_FACTOR &&
           rungs[high].report->cost.traffic.footprint_bytes < most_bytes) {
        int64_t value = ordinary(int_max(1, rungs[high].value * RUNG_FACTOR));
        rungs[high + 1] = (Rung){value, analyze_at(sweep, value, false)};
        if (!rungs[high + 1].report)
            break;
        high++;
    }
    sweep->ladder.count = 0;
    for (int r = low; r <= high; r++)
        VEC_PUSH(sweep->scratch, sweep->ladder, rungs[r]);
}

static int64_t two_digits(int64_t value) {
    int64_t unit = 1;
    while (value >= EXACT_BELOW && value / unit >= 100)
        unit *= 10;
    return (value + unit / 2) / unit * unit;
}

/* Keeps each size's regimes sorted by value, and equal values in the order found. */
static void add_regime(RegimeSweep *sweep, int64_t value, const char *message) {
    Regime regime = {sweep->name, value, message};
    VEC_PUSH(sweep->results, sweep->report->regimes, regime);
    Regime *regimes = sweep->report->regimes.items;
    size_t at = sweep->report->regimes.count - 1;
    for (; at > 0 && regimes[at - 1].size == regime.size && regimes[at - 1].value > value; at--)
        regimes[at] = regimes[at - 1];
    regimes[at] = regime;
}

/* Where two limits nearly tie, the verdict flickers. Changes that are closer than their precision are one change, or
 * none if they lead back to where they began. */
static void add_change(RegimeSweep *sweep, VerdictChange change) {
    if (sweep->changes.count) {
        VerdictChange last = VEC_LAST(sweep->changes);
        if (last.value >= EXACT_BELOW && change.value - last.value <= last.value / 10) {
            sweep->changes.count--;
            change = (VerdictChange){last.value, last.below, change.above};
        }
    }
    if (!same_verdict(change.below, change.above))
        VEC_PUSH(sweep->scratch, sweep->changes, change);
}

/* Bisects for each change of verdict between two rungs. The last that there is time for is the one to the verdict at
 * the end, so that each change starts from where the one before it led. */
static void find_verdicts(RegimeSweep *sweep, Rung low, Rung end) {
    enum { MOST_CHANGES = 6 };
    for (int change = 1; !same_verdict(&low.report->cost, &end.report->cost); change++) {
        const Cost *below = &low.report->cost;
        Rung high = end;
        while (high.value - low.value > (low.value < EXACT_BELOW ? 1 : low.value / 50)) {
            int64_t value = int_max(low.value + 1, (int64_t)sqrt((double)low.value * (double)high.value));
            value = int_min(ordinary(value), high.value - 1);
            Rung middle = {value, analyze_at(sweep, value, true)};
            if (!middle.report)
                return;
            bool is_below = change < MOST_CHANGES ? same_verdict(&middle.report->cost, below)
                                                  : !same_verdict(&middle.report->cost, &end.report->cost);
            *(is_below ? &low : &high) = middle;
        }
        add_change(sweep, (VerdictChange){two_digits(high.value), below, &high.report->cost});
        low = high;
    }
}

static const ReuseWorking *find_reuse(const FunctionReport *report, const ReuseWorking *like) {
    VEC_EACH (reuse, report->working)
        if (reuse->array == like->array && reuse->loop.line == like->loop.line &&
            reuse->loop.column == like->loop.column && reuse->same_iteration == like->same_iteration)
            return reuse;
    return NULL;
}

static bool is_important(const FunctionReport *report, const ReuseWorking *reuse) {
    double greatest = 0;
    VEC_EACH (other, report->working)
        greatest = fmax(greatest, other->reused_bytes);
    return reuse->reused_bytes >= least_reuse_share * greatest;
}

/* The value at which the distance of a reuse reaches `capacity`. Between two values it goes like a power of the size,
 * and one more analysis near the answer corrects for what does not. */
static int64_t crossing(RegimeSweep *sweep, Rung low, Rung high, const ReuseWorking *reuse, double capacity) {
    double value = (double)high.value;
    for (int round = 0; round < 2; round++) {
        double near = find_reuse(low.report, reuse)->distance_bytes,
               far = find_reuse(high.report, reuse)->distance_bytes;
        value = (double)low.value * pow((double)high.value / (double)low.value, log(capacity / near) / log(far / near));
        Rung middle = {(int64_t)value, round ? NULL : analyze_at(sweep, (int64_t)value, false)};
        const ReuseWorking *there = middle.report ? find_reuse(middle.report, reuse) : NULL;
        if (!there || middle.value <= low.value || there->distance_bytes <= 0)
            break;
        *(there->distance_bytes <= capacity ? &low : &high) = middle;
    }
    return two_digits((int64_t)value);
}

static const char *place_of(Arena *arena, const ReuseWorking *reuse) {
    if (!reuse->loop.line)
        return "between nests";
    const char *loop = reuse->variable ? arena_printf(arena, "`%s` (line %d)", reuse->variable, reuse->loop.line)
                                       : arena_printf(arena, "the loop on line %d", reuse->loop.line);
    return arena_printf(arena, "%s %s", reuse->same_iteration ? "within an iteration of" : "across", loop);
}

static void find_reuse_limits(RegimeSweep *sweep, Rung low, Rung high) {
    for (size_t level = 0; level + 1 < low.report->cost.traffic.levels.count; level++) {
        VEC_EACH (near, low.report->working) {
            const ReuseWorking *far = find_reuse(high.report, near);
            double capacity = near->capacity_bytes[level];
            if (!far ||
                !(near->distance_bytes > 0 && near->distance_bytes <= capacity && far->distance_bytes > capacity) ||
                !is_important(low.report, near))
                continue;
            int64_t last = crossing(sweep, low, high, near, capacity);
            add_regime(sweep, last + 1,
                       arena_printf(sweep->results, "the reuse of `%s` %s fits in %s (%s) up to about %s = %" PRId64,
                                    near->array, place_of(sweep->scratch, near),
                                    low.report->cost.traffic.levels.items[level].name, quantity_bytes(capacity).text,
                                    sweep->name, last));
        }
    }
}

static void sweep_size(RegimeSweep *sweep, bool is_extent) {
    build_ladder(sweep, is_extent);
    for (size_t r = 0; r + 1 < sweep->ladder.count; r++)
        find_verdicts(sweep, sweep->ladder.items[r], sweep->ladder.items[r + 1]);
    VEC_EACH (change, sweep->changes)
        add_regime(sweep, change->value,
                   arena_printf(sweep->results, "%s on %s from %s%s = %" PRId64 "; %s below",
                                verdict_of(sweep->scratch, change->above), sweep->report->target->name,
                                change->value < EXACT_BELOW ? "" : "about ", sweep->name, change->value,
                                verdict_of(sweep->scratch, change->below)));
    for (size_t r = 0; r + 1 < sweep->ladder.count; r++)
        find_reuse_limits(sweep, sweep->ladder.items[r], sweep->ladder.items[r + 1]);
}

void regimes_fill(Arena *arena, const Nest *nest, const AnalysisOptions *options, FunctionReport *report) {
    static const Role varied[] = {ROLE_EXTENT, ROLE_POWER_OF_2, ROLE_FEW, ROLE_CHANNELS, ROLE_TAPS, ROLE_TILE};
    Arena scratch = {0};
    const SizeRole *roles = roles_of(&scratch, nest);
    int left = !cost_limit_name(&report->cost) ? 0 : nest->node_count > MOST_NODES ? 1 : MOST_SIZES;
    for (size_t r = 0; r < COUNT_OF(varied); r++) {
        for (size_t s = 0; s < nest->sizes.count && left > 0; s++) {
            const Size *size = &nest->sizes.items[s];
            if (roles[s].role != varied[r] || !size->used || size->kind != SIZE_VARIABLE)
                continue;
            Arena analyses = {0};
            RegimeSweep sweep = {arena, &analyses, nest, *options, report, s, .name = size->name};
            sweep_size(&sweep, varied[r] <= ROLE_POWER_OF_2);
            arena_release(&analyses);
            left--;
        }
    }
    arena_release(&scratch);
}

/* `n = 100, m = 20`: the sizes that differ from the report's; NULL if none does. */
static const char *changed_sizes(Arena *arena, const FunctionReport *report, const Bindings *bindings) {
    enum { MOST_NAMED = 3 };
    StringList parts = {0};
    for (size_t s = 0; s < report->nest->sizes.count && parts.count <= MOST_NAMED; s++) {
        const Size *size = &report->nest->sizes.items[s];
        int64_t value = bindings->sizes[s].value;
        if (size->used && size->kind != SIZE_ROW_PITCH && value != report->bindings.sizes[s].value)
            VEC_PUSH(arena, parts,
                     parts.count < MOST_NAMED ? arena_printf(arena, "%s = %" PRId64, size->name, value) : "...");
    }
    return parts.count ? strings_join(arena, &parts, ", ") : NULL;
}

/* What becomes of the verdict if the assumed sizes are chosen for a cache `factor` times as large. */
static void add_comparison(Arena *arena, const AnalysisOptions *options, const FunctionReport *report, double factor,
                           StringList *clauses) {
    Bindings bindings = report->bindings;
    bindings.sizes = arena_copy(arena, bindings.sizes, report->nest->sizes.count * sizeof *bindings.sizes);
    assume_sizes(report->nest, &bindings, factor * largest_cache(report));
    const char *sizes = changed_sizes(arena, report, &bindings);
    if (!sizes)
        return;
    AnalysisOptions there = *options;
    there.bindings = &bindings;
    there.ranking_only = true;
    SchedulePolicy policy = options_policy(options, report->target) == POLICY_WRITTEN ? POLICY_WRITTEN : POLICY_IDEAL;
    const Cost *cost = &cost_nest(arena, report->nest, report->target, &there, policy)->cost;
    const char *verdict =
        same_verdict(cost, &report->cost) ? "holds" : arena_printf(arena, "is %s", verdict_of(arena, cost));
    if (cost_limit_name(cost))
        VEC_PUSH(arena, *clauses,
                 arena_printf(arena, "%s with %s data (%s)", verdict, factor > 1 ? "more" : "less", sizes));
}

void regimes_remark_on_assumed(Arena *arena, const AnalysisOptions *options, FunctionReport *report) {
    enum { DATA_FACTOR = 16 };
    if (report->cost.certainty == CERTAINTY_DERIVED || !cost_limit_name(&report->cost))
        return;
    Arena scratch = {0};
    StringList clauses = {0};
    add_comparison(&scratch, options, report, DATA_FACTOR, &clauses);
    add_comparison(&scratch, options, report, 1.0 / DATA_FACTOR, &clauses);
    if (clauses.count) {
        const char *message = arena_printf(arena, "the verdict %s", strings_join(&scratch, &clauses, ", and "));
        VEC_PUSH(arena, report->cost.notes,
                 note_new(NOTE_VERDICT_VARIES, report->loc, message, "`--explain` shows where it changes"));
    }
    arena_release(&scratch);
}
