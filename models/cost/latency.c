#include "models/cost/latency.h"

#include "models/base/quantity.h"
#include "models/base/text.h"
#include "models/cost/compiler.h"
#include "models/cost/instructions.h"
#include "models/nest/tree.h"
#include "models/sizes/gathers.h"
#include "models/sizes/range.h"

static double chain_cycles(const Study *study, const Scope *scope, const Chain *chain);

/* The share of its loop's iterations in which a step runs. */
static double share_run(const Site *step) { return fmin(step->runs / step->scope->iterations, 1); }

/* A whole run of the inner loop that carries `scalar`. */
static double scalar_cycles(const Study *study, const Site *scalar) {
    VEC_EACH (chain, study->chains[scalar->scope->index])
        if (chain->origin == scalar)
            return scope_trips(scalar->scope) * chain_cycles(study, scalar->scope, chain);
    return 0;
}

static bool is_unoptimised(const Study *study, const Scope *scope) {
    return study->options->build && study->options->build->is_unoptimised && !scope->tuned;
}

/* A compiler keeps the previous iteration's result in a register, unless another store might change its place, or
 * a branch decides whether it is touched. */
static bool goes_through_memory(const Study *study, const Chain *chain) {
    const Site *load = chain->origin;
    if (!site_is_access(load))
        return false;
    const Array *array = load->node->access.array;
    SITES_EACH (site, study->outline, load->scope) {
        const Array *other = site_is_store(site) ? site->node->access.array : array;
        if (other != array && other->kind == ARRAY_ARGUMENT && !other->is_restrict && !array->is_restrict)
            return true;
    }
    bool is_conditional = !(load->moves & scope_bit(load->scope)) && site_is_conditional(load);
    return chain->distance > 1 || load->node->access.is_volatile || is_conditional;
}

/* The miss goes to whichever member of a node is read first. */
static double node_read_bytes(const Study *study, const Site *load, size_t channel) {
    double bytes = 0;
    SITES_EACH (site, study->outline, load->scope)
        if (site_is_access(site) && site->node->access.array == load->node->access.array &&
            site->node->operands[1] == load->node->operands[1])
            bytes += study_flows(study, site)[channel].read_bytes;
    return bytes;
}

/* Of a load whose address is the result of the one before, so that no prefetcher foresees it. */
static double chased_cycles(const Study *study, const Site *load) {
    const Machine *machine = &study->machine;
    const Target *target = machine->target;
    double above =
        figure_or(target->levels.items[0].latency_seconds, CORE_FIGURE(target, load_cycles) / machine->clock_hz);
    double seconds = fmax(above, 0);
    const Setting *pattern = gather_pattern(study->options->bindings, load->node->loc);
    for (size_t k = 1; k <= machine->cache_count && load->gathers && !(pattern && pattern->value == 0); k++) {
        size_t channel = k < machine->cache_count ? k : machine_main_channel(machine);
        double line = (double)study->plan.models.items[study->plan.levels[k - 1].whole].line_bytes;
        double latency = fmax(machine->channels.items[channel].level->latency_seconds.value, above);
        seconds += fmax(fmin(node_read_bytes(study, load, channel) / line / load->runs, 1) * (latency - above), 0);
        above = latency;
    }
    return seconds * machine->clock_hz;
}

/* `before` is the step whose result it waits for. A multiply-add that is split waits for its addend only to add it. */
static double step_cycles(const Study *study, const Site *step, const Site *before) {
    const Machine *machine = &study->machine;
    const Operation *operation = &step->node->operation;
    if (operation_is_called(study, step)) /* no register outlasts a call */
        return CORE_FIGURE(machine->target, call_cycles);
    const BuiltLoop *built = build_loop(study->options->build, scope_host(step->scope)->node);
    if (built && built->chooses &&
        (operation->op_class == OP_COMPARE || (operation->op_class == OP_MOVE && operation->move == MOVE_CHOOSES)))
        return 1;
    if (!operation_is_split(study, step))
        return operation_latency_cycles(machine, operation);
    double add = operation_latency_cycles(machine, &(Operation){OP_ADD, operation->precision, .lanes = 1});
    double multiply = operation_latency_cycles(machine, &(Operation){OP_MUL, operation->precision, .lanes = 1});
    return add + (site_operand(study->outline, step, 2) == before ? 0 : multiply);
}

