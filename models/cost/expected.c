/* expected_seconds: each body takes the longer of its time in the core and its data's time on the way, and bodies run
 * one after another. Every part of the total is blamed on a level, a ceiling or the roof; the largest share names the
 * bottleneck. */
#include "models/base/quantity.h"
#include "models/cost/latency.h"
#include "models/report/figures.h"

#include <stdlib.h>

typedef struct {
    double seconds;
    double *blame;                  /* in the order of nth_limit */
    double extra[CEILING_COUNT];    /* what each ceiling adds to the time at the compute roof */
    Bottleneck main[CEILING_COUNT]; /* its largest part */
} Pace;

static const Limit compute_limit = {.kind = LIMIT_COMPUTE};
static Limit ceiling_limit(CeilingKind kind) { return (Limit){.kind = LIMIT_CEILING, .ceiling = kind}; }
static Limit level_limit(size_t channel) { return (Limit){.kind = LIMIT_LEVEL, .level = channel}; }

static size_t limit_count(const Study *study) { return 1 + CEILING_COUNT + study->machine.channels.count; }

/* The compute roof, the ceilings, then the channels. Of two with equal blame, the first is named. */
static Limit nth_limit(size_t k) {
    return k == 0 ? compute_limit : k <= CEILING_COUNT ? ceiling_limit(k - 1) : level_limit(k - 1 - CEILING_COUNT);
}

static Pace no_pace(const Study *study) {
    return (Pace){.blame = ARENA_ARRAY(study->arena, double, limit_count(study))};
}

static void add_seconds(const Study *study, Pace *pace, double seconds, Limit limit) {
    pace->seconds += seconds;
    for (size_t k = 0; k < limit_count(study); k++)
        pace->blame[k] += limit_equal(nth_limit(k), limit) ? seconds : 0;
}

static void add_bottleneck(Pace *pace, CeilingKind kind, Bottleneck bottleneck, double extra) {
    pace->extra[kind] += fmax(extra, 0);
    if (bottleneck.seconds > pace->main[kind].seconds)
        pace->main[kind] = bottleneck;
}

static Pace body_pace(const Study *study, const Scope *scope, Bottleneck latency) {
    const MachineModel *model = study->machine.model;
    Pace pace = no_pace(study);
    CoreTime core = model->core_time(study, scope);
    if (model->reports_vector_bits && scope_is_innermost(scope) && !scope->unrolled)
        study_cost(study, scope)->expected.vector_bits = core.vector_bits;
    TransferTime transfer = model->transfer_time(study, scope);
    /* A long body has stretches in which it waits and others in which its pipes are full, and these overlap in part. */
    Bottleneck within = latency_within_body(study, scope, core.lanes);
    latency = within.seconds > latency.seconds ? within : latency;
    core.seconds = within.seconds > 0 ? hypot(core.seconds, within.seconds) : core.seconds;
    core.bottlenecks[CEILING_LATENCY] = latency.seconds > core.peak_seconds ? latency : (Bottleneck){0};
    core.seconds = fmax(core.seconds, latency.seconds);
    Limit limit = compute_limit;
    double longest = 0;
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++) {
        Bottleneck bottleneck = core.bottlenecks[kind];
        add_bottleneck(&pace, kind, bottleneck, bottleneck.seconds - core.peak_seconds);
        if (bottleneck.seconds > longest) {
            longest = bottleneck.seconds;
            limit = ceiling_limit(kind);
        }
    }
    add_bottleneck(&pace, CEILING_STRIDED, transfer.strided, transfer.strided.seconds - core.peak_seconds);
    /* The load and store ports are the first level's bandwidth by another name. */
    double data = fmax(transfer.seconds, transfer.first_seconds);
    if (data > core.seconds || (limit_is_ceiling(limit, CEILING_LOAD_STORE) && data * 1.25 > core.seconds))
        limit = transfer.strided.seconds > 0 ? ceiling_limit(CEILING_STRIDED) : level_limit(transfer.channel);
    double seconds = model->overlap(&study->machine, fmax(core.seconds, transfer.first_seconds), transfer.seconds);
    add_seconds(study, &pace, seconds, limit);
    return pace;
}

static void add_pace(const Study *study, Pace *pace, const Pace *part) {
    pace->seconds += part->seconds;
    for (size_t k = 0; k < limit_count(study); k++)
        pace->blame[k] += part->blame[k];
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++)
        add_bottleneck(pace, kind, part->main[kind], part->extra[kind]);
}

