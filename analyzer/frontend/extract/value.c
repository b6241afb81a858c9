#include "analyzer/frontend/extract/extractor.h"

uint32_t value_varies(const Extractor *ex, Value value) {
    if (value.expr && expr_has(value.expr, EXPR_VARIABLE))
        return all_open_loops(ex);
    uint32_t varies = value.varies;
    for (int k = 0; k < ex->depth && value.expr && expr_has(value.expr, EXPR_ITERATOR); k++)
        if (expr_mentions(value.expr, ex->iterators[k]))
            varies |= 1U << k;
    return varies & all_open_loops(ex);
}

size_t append_iterators(const Extractor *ex, uint32_t varies, const Expr **args, size_t count) {
    for (int k = 0; k < ex->depth; k++)
        if (varies >> k & 1)
            args[count++] = ex->iterators[k];
    return count;
}

size_t new_unknown(Extractor *ex, UnknownFacts facts) {
    VEC_PUSH(&ex->scratch, ex->unknowns, facts);
    return ex->unknowns.count - 1;
}

const Expr *new_branch(Extractor *ex, uint32_t varies, const Node *source) {
    size_t number = (size_t)map_get_pair(&ex->branch_indices, ex->frame, ex->instruction);
    if (!number) {
        VEC_PUSH(&ex->scratch, ex->branches, ex->loc);
        number = ex->branches.count;
        map_put_pair(&ex->scratch, &ex->branch_indices, ex->frame, ex->instruction, (void *)number);
    }
    const Expr *args[NEST_MAX_DEPTH];
    const Expr *branch = expr_branch(ex->pool, number - 1, args, append_iterators(ex, varies, args, 0));
    TestOrigin origin = {ex->loc, true, source};
    if (!ex->probes && branch->kind == EXPR_IF)
        map_put(&ex->scratch, &ex->test_origins, branch->args[0], arena_copy(&ex->scratch, &origin, sizeof origin));
    return branch;
}

Value opaque_value(Extractor *ex, Value like, const IrType *type) {
    Value value = {.source = like.source, .varies = value_varies(ex, like), .data_bits = like.data_bits};
    if (!ir_is_scalar_integer(type))
        return value;
    if (type->bits == 1) {
        value.expr = new_branch(ex, value.varies, value.source);
        return value;
    }
    size_t number = (size_t)map_get_pair(&ex->opaque_unknowns, ex->frame, ex->instruction);
    if (!number) {
        bool is_input = input_is_read_by(ex->instruction);
        ex->has_input |= is_input;
        number =
            1 + new_unknown(ex, (UnknownFacts){
                                    .kind = UNKNOWN_GATHER, .loc = ex->loc, .is_input = is_input, .bits = type->bits});
        map_put_pair(&ex->scratch, &ex->opaque_unknowns, ex->frame, ex->instruction, (void *)number);
    }
    const Expr *args[NEST_MAX_DEPTH];
    value.expr = expr_data(ex->pool, number - 1, args, append_iterators(ex, value.varies, args, 0));
    return value;
}

static const Value *field_values(Extractor *ex, const IrOperand *aggregate) {
    Value *fields = ARENA_ARRAY(&ex->scratch, Value, aggregate->type->field_count);
    for (size_t k = 0; k < aggregate->type->field_count; k++)
        fields[k] = operand_value(ex, &aggregate->fields[k]);
    return fields;
}