static const Site *step_before(const Chain *chain, size_t k) {
    return k + 1 < chain->path.count ? chain->path.items[k + 1] : chain->origin;
}

static bool is_chased(const Study *study, const Chain *chain, size_t k) {
    const Site *step = chain->path.items[k];
    return site_is_load(step) && site_operand(study->outline, step, 1) == step_before(chain, k);
}

typedef struct {
    const Bindings *bindings;
    bool is_assumed;
} BranchOrigin;

static void note_assumed(const Expr *branch, void *context) {
    BranchOrigin *origin = context;
    origin->is_assumed |= origin->bindings->branches[branch->value].from == FROM_ASSUMED;
}

/* Whether it updates one place in memory, under one branch alone, whose share is not known. Such a chain is timed as if
 * it always ran: a branch that skips it half of the time is seldom predicted, and then costs more than the chain would.
 */
static bool is_taken_throughout(const Study *study, const Chain *chain) {
    const Site *load = chain->origin;
    BranchOrigin origin = {study->options->bindings, false};
    bool is_alone = site_is_access(load) && load->branch && fabs(share_run(load) - BRANCH_ASSUMED_TAKEN) < 0.01;
    VEC_EACH (step, chain->path)
        is_alone = is_alone && (*step)->branch == load->branch;
    if (is_alone && !(load->moves & scope_bit(load->scope)))
        expr_each(load->branch, EXPR_BRANCH, note_assumed, &origin);
    return origin.is_assumed;
}

/* For each iteration of `scope`. */
static double chain_cycles(const Study *study, const Scope *scope, const Chain *chain) {
    bool reordered = simd_may_reorder(study, scope, chain);
    if (!chain->path.count ||
        (code_traits(study, scope).interleaves_iterations && (reordered || simd_has_parallel_outer_loop(scope))))
        return 0;
    double cycles = 0;
    const Scope *counted = NULL; /* an inner loop whose whole run is in the sum already */
    for (size_t k = chain->path.count; k-- > 0;) {
        const Site *step = chain->path.items[k];
        if (counted && scope_holds(counted, step->scope))
            continue;
        if (site_is_operation(step)) {
            cycles += step_cycles(study, step, step_before(chain, k)) * share_run(step);
        } else if (is_chased(study, chain, k)) {
            cycles += chased_cycles(study, step) * share_run(step);
        } else if (step->node->kind == NODE_SCALAR && step->scope != scope) {
            cycles += scalar_cycles(study, step);
            counted = step->scope;
        }
    }
    if (goes_through_memory(study, chain) || is_unoptimised(study, scope))
        cycles += CORE_FIGURE(study->machine.target, forward_cycles) * share_run(chain->origin);
    if (is_taken_throughout(study, chain))
        cycles /= share_run(chain->origin);
    /* An update in place comes once for each unrolled copy that uses the place. */
    if (site_is_access(chain->origin) &&
        chain->origin->node->access.offset == chain->path.items[0]->node->access.offset)
        cycles *= scope_extent(chain->origin->scope, ~chain->origin->moves & -(scope_bit(scope) << 1));
    Simd simd = study->machine.model->simd(study, scope_host(scope));
    if (simd.is_built && simd.across == scope->parent)
        cycles /= simd.lanes;
    else if (reordered && simd.verdict == SIMD_YES && scope_is_innermost(scope))
        cycles /= simd.lanes * compiler_habits.partial_sums;
    return cycles / chain->distance;
}

/* An out-of-order core starts on a loop's next run while this one's chain drains, as far ahead as it can hold waiting
 * instructions: about a quarter of its window. Of a run of n instructions, n / (n + window / 4) stays exposed. Where
 * the next run is the next tile of the same loop, it goes on with the chain. */
static double exposed_share(const Study *study, const Scope *scope) {
    const Target *target = study->machine.target;
    bool goes_on = scope->parent->node && scope->bounded_by == scope_bit(scope->parent) &&
                   scope->parent->carries != CARRIES_NOTHING && scope->parent->children.count == 1 &&
                   !nodes_move_with(&scope->node->loop.body, scope->parent->node->loop.iterator);
    if (target->core.in_order || !(scope->runs > 1) || goes_on)
        return 1;
    double instructions = 0;
    SITES_EACH (site, study->outline, scope)
        instructions += site_is_operation(site) || site->gathers & scope_bit(scope) ? site->charged / scope->runs : 0;
    return instructions / (instructions + CORE_FIGURE(target, window) / 4);
}