/* Makes `pace` at least `seconds`. What sets the new time takes all the blame, if that is over 10% longer. */
static void stretch(const Study *study, Pace *pace, double seconds, Limit limit) {
    if (!(seconds > pace->seconds))
        return;
    bool takes_over = seconds > 1.1 * pace->seconds;
    for (size_t k = 0; k < limit_count(study); k++)
        pace->blame[k] =
            takes_over ? seconds * limit_equal(nth_limit(k), limit) : pace->blame[k] * seconds / pace->seconds;
    pace->seconds = seconds;
}

static void add_launches(const Study *study, const Scope *scope, Pace *pace) {
    const MachineModel *model = study->machine.model;
    double each = study->machine.target->launch_seconds.value,
           seconds = model->launches ? model->launches(scope) * each : 0;
    if (!scope->node || !(seconds > 0) || !(pace->seconds > 0))
        return;
    const char *reason =
        arena_printf(study->arena, "starting %s takes %s each time", model->launched, quantity_seconds(each).text);
    add_bottleneck(pace, CEILING_LAUNCH, (Bottleneck){seconds, reason, scope->node->loc}, seconds);
    add_seconds(study, pace, seconds, ceiling_limit(CEILING_LAUNCH));
}

static void add_wait(const Study *study, Pace *pace, CeilingKind kind, Bottleneck wait, double added) {
    if (!(added > 0))
        return;
    add_bottleneck(pace, kind, wait, added);
    add_seconds(study, pace, added, ceiling_limit(kind));
}

/* Where the team uses up main memory's bandwidth, its busiest thread gets more of it once the others have finished. */
static double imbalance_seconds(const Study *study, const Scope *team, const Pace *pace, double factor) {
    size_t memory = machine_main_channel(&study->machine);
    double waiting = pace->blame[1 + CEILING_COUNT + memory];
    double spare = team->threads * machine_bandwidth(&study->machine, memory, 1) /
                   machine_bandwidth(&study->machine, memory, team->threads);
    return (pace->seconds - waiting) * (factor - 1) + waiting * fmax(factor / fmax(spare, 1) - 1, 0);
}

static void add_team(const Study *study, const Scope *scope, Pace *pace) {
    const MachineModel *model = study->machine.model;
    if (!model->team_time || scope->team != scope || scope->threads == 1 || !(pace->seconds > 0))
        return;
    TeamTime team = model->team_time(study, scope, pace->seconds);
    double uneven = imbalance_seconds(study, scope, pace, team.imbalance);
    add_wait(study, pace, CEILING_IMBALANCE, (Bottleneck){uneven, team.imbalance_reason, scope->node->loc}, uneven);
    add_wait(study, pace, CEILING_FALSE_SHARING, team.falsely_sharing, team.falsely_sharing.seconds);
    add_wait(study, pace, CEILING_ATOMICS, team.contending, team.contending.seconds - pace->seconds);
    add_wait(study, pace, CEILING_LAUNCH, team.dispatching, team.dispatching.seconds - pace->seconds);
    add_wait(study, pace, CEILING_LAUNCH, team.starting, team.starting.seconds);
}

static int lowest_first(const void *left, const void *right) {
    const Ceiling *a = left, *b = right;
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

static void list_ceilings(const Study *study, const Pace *pace, Cost *cost) {
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++) {
        const Bottleneck *main = &pace->main[kind];
        bool holds = limit_is_ceiling(cost->expected.held_by, kind);
        if (!main->reason || (!holds && !(pace->extra[kind] > 0.05 * cost->roof.compute_seconds &&
                                          pace->extra[kind] > 0.02 * cost->roof.seconds)))
            continue;
        double seconds = cost->roof.compute_seconds + pace->extra[kind], work = cost_work(cost);
        VEC_PUSH(study->arena, cost->expected.ceilings,
                 (Ceiling){kind, main->reason, main->loc, seconds, work / seconds, holds});
    }
    if (cost->expected.ceilings.count > 1)
        qsort(cost->expected.ceilings.items, cost->expected.ceilings.count, sizeof *cost->expected.ceilings.items,
              lowest_first);
}

