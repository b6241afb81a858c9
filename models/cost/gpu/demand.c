#include "models/cost/gpu/demand.h"

#include "models/base/text.h"
#include "models/cost/instructions.h"

/* The instructions that an operation expands into: at its own precision, others, and on the special-function unit. */
typedef struct {
    double arithmetic, other, special;
} InstructionMix;

/* Roughly the usual paths through CUDA's library, in single and in double precision; not checked against a compiler. */
static const InstructionMix expansions[INSTRUCTION_COUNT][2] = {
    [INSTRUCTION_ADD] = {{1, 0, 0}, {1, 0, 0}},        [INSTRUCTION_MUL] = {{1, 0, 0}, {1, 0, 0}},
    [INSTRUCTION_FMA] = {{1, 0, 0}, {1, 0, 0}},        [INSTRUCTION_DIV] = {{5, 4, 1}, {8, 7, 1}},
    [INSTRUCTION_SQRT] = {{4, 5, 1}, {8, 7, 1}},       [INSTRUCTION_EXP] = {{6, 2, 1}, {15, 10, 0}},
    [INSTRUCTION_LOG] = {{15, 8, 0}, {28, 15, 1}},     [INSTRUCTION_SIN] = {{12, 12, 2}, {15, 20, 2}},
    [INSTRUCTION_POW] = {{45, 25, 3}, {80, 50, 2}},    [INSTRUCTION_TANH] = {{10, 5, 2}, {25, 15, 1}},
    [INSTRUCTION_SPECIAL] = {{20, 8, 1}, {35, 20, 1}},
};
static const InstructionMix approximation = {1, 0, 1}, conversion = {0, 0, 1}, integer_division = {16, 0, 3};

enum {
    MATRIX_LANES = 64, /* a thread's multiply-adds in one matrix instruction, of 16 x 8 x 16 */
    WORD_BITS = 32,
    RETRY_INSTRUCTIONS = 4, /* load, add, compare-and-swap, branch */
    PORT_LINE_CYCLES = 2,   /* a multiprocessor gets 64 bytes a cycle from L2 (NVIDIA's account of the A100) */
};

static double warp_lanes(const Study *study) { return CORE_FIGURE(study->machine.target, warp_lanes); }

/* The cycles for which one warp's instruction takes a pipe, whose peak counts multiply-adds. 0 if there is no peak. */
static double pipe_cycles(const Study *study, Engine engine) {
    const Machine *machine = &study->machine;
    double peak = engine.exists ? machine_peak(machine, engine, machine->cores) : NAN;
    return fmax(2 * warp_lanes(study) * machine_busy_hz(machine, machine->cores) / peak, 0);
}

static void add_integer(const Study *study, PipeDemand *demand, double count) {
    demand->instructions += count;
    demand->cycles[PIPE_INTEGER] += count * pipe_cycles(study, machine_engine(&study->machine, PRECISION_INT32, false));
}

/* An add of a product is one instruction with it. */
static bool is_fused(const Site *site, const Outline *outline) {
    for (int k = 0; site_is_class(site, OP_ADD) && k < 2; k++) {
        const Site *product = site_operand(outline, site, k);
        if (site_is_class(product, OP_MUL) && product->scope == site->scope && product->varies == site->varies &&
            product->node->operation.precision == site->node->operation.precision)
            return true;
    }
    return false;
}

/* One instruction does any logic on three inputs, so about every other one in a chain is free. */
static bool is_logic(const Site *site) {
    MoveKind move = site_is_class(site, OP_MOVE) ? site->node->operation.move : MOVE_MIXES;
    return move == MOVE_AND || move == MOVE_OR || move == MOVE_XOR;
}

/* A conversion from double precision runs on that pipe too. */
static Precision working_precision(const Node *node) {
    const Node *from = node->operation.op_class == OP_CONVERT ? node->operands[0] : NULL;
    Precision source = !from                       ? node->operation.precision
                       : from->kind == NODE_ACCESS ? from->access.element
                       : from->kind == NODE_SCALAR ? from->scalar.precision
                                                   : from->operation.precision;
    return source == PRECISION_FP64 ? source : node->operation.precision;
}

bool operation_is_direct(const Operation *operation) {
    return precision_bits(operation->precision) <= WORD_BITS &&
           (operation->is_fast || (operation->name && text_starts_with(operation->name, "rsqrt")));
}