Value operand_value(Extractor *ex, const IrOperand *operand) {
    Value value = {0};
    switch (operand->kind) {
    case OPERAND_SLOT:
        value = ex->frame->values[operand->slot];
        value.is_users |= !ex->frame->function->is_library;
        break;
    case OPERAND_INTEGER:
        value.expr = operand->integer == INT64_MIN ? NULL : expr_constant(ex->pool, operand->integer);
        break;
    case OPERAND_REAL:
        value = (Value){.is_literal = true, .literal = operand->real};
        break;
    case OPERAND_GLOBAL:
        value.expr = expr_offset(ex->pool, global_object(ex, operand->global->resolved)->base, operand->integer);
        break;
    case OPERAND_FUNCTION:
        value.expr = function_object(ex, operand->function->resolved)->base;
        break;
    case OPERAND_UNDEFINED:
        value = (Value){.is_undefined = true, .expr = ir_is_scalar_integer(operand->type) ? ex->zero : NULL};
        break;
    case OPERAND_AGGREGATE:
        value.fields = field_values(ex, operand);
        break;
    case OPERAND_CONSTANT:
        break;
    }
    bool lacks_expr = ir_is_scalar_integer(operand->type) && (!value.expr || value.expr->kind == EXPR_UNKNOWN);
    return lacks_expr ? opaque_value(ex, value, operand->type) : value;
}

/* An empty container allocates nothing, and its null pointer can stand for a block of no bytes. */
static bool is_empty_container(Extractor *ex, const Object *object, const Expr *when) {
    const Expr *bytes = object->array->bytes;
    return object->in_container && bytes &&
           expr_assuming(ex->pool, expr_equal(ex->pool, bytes, ex->zero), expr_and(ex->pool, facts_here(ex), when)) ==
               ex->one;
}

/* Two pointers into one object keep its base outside the choice. */
static const Expr *choose(Extractor *ex, const Expr *condition, const Expr *yes, const Expr *no) {
    const Object *object = object_of(ex, yes == ex->zero ? no : yes);
    if (object && (yes == ex->zero || no == ex->zero) &&
        is_empty_container(ex, object, yes == ex->zero ? condition : expr_not(ex->pool, condition)))
        return yes == ex->zero ? no : yes;
    yes = facts_simplify(ex, yes, condition);
    no = facts_simplify(ex, no, expr_not(ex->pool, condition));
    const Expr *base = object && object_of(ex, yes) == object_of(ex, no) ? object->base : ex->zero;
    return expr_add(ex->pool, base,
                    expr_select(ex->pool, condition, expr_sub(ex->pool, yes, base), expr_sub(ex->pool, no, base)));
}

static const Node *deciding_node(const Extractor *ex, const Expr *condition) {
    const TestOrigin *origin = condition->kind == EXPR_IF ? map_get(&ex->test_origins, condition->args[0]) : NULL;
    return origin ? origin->source : NULL;
}

Value merge_values(Extractor *ex, const Expr *condition, Value yes, Value no, const IrType *type) {
    if (condition == ex->one || no.is_undefined)
        return yes;
    if (condition == ex->zero || yes.is_undefined)
        return no;
    Value merged = {.source = yes.source,
                    .varies = yes.varies | no.varies,
                    .data_bits = yes.data_bits > no.data_bits ? yes.data_bits : no.data_bits,
                    .is_modular = yes.is_modular || no.is_modular,
                    .is_users = yes.is_users || no.is_users,
                    .is_set_up = yes.is_set_up || no.is_set_up,
                    .may_wrap = yes.may_wrap || no.may_wrap};
    if (yes.expr && no.expr)
        merged.expr = choose(ex, condition, yes.expr, no.expr);
    else
        merged.varies |= value_varies(ex, (Value){.expr = condition});
    real_merge(ex, condition, yes, no, &merged);
    if (yes.source != no.source) {
        Value operands[] = {yes, no, {.source = deciding_node(ex, condition)}};
        merged.source =
            emit_operation(ex, (Operation){OP_MOVE, type->precision, .lanes = type->lanes, .move = MOVE_CHOOSES},
                           operands, 3)
                .source;
    }
    if (yes.fields && no.fields) {
        Value *fields = ARENA_ARRAY(&ex->scratch, Value, type->field_count);
        for (size_t k = 0; k < type->field_count; k++)
            fields[k] = merge_values(ex, condition, yes.fields[k], no.fields[k], type->fields[k]);
        merged.fields = fields;
    }
    return merged;
}