static void name_bottleneck(const Study *study, const Pace *pace, Cost *cost) {
    size_t most = 0;
    for (size_t k = 0; k < limit_count(study); k++)
        most = pace->blame[k] > pace->blame[most] ? k : most;
    Limit limit = cost->expected.held_by = nth_limit(most);
    list_ceilings(study, pace, cost);
    if (limit.kind == LIMIT_LEVEL)
        cost->expected.bound = limit.level < study->machine.cache_count ? BOUND_CACHE : BOUND_MEMORY;
    else if (limit_is_ceiling(limit, CEILING_STRIDED))
        cost->expected.bound = cost->roof.bound == BOUND_MEMORY ? BOUND_MEMORY : BOUND_CACHE;
    else
        cost->expected.bound = BOUND_COMPUTE;
}

/* Whether the time of a loop is part of the body around it. */
static bool runs_in_body(const Study *study, const Scope *loop) {
    return loop->unrolled || study_overlaps_loops(study, loop->parent);
}

static Pace pace_of(const Study *study, const Scope *scope) {
    Cost *cost = study_cost(study, scope);
    bool overlaps = study_overlaps_loops(study, scope);
    cost->expected.vector_bits = NAN;
    Bottleneck latency = scope->node && !overlaps ? latency_bottleneck(study, scope) : (Bottleneck){0};
    bool innermost = scope_is_innermost(scope);
    Pace pace = body_pace(study, scope, innermost ? latency : (Bottleneck){0});
    double in_loops = 0; /* an unrolled one keeps its bound */
    VEC_EACH (child, scope->children) {
        Pace part = pace_of(study, *child);
        if (!runs_in_body(study, *child))
            add_pace(study, &pace, &part);
        in_loops += (*child)->unrolled ? study_cost(study, *child)->roof.seconds : part.seconds;
    }
    stretch(study, &pace, overlaps ? 0 : in_loops, cost->roof.limit);
    if (!innermost && latency.seconds > pace.seconds) {
        add_bottleneck(&pace, CEILING_LATENCY, latency,
                       latency.seconds - cost->roof.compute_seconds - pace.extra[CEILING_LATENCY]);
        stretch(study, &pace, latency.seconds, ceiling_limit(CEILING_LATENCY));
    }
    if (cost->roof.seconds == 0 &&
        !overlaps) /* nothing is known to happen in it, so a compiler may leave nothing of it */
        pace = no_pace(study);
    stretch(study, &pace, cost->roof.seconds, cost->roof.limit);
    add_launches(study, scope, &pace);
    add_team(study, scope, &pace);
    cost->expected.seconds = isnan(cost->roof.seconds) ? NAN : pace.seconds;
    if (cost->expected.seconds > 0)
        name_bottleneck(study, &pace, cost);
    return pace;
}

/* Unrolled loops, and a kernel's, run as part of the body around them, where they overlap each other. So each keeps its
 * bound, and what it would take beyond that alone shrinks until all fit. */
static void fit_unrolled(const Study *study, const Scope *scope) {
    double room = study_cost(study, scope)->expected.seconds, wanted = 0;
    VEC_EACH (child, scope->children) {
        const Cost *cost = study_cost(study, *child);
        room -= runs_in_body(study, *child) ? cost->roof.seconds : cost->expected.seconds;
        wanted += runs_in_body(study, *child) ? cost->expected.seconds - cost->roof.seconds : 0;
    }
    VEC_EACH (child, scope->children) {
        Cost *cost = study_cost(study, *child);
        if (runs_in_body(study, *child) && wanted > fmax(room, 0) * (1 + 1e-9) && !isnan(room))
            cost->expected.seconds =
                cost->roof.seconds + (cost->expected.seconds - cost->roof.seconds) * fmax(room, 0) / wanted;
    }
}

void expected_fill(const Study *study) {
    const Scope *function = study->outline->scopes.items[0];
    pace_of(study, function);
    double total = study_cost(study, function)->expected.seconds;
    VEC_EACH (scope, study->outline->scopes) {
        fit_unrolled(study, *scope);
        Cost *cost = study_cost(study, *scope);
        cost->expected.headroom = cost->roof.seconds > 0 ? cost->expected.seconds / cost->roof.seconds : NAN;
        cost->expected.time_share = total > 0 ? fmin(cost->expected.seconds / total, 1) : NAN;
        cost->expected.cycles = cost->expected.saturation_cores = NAN;
        if (study->machine.model->add_figures)
            study->machine.model->add_figures(&study->machine, cost);
    }
}
