#include "models/cost/gpu/phases.h"

#include "models/nest/tree.h"

/* Typical of NVIDIA's compiler and multiprocessors, and chosen with published times (docs/accuracy.md). */
static const double most_loads_in_flight = 16; /* of one thread */
static const double issue_gap_cycles = 1;      /* between one warp's independent instructions, beyond their service */

static const double branch_cycles = 12, barrier_cycles = 30, special_cycles = 20;

typedef struct {
    Arena *arena;
    const Study *study;
    const KernelShape *shape;
    const WarpNode *nodes;
    KernelPhases found;
    double worst[CEILING_COUNT];
    Map searches; /* from a loop and an array to a StoreSearch */
    /* Of the phase under way, in cycles of each block's busiest warp, summed over the blocks: */
    KernelPhase phase;
    Map ready;            /* from a node to when its value is there */
    double stalls;        /* at branches and in index arithmetic, which a warp overlaps with nothing */
    double longest;       /* of those */
    double decided;       /* when the branches on data around the walk are */
    double *stored;       /* by array: when the last store that may reach it is issued */
    WarpBalance weighted; /* by instructions */
} PhaseWalk;

/* The loops around a node. */
typedef struct {
    const Node *innermost; /* or NULL */
    double passes;         /* by warps, through the unrolled body of the innermost that is left */
} EnclosingLoops;

static void add_demand(PipeDemand *sum, const PipeDemand *part) {
    sum->instructions += part->instructions;
    for (Pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
        sum->cycles[pipe] += part->cycles[pipe];
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++)
        sum->causes[kind] += part->causes[kind];
}

static void add_flows(const Study *study, Flow *sum, const Flow *part) {
    for (size_t k = 0; k < study->machine.channels.count; k++) {
        sum[k].read_bytes += part[k].read_bytes;
        sum[k].write_bytes += part[k].write_bytes;
    }
}

static void next_phase(PhaseWalk *walk) {
    KernelPhase *phase = &walk->phase;
    if (phase->demand.instructions > 0) {
        phase->wait_cycles = walk->longest + walk->stalls;
        phase->busy_warps = fmax(walk->weighted.busy_warps / phase->demand.instructions, 1);
        phase->skew = walk->weighted.skew / phase->demand.instructions;
        VEC_PUSH(walk->arena, walk->found.phases, *phase);
        add_demand(&walk->found.total.demand, &phase->demand);
        add_flows(walk->study, walk->found.total.flows, phase->flows);
    }
    *phase = (KernelPhase){.flows = ARENA_ARRAY(walk->arena, Flow, walk->study->machine.channels.count)};
    walk->ready = (Map){0};
    walk->longest = walk->stalls = walk->decided = 0;
    walk->weighted = (WarpBalance){0};
    for (size_t k = 0; k < walk->study->outline->nest->arrays.count; k++)
        walk->stored[k] = 0;
}

/* What an instruction waits for the one before, beyond the gap that all have. */
static double dependent_cycles(const PhaseWalk *walk) {
    return fmax(GPU_FIGURE(walk->study->machine.target, latency_cycles.arithmetic) - issue_gap_cycles, 0);
}

static void charge(PhaseWalk *walk, const Node *node, const PipeDemand *demand, WarpBalance balance) {
    const WarpNode *own = &walk->nodes[node->id];
    add_demand(&walk->phase.demand, demand);
    double indices = node->kind == NODE_OPERATION || (node->kind == NODE_ACCESS && node->access.is_atomic)
                         ? 0
                         : fmax(demand->instructions - own->requests, 0);
    walk->stalls += (demand->instructions * issue_gap_cycles + indices * dependent_cycles(walk)) / balance.busy_warps;
    walk->weighted.busy_warps += demand->instructions * balance.busy_warps;
    walk->weighted.skew += demand->instructions * balance.skew;
    walk->found.idle_lane_instructions +=
        demand->instructions * fmax(1 - own->lanes / (double)walk->shape->warp_lanes, 0);
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++) {
        if (demand->causes[kind] > walk->worst[kind]) {
            walk->worst[kind] = demand->causes[kind];
            walk->found.culprits[kind] = node;
        }
    }
}

typedef struct {
    const Array *array;
    bool found;
} StoreSearch;

static void find_store(Node *node, void *context) {
    StoreSearch *search = context;
    search->found |= node->kind == NODE_GUARD && expr_has(node->guard.condition, EXPR_BRANCH);
    search->found |= node_is_store(node) && compiled_may_alias(node->access.array, search->array);
}

