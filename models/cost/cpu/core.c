#include "models/cost/cpu/core.h"

#include "models/base/quantity.h"
#include "models/cost/compiler.h"
#include "models/cost/cpu/branches.h"
#include "models/cost/cpu/vectorizer.h"
#include "models/cost/incore.h"
#include "models/cost/instructions.h"
#include "models/cost/latency.h"
#include "models/nest/tree.h"

enum { LEAST_HALVED_LANES = 4 };

/* 0 without a clock. */
static double cycles_seconds(const Study *study, const Scope *scope, double cycles) {
    return fmax(cycles / machine_busy_hz(&study->machine, scope->threads), 0);
}

static double issue_seconds(const Study *study, const Scope *scope, double instructions) {
    return cycles_seconds(study, scope, instructions / CORE_FIGURE(study->machine.target, issue_width));
}

/* The instructions that move one vector's elements: one if they are adjacent, a few with shuffles if they are close,
 * and otherwise one each. Unrolled loops may fill the gaps. */
static double moves_per_vector(const Site *site, const Scope *across, double lanes) {
    if (!scope_holds(across, site->scope))
        return lanes;
    double dense_bytes = (double)site->node->access.bytes;
    for (const Scope *scope = site->scope; scope != across; scope = scope->parent)
        if (fabs(site->stride_bytes[scope->depth]) == dense_bytes)
            dense_bytes *= scope_trips(scope);
    double spread = fabs(site->stride_bytes[across->depth]) / dense_bytes;
    if (site->gathers & scope_bit(across) || !(spread <= compiler_habits.widest_shuffle))
        return lanes;
    return spread <= 1 ? 1 : fmin(2, lanes);
}

/* The share of an access's vectors that straddle two lines, and so take two turns. Arrays start on a line. */
static double straddling_share(const Study *study, const Site *site, const Scope *across, double lanes) {
    double bytes = lanes * (double)site->node->access.bytes, stride = site->stride_bytes[across->depth];
    if (lanes == 1 || fabs(stride) != (double)site->node->access.bytes || !study->machine.cache_count)
        return 0;
    double period = bytes; /* the runs start at all multiples of this */
    for (int depth = 1; depth < across->depth; depth++)
        while (period > 1 && fmod(site->stride_bytes[depth], period) != 0)
            period /= 2;
    bool may_align = fmod(site->address - stride * across->before_probe - fmin(stride, 0), period) == 0;
    return (may_align ? 1 - period / bytes : 1) * fmin(bytes / (double)study->plan.models.items[0].line_bytes, 1);
}

static void demand_access(const Study *study, const Site *site, const Scope *across, double lanes, Demand *demand) {
    const Access *access = &site->node->access;
    const Target *target = study->machine.target;
    double count = traffic_register_bytes(study->measure, site) / (double)access->bytes;
    double moves = moves_per_vector(site, across, lanes), instructions = count * moves / lanes;
    Unit unit = (lanes > 1 && moves < lanes) || access->lanes > 1 ? UNIT_VECTOR : UNIT_SCALAR;
    double turns = 1 + (moves == 1 ? straddling_share(study, site, across, lanes) * (access->write ? 2 : 1) : 0);
    double per_cycle =
        access->write ? CORE_FIGURE(target, stores_per_cycle[unit]) : CORE_FIGURE(target, loads_per_cycle[unit]);
    *(access->write ? &demand->stores : &demand->loads) +=
        cycles_seconds(study, site->scope, instructions * turns / per_cycle);
    double each = moves < lanes ? compiler_habits.shuffled_instructions : compiler_habits.scattered_instructions;
    demand->issue += issue_seconds(study, site->scope, instructions * (moves == 1 ? 1 : each));
    if (site->divided_slowly & scope_bit(site->scope) && site->scope->node->loop.divides)
        demand_charge(&demand->divide, &demand->divider, site,
                      cycles_seconds(study, site->scope, count * CORE_FIGURE(target, index_divide_cycles)));
    if (moves > 1 && count > 0)
        demand->scattered = site;
}

