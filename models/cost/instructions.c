#include "models/cost/instructions.h"

#include "models/base/text.h"
#include "models/cost/compiler.h"
#include "models/cost/model.h"
#include "models/cost/product.h"

/* A device with no unit for wide integers sums narrow products in 32 bits, and rescales them, on their way out. */
static Engine output_stage(const Study *study, Engine lacking) {
    const Site *product = study->main_product;
    if (!product || !precision_is_integer(product->node->operation.precision))
        return lacking;
    Engine engine = machine_engine(&study->machine, product_precision(study->outline, product), true);
    return engine.exists && engine.unit == UNIT_MATRIX ? engine : lacking;
}

Engine operation_engine(const Study *study, const Site *site) {
    const Contraction *contraction = study->contractions[site_index(study->outline, site)];
    if (contraction && site->scope->tuned) {
        Engine engine = machine_engine(&study->machine, contraction->precision, true);
        if (engine.exists && engine.unit == UNIT_MATRIX)
            return engine;
    }
    const Operation *operation = &site->node->operation;
    Engine engine = machine_engine(&study->machine, operation->precision,
                                   operation->is_matrix || (contraction && site->scope->tuned));
    return engine.exists || !precision_is_integer(operation->precision) ? engine : output_stage(study, engine);
}

static bool has_sparse_factor(const Contraction *contraction) {
    bool sparse = false;
    for (int k = 0; contraction && k < 2; k++) {
        double density = contraction->factors[k] ? contraction->factors[k]->node->access.array->density : 0;
        sparse |= density > 0 && density <= 0.5;
    }
    return sparse;
}

double operation_peak(const Study *study, const Site *site) {
    Engine engine = operation_engine(study, site);
    double peak = machine_peak(&study->machine, engine, site->scope->threads);
    if (engine.unit == UNIT_MATRIX && has_sparse_factor(study->contractions[site_index(study->outline, site)]))
        peak *= figure_or(study->machine.target->sparse_speedup, 1);
    return peak;
}

double operation_charged_work(const Site *site) {
    const Operation *operation = &site->node->operation;
    return site->charged * (double)(operation_flops(operation) + operation_int_ops(operation));
}

static Instruction special_instruction(const char *name) {
    static const struct {
        const char *prefix;
        Instruction instruction;
    } kinds[] = {
        {"sqrt", INSTRUCTION_SQRT}, {"rsqrt", INSTRUCTION_SQRT}, {"exp", INSTRUCTION_EXP},   {"log", INSTRUCTION_LOG},
        {"tanh", INSTRUCTION_TANH}, {"sinh", INSTRUCTION_TANH},  {"cosh", INSTRUCTION_TANH}, {"sin", INSTRUCTION_SIN},
        {"cos", INSTRUCTION_SIN},   {"pow", INSTRUCTION_POW},
    };
    for (size_t k = 0; name && k < COUNT_OF(kinds); k++)
        if (text_starts_with(name, kinds[k].prefix))
            return kinds[k].instruction;
    return INSTRUCTION_SPECIAL;
}

Instruction operation_instruction(const Operation *operation) {
    if (operation->is_fast)
        return INSTRUCTION_MUL;
    if (operation->op_class == OP_MOVE && operation->move == MOVE_DIVIDES)
        return INSTRUCTION_DIV;
    switch (operation->op_class) {
    case OP_MUL:
        return INSTRUCTION_MUL;
    case OP_FMA:
        return INSTRUCTION_FMA;
    case OP_DIV:
        return INSTRUCTION_DIV;
    case OP_SPECIAL:
        return special_instruction(operation->name);
    default:
        return INSTRUCTION_ADD;
    }
}

/* The target's own figure for one element, on one core; NaN if it has none. */
static double stated_cycles(const Target *target, Engine engine, Instruction instruction) {
    const Figure *cycles = target->arithmetic[engine.unit][engine.precision].cycles;
    double stated = cycles[instruction].value;
    if (isnan(stated) && instruction >= INSTRUCTION_EXP)
        stated = figure_or(cycles[INSTRUCTION_SPECIAL], cycles[INSTRUCTION_EXP].value *
                                                            compiler_habits.library_time[instruction] /
                                                            compiler_habits.library_time[INSTRUCTION_EXP]);
    return stated / target_lanes(target, engine.unit, engine.precision);
}

