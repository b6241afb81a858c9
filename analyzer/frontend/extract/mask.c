#include "analyzer/frontend/extract/mask.h"

#include "analyzer/frontend/extract/library.h"
#include "models/base/integer.h"
#include "models/base/text.h"

#include <string.h>

static const char partial_vector[] = "some lanes are switched off here, and are counted as if they were not";

static void assume_full(Extractor *ex, const KnownCall *call) {
    library_assume(ex, call, NULL, "is assumed to work on all its lanes, since its mask is not known");
}

/* x86 */

typedef struct {
    const Expr *bits; /* bit k is lane k's; NULL if it is not known */
    int64_t lanes;
    bool is_packed; /* the active lanes lie side by side in memory */
    bool is_needed; /* some node depends on it */
    size_t first_node;
    Extractor *ex;
} LaneMask;

/* The signs of the arguments of `_mm256_set_epi32` or one of its kind, if that made the mask. */
static const Expr *sign_bits(Extractor *ex, const IrOperand *mask, int64_t lanes) {
    const IrInstruction *maker = ir_definition(ex->frame->function->body, mask);
    const IrFunction *callee = ir_callee(maker);
    if (!callee || !symbol_matches("_mm*_set_epi* _mm*_setr_epi* _mm*_set1_epi*", callee->name))
        return NULL;
    size_t count = maker->operand_count - 1;
    if (count != 1 && count != (size_t)lanes)
        return NULL;
    int64_t bits = 0;
    for (size_t k = 0; k < (size_t)lanes; k++) {
        size_t argument = count == 1 ? 0 : strstr(callee->name, "setr") ? k : count - 1 - k;
        const Expr *element = operand_value(ex, &maker->operands[argument]).expr;
        if (!element || element->kind != EXPR_CONSTANT)
            return NULL;
        bits |= (int64_t)(element->value < 0) << k;
    }
    return expr_constant(ex->pool, bits);
}

static LaneMask mask_of(Extractor *ex, const KnownCall *call) {
    const IrOperand *operands = call->instruction->operands;
    int64_t element_bytes = symbol_matches("*_ep?8", call->name)               ? 1
                            : symbol_matches("*_ep?16 *_ph *_pbh", call->name) ? 2
                            : symbol_matches("*_ep?32 *_ps *_pch", call->name) ? 4
                                                                               : 8;
    const IrType *vector =
        call->instruction->type->lanes > 1 ? call->instruction->type : operands[call->count - 1].type;
    LaneMask mask = {.lanes = symbol_matches("*_s? *_sch", call->name) ? 1 : int_max(1, vector->bytes / element_bytes),
                     .is_packed = symbol_matches("*compress* *expand*", call->name),
                     .first_node = ex->nest->node_count,
                     .ex = ex};
    if (symbol_matches("*_maskload_* *_maskstore_*", call->name)) {
        mask.bits = sign_bits(ex, &operands[1], mask.lanes);
        return mask;
    }
    for (size_t k = 0; k < call->count && !mask.bits; k++)
        if (operands[k].type->kind == IR_INTEGER && operands[k].type->lanes == 1) {
            mask.bits = call->args[k].expr;
            mask.lanes = int_min(mask.lanes, operands[k].type->bits);
        }
    return mask;
}

static uint64_t low_bits(int64_t count) { return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1; }

/* An access keeps the span from its first active lane to its last. */
static void narrow(Node *node, void *context) {
    LaneMask *mask = context;
    bool is_access = node->kind == NODE_ACCESS && node->access.lanes > 1;
    bool is_work =
        node->kind == NODE_OPERATION && operation_flops(&node->operation) + operation_int_ops(&node->operation) > 0;
    if (node->id < mask->first_node || (!is_access && !is_work))
        return;
    mask->is_needed = true;
    if (!mask->bits || mask->bits->kind != EXPR_CONSTANT)
        return;
    int64_t lanes = mask->lanes = int_min(mask->lanes, is_access ? node->access.lanes : node->operation.lanes);
    uint64_t bits = (uint64_t)mask->bits->value & low_bits(lanes);
    int active = __builtin_popcountll(bits);
    if (is_work) {
        node->operation.op_class = active ? node->operation.op_class : OP_MOVE;
        node->operation.lanes = int_max(1, node->operation.lanes * active / lanes);
    } else if (active) {
        int first = mask->is_packed ? 0 : __builtin_ctzll(bits);
        int64_t element_bytes = node->access.bytes / lanes;
        node->access.lanes = mask->is_packed ? active : 64 - __builtin_clzll(bits) - first;
        node->access.bytes = node->access.lanes * element_bytes;
        node->access.offset = expr_offset(mask->ex->pool, node->access.offset, first * element_bytes);
    }
}

