/* A body's instructions compete for the arithmetic pipes, the divider, the load and store ports and the issue slots.
 * An out-of-order core overlaps these, so the busiest sets the pace; an in-order core takes them in turn. */
#include "models/cost/incore.h"

#include "models/base/quantity.h"
#include "models/cost/instructions.h"
#include "models/cost/simd.h"

/* A ceiling is worth naming if it is this much lower than the one it builds on. */
static const double noticeable = 1.05;
/* Stepping a loop, in instructions. Entering and leaving it, in cycles: without and with SIMD, and to set up each
 * access that moves. A division in a subscript, in cycles. */
static const double step_instructions = 2, scalar_entry_cycles = 2, vector_entry_cycles = 8, pointer_entry_cycles = 1;
static const double index_divide_cycles = 4;

/* The seconds for which each resource is busy, and the sites that do most to keep it so. */
typedef struct {
    double arithmetic, convert, divide, special, matrix;
    double loads, stores, issue, stepping;
    const Site *converter, *divider, *function, *scattered;
} Demand;

/* The cycles per second of all the cores that run `scope`; NaN without a clock. */
static double busy_hz(const Study *study, const Scope *scope) {
    const Machine *machine = &study->machine;
    return machine->clock_hz * fmin(scope->threads, (double)machine->cores / machine->ranks);
}

static double issue_seconds(const Study *study, const Scope *scope, double instructions) {
    const Target *target = study->machine.target;
    double width = figure_or(target->core.issue_width, target->kind == DEVICE_MICROCONTROLLER ? 1 : 4);
    return fmax(instructions / width / busy_hz(study, scope), 0);
}

/* A multiply and the add that takes it are one instruction in integers, and wherever the code may be rearranged. */
static bool is_fused(const Study *study, const Site *site) {
    const Outline *outline = study->outline;
    if (!precision_is_integer(site->node->operation.precision) && !simd_is_free(study, site->scope))
        return false;
    if (site_is_class(site, OP_MUL))
        return site + 1 < outline->sites.items + site->scope->end_site && site_is_class(site + 1, OP_ADD) &&
               is_fused(study, site + 1);
    return site_is_class(site, OP_ADD) && site > outline->sites.items && site_is_class(site - 1, OP_MUL) &&
           (site_operand(outline, site, 0) == site - 1 || site_operand(outline, site, 1) == site - 1);
}

/* The share of a matrix unit that a contraction fills, each of its sides being rounded up to whole tiles. */
static double matrix_fill(const Study *study, const Site *site) {
    const Contraction *contraction = study->contractions[site_index(study->outline, site)];
    double side = figure_or(study->machine.target->matrix_tile, 1), fill = 1;
    if (!contraction)
        return 1;
    const LoopSet sides[] = {contraction->rows, contraction->columns, contraction->depth};
    for (size_t k = 0; k < COUNT_OF(sides); k++) {
        double extent = round(scope_extent(site->scope, sides[k]));
        fill *= extent / (ceil(extent / side) * side);
    }
    return fill;
}

static void charge(double *total, const Site **cause, const Site *site, double seconds) {
    if (!*cause || seconds > *total)
        *cause = site;
    *total += seconds;
}

static void demand_operation(const Study *study, const Site *site, double lanes, Demand *demand) {
    const Operation *operation = &site->node->operation;
    if (operation_engine(study, site).unit == UNIT_MATRIX) {
        demand->matrix += operation_charged_work(site) / operation_peak(study, site) / matrix_fill(study, site);
        return;
    }
    if (operation->op_class == OP_NEGATE)
        return;
    bool fused = is_fused(study, site);
    double elements = site->charged * (double)operation->lanes;
    demand->issue += issue_seconds(study, site->scope, elements / lanes * (fused ? 0.5 : 1));
    if (operation->op_class == OP_MOVE)
        return;
    double seconds = fmax(operation_seconds(study, site, lanes, fused), 0);
    /* Vectors of both factors are widened first, by an instruction each. */
    if (lanes > 1 && operation->op_class == OP_MUL && operation_is_widened(study, site))
        charge(&demand->convert, &demand->converter, site, 2 * fmax(operation_seconds(study, site, lanes, false), 0));
    Instruction instruction = operation_instruction(operation);
    if (instruction == INSTRUCTION_DIV || instruction == INSTRUCTION_SQRT)
        charge(&demand->divide, &demand->divider, site, seconds);
    else if (operation->op_class == OP_SPECIAL)
        charge(&demand->special, &demand->function, site, seconds);
    else if (operation->op_class == OP_CONVERT)
        charge(&demand->convert, &demand->converter, site, seconds);
    else
        demand->arithmetic += seconds;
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
    if (site->gathers & scope_bit(across) || !(spread <= 4))
        return lanes;
    return spread <= 1 ? 1 : fmin(2, lanes);
}