/* A loop's loads are issued together, unless it branches or ends on data, or stores to what they may read. */
static bool holds_loads_back(PhaseWalk *walk, const Node *loop, const Array *array) {
    StoreSearch *search = map_get_pair(&walk->searches, loop, array);
    if (!search) {
        search = arena_copy(walk->arena, &(StoreSearch){array, loop->loop.leaves_early}, sizeof *search);
        nodes_walk(&loop->loop.body, find_store, search);
        map_put_pair(walk->arena, &walk->searches, loop, array, search);
    }
    return search->found;
}

static double load_wait(PhaseWalk *walk, const Node *node, EnclosingLoops around) {
    const Study *study = walk->study;
    const Target *target = study->machine.target;
    double requests = walk->nodes[node->id].requests;
    bool is_serial = around.innermost && holds_loads_back(walk, around.innermost, node->access.array);
    double waits = is_serial ? requests : fmax(fmin(requests, around.passes), requests / most_loads_in_flight);
    if (node->access.array->space == SPACE_SHARED)
        return waits * GPU_FIGURE(target, latency_cycles.shared);
    const Flow *flows = study_flows(study, outline_site(study->outline, node));
    double first = GPU_FIGURE(target, latency_cycles.l1), second = GPU_FIGURE(target, latency_cycles.l2);
    double cycles = waits * first;
    if (flows[0].read_bytes > 0 && study->machine.channels.count > 1) {
        double per_byte = requests / flows[0].read_bytes;
        cycles += fmin(flows[1].read_bytes * per_byte, waits) * (second - first) +
                  fmin(flows[machine_main_channel(&study->machine)].read_bytes * per_byte, waits) *
                      (GPU_FIGURE(target, latency_cycles.memory) - second) * study->machine.speed;
    }
    return cycles;
}

/* Exact divisions and library functions branch on rare arguments, and code is not interleaved across branches. */
static bool has_slow_path(const Node *node) {
    if (node->kind != NODE_OPERATION || precision_is_integer(node->operation.precision))
        return false;
    return (node->operation.op_class == OP_DIV || node->operation.op_class == OP_SPECIAL) &&
           !operation_is_direct(&node->operation);
}

/* The iterations of an unrolled loop overlap, except along what they carry. */
static double operation_wait(const PhaseWalk *walk, const Node *node, const PipeDemand *demand, EnclosingLoops around) {
    const Target *target = walk->study->machine.target;
    double runs = walk->nodes[node->id].runs;
    bool is_carried = has_slow_path(node);
    for (int k = 0; k < NODE_MAX_OPERANDS; k++)
        is_carried |= node->operands[k] && node->operands[k]->kind == NODE_SCALAR &&
                      node->operands[k]->scalar.loop == around.innermost;
    double each = node_is_move(node) && node->operation.move == MOVE_SHUFFLE ? GPU_FIGURE(target, latency_cycles.shared)
                                                                             : dependent_cycles(walk);
    bool is_wide = precision_bits(node->operation.precision) > 32; /* which takes twice as long */
    double cycles =
        each * demand->instructions * (1 + is_wide) + (demand->cycles[PIPE_SPECIAL] > 0 ? runs * special_cycles : 0);
    return cycles * (is_carried || runs <= around.passes ? 1 : around.passes / runs);
}

static double retry_wait(const PhaseWalk *walk, const Node *node) {
    const WarpNode *own = &walk->nodes[node->id];
    double round = 2 * GPU_FIGURE(walk->study->machine.target, latency_cycles.shared) + branch_cycles;
    return own->requests * atomic_rounds(&node->access, own) * round;
}

static void walk_site(PhaseWalk *walk, const Node *node, const PipeDemand *demand, EnclosingLoops around) {
    const Study *study = walk->study;
    double ready = walk->decided, warps = walk->nodes[node->id].of_runs.busy_warps;
    for (int k = 0; k < NODE_MAX_OPERANDS; k++) {
        const double *operand = node->operands[k] ? map_get(&walk->ready, node->operands[k]) : NULL;
        ready = fmax(ready, operand ? *operand : 0);
    }
    if (node->kind == NODE_ACCESS)
        add_flows(study, walk->phase.flows, study_flows(study, outline_site(study->outline, node)));
    if (node->kind == NODE_OPERATION)
        ready += operation_wait(walk, node, demand, around) / warps;
    else if (node_is_load(node) && !node->access.is_atomic && walk->nodes[node->id].requests > 0)
        ready = fmax(ready, walk->stored[node->access.array->index]) + load_wait(walk, node, around) / warps;
    else if (node_is_store(node) && node->access.is_atomic)
        ready += retry_wait(walk, node) / warps;
    if (node_is_store(node))
        VEC_EACH (array, study->outline->nest->arrays)
            if (compiled_may_alias(*array, node->access.array) && !shape_in_registers(walk->shape, *array))
                walk->stored[(*array)->index] = fmax(walk->stored[(*array)->index], ready);
    map_put(walk->arena, &walk->ready, node, arena_copy(walk->arena, &ready, sizeof ready));
    walk->longest = fmax(walk->longest, ready);
}

