/* expected_seconds: each body takes the longer of its time in the core and its data's time on the way, and bodies run
 * one after another. Every part of the total is blamed on a level, a ceiling or the roof; the largest share names what
 * holds the loop. */
#include "models/base/quantity.h"
#include "models/cost/latency.h"
#include "models/cost/threads.h"
#include "models/cost/transfer.h"

#include <stdlib.h>

/* The holders are the ceilings, then the compute roof, then the channels. */
enum { HOLDER_COMPUTE = CEILING_COUNT, HOLDER_FIRST_CHANNEL };

typedef struct {
    double seconds;
    double *blame;               /* by holder */
    double extra[CEILING_COUNT]; /* what each ceiling adds to the time at the compute roof */
    Hold main[CEILING_COUNT];    /* its largest part */
} Pace;

static size_t holder_count(const Study *study) { return HOLDER_FIRST_CHANNEL + study->machine.channels.count; }

static void add_hold(Pace *pace, CeilingKind kind, Hold hold, double extra) {
    pace->extra[kind] += fmax(extra, 0);
    if (hold.seconds > pace->main[kind].seconds)
        pace->main[kind] = hold;
}

/* The core and the memory never overlap perfectly when both are nearly always busy. An in-order core with a cache does
 * not overlap them at all. */
static double overlap(const Study *study, double core, double transfer) {
    double longer = fmax(core, transfer), ratio = longer > 0 ? fmin(core, transfer) / longer : 0;
    if (study->machine.is_device || study->machine.cache_count == 0 || isnan(study->machine.clock_hz))
        return longer;
    if (study->machine.target->core.in_order)
        return core + transfer;
    return longer * cbrt(1 + ratio * ratio * ratio);
}

static Pace body_pace(const Study *study, const Scope *scope, Hold latency) {
    Pace pace = {.blame = ARENA_ARRAY(study->arena, double, holder_count(study))};
    CoreTime core = incore_time(study, scope);
    TransferTime transfer = transfer_time(study, scope);
    core.holds[CEILING_LATENCY] = latency.seconds > core.peak_seconds ? latency : (Hold){0};
    core.seconds = fmax(core.seconds, latency.seconds);
    size_t holder = HOLDER_COMPUTE;
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++) {
        add_hold(&pace, kind, core.holds[kind], core.holds[kind].seconds - core.peak_seconds);
        if (core.holds[kind].seconds > (holder == HOLDER_COMPUTE ? 0 : core.holds[holder].seconds))
            holder = kind;
    }
    add_hold(&pace, CEILING_STRIDED, transfer.strided, transfer.strided.seconds - core.peak_seconds);
    /* The load and store ports are the first level's bandwidth by another name. */
    double data = fmax(transfer.seconds, transfer.first_seconds);
    if (data > core.seconds || (holder == CEILING_LOAD_STORE && data * 1.25 > core.seconds))
        holder = transfer.strided.seconds > 0 ? CEILING_STRIDED : HOLDER_FIRST_CHANNEL + transfer.channel;
    pace.seconds = overlap(study, fmax(core.seconds, transfer.first_seconds), transfer.seconds);
    pace.blame[holder] = pace.seconds;
    return pace;
}

static void add_pace(const Study *study, Pace *pace, const Pace *part) {
    pace->seconds += part->seconds;
    for (size_t holder = 0; holder < holder_count(study); holder++)
        pace->blame[holder] += part->blame[holder];
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++)
        add_hold(pace, kind, part->main[kind], part->extra[kind]);
}

/* Makes `pace` at least `seconds`. What sets the new time takes all the blame, if it is much longer. */
static void stretch(const Study *study, Pace *pace, double seconds, size_t holder) {
    if (!(seconds > pace->seconds))
        return;
    bool takes_over = seconds > 1.1 * pace->seconds;
    for (size_t k = 0; k < holder_count(study); k++)
        pace->blame[k] = takes_over ? seconds * (k == holder) : pace->blame[k] * seconds / pace->seconds;
    pace->seconds = seconds;
}

static size_t limit_as_holder(const Cost *cost) {
    return cost->roof.limit.kind == LIMIT_LEVEL ? HOLDER_FIRST_CHANNEL + cost->roof.limit.level : HOLDER_COMPUTE;
}

static void add_launches(const Study *study, const Scope *scope, Pace *pace) {
    double each = study->machine.target->launch_seconds.value;
    double seconds = threads_launches(scope, &study->machine) * each;
    if (!scope->node || !(seconds > 0) || !(pace->seconds > 0))
        return;
    const char *reason =
        arena_printf(study->arena, "starting %s takes %s each time",
                     study->machine.is_device ? "a kernel" : "the threads", quantity_seconds(each).text);
    add_hold(pace, CEILING_LAUNCH, (Hold){seconds, reason, scope->node->loc}, seconds);
    pace->blame[CEILING_LAUNCH] += seconds;
    pace->seconds += seconds;
}