static InstructionMix expansion_of(const Site *site, const Outline *outline) {
    const Operation *operation = &site->node->operation;
    Instruction instruction = operation_instruction(operation);
    bool is_wide = precision_bits(working_precision(site->node)) > WORD_BITS;
    if (operation->op_class == OP_NEGATE || operation->op_class == OP_ABS || is_fused(site, outline))
        return (InstructionMix){0};
    if (operation->op_class == OP_MOVE && operation->move == MOVE_DIVIDES && site->node->operands[1])
        return integer_division;
    if (operation->op_class == OP_MOVE)
        return (InstructionMix){.other = is_logic(site) && (is_logic(site_operand(outline, site, 0)) ||
                                                            is_logic(site_operand(outline, site, 1)))
                                             ? 0.5
                                             : 1};
    if (operation->op_class == OP_CONVERT)
        return working_precision(site->node) == PRECISION_FP64 ? approximation
               : operation->is_rounding                        ? conversion
                                                               : (InstructionMix){.other = 1};
    if (precision_is_integer(operation->precision))
        return (InstructionMix){.arithmetic = 1 + is_wide};
    return operation_is_direct(operation) ? approximation : expansions[instruction][is_wide];
}

/* What does not change in a thread's loop is computed before it. */
static double unhoisted_runs(const Site *site, const WarpNode *nodes) {
    double runs = nodes[site->node->id].runs;
    MoveKind move = site_is_class(site, OP_MOVE) ? site->node->operation.move : MOVE_MIXES;
    for (const Scope *scope = site->scope;
         move != MOVE_BARRIER && move != MOVE_SHUFFLE && scope->node->loop.origin != LOOP_LAUNCH &&
         !(site->varies & scope_bit(scope));
         scope = scope->parent)
        runs = fmin(runs, nodes[scope->node->id].runs);
    return runs;
}

static double request_cycles(const Target *target) {
    return CORE_FIGURE(target, warp_lanes) / GPU_FIGURE(target, per_cycle.load_store_lanes);
}

static void add_operation(const Study *study, const WarpNode *nodes, const Site *site, PipeDemand *demand) {
    const Target *target = study->machine.target;
    const Operation *operation = &site->node->operation;
    double runs = unhoisted_runs(site, nodes), lanes = fmax((double)operation->lanes, 1);
    if (operation->is_matrix) {
        demand->instructions += runs * ceil(lanes / MATRIX_LANES);
        demand->cycles[PIPE_MATRIX] += runs * lanes * pipe_cycles(study, operation_engine(study, site));
        return;
    }
    if (operation->op_class == OP_MOVE && operation->move == MOVE_SHUFFLE) {
        demand->instructions += runs;
        demand->cycles[PIPE_LOAD_STORE] = demand->causes[CEILING_SHARED] = runs * request_cycles(target);
        return;
    }
    InstructionMix parts = expansion_of(site, study->outline);
    Precision precision = working_precision(site->node);
    int bits = precision_bits(precision);
    double count = runs * ceil(lanes * fmin(bits, WORD_BITS) / WORD_BITS);
    if (precision_is_integer(precision)) {
        parts.other += parts.arithmetic;
    } else {
        double cycles = pipe_cycles(study, machine_engine(&study->machine, precision, false));
        demand->instructions += count * parts.arithmetic;
        demand->cycles[bits > WORD_BITS ? PIPE_DOUBLE : PIPE_FLOAT] += runs * lanes * parts.arithmetic * cycles;
    }
    add_integer(study, demand, count * parts.other);
    demand->instructions += count * parts.special;
    demand->cycles[PIPE_SPECIAL] +=
        count * parts.special * warp_lanes(study) / GPU_FIGURE(target, per_cycle.special_lanes);
    demand->causes[CEILING_DIVIDE] = operation->op_class == OP_DIV ? demand->instructions : 0;
    demand->causes[CEILING_SPECIAL] = operation->op_class == OP_SPECIAL ? demand->instructions : 0;
    demand->causes[CEILING_CONVERT] = operation->op_class == OP_CONVERT ? demand->instructions : 0;
}

/* A compiler combines a warp's integers before one atomic update of the address that they all go to. */
static bool is_aggregated(const Access *access, const WarpNode *own) {
    return precision_is_integer(access->element) &&
           (own->each.same_address > own->lanes - 0.5 || !expr_has(access->offset, EXPR_ITERATOR));
}

/* L2 does the atomics, one after another in any one line. */
static double global_atomic_cycles(const Study *study, const Site *site, const WarpNode *own) {
    const Target *target = study->machine.target;
    const Access *access = &site->node->access;
    const Scope *launch = scope_launch(site->scope);
    double line_bytes = figure_or(target->levels.items[0].line_bytes, (double)access->bytes);
    double lines = 1, updates = own->requests * own->lanes;
    VEC_EACH (part, study->measure->nodes[launch->node->id].footprint.arrays)
        if (part->array == array_memory(access->array) && site->moves >> launch->depth)
            lines = fmax(part->bytes / line_bytes, 1);
    updates = is_aggregated(access, own) ? own->requests : updates;
    return fmax(fmax(updates / GPU_FIGURE(target, per_cycle.global_atomics),
                     updates / lines / GPU_FIGURE(target, per_cycle.same_address_atomics)),
                0);
}

