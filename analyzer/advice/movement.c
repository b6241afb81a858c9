/* The rules about data that travels further or more often than it need: lost-reuse, fusable-loops and memory-bound. */
#include "analyzer/advice/diagnosis.h"
#include "analyzer/advice/onset.h"
#include "analyzer/advice/program.h"
#include "analyzer/report/wording.h"
#include "models/base/text.h"
#include "models/target/target.h"

/* The level at which `after` saves most time over `before`. It is 0 if no level loses a third of its bytes, or if that
 * is too little to explain the gain. */
static size_t most_relieved_level(const Cost *before, const Cost *after) {
    size_t best = 0;
    double most = before->expected.bound == BOUND_COMPUTE
                      ? hidden_level_share * (before->expected.seconds - after->expected.seconds)
                      : 0;
    for (size_t k = 1; k < before->traffic.levels.count; k++) {
        const LevelCost *was = &before->traffic.levels.items[k], *is = &after->traffic.levels.items[k];
        if (level_bytes(was) > relieved_traffic * level_bytes(is) && was->seconds - is->seconds > most) {
            most = was->seconds - is->seconds;
            best = k;
        }
    }
    return best;
}

/* Of equals, the first in the nest: a cost lists those by name. */
static const char *heaviest_array(const Trial *trial, size_t level) {
    const char *heaviest = "";
    double most = -1;
    VEC_EACH (array, trial->base->nest->arrays)
        VEC_EACH (cost, trial->base->cost.traffic.arrays)
            if (cost->name == (*array)->name && level_bytes(&cost->levels[level]) > most) {
                most = level_bytes(&cost->levels[level]);
                heaviest = cost->name;
            }
    return heaviest;
}

/* Whether some level that takes a fair part of the time moves much more than each line once in and once out. */
static bool has_reuse_to_win(const Trial *trial, const Cost *cost, const Cost *alone) {
    double fair_share = alone->expected.bound == BOUND_COMPUTE ? hidden_level_share : level_share;
    /* The waits for a stride's misses go with its traffic, though they are no level's time. */
    bool is_strided = limit_is_ceiling(alone->expected.held_by, CEILING_STRIDED);
    double seconds = is_strided ? alone->roof.seconds : alone->expected.seconds;
    for (size_t k = 1; k < alone->traffic.levels.count; k++) {
        const LevelCost *level = &alone->traffic.levels.items[k];
        if (level->read_bytes > excess_traffic * cost->traffic.footprint_bytes * trial->runs &&
            level->seconds > fair_share * seconds)
            return true;
    }
    return false;
}

/* Whether some hot loop has a loop around it to tile with, and addresses that tiles could bring together. This spares
 * most nests the search. */
static bool could_be_tiled(const Trial *trial) {
    ScopeList hot = trial_hot_loops(trial);
    VEC_EACH (loop, hot) {
        const Scope *around = (*loop)->parent;
        const Cost *cost = trial_cost(trial, *loop);
        if (around->node && around->children.count <= MOST_SIBLINGS &&
            !(cost->traffic.intensity_range[1] > gather_range * cost->traffic.intensity))
            return true;
    }
    return false;
}

/* A chain, or an inner loop that is short or has no SIMD, may be gone with another loop innermost. */
static bool has_ceiling_to_lift(const Cost *alone) {
    const Ceiling *ceiling = cost_holding_ceiling(alone);
    return ceiling && alone->expected.headroom >= ample_gain && cost_work(alone) > 0 &&
           (ceiling->kind == CEILING_LATENCY || ceiling->kind == CEILING_SHORT_LOOP ||
            ceiling->kind == CEILING_NO_SIMD || ceiling->kind == CEILING_STRIDED);
}

/* Whether the hottest loop has nothing around it but repetition, which is no loop to put innermost. */
static bool is_only_repeated(const Trial *trial) {
    ScopeList hot = trial_hot_loops(trial);
    const Node *around = hot.count ? hot.items[0]->parent->node : NULL;
    return !around || program_loop_repeats(around, around->loop.body, true);
}

static const char *action_of(const Trial *trial, StepList steps) {
    if (steps_include(steps, STEP_SKEW))
        return "tile the loops across time steps";
    if (steps_include(steps, STEP_PAD))
        return arena_printf(trial->arena, "%s the loops, and pad the %ss",
                            steps_include(steps, STEP_TILE) ? "tile" : "interchange", diagnosis_terms(trial)->row);
    if (!steps_include(steps, STEP_TILE))
        return "interchange the loops";
    return steps_include(steps, STEP_ORDER) ? "interchange and tile the loops" : "tile the loops";
}