/* A chain that runs on through inner loops is reported at the innermost of them. */
static const Chain *innermost_part(const Study *study, const Scope **scope, const Chain *chain) {
    VEC_EACH (step, chain->path) {
        if ((*step)->node->kind != NODE_SCALAR || (*step)->scope == *scope)
            continue;
        VEC_EACH (inner, study->chains[(*step)->scope->index])
            if (inner->origin == *step && chain_cycles(study, (*step)->scope, inner) > 0) {
                *scope = (*step)->scope;
                return innermost_part(study, scope, inner);
            }
    }
    return chain;
}

/* The bytes that an access covers in one iteration of its host, from those of the sampled one. */
static ValueRange unrolled_span(const Site *access) {
    ValueRange span = {access->address, access->address + (double)access->node->access.bytes - 1};
    for (const Scope *scope = access->scope; scope->unrolled; scope = scope->parent) {
        double stride = access->stride_bytes[scope->depth];
        double back = -stride * scope->before_probe, on = back + stride * (scope_trips(scope) - 1);
        span = (ValueRange){span.low + fmin(back, on), span.high + fmax(back, on)};
    }
    return span;
}

/* Once short loops are unrolled, `t[0]` takes what `t[m]` stored in the same iteration. */
static const Site *unrolled_store(const Outline *outline, const Site *load) {
    enum { FURTHEST = 400 };
    const Scope *host = scope_host(load->scope);
    if (!host->children.count || load->gathers)
        return NULL;
    for (size_t back = 1; back < FURTHEST && back <= site_index(outline, load) - host->first_site; back++) {
        const Site *store = load - back;
        if (!site_is_store(store) || store->node->access.array != load->node->access.array || store->gathers ||
            store->scope == load->scope || scope_host(store->scope) != host || !(store->runs > 0))
            continue;
        ValueRange stored = unrolled_span(store), loaded = unrolled_span(load);
        if (stored.low <= loaded.high && loaded.low <= stored.high &&
            store->stride_bytes[host->depth] == load->stride_bytes[host->depth])
            return store;
    }
    return NULL;
}

/* The store of the same iteration whose value `site` loads, or NULL. */
static const Site *forwarding_store(const Outline *outline, const Site *site) {
    const Site *store = outline_site(outline, outline->dependences.forwarded[site->node->id]);
    return store || !site_is_load(site) ? store : unrolled_store(outline, site);
}

static double cycles_until(const Study *study, const double *ready, const Site *site, const Site *operand) {
    const Scope *host = scope_host(site->scope);
    if (operand && operand->node->kind == NODE_SCALAR && !scope_holds(operand->scope, site->scope))
        operand = site_operand(study->outline, operand, 1);
    if (!operand || operand >= site || scope_host(operand->scope) != host)
        return 0;
    return ready[site_index(study->outline, operand) - host->first_site];
}

const double *latency_ready_cycles(Arena *arena, const Study *study, const Scope *host) {
    const Outline *outline = study->outline;
    double *ready = ARENA_ARRAY(arena, double, host->end_site - host->first_site);
    double load = fmax(study->machine.target->levels.items[0].latency_seconds.value * study->machine.clock_hz, 0);
    SITES_EACH (site, outline, host) {
        if (!body_holds(host, site) || !(site->varies >> host->depth))
            continue;
        const Site *store = forwarding_store(outline, site);
        double start = cycles_until(study, ready, site, store), own = site_is_load(site) && !store ? load : 0;
        for (int k = 0; k < NODE_MAX_OPERANDS; k++)
            start = fmax(start, cycles_until(study, ready, site, site_operand(outline, site, k)));
        if (site_is_operation(site))
            own = operation_latency_cycles(&study->machine, &site->node->operation);
        ready[site_index(outline, site) - host->first_site] = start + own * share_run(site);
    }
    return ready;
}