double atomic_rounds(const Access *access, const WarpNode *own) {
    if (!access->is_atomic || !access->write || access->array->space != SPACE_SHARED ||
        precision_is_integer(access->element))
        return 0;
    return own->each.same_address * (access->offset->kind == EXPR_CONSTANT ? own->of_runs.busy_warps : 1);
}

/* Each line that L1 passes on takes the port for as long as a full one is read; a write also takes it for each sector.
 */
static double port_cycles(const Study *study, const Site *site, const WarpNode *own) {
    const Flow *flows = study_flows(study, site);
    if (study->machine.channels.count < 2 || !(flow_bytes(flows) > 0))
        return 0;
    double passed = fmin(flow_bytes(&flows[1]) / flow_bytes(flows), 1);
    return passed * own->requests *
           fmax(own->each.lines * PORT_LINE_CYCLES, site_is_store(site) ? own->each.sectors : 0);
}

static void add_access(const Study *study, const Site *site, const WarpNode *own, PipeDemand *demand) {
    const Target *target = study->machine.target;
    const Access *access = &site->node->access;
    MemorySpace space = access->array->space;
    if (access->is_atomic && !access->write)
        return;
    if (space == SPACE_CONSTANT) { /* what all lanes share is an operand of the instruction that uses it */
        demand->instructions += own->each.turns > 1 ? own->requests : 0;
        demand->cycles[PIPE_CONSTANT] = own->each.turns > 1 ? own->requests * own->each.turns : 0;
        return;
    }
    double turn = space != SPACE_SHARED ? 1
                                        : GPU_FIGURE(target, banks) * GPU_FIGURE(target, bank_bytes) /
                                              GPU_FIGURE(target, per_cycle.shared_bytes);
    double cycles = own->requests * fmax(own->each.turns * turn, request_cycles(target));
    double ideal = own->requests * fmax(own->ideal.turns * turn, request_cycles(target));
    if (space == SPACE_SHARED) {
        demand->causes[CEILING_SHARED] = ideal;
        demand->causes[CEILING_BANK_CONFLICT] = cycles - ideal;
    } else if (space == SPACE_LOCAL) {
        demand->causes[CEILING_SPILLS] = cycles;
    } else {
        demand->causes[CEILING_LOAD_STORE] = ideal;
        demand->causes[CEILING_UNCOALESCED] = cycles - ideal;
    }
    double retries = own->requests * atomic_rounds(access, own);
    if (retries > 0) {
        double each = pipe_cycles(study, machine_engine(&study->machine, access->element, false));
        demand->cycles[precision_bits(access->element) > WORD_BITS ? PIPE_DOUBLE : PIPE_FLOAT] = retries * each;
        demand->instructions += retries * RETRY_INSTRUCTIONS;
        cycles += demand->causes[CEILING_ATOMICS] = retries * 2 * request_cycles(target);
    } else if (access->is_atomic && space == SPACE_SHARED)
        cycles += demand->causes[CEILING_ATOMICS] = own->requests *
                                                    (is_aggregated(access, own) ? 1 : own->each.same_address) *
                                                    warp_lanes(study) / GPU_FIGURE(target, per_cycle.shared_atomics);
    else if (access->is_atomic)
        demand->cycles[PIPE_ATOMICS] = global_atomic_cycles(study, site, own);
    demand->cycles[PIPE_PORT] = port_cycles(study, site, own);
    demand->instructions += own->requests;
    demand->cycles[PIPE_LOAD_STORE] = cycles;
}

PipeDemand demand_of(const Study *study, const WarpNode *nodes, const Node *node) {
    const WarpNode *own = &nodes[node->id];
    PipeDemand demand = {0};
    add_integer(study, &demand,
                own->compiled.index_instructions * (node->kind == NODE_LOOP ? own->iterations : own->runs));
    if (node->kind == NODE_OPERATION && own->runs > 0)
        add_operation(study, nodes, outline_site(study->outline, node), &demand);
    else if (node->kind == NODE_ACCESS && own->requests > 0)
        add_access(study, outline_site(study->outline, node), own, &demand);
    demand.cycles[PIPE_ISSUE] = demand.instructions / GPU_FIGURE(study->machine.target, schedulers);
    return demand;
}

PipeDemand demand_of_entry(const Study *study, const WarpNode *loop) {
    PipeDemand demand = {0};
    add_integer(study, &demand, loop->compiled.entry_instructions * loop->runs);
    demand.cycles[PIPE_ISSUE] = demand.instructions / GPU_FIGURE(study->machine.target, schedulers);
    return demand;
}

PipeDemand demand_of_spills(const Target *target, double count) {
    PipeDemand demand = {.instructions = count};
    demand.cycles[PIPE_ISSUE] = count / GPU_FIGURE(target, schedulers);
    demand.cycles[PIPE_LOAD_STORE] = demand.causes[CEILING_SPILLS] = count * request_cycles(target);
    return demand;
}