static bool has_conflicts(const Cost *cost) {
    VEC_EACH (level, cost->traffic.levels)
        if (level_conflict_share(level) > conflict_share)
            return true;
    return false;
}

/* Padding reaches into other code, so it has to double what the loops alone can give. A pitch that is only assumed
 * says nothing about sets. */
static Remedy best_order(const Trial *trial) {
    Remedy remedy = trial_search(trial, false);
    if (!remedy.nest || trial->is_time_loop || onset_assumed_sizes(trial).count ||
        !(has_conflicts(&trial->base->cost) || has_conflicts(&remedy.report->cost)))
        return remedy;
    Remedy padded = trial_search(trial, true);
    return padded.gain > 2 * remedy.gain && padded.steps.count > 1 ? padded : remedy;
}

Diagnosis diagnose_order(const Trial *trial, const Cost *cost, const Remedy *in_hand) {
    const Cost *before = &trial->base->cost, *left = in_hand->report ? &in_hand->report->cost : before;
    bool has_room = has_reuse_to_win(trial, cost, left) ||
                    (has_ceiling_to_lift(left) && !is_only_repeated(trial) && !trial->is_time_loop);
    Remedy remedy = has_room && could_be_tiled(trial) ? best_order(trial) : (Remedy){0};
    if (!remedy.nest)
        return (Diagnosis){0};
    const char *help = diagnosis_help(trial, action_of(trial, remedy.steps), &remedy);
    size_t k = most_relieved_level(before, &remedy.report->cost);
    if (!k) {
        Diagnosis held = diagnosis_of_ceiling(trial, cost_holding_ceiling(before));
        held.help = help;
        held.remedy = remedy;
        held.is_minor = remedy.gain < tiling_gain;
        return held;
    }
    const char *array = heaviest_array(trial, k);
    return (Diagnosis){
        .rule = RULE_LOST_REUSE,
        .subject = array,
        .level = k,
        .message =
            arena_printf(trial->arena, "`%s` leaves %s before it is used again, so %s moves %s where %s would do",
                         array, before->traffic.levels.items[k - 1].name, before->traffic.levels.items[k].name,
                         quantity_bytes(level_bytes(&before->traffic.levels.items[k])).text,
                         quantity_bytes(level_bytes(&remedy.report->cost.traffic.levels.items[k])).text),
        .help = help,
        .remedy = remedy,
        .is_minor = remedy.gain < tiling_gain,
    };
}

static bool is_written(const ArrayCost *array) { return array->levels[0].write_bytes > 0; }

/* The arrays that one of the loops writes before any reads them, and that a later one reads. */
static StringList handed_on(Arena *arena, LoopReport *const *loops, size_t count) {
    StringList seen = {0}, fresh = {0}, handed = {0};
    for (size_t k = 0; k < count; k++) {
        VEC_EACH (array, loops[k]->cost.traffic.arrays) {
            bool is_read = array->levels[0].read_bytes > 0;
            if (is_read && strings_contain(&fresh, array->name) && !strings_contain(&handed, array->name))
                VEC_PUSH(arena, handed, array->name);
            if (!is_read && is_written(array) && !strings_contain(&seen, array->name))
                VEC_PUSH(arena, fresh, array->name);
            VEC_PUSH(arena, seen, array->name);
        }
    }
    return handed;
}

/* A step on the arrays that have these names in a cost. */
static Step array_step(const Trial *trial, StepKind kind, const StringList *names) {
    Step step = {.kind = kind};
    VEC_EACH (name, *names)
        VEC_EACH (array, trial->nest->arrays)
            if (text_equal((*array)->name, *name))
                step_add(trial->arena, &step, rewrite_array_item(*array));
    return step;
}

static void note_dropping(const Trial *trial, const StringList *temporaries, Diagnosis *found) {
    Arena *arena = trial->arena;
    StepList steps = steps_append(arena, found->remedy.steps, array_step(trial, STEP_DROP, temporaries));
    Remedy dropped = temporaries->count ? trial_steps(trial, steps, noticeable_gain * found->remedy.gain) : (Remedy){0};
    if (!dropped.nest)
        return;
    const char *action =
        arena_printf(arena, "if nothing else needs `%s`, keep %s in registers too",
                     strings_join(arena, temporaries, "` and `"), temporaries->count > 1 ? "them" : "it");
    VEC_PUSH(arena, found->notes,
             note_new(NOTE_EVIDENCE, found->span.start, diagnosis_help(trial, action, &dropped), NULL));
    found->is_minor &= dropped.gain < dropping_gain;
}