bool call_masked(Extractor *ex, KnownCall *call) {
    const IrFunction *callee = text_starts_with(call->name, "_mm") ? ir_callee(call->instruction) : NULL;
    if (!callee || !callee->body || call->count < 2 ||
        !symbol_matches("*_mask_* *_mask?_* *_maskload_* *_maskstore_*", call->name))
        return false;
    LaneMask mask = mask_of(ex, call);
    if (mask.bits == ex->zero && symbol_matches("*load* *store*", call->name))
        return true;
    size_t last = ex->out->count ? ex->out->count - 1 : 0; /* it may be a guard that gains nodes */
    call->result = call_follow(ex, callee, call, false);
    if (ex->probes || strstr(call->name, "_reduce_") || !ex->out->count)
        return true;
    nodes_walk(&(NodeList){ex->out->items + last, ex->out->count - last, 0}, narrow, &mask);
    if (!mask.is_needed || (mask.bits && mask.bits->kind == EXPR_CONSTANT))
        return true;
    if (!mask.bits || depends_on_data(mask.bits) || mask.lanes >= 64) {
        assume_full(ex, call);
        return true;
    }
    const Expr *is_full =
        expr_or(ex->pool, expr_equal(ex->pool, mask.bits, expr_constant(ex->pool, -1)),
                expr_equal(ex->pool, mask.bits, expr_constant(ex->pool, (int64_t)low_bits(mask.lanes))));
    if (expr_is_condition(is_full))
        emit_assumption(ex, ASSUMPTION_MODELLED, expr_not(ex->pool, is_full), partial_vector);
    else
        assume_full(ex, call);
    return true;
}

/* The intrinsics that take a rounding mode are macros, so their masks lie in the user's function: as an argument, or in
 * a choice that follows at the same place. */
static bool is_masked_by_macro(const Extractor *ex, const KnownCall *call) {
    const IrInstruction *instruction = call->instruction;
    if (ex->probes || ex->frame->function->is_library || !text_starts_with(call->symbol, "llvm.x86.avx512"))
        return false;
    if (strstr(call->symbol, ".mask") && call->count > 2 && instruction->operands[call->count - 2].type->lanes == 1)
        return !expr_is(call->args[call->count - 2].expr, -1);
    VEC_EACH (block, ex->frame->function->body->blocks)
        VEC_EACH (choice, (*block)->instructions)
            if (choice->opcode == IR_SELECT && choice->operands[0].type->lanes > 1 &&
                ir_definition(ex->frame->function->body, &choice->operands[1]) == instruction &&
                choice->loc.line == instruction->loc.line && choice->loc.column == instruction->loc.column)
                return true;
    return false;
}

/* SVE and Helium */

static const IrInstruction *predicate_maker(const Extractor *ex, const IrOperand *predicate) {
    const IrInstruction *maker = ir_definition(ex->frame->function->body, predicate);
    while (is_call_to(maker, "*.sve.convert.*.svbool.* *.mve.pred.?2?.*") ||
           (maker && (maker->opcode == IR_ZEXT || maker->opcode == IR_TRUNC)))
        maker = ir_definition(ex->frame->function->body, &maker->operands[0]);
    return maker;
}

static const char counting_predicates[] = "*.sve.whilelt.* *.sve.whilelo.* *.mve.vctp*";

/* Whether all lanes are on, except in a loop's last vector. */
static bool is_full(const Extractor *ex, const IrOperand *predicate, int lanes, int depth) {
    enum { ALL_LANES = 31 };
    const IrInstruction *maker = predicate_maker(ex, predicate);
    if (!maker)
        return false;
    if (maker->opcode == IR_PHI && depth) {
        for (size_t k = 0; k < maker->operand_count; k++)
            if (!is_full(ex, &maker->operands[k], lanes, depth - 1))
                return false;
        return true;
    }
    if (is_call_to(maker, "*.sve.ptrue.*"))
        return maker->operands[0].integer == ALL_LANES && maker->type->lanes >= lanes;
    return is_call_to(maker, counting_predicates) && maker->type->lanes == lanes;
}

/* How many lanes a counting predicate would have on, if the vector were long enough. */
static const Expr *lanes_wanted(Extractor *ex, const IrInstruction *maker) {
    const Expr *first = operand_value(ex, &maker->operands[0]).expr;
    return maker->operand_count == 2 ? first : expr_sub(ex->pool, operand_value(ex, &maker->operands[1]).expr, first);
}

void assume_full_predicate(Extractor *ex, const KnownCall *call, bool does_work) {
    enum { MOST_PHIS = 3 };
    const IrInstruction *instruction = call->instruction;
    if (is_call_to(instruction, counting_predicates)) {
        const Expr *wanted = lanes_wanted(ex, instruction), *lanes = expr_constant(ex->pool, instruction->type->lanes);
        emit_assumption(ex, ASSUMPTION_MODELLED,
                        expr_and(ex->pool, expr_less(ex->pool, ex->zero, wanted), expr_less(ex->pool, wanted, lanes)),
                        partial_vector);
    }
    if (does_work && is_masked_by_macro(ex, call))
        assume_full(ex, call);
    for (size_t k = 0; k < call->count && does_work && symbol_matches("*.sve.* *.mve.*", call->symbol); k++) {
        const IrOperand *operand = &instruction->operands[k];
        if (operand->type->bits == 1 && operand->type->lanes > 1 &&
            !is_full(ex, operand, operand->type->lanes, MOST_PHIS))
            assume_full(ex, call);
    }
}

bool call_predicate_test(Extractor *ex, KnownCall *call) {
    if (!symbol_matches("*.sve.ptest.any.* *.sve.ptest.first.*", call->symbol))
        return false;
    const IrInstruction *maker = predicate_maker(ex, &call->instruction->operands[1]);
    if (!is_call_to(maker, counting_predicates) || !is_full(ex, &call->instruction->operands[0], 1, 0))
        return false;
    call->result.expr = expr_less(ex->pool, ex->zero, lanes_wanted(ex, maker));
    return true;
}