static void find_barrier(Node *node, void *context) { *(bool *)context |= node_is_barrier(node); }

static void walk_body(PhaseWalk *walk, const NodeList *body, EnclosingLoops around);

/* The iterations that do not fill the copies of a loop's body run one by one. */
static double passes_of(const WarpNode *loop) {
    double trips = loop->runs > 0 ? loop->iterations / loop->runs : 0, copies = (double)loop->compiled.copies;
    return loop->runs * (floor(trips / copies) + fmod(trips, copies));
}

/* A spilled register is taken to be stored and loaded once in each pass through an innermost loop. */
static void walk_loop(PhaseWalk *walk, const Node *node, EnclosingLoops around) {
    const WarpNode *own = &walk->nodes[node->id];
    bool has_barrier = false;
    nodes_walk(&node->loop.body, find_barrier, &has_barrier);
    bool stands_apart = has_barrier || !own->compiled.is_unrolled;
    around.innermost = node;
    PipeDemand demand = demand_of_entry(walk->study, own);
    charge(walk, node, &demand, own->of_runs);
    if (stands_apart) {
        next_phase(walk);
        around.passes = has_barrier || node->loop.leaves_early ? own->iterations : passes_of(own);
        walk->stalls += own->compiled.is_unrolled ? 0 : branch_cycles * around.passes / own->of_iterations.busy_warps;
    }
    demand = demand_of(walk->study, walk->nodes, node);
    charge(walk, node, &demand, own->of_iterations);
    size_t before = walk->found.phases.count;
    walk_body(walk, &node->loop.body, around);
    if (stands_apart && walk->found.phases.count == before) {
        demand =
            demand_of_spills(walk->study->machine.target, 2 * around.passes * (double)walk->shape->spilled_registers);
        charge(walk, node, &demand, own->of_iterations);
    }
    if (stands_apart)
        next_phase(walk);
}

static void walk_body(PhaseWalk *walk, const NodeList *body, EnclosingLoops around) {
    VEC_EACH (item, *body) {
        const Node *node = *item;
        if (node->kind == NODE_LOOP) {
            walk_loop(walk, node, around);
            continue;
        }
        if (node->kind == NODE_NOTE)
            continue;
        PipeDemand demand = demand_of(walk->study, walk->nodes, node);
        const WarpNode *own = &walk->nodes[node->id];
        charge(walk, node, &demand, own->of_runs);
        if (node->kind == NODE_GUARD) {
            double decided = walk->decided;
            walk->stalls += branch_cycles * fmin(own->runs, demand.instructions) / own->of_runs.busy_warps;
            walk->decided = expr_has(node->guard.condition, EXPR_BRANCH) ? walk->longest : decided;
            walk_body(walk, &node->guard.body, around);
            walk->decided = fmin(walk->decided, decided);
        } else if (node_is_barrier(node)) {
            walk->stalls += barrier_cycles * own->runs / own->of_runs.busy_warps;
            next_phase(walk);
        } else {
            walk_site(walk, node, &demand, around);
        }
    }
}

KernelPhases phases_of(Arena *arena, const Study *study, const Scope *scope) {
    const Scope *launch = scope_launch(scope);
    PhaseWalk walk = {arena,
                      study,
                      study_shape(study, scope),
                      study_cost(study, launch)->gpu->nodes,
                      .found.total.flows = ARENA_ARRAY(arena, Flow, study->machine.channels.count),
                      .stored = ARENA_ARRAY(arena, double, study->outline->nest->arrays.count)};
    next_phase(&walk);
    double warps = launch_blocks(study, launch) * (double)walk.shape->warps;
    if (scope == launch)
        walk_body(&walk, launch_loops(launch->node).body, (EnclosingLoops){.passes = warps});
    else
        walk_loop(&walk, scope->node, (EnclosingLoops){.passes = walk.nodes[scope->node->id].runs});
    next_phase(&walk);
    return walk.found;
}