/* The share of an access's vectors that straddle two lines, and so take two turns. Arrays start on a line. */
static double straddling_share(const Study *study, const Site *site, const Scope *across, double lanes) {
    double bytes = lanes * (double)site->node->access.bytes, stride = site->stride_bytes[across->depth];
    if (lanes == 1 || fabs(stride) != (double)site->node->access.bytes || !study->machine.cache_count)
        return 0;
    bool aligned = fmod(site->address[0] - stride * across->before_probe - fmin(stride, 0), bytes) == 0;
    for (int depth = 1; depth < across->depth; depth++)
        aligned = aligned && fmod(site->stride_bytes[depth], bytes) == 0;
    return aligned ? 0 : fmin(bytes / (double)study->plan.models.items[0].line_bytes, 1);
}

static void demand_access(const Study *study, const Site *site, const Scope *across, double lanes, Demand *demand) {
    const Access *access = &site->node->access;
    const Core *core = &study->machine.target->core;
    double count = traffic_register_bytes(study->measure, site) / (double)access->bytes;
    double moves = moves_per_vector(site, across, lanes), instructions = count * moves / lanes;
    Unit unit = (lanes > 1 && moves < lanes) || access->lanes > 1 ? UNIT_VECTOR : UNIT_SCALAR;
    double turns = 1 + (moves == 1 ? straddling_share(study, site, across, lanes) * (access->write ? 2 : 1) : 0);
    double usual = access->write || core->in_order ? 1 : 2;
    double per_cycle = figure_or(access->write ? core->stores_per_cycle[unit] : core->loads_per_cycle[unit], usual);
    double seconds = fmax(instructions * turns / per_cycle / busy_hz(study, site->scope), 0);
    *(access->write ? &demand->stores : &demand->loads) += seconds;
    demand->issue += issue_seconds(study, site->scope, instructions * (moves == 1 ? 1 : moves < lanes ? 2 : 3));
    if (site->divided_slowly & scope_bit(site->scope))
        charge(&demand->divide, &demand->divider, site,
               fmax(count * index_divide_cycles / busy_hz(study, site->scope), 0));
    if (moves > 1 && count > 0)
        demand->scattered = site;
}

/* With `lanes` iterations side by side. Vectors that the source spells out bring their own lanes. */
static Demand demand_of(const Study *study, const Scope *scope, const Simd *simd, double lanes) {
    bool own_lanes = simd->verdict == SIMD_EXPLICIT;
    Demand demand = {0};
    bool is_free = simd_is_free(study, scope);
    SITES_EACH (site, study->outline, scope) {
        if (!body_holds(scope, site))
            continue;
        if (site_is_operation(site))
            demand_operation(study, site, own_lanes ? (double)site->node->operation.lanes : lanes, &demand);
        else if (site_is_access(site) && !is_free)
            demand_access(study, site, simd->across, own_lanes ? 1 : lanes, &demand);
    }
    if (scope->node && !scope->unrolled)
        demand.stepping = issue_seconds(
            study, scope, scope->iterations * step_instructions / (own_lanes || simd->across != scope ? 1 : lanes));
    demand.issue += demand.stepping;
    if (is_free)
        demand.issue = demand.stepping = 0;
    return demand;
}

static double data_path_seconds(const Demand *demand) {
    return fmax(demand->issue, fmax(demand->loads, demand->stores));
}

/* The time without divides and special functions. */
static double plain_seconds(const Study *study, const Demand *demand) {
    const Core *core = &study->machine.target->core;
    double pipes = demand->arithmetic + demand->convert;
    if (core->in_order && figure_or(core->issue_width, 1) < 2)
        return fmax(demand->issue, pipes + demand->loads + demand->stores + demand->stepping);
    return fmax(pipes, data_path_seconds(demand));
}

static double divided_seconds(const Study *study, const Demand *demand) {
    double plain = plain_seconds(study, demand);
    return study->machine.target->core.in_order ? plain + demand->divide : fmax(plain, demand->divide);
}

/* A library call runs on the same pipes as the rest. */
static double total_seconds(const Study *study, const Demand *demand) {
    return fmax(fmax(divided_seconds(study, demand), plain_seconds(study, demand) + demand->special), demand->matrix);
}

static bool hold(CoreTime *time, CeilingKind kind, double seconds, double builds_on, SourceLoc loc) {
    if (!(seconds > noticeable * fmax(builds_on, time->peak_seconds)))
        return false;
    time->holds[kind] = (Hold){.seconds = seconds, .loc = loc};
    time->seconds = fmax(time->seconds, seconds);
    return true;
}

static SourceLoc place_of(const Study *study, const Scope *scope, const Site *cause) {
    return cause ? cause->node->loc : scope->node ? scope->node->loc : study->outline->nest->loc;
}