/* The time for one element. A peak that assumes multiply-adds gives a lone add or multiply the time of both. */
static double element_seconds(const Machine *machine, Engine engine, Instruction instruction, int threads) {
    const Target *target = machine->target;
    double stated = stated_cycles(target, engine, instruction) / machine_busy_hz(machine, threads);
    if (!isnan(stated))
        return stated;
    double peak = machine_peak(machine, engine, threads), slots = CORE_FIGURE(target, slots[instruction]);
    if (isnan(slots))
        return (target->core.has_fma && !precision_is_integer(engine.precision) ? 2 : 1) / peak;
    return slots * 2 / peak;
}

/* With no figure of its own, a scalar instruction takes as long as a full vector. */
static double scalar_seconds(const Machine *machine, Engine widest, Instruction instruction, int threads) {
    Engine scalar = {UNIT_SCALAR, widest.precision, true};
    const Target *target = machine->target;
    if (scalar.precision > PRECISION_INT32 && isnan(machine_peak(machine, scalar, threads)))
        scalar.precision = PRECISION_INT32; /* as C widens it */
    if (isnan(stated_cycles(target, scalar, instruction)) &&
        (!isnan(stated_cycles(target, widest, instruction)) || isnan(machine_peak(machine, scalar, threads))))
        return element_seconds(machine, widest, instruction, threads) *
               fmax(target_lanes(target, widest.unit, widest.precision), 1);
    return element_seconds(machine, scalar, instruction, threads);
}

bool operation_is_widened(const Study *study, const Site *site) {
    const Operation *operation = &site->node->operation;
    return operation->precision > PRECISION_INT32 && operation->lanes == 1 &&
           !code_traits(study, site->scope).keeps_integers_narrow &&
           (operation->op_class == OP_MUL || site_is_class(site_operand(study->outline, site, 0), OP_MUL) ||
            site_is_class(site_operand(study->outline, site, 1), OP_MUL));
}

double operation_seconds(const Study *study, const Site *site, double lanes, bool fused) {
    const Machine *machine = &study->machine;
    const Operation *operation = &site->node->operation;
    Engine engine =
        machine_engine(machine, operation_is_widened(study, site) ? PRECISION_INT32 : operation->precision, false);
    Instruction instruction = fused ? INSTRUCTION_FMA : operation_instruction(operation);
    if (!engine.exists)
        return NAN;
    double seconds = element_seconds(machine, engine, instruction, site->scope->threads);
    if (engine.unit == UNIT_VECTOR && isfinite(lanes))
        seconds = fmax(seconds, scalar_seconds(machine, engine, instruction, site->scope->threads) / lanes);
    return site->charged * (double)operation->lanes * seconds * (fused ? 0.5 : 1);
}

bool operation_is_split(const Study *study, const Site *site) {
    const Build *build = study->options->build;
    if (!build || site->scope->tuned || !site_is_class(site, OP_FMA) || site->node->operation.lanes > 1 ||
        precision_is_integer(site->node->operation.precision))
        return false;
    const BuiltLoop *built = build_loop(build, scope_host(site->scope)->node);
    return !(built ? built->fuses : build->fuses);
}

bool operation_is_called(const Study *study, const Site *site) {
    const BuiltLoop *built = build_loop(study->options->build, scope_host(site->scope)->node);
    const Operation *operation = &site->node->operation;
    bool is_choice = operation->op_class == OP_MIN || operation->op_class == OP_MAX;
    if (!built || site->scope->tuned || !(is_choice || (operation->op_class == OP_CONVERT && operation->is_rounding)) ||
        precision_is_integer(operation->precision))
        return false;
    static const char *const choices[] = {"fmin", "fmax", NULL};
    static const char *const roundings[] = {"floor", "ceil", "trunc", "round", "rint", "nearbyint", "lr", "llr", NULL};
    VEC_EACH (call, built->calls)
        for (const char *const *name = is_choice ? choices : roundings; *name; name++)
            if (text_starts_with(*call, *name))
                return true;
    return false;
}

double operation_latency_cycles(const Machine *machine, const Operation *operation) {
    Instruction instruction = operation_instruction(operation);
    /* The first three are mostly a predicted branch, or part of another instruction. */
    if ((operation->op_class == OP_MOVE && instruction != INSTRUCTION_DIV) || operation->op_class == OP_COMPARE ||
        operation->op_class == OP_NEGATE)
        return 0;
    if (operation->op_class == OP_ABS)
        return 1;
    const Target *target = machine->target;
    double stated = target->core.latency_cycles[operation->precision][instruction].value;
    if (isnan(stated) && precision_is_integer(operation->precision))
        stated = CORE_FIGURE(target, integer_latency_cycles[instruction]);
    if (!isnan(stated))
        return stated;
    return fmax(target->arithmetic[UNIT_SCALAR][operation->precision].cycles[instruction].value,
                CORE_FIGURE(target, least_latency_cycles[instruction]));
}