/* What no vector can do, and what the arithmetic pipes do not. */
static void demand_slow_step(const Study *study, const Site *site, Demand *demand) {
    const Target *target = study->machine.target;
    if (node_is_move(site->node) && site->node->operation.move == MOVE_DIVIDES)
        demand_charge(&demand->divide, &demand->divider, site,
                      cycles_seconds(study, site->scope,
                                     site->charged * (double)site->node->operation.lanes *
                                         CORE_FIGURE(target, index_divide_cycles)));
    else if (node_is_lock(site->node))
        demand_charge(&demand->locks, &demand->lock, site,
                      cycles_seconds(study, site->scope,
                                     site->runs * (site->node->operation.move == MOVE_CRITICAL ? 2 : 1) *
                                         CORE_FIGURE(target, atomic_cycles)));
    else if (operation_is_called(study, site))
        demand_charge(&demand->special, &demand->function, site,
                      cycles_seconds(study, site->scope, site->charged * CORE_FIGURE(target, call_cycles)));
}

static bool has_gather(const Study *study, const Scope *scope) {
    SITES_EACH (site, study->outline, scope)
        if (site->gathers & scope_bit(scope))
            return true;
    return false;
}

/* The compiler's own instructions take the place of the estimate, unless the body is a variant's. */
static void take_built_counts(const Study *study, const Scope *scope, const Simd *simd, Demand *demand) {
    const Target *target = study->machine.target;
    const BuiltLoop *built = scope_is_innermost(scope) ? build_loop(study->options->build, scope->node) : NULL;
    if (!built || !(built->counts.all > 0) || built->node_count != build_node_count(scope->node))
        return;
    Unit unit = built->vector_bits ? UNIT_VECTOR : UNIT_SCALAR;
    double loads = built->counts.loads / CORE_FIGURE(target, loads_per_cycle[unit]);
    double stores = built->counts.stores / CORE_FIGURE(target, stores_per_cycle[unit]);
    double gathered = built->counts.gathers * simd->lanes * CORE_FIGURE(target, gather_cycles);
    loads = has_gather(study, scope) ? loads : fmax(loads, gathered); /* add_gathers has the others */
    demand->issue = issue_seconds(study, scope, scope->iterations * built->counts.all);
    demand->loads =
        fmax(cycles_seconds(study, scope, scope->iterations * loads), built->vector_bits ? demand->loads : 0);
    demand->stores =
        fmax(cycles_seconds(study, scope, scope->iterations * stores), built->vector_bits ? demand->stores : 0);
}

/* With `lanes` iterations side by side. Vectors that the source spells out bring their own lanes. */
static Demand demand_of(const Study *study, const Scope *scope, const Simd *simd, double lanes) {
    bool own_lanes = simd->verdict == SIMD_EXPLICIT;
    Demand demand = {0};
    SITES_EACH (site, study->outline, scope) {
        if (!body_holds(scope, site))
            continue;
        if (site_is_operation(site)) {
            double instructions =
                demand_operation(study, site, own_lanes ? (double)site->node->operation.lanes : lanes, &demand);
            demand.issue += issue_seconds(study, site->scope, instructions);
            demand_slow_step(study, site, &demand);
        } else if (site_is_access(site)) {
            demand_access(study, site, simd->across, own_lanes ? 1 : lanes, &demand);
        }
    }
    if (scope->node && !scope->unrolled)
        demand.stepping = issue_seconds(study, scope,
                                        scope->iterations * compiler_habits.step_instructions /
                                            (own_lanes || simd->across != scope ? 1 : lanes));
    demand.issue += demand.stepping;
    return demand;
}

/* What each run of an innermost loop costs beyond its vectors: getting in and out, and the iterations left over. Trip
 * counts that vary leave half a vector on average. */
static double entry_seconds(const Study *study, const Scope *scope, double lanes, double scalar_extra_seconds) {
    double trips = scope_trips(scope);
    if (!scope->node || scope->unrolled || !(trips > 0))
        return 0;
    double left_over = trips < lanes || trips == floor(trips) ? fmod(trips, lanes) : (lanes - 1) / 2;
    const Target *target = study->machine.target;
    if (study->options->build && lanes >= LEAST_HALVED_LANES) /* a vector of half the width takes what it can */
        left_over = fmod(left_over, lanes / 2) + floor(left_over / (lanes / 2));
    double cycles = CORE_FIGURE(target, entry_cycles[lanes > 1 ? UNIT_VECTOR : UNIT_SCALAR]);
    SITES_EACH (site, study->outline, scope)
        cycles += site->runs > 0 && site->moves & scope_bit(scope) ? CORE_FIGURE(target, pointer_entry_cycles) : 0;
    return cycles_seconds(study, scope, scope->runs * cycles + branches_exit_cycles(study, scope)) +
           scalar_extra_seconds * left_over / trips;
}