Diagnosis diagnose_fusion(const Trial *trial, LoopReport *const *loops, size_t count) {
    Arena *arena = trial->arena;
    Step fuse = {.kind = STEP_FUSE};
    for (size_t k = 0; k < count; k++)
        VEC_PUSH(arena, fuse.items,
                 (StepItem){.has_id = true, .id = loops[k]->node->id, .line = loops[k]->span.start.line});
    Remedy remedy = trial_steps(trial, steps_append(arena, (StepList){0}, fuse), noticeable_gain);
    if (!remedy.nest)
        return (Diagnosis){0};
    const LevelCost *was = &VEC_LAST(trial->base->cost.traffic.levels),
                    *is = &VEC_LAST(remedy.report->cost.traffic.levels);
    if (level_bytes(was) < about_equal * level_bytes(is))
        return (Diagnosis){0};
    Diagnosis found = {
        .rule = RULE_FUSABLE_LOOPS,
        .span = diagnosis_span(loops[0]->node),
        .message =
            arena_printf(arena, "%zu loops in a row pass over the same data, so %s moves %s where %s would do", count,
                         was->name, quantity_bytes(level_bytes(was)).text, quantity_bytes(level_bytes(is)).text),
        .help = diagnosis_help(trial, "fuse them", &remedy),
        .remedy = remedy,
        .is_minor = remedy.gain < worthwhile_gain,
    };
    StringList temporaries = handed_on(arena, loops, count);
    note_dropping(trial, &temporaries, &found);
    return found;
}

/* Whether the target computes in a floating-point type of half the width, which is then `*narrower`. */
static bool has_narrower_type(const Trial *trial, const Cost *cost, Precision *narrower) {
    *narrower = cost->roof.precision == PRECISION_FP64 ? PRECISION_FP32 : PRECISION_FP16;
    const Rate *half = &trial->target->arithmetic[UNIT_VECTOR][PRECISION_FP16].peak;
    return cost->roof.precision == PRECISION_FP64 ||
           (cost->roof.precision == PRECISION_FP32 && figure_known(rate_roof(half, false)));
}

/* Half the bytes may fit a cache while the nest is alone, but not between the other nests of a program. */
static void offer(const Trial *trial, const char *way, Step step, StringList *ways) {
    if (trial->is_ranked && trial_is_costly(trial))
        return;
    Remedy remedy = trial_estimate(trial, (StepList){&step, 1, 1});
    remedy.gain = trial->is_ranked ? fmin(remedy.gain, 2) : remedy.gain;
    if (remedy.gain >= worthwhile_gain)
        VEC_PUSH(trial->arena, *ways,
                 arena_printf(trial->arena, "%s: about %s", way, diagnosis_gain(trial->arena, remedy.gain)));
}

/* A narrower type, and stores that do not fetch the lines that they overwrite. */
static const char *fewer_bytes(const Trial *trial, const Cost *cost) {
    Arena *arena = trial->arena;
    StringList ways = {0}, overwritten = {0};
    StepItem type = {0};
    if (cost->work.flops > 0 && has_narrower_type(trial, cost, &type.precision))
        offer(trial, precision_name(type.precision), (Step){STEP_TYPE, .items = {&type, 1, 1}}, &ways);
    VEC_EACH (array, cost->traffic.arrays)
        if (is_written(array) && !(array->levels[0].read_bytes > 0) &&
            array->levels[cost->traffic.levels.count - 1].read_bytes > 0)
            VEC_PUSH(arena, overwritten, array->name);
    if (overwritten.count)
        offer(trial, "non-temporal stores", array_step(trial, STEP_STREAM, &overwritten), &ways);
    return ways.count ? arena_printf(arena, "fewer bytes (%s)", strings_join(arena, &ways, "; ")) : "fewer bytes";
}

/* Whether the core would set the pace if every gather walked its array in order. */
static bool rests_on_gathers(const Cost *cost) {
    double at_best =
        VEC_LAST(cost->traffic.levels).seconds * cost->traffic.intensity / cost->traffic.intensity_range[1];
    double core = gather_slowdown * cost->roof.compute_seconds;
    VEC_EACH (ceiling, cost->expected.ceilings)
        core =
            ceiling->kind == CEILING_DIVIDE || ceiling->kind == CEILING_SPECIAL ? fmax(core, ceiling->seconds) : core;
    return cost->traffic.intensity_range[1] > about_equal * cost->traffic.intensity && at_best < core;
}