static int lowest_first(const void *left, const void *right) {
    const Ceiling *a = left, *b = right;
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

static void list_ceilings(const Study *study, const Pace *pace, size_t holder, Cost *cost) {
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++) {
        const Hold *main = &pace->main[kind];
        if (!main->reason || (kind != holder && !(pace->extra[kind] > 0.05 * cost->roof.compute_seconds &&
                                                  pace->extra[kind] > 0.02 * cost->roof.seconds)))
            continue;
        double seconds = cost->roof.compute_seconds + pace->extra[kind],
               work = (double)(cost->work.flops + cost->work.int_ops);
        VEC_PUSH(study->arena, cost->expected.ceilings,
                 (Ceiling){kind, main->reason, main->loc, seconds, work / seconds, kind == holder});
    }
    if (cost->expected.ceilings.count > 1)
        qsort(cost->expected.ceilings.items, cost->expected.ceilings.count, sizeof *cost->expected.ceilings.items,
              lowest_first);
}

static void name_holder(const Study *study, const Pace *pace, Cost *cost) {
    size_t holder = HOLDER_COMPUTE;
    for (size_t k = 0; k < holder_count(study); k++)
        holder = pace->blame[k] > pace->blame[holder] ? k : holder;
    list_ceilings(study, pace, holder, cost);
    size_t channel = holder - HOLDER_FIRST_CHANNEL;
    if (holder >= HOLDER_FIRST_CHANNEL) {
        cost->expected.held_by = (Limit){.kind = LIMIT_LEVEL, .level = channel};
        cost->expected.bound = channel < study->machine.cache_count ? BOUND_CACHE : BOUND_MEMORY;
    } else {
        cost->expected.held_by = holder == HOLDER_COMPUTE ? (Limit){.kind = LIMIT_COMPUTE}
                                                          : (Limit){.kind = LIMIT_CEILING, .ceiling = holder};
        cost->expected.bound = holder != CEILING_STRIDED          ? BOUND_COMPUTE
                               : cost->roof.bound == BOUND_MEMORY ? BOUND_MEMORY
                                                                  : BOUND_CACHE;
    }
}

static Pace pace_of(const Study *study, const Scope *scope) {
    Cost *cost = study_cost(study, scope);
    Hold latency = scope->node ? latency_hold(study, scope) : (Hold){0};
    bool innermost = scope_is_innermost(scope);
    Pace pace = body_pace(study, scope, innermost ? latency : (Hold){0});
    VEC_EACH (child, scope->children) {
        Pace part = pace_of(study, *child);
        if (!(*child)->unrolled)
            add_pace(study, &pace, &part);
    }
    if (!innermost && latency.seconds > pace.seconds) {
        add_hold(&pace, CEILING_LATENCY, latency,
                 latency.seconds - cost->roof.compute_seconds - pace.extra[CEILING_LATENCY]);
        stretch(study, &pace, latency.seconds, CEILING_LATENCY);
    }
    if (cost->roof.seconds == 0) /* nothing is known to happen in it, so a compiler may leave nothing of it */
        pace = (Pace){.blame = ARENA_ARRAY(study->arena, double, holder_count(study))};
    stretch(study, &pace, cost->roof.seconds, limit_as_holder(cost));
    add_launches(study, scope, &pace);
    cost->expected.seconds = isnan(cost->roof.seconds) ? NAN : pace.seconds;
    if (cost->expected.seconds > 0)
        name_holder(study, &pace, cost);
    return pace;
}

/* Each core asks for memory at the rate that this loop does on one of them now; that rate is lower than alone only once
 * the memory is saturated already. */
static double saturation_cores(const Study *study, const Cost *cost) {
    const Machine *machine = &study->machine;
    const LevelCost *memory = &VEC_LAST(cost->traffic.levels);
    double total = machine_saturated_bandwidth(machine), used = cost->roof.threads * machine->ranks;
    double one_core = target_main_memory(machine->target)->bandwidth.one_core.value;
    double per_core = (memory->read_bytes + memory->write_bytes) / cost->expected.seconds / cost->roof.threads;
    if (machine->is_device || machine->cores == 1)
        return NAN;
    if (limit_is_level(cost->expected.held_by, machine_main_channel(machine)))
        per_core = used * one_core >= total || isnan(one_core) ? one_core : per_core;
    double cores = ceil(total / per_core - 1e-9);
    return cores <= machine->cores ? fmax(cores, 1) : NAN;
}

void expected_fill(const Study *study) {
    const Scope *function = study->outline->scopes.items[0];
    pace_of(study, function);
    double total = study_cost(study, function)->expected.seconds;
    VEC_EACH (scope, study->outline->scopes) {
        Cost *cost = study_cost(study, *scope);
        cost->expected.headroom = cost->roof.seconds > 0 ? cost->expected.seconds / cost->roof.seconds : NAN;
        cost->expected.time_share = total > 0 ? fmin(cost->expected.seconds / total, 1) : NAN;
        cost->expected.cycles = study->machine.is_device ? NAN : cost->expected.seconds * study->machine.clock_hz;
        cost->expected.saturation_cores = saturation_cores(study, cost);
    }
}