/* Where a core has a gather instruction, a compiler uses it whether or not it pays, and little overlaps with it. */
static void add_gathers(const Study *study, const Scope *scope, const Simd *simd, CoreTime *time) {
    double each = study->machine.target->core.gather_cycles.value, seconds = 0;
    const Site *cause = NULL;
    const BuiltLoop *built = build_loop(study->options->build, scope->node);
    if (isnan(each) || (built && !built->gathers) || simd->verdict != SIMD_YES || simd->lanes == 1 ||
        simd->across != scope || scope_trips(scope) < simd->lanes)
        return;
    SITES_EACH (site, study->outline, scope)
        if (site_is_load(site) && body_holds(scope, site) && site->gathers & scope_bit(scope)) {
            double count = traffic_register_bytes(study->measure, site) / (double)site->node->access.bytes;
            demand_charge(&seconds, &cause, site, cycles_seconds(study, scope, count * each));
        }
    double total = time->seconds + seconds;
    if (cause && incore_note(time, CEILING_LOAD_STORE, total, 1.4 * time->seconds, cause->node->loc))
        time->bottlenecks[CEILING_LOAD_STORE].reason =
            arena_printf(study->arena, "gathering `%s` takes %s cycles for each element", site_name(cause),
                         quantity_plain(each).text);
    time->seconds = total;
}

CoreTime core_time(const Study *study, const Scope *scope) {
    if (scope->tuned) {
        CoreTime time = incore_arithmetic_time(study, scope);
        time.vector_bits = study->machine.target->core.simd_bits.value;
        return time;
    }
    Simd simd = vectorizer_verdict(study, scope_host(scope));
    Demand narrow = demand_of(study, scope, &simd, 1), wide = demand_of(study, scope, &simd, simd.lanes);
    narrow.runs_in_stretches = wide.runs_in_stretches = latency_body_is_long(study, scope);
    /* A long body has too many values to take its vectors apart and put them together for a small gain. */
    bool is_declined =
        !simd.is_built && wide.runs_in_stretches && wide.scattered && simd.verdict == SIMD_YES &&
        demand_seconds(study, &narrow) < compiler_habits.least_scattered_gain * demand_seconds(study, &wide);
    if (is_declined) {
        wide = narrow;
        simd.lanes = 1;
    }
    const BuiltLoop *built = build_loop(study->options->build, scope->node);
    if (built && (!built->vector_bits || simd.verdict == SIMD_YES))
        take_built_counts(study, scope, &simd, built->vector_bits ? &wide : &narrow);
    CoreTime time = incore_time(study, scope, &simd, &narrow, &wide);
    double gain = demand_seconds(study, &narrow) - demand_seconds(study, &wide);
    bool is_wide = simd.verdict == SIMD_YES && (gain >= 0 || simd.is_built);
    double lanes = is_wide && simd.across == scope ? simd.lanes : 1;
    time.vector_bits = vectorizer_bits(study, scope, &simd, is_wide);
    double entered = time.seconds + entry_seconds(study, scope, lanes, fmax(gain, 0));
    /* It is named only where it is a large part. */
    if (scope_is_innermost(scope) &&
        incore_note(&time, CEILING_SHORT_LOOP, entered, 1.4 * time.seconds, scope->node->loc))
        time.bottlenecks[CEILING_SHORT_LOOP].reason = arena_printf(
            study->arena, "the inner loop starts again every %s iterations", quantity_plain(scope_trips(scope)).text);
    Mispredictions missed = lanes > 1 ? (Mispredictions){0} : branches_missed(study, scope);
    double lost = cycles_seconds(study, scope, missed.cycles);
    if (missed.worst && incore_note(&time, CEILING_MISPREDICT, entered + lost, 1.4 * entered, missed.worst->node->loc))
        time.bottlenecks[CEILING_MISPREDICT].reason =
            arena_printf(study->arena, "the branch on line %d is mispredicted %.0f%% of the time",
                         missed.worst->node->loc.line, 100 * missed.worst_share);
    time.seconds = entered + lost;
    time.lanes = lanes;
    add_gathers(study, scope, &simd, &time);
    return time;
}