/* A gather's misses are charged to the caches on the way, but do not make the nest need main memory any less. */
static bool waits_on_memory(const Cost *cost, double near_roof) {
    return cost->expected.bound == BOUND_MEMORY ||
           (cost->roof.bound == BOUND_MEMORY && cost->expected.headroom < near_roof) ||
           (cost->expected.bound == BOUND_CACHE && cost->roof.bound == BOUND_MEMORY &&
            cost->traffic.intensity_range[1] > about_equal * cost->traffic.intensity);
}

/* The gather that reads most from main memory, if that is a good part of all, and most of its accesses go there. */
static const Site *scattered_access(const Trial *trial, const Cost *cost) {
    size_t last = cost->traffic.levels.count - 1;
    double line = figure_or(trial->target->levels.items[0].line_bytes, INFINITY);
    double most = missing_share / 2 * cost->traffic.levels.items[last].read_bytes;
    const Site *worst = NULL;
    VEC_EACH (array, cost->traffic.arrays)
        VEC_EACH (site, trial->outline->sites)
            if (site_is_access(site) && site->node->access.array->name == array->name && site->gathers &&
                array->levels[last].read_bytes > fmax(missing_share * line * site->runs, most)) {
                worst = site;
                most = array->levels[last].read_bytes;
            }
    return worst;
}

/* It waits for latency, not for bandwidth. */
static Diagnosis diagnose_scattered(const Trial *trial, const Site *site) {
    bool is_chased = limit_is_ceiling(trial->base->cost.expected.held_by, CEILING_LATENCY);
    return (Diagnosis){
        .rule = RULE_MEMORY_BOUND,
        .span = diagnosis_span(site->node),
        .message = arena_printf(trial->arena, "if `%s` lands at random, each access waits for %s and the TLB%s",
                                site_name(site), VEC_LAST(trial->base->cost.traffic.levels).name,
                                is_chased ? ", one after another, as each gives the next one's place" : ""),
        .help = is_chased
                    ? "keep the nodes in an array, in the order that they are visited, or follow several chains at once"
                    : "prefetch it some iterations ahead, put the array in huge pages, or sort the indices",
        .notes = diagnosis_padding_notes(trial),
    };
}

/* That none can help is said only where no order moves less: in a nest that is not one step of a loop around it. */
static const char *why_no_rewrite(const Trial *trial, const Cost *cost) {
    const Cost *alone = &trial->base->cost;
    bool once = VEC_LAST(alone->traffic.levels).read_bytes <= about_equal * cost->traffic.footprint_bytes * trial->runs;
    if (once && trial->is_inner)
        return "each run of it moves each byte only once, so only a rewrite of the loops around it could help";
    if (once)
        return "no interchange or tiling can help, since it moves each byte only once";
    return trial->search_steps && has_reuse_to_win(trial, cost, alone) && could_be_tiled(trial)
               ? "the interchanges and tilings that were tried are illegal or gain too little"
               : "no tiles were searched for, which `rafter tune` does";
}

Diagnosis diagnose_memory_bound(const Trial *trial, const Cost *cost, double near_roof) {
    Arena *arena = trial->arena;
    const Cost *alone = &trial->base->cost;
    const Site *scattered = scattered_access(trial, alone);
    if (scattered && alone->expected.headroom >= costly_stride_slowdown && !trial->is_ranked &&
        !onset_assumed_sizes(trial).count)
        return diagnose_scattered(trial, scattered);
    if (!waits_on_memory(alone, near_roof))
        return (Diagnosis){0};
    const LevelCost *memory = &VEC_LAST(alone->traffic.levels);

    const char *rate =
        cost_work(alone) > 0
            ? arena_printf(arena, "%s %s/B, %s of peak", quantity_plain(alone->traffic.intensity).text,
                           wording_work_unit(alone), wording_percent(cost_expected_rate(alone) / alone->roof.peak).text)
            : quantity_bytes(level_bytes(memory)).text;
    if (alone->traffic.intensity_range[1] > about_equal * alone->traffic.intensity)
        rate = arena_printf(arena, "%s; up to %s %s/B, depending on the data", rate,
                            quantity_plain(alone->traffic.intensity_range[1]).text, wording_work_unit(alone));
    return (Diagnosis){
        .rule = RULE_MEMORY_BOUND,
        .message = arena_printf(arena, "this loop waits on %s (%s)", memory->name, rate),
        .help = arena_printf(arena, "%s; it would take %s, or more work for each pass over the data (batching)",
                             why_no_rewrite(trial, cost), fewer_bytes(trial, alone)),
        .notes = diagnosis_padding_notes(trial),
        .is_minor = !(cost_work(alone) > copy_intensity * level_bytes(memory)) || rests_on_gathers(alone),
    };
}