/* About how many instructions one iteration takes without SIMD, those of library functions included. */
static double body_instructions(const Study *study, const Scope *scope) {
    double instructions = 0;
    SITES_EACH (site, study->outline, scope) {
        double each = site->node->kind != NODE_SCALAR && body_holds(scope, site);
        if (each > 0 && site_is_class(site, OP_SPECIAL))
            each = fmax(compiler_habits.library_time[operation_instruction(&site->node->operation)], 1);
        instructions += each * site->charged;
    }
    return scope->iterations > 0 ? instructions / scope->iterations : 0;
}

static double look_ahead(const Study *study) { return CORE_FIGURE(study->machine.target, window) / 2; }

bool latency_body_is_long(const Study *study, const Scope *scope) {
    return scope_is_innermost(scope) && !scope->unrolled && !study->machine.target->core.in_order &&
           !code_traits(study, scope).interleaves_iterations && body_instructions(study, scope) > look_ahead(study);
}

/* Of the longest path through a body of n instructions, n / (n + look-ahead) stays exposed. */
Bottleneck latency_within_body(const Study *study, const Scope *scope, double lanes) {
    if (!(lanes > 0) || !latency_body_is_long(study, scope))
        return (Bottleneck){0};
    double instructions = body_instructions(study, scope), path = 0;
    Arena scratch = {0};
    const double *ready = latency_ready_cycles(&scratch, study, scope);
    for (size_t k = 0; k < scope->end_site - scope->first_site; k++)
        path = fmax(path, ready[k]);
    arena_release(&scratch);
    double cycles = path * instructions / (instructions + look_ahead(study)) / lanes;
    return (Bottleneck){fmax(scope->iterations * cycles / machine_busy_hz(&study->machine, scope->threads), 0),
                        arena_printf(study->arena,
                                     "its operations wait for each other for %s cycles, in a body too long to overlap "
                                     "with the next",
                                     quantity_plain(round(path)).text),
                        scope->node->loc};
}

/* Of the counters, which have no nodes. */
static Bottleneck counter_bottleneck(const Study *study, const Scope *scope) {
    const Target *target = study->machine.target;
    bool divides = scope->node->loop.carries_division;
    if (!scope_is_innermost(scope) || code_traits(study, scope).interleaves_iterations ||
        !(divides || is_unoptimised(study, scope)))
        return (Bottleneck){0};
    double cycles = 1 + (divides ? CORE_FIGURE(target, integer_latency_cycles[INSTRUCTION_DIV])
                                 : CORE_FIGURE(target, forward_cycles));
    return (Bottleneck){fmax(scope->iterations * cycles / machine_busy_hz(&study->machine, scope->threads), 0),
                        arena_printf(study->arena, "each iteration waits %s cycles for %s", quantity_plain(cycles).text,
                                     divides ? "the division that gives its index"
                                             : "its counter, which an unoptimised build keeps in memory"),
                        scope->node->loc};
}

static Bottleneck chain_bottleneck(const Study *study, const Scope *scope) {
    const Chain *longest = NULL;
    double most = 0;
    VEC_EACH (chain, study->chains[scope->index]) {
        double cycles = chain_cycles(study, scope, chain);
        if (cycles > most) {
            most = cycles;
            longest = chain;
        }
    }
    if (!longest || isnan(study->machine.clock_hz))
        return (Bottleneck){0};
    bool shared_out = scope->team && (scope->team != scope || longest->is_reduction || scope->node->loop.parallel);
    double seconds = scope->iterations * most * exposed_share(study, scope) / study->machine.clock_hz /
                     (shared_out ? scope->threads : 1);
    longest = innermost_part(study, &scope, longest);
    Quantity waited = quantity_plain(chain_cycles(study, scope, longest));
    return (Bottleneck){
        .seconds = seconds,
        .reason = arena_printf(study->arena, "each iteration waits %s cycle%s for `%s` from an earlier one%s",
                               waited.text, text_equal(waited.text, "1") ? "" : "s", site_name(longest->origin),
                               longest->is_reduction && !simd_may_reorder(study, scope, longest)
                                   ? ", a reduction that may not be reordered"
                                   : ""),
        .loc =
            longest->origin->node->kind == NODE_SCALAR ? longest->path.items[0]->node->loc : longest->origin->node->loc,
    };
}

Bottleneck latency_bottleneck(const Study *study, const Scope *scope) {
    Bottleneck of_chains = chain_bottleneck(study, scope), of_counters = counter_bottleneck(study, scope);
    return of_counters.seconds > of_chains.seconds ? of_counters : of_chains;
}