static void hold_slow_operations(const Study *study, const Scope *scope, const Demand *demand, CoreTime *time) {
    Arena *arena = study->arena;
    double plain = plain_seconds(study, demand);
    if (demand->divider &&
        hold(time, CEILING_DIVIDE, divided_seconds(study, demand), plain, demand->divider->node->loc))
        time->holds[CEILING_DIVIDE].reason =
            site_is_access(demand->divider)
                ? arena_printf(arena, "the subscript of `%s` takes a division", site_name(demand->divider))
            : site_is_class(demand->divider, OP_DIV) ? "divides take many cycles each"
                                                     : "square roots take many cycles each";
    if (demand->function && hold(time, CEILING_SPECIAL, plain + demand->special, plain, demand->function->node->loc)) {
        const char *name = demand->function->node->operation.name;
        time->holds[CEILING_SPECIAL].reason =
            arena_printf(arena, "`%s` counts as one FLOP but takes many cycles", name ? name : "a special function");
    }
    if (hold(time, CEILING_MATRIX_SHAPE, demand->matrix, 0, place_of(study, scope, NULL)))
        time->holds[CEILING_MATRIX_SHAPE].reason =
            arena_printf(arena, "its matrices do not fill the matrix unit's tiles of %s a side",
                         quantity_plain(figure_or(study->machine.target->matrix_tile, 1)).text);
}

/* `wide` is the demand with SIMD, and `actual` with what the loop really gets. */
static void hold_plain_operations(const Study *study, const Scope *scope, const Simd *simd, const Demand *wide,
                                  const Demand *actual, CoreTime *time) {
    SourceLoc here = place_of(study, scope, NULL);
    bool widens = site_is_class(wide->converter, OP_MUL);
    if (!widens && hold(time, CEILING_NO_FMA, wide->arithmetic, 0, here))
        time->holds[CEILING_NO_FMA].reason = "the roof needs multiply-adds, and not all of this arithmetic is";
    if (wide->converter &&
        hold(time, CEILING_CONVERT, wide->arithmetic + wide->convert, wide->arithmetic, wide->converter->node->loc))
        time->holds[CEILING_CONVERT].reason = widens ? "narrow integers are widened to 32 bits to be multiplied"
                                                     : "conversions between types take time and count as no work";
    double vector = plain_seconds(study, wide);
    if (hold(time, CEILING_LOAD_STORE, vector, wide->arithmetic + wide->convert,
             place_of(study, scope, wide->scattered)))
        time->holds[CEILING_LOAD_STORE].reason =
            wide->scattered ? arena_printf(study->arena, "the elements of `%s` are not adjacent, and move one by one",
                                           site_name(wide->scattered))
                            : "loads, stores and loop control outnumber the arithmetic";
    if (hold(time, CEILING_NO_SIMD, plain_seconds(study, actual), vector, place_of(study, scope, simd->cause)))
        time->holds[CEILING_NO_SIMD].reason = simd_obstacle(study->arena, simd);
}

/* What each run of an innermost loop costs beyond its vectors: getting in and out, and the iterations left over. Trip
 * counts that vary leave half a vector on average. */
static double entry_seconds(const Study *study, const Scope *scope, double lanes, double scalar_extra_seconds) {
    double trips = scope_trips(scope);
    if (!scope->node || scope->unrolled || simd_is_free(study, scope) || !(trips > 0))
        return 0;
    double left_over = trips < lanes || trips == floor(trips) ? fmod(trips, lanes) : (lanes - 1) / 2;
    double cycles = lanes > 1 ? vector_entry_cycles : scalar_entry_cycles;
    SITES_EACH (site, study->outline, scope)
        cycles += site->runs > 0 && site->moves & scope_bit(scope) ? pointer_entry_cycles : 0;
    return fmax(scope->runs * cycles / busy_hz(study, scope), 0) + scalar_extra_seconds * left_over / trips;
}

CoreTime incore_time(const Study *study, const Scope *scope) {
    CoreTime time = {0};
    SITES_EACH (site, study->outline, scope)
        if (body_holds(scope, site) && site_is_operation(site))
            time.peak_seconds += fmax(operation_charged_work(site) / operation_peak(study, site), 0);
    Simd simd = simd_of(study, scope_host(scope));
    bool is_free = simd_is_free(study, scope);
    Demand narrow = demand_of(study, scope, &simd, 1);
    Demand wide = demand_of(study, scope, &simd, is_free ? INFINITY : simd.lanes);
    double gain = total_seconds(study, &narrow) - total_seconds(study, &wide);
    bool vectorised = simd.verdict == SIMD_YES && gain >= 0;
    const Demand *actual = vectorised ? &wide : &narrow;
    time.seconds = fmax(time.peak_seconds, total_seconds(study, actual));
    hold_plain_operations(study, scope, &simd, gain >= 0 ? &wide : &narrow, actual, &time);
    hold_slow_operations(study, scope, actual, &time);
    double entered =
        time.seconds + entry_seconds(study, scope, vectorised && simd.across == scope ? simd.lanes : 1, fmax(gain, 0));
    /* It takes the blame only where it is a large part. */
    if (scope_is_innermost(scope) &&
        hold(&time, CEILING_SHORT_LOOP, entered, 1.4 * time.seconds, place_of(study, scope, NULL)))
        time.holds[CEILING_SHORT_LOOP].reason = arena_printf(
            study->arena, "the inner loop starts again every %s iterations", quantity_plain(scope_trips(scope)).text);
    time.seconds = entered;
    return time;
}
