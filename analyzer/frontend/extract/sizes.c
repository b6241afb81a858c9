#include "analyzer/frontend/extract/extractor.h"

#include "models/base/text.h"

#include <limits.h>

enum { MAX_CALLER_DEPTH = 6, MAX_CALL_SITES = 16, RECURSION_LEVELS = 3 };

const Expr *new_size(Extractor *ex, Size size) {
    VEC_PUSH(&ex->scratch, ex->size_named_at_depth, -1);
    size.language = ex->frame ? ex->frame->function->language : LANGUAGE_C;
    return nest_add_size(ex->arena, ex->nest, size);
}

/* Whether the current instruction is the one call that a function makes of itself. */
static bool is_only_recursive_call(const Extractor *ex) {
    const IrInstruction *call = ex->instruction;
    int calls = 0;
    bool is_among = false;
    VEC_EACH (site, ex->frame->function->body->callers) {
        calls += site->caller == ex->frame->function;
        is_among |= site->call == call;
    }
    return is_among && calls == 1 && !call->is_in_loop;
}

const Expr *trips_size(Extractor *ex, const void *key, SizeKind kind, SourceLoc loc) {
    /* A loop of the user's has one count, whoever calls it. */
    const void *owner = ex->frame->function->is_library ? (const void *)ex->frame : ex->frame->function;
    const Expr *size = map_get_pair(&ex->loop_sizes, owner, key);
    if (!size) {
        const Expr *levels =
            key == ex->instruction && is_only_recursive_call(ex) ? expr_constant(ex->pool, RECURSION_LEVELS) : NULL;
        size = new_size(
            ex,
            (Size){.name = arena_printf(ex->arena, "trips@%d", loc.line), .loc = loc, .bits = 64, .fallback = levels});
        map_put_pair(&ex->scratch, &ex->loop_sizes, owner, key, size);
    }
    ex->nest->sizes.items[size->value].kind = kind;
    return size;
}

bool mentions_pitch(const Extractor *ex, const Expr *e) {
    if (e->kind == EXPR_SIZE)
        return ex->nest->sizes.items[e->value].kind == SIZE_ROW_PITCH;
    for (size_t k = 0; k < e->count; k++)
        if (mentions_pitch(ex, e->args[k]))
            return true;
    return false;
}

/* Whether an integer parameter of the analysed function has this variable's name, so that a value given for one would
 * reach both. */
static bool is_shadowing(const Extractor *ex, const IrVariable *variable) {
    const Frame *top = ex->frame;
    while (top->caller)
        top = top->caller;
    VEC_EACH (parameter, top->function->body->parameters)
        if (parameter->variable && parameter->type->kind == IR_INTEGER &&
            text_equal(parameter->variable->name, variable->name) &&
            !loc_equal(parameter->variable->loc, variable->loc))
            return true;
    return false;
}

void size_may_be_negative(Extractor *ex, const Expr *size) { map_put(&ex->scratch, &ex->signed_sizes, size, size); }

static void rely_on_size(const Expr *e, void *context) {
    Extractor *ex = context;
    if (!map_get(&ex->signed_sizes, e))
        return;
    Size *size = &ex->nest->sizes.items[e->value];
    size->used = true;
    emit_node(ex, NODE_NOTE)->note = note_about(NOTE_SIZE_DECIDES, size->name, ex->loc, "a size is not negative", NULL);
}

/* The test leaves no trace of the size, so a note stands for it. */
void size_watch_settled(Extractor *ex, const Expr *difference) {
    if (!ex->probes && expr_has(difference, EXPR_SIZE) && !expr_has(difference, EXPR_BASE))
        expr_each(difference, EXPR_SIZE, rely_on_size, ex);
}

static const Expr *tested_value(const Extractor *ex, const IrOperand *operand) {
    const Value *value = operand->kind == OPERAND_SLOT ? &ex->frame->values[operand->slot] : NULL;
    const Expr *e = !value ? NULL : operand->type->kind == IR_FLOAT ? value->numerator : value->expr;
    return e ? e : ex->zero;
}

static void watch_settled_test(Extractor *ex, const IrInstruction *test) {
    if (test->is_safeguard || ex->probes || (test->is_unsigned && ex->frame->function->is_library))
        return;
    const Expr *a = tested_value(ex, &test->operands[0]), *b = tested_value(ex, &test->operands[1]);
    if (expr_has(a, EXPR_SIZE) || expr_has(b, EXPR_SIZE))
        size_watch_settled(ex, expr_sub(ex->pool, a, b));
}

const Expr *variable_size(Extractor *ex, const IrInstruction *instruction, const Expr *fallback) {
    const Expr *size = map_get_pair(&ex->named_sizes, ex->frame, instruction);
    if (!size) {
        const IrVariable *variable = instruction->variable;
        const char *name = is_shadowing(ex, variable)
                               ? arena_printf(ex->arena, "%s@%d", variable->name, variable->loc.line)
                               : variable->name;
        size = new_size(
            ex, (Size){.name = name, .loc = variable->loc, .bits = instruction->type->bits, .fallback = fallback});
        ex->size_named_at_depth.items[size->value] = ex->frame->depth;
        map_put_pair(&ex->scratch, &ex->named_sizes, ex->frame, instruction, size);
        size_may_be_negative(ex, size);
    }
    return size;
}

static void name_size(Extractor *ex, const Expr *expr, const IrVariable *variable) {
    Size *size = &ex->nest->sizes.items[expr->value];
    int *named_at_depth = &ex->size_named_at_depth.items[expr->value];
    if (size->kind != SIZE_VARIABLE || text_equal(size->name, variable->name) || is_shadowing(ex, variable))
        return;
    if (ex->frame->depth < *named_at_depth) {
        *named_at_depth = ex->frame->depth;
        strings_add_once(ex->arena, &size->locals, size->name);
        size->name = variable->name;
        size->loc = variable->loc;
    } else if (ex->frame->depth == 0 && !strings_contain(&size->aliases, variable->name)) {
        VEC_PUSH(ex->arena, size->aliases, variable->name);
    } else if (ex->frame->depth) {
        strings_add_once(ex->arena, &size->locals, variable->name);
    }
}

static void name_object(Extractor *ex, Object *object, const IrVariable *variable) {
    const SourceType *type = source_type_points(variable->type) ? variable->type->element : NULL;
    bool was_untyped = !object->type && type && object->naming == NAMED_BY_POINTER;
    if (was_untyped)
        object->type = type;
    bool has_owner = object->in_container && object->named_at_depth != INT_MAX;
    if ((ex->frame->depth < object->named_at_depth && !has_owner) ||
        (was_untyped && object->array->kind == ARRAY_INDIRECT)) {
        object->named_at_depth = ex->frame->depth;
        object->array->name = variable->name;
        object->array->loc = variable->loc;
    }
}

Value name_result(Extractor *ex, const IrInstruction *instruction, Value value) {
    value = given_result(ex, instruction, value);
    if (instruction->variable && value.expr)
        value.expr = input_with_default(ex, instruction, value.expr);
    const Expr *e = value.expr;
    if ((instruction->opcode == IR_ICMP || instruction->opcode == IR_FCMP) && e && e->kind == EXPR_CONSTANT)
        watch_settled_test(ex, instruction);
    if (!instruction->variable || !e || ex->frame->function->is_library || instruction->opcode == IR_ALLOCA)
        return value;
    Object *object = object_of(ex, e);
    /* An integer that comes from data or from a call, but stays the same while the loops run, is a size. */
    if (instruction->type->kind == IR_INTEGER && instruction->type->bits > 1 && expr_has(e, EXPR_DATA) &&
        !depends_on_loops(e) && !expr_has(e, EXPR_BASE) && !value_varies(ex, value))
        value.expr = input_variable(ex, instruction, e);
    else if (e->kind == EXPR_DATA && instruction->type->kind == IR_INTEGER && instruction->opcode != IR_PHI)
        bounds_name(ex, e, instruction->variable);
    else if (e->kind == EXPR_SIZE && instruction->opcode != IR_PHI)
        name_size(ex, e, instruction->variable);
    else if (object && (e == object->base || (object->block && e == expr_add(ex->pool, object->base, object->block))))
        name_object(ex, object, instruction->variable);
    return value;
}

static const Expr *passed_constant(Extractor *ex, const IrFunction *function, size_t index, int depth);

/* The value of an operand of `function` if it follows from constants and from what its callers pass; else NULL. */
static const Expr *constant_operand(Extractor *ex, const IrFunction *function, const IrOperand *operand, int depth) {
    if (operand->kind != OPERAND_SLOT || depth > MAX_CALLER_DEPTH)
        return operand->kind == OPERAND_INTEGER ? expr_constant(ex->pool, operand->integer) : NULL;
    const IrInstruction *from = function->body->definitions[operand->slot];
    if (!from)
        return passed_constant(ex, function, operand->slot, depth + 1);
    if (from->opcode == IR_LOAD && from->operands[0].kind == OPERAND_GLOBAL) {
        const IrGlobal *global = from->operands[0].global->resolved;
        const Expr *initial = global->initials.count == 1
                                  ? constant_operand(ex, function, &global->initials.items[0].value, depth)
                                  : NULL;
        return initial == ex->zero ? NULL : initial;
    }
    bool resizes = from->opcode == IR_SEXT || from->opcode == IR_ZEXT || from->opcode == IR_TRUNC;
    if (!resizes && from->opcode > IR_XOR)
        return NULL;
    const Expr *a = constant_operand(ex, function, &from->operands[0], depth + 1);
    const Expr *b = resizes ? a : constant_operand(ex, function, &from->operands[1], depth + 1);
    if (resizes || !a || !b)
        return resizes ? a : NULL;
    return integer_binary(ex, from->opcode, from->type, (Value){.expr = a}, (Value){.expr = b}).expr;
}

/* The largest constant that a call in the analysed files passes for a parameter; NULL if none does. */
static const Expr *passed_constant(Extractor *ex, const IrFunction *function, size_t index, int depth) {
    const Expr *largest = NULL;
    for (size_t k = 0; k < function->body->callers.count && k < (size_t)MAX_CALL_SITES >> depth; k++) {
        const IrCallSite *site = &function->body->callers.items[k];
        if (site->caller == function || index + 1 >= site->call->operand_count)
            continue;
        const Expr *passed = constant_operand(ex, site->caller, &site->call->operands[index], depth);
        if (passed && passed->kind == EXPR_CONSTANT && (!largest || passed->value > largest->value))
            largest = passed;
    }
    return largest;
}

static const Expr *parameter_size(Extractor *ex, const IrParameter *parameter, int64_t offset, int bits) {
    const IrVariable *variable = parameter->variable;
    if (!variable)
        return new_size(ex, (Size){.name = parameter->name, .loc = ex->loc, .bits = bits});
    SourcePlace place = source_place_at(&ex->scratch, variable->type, offset);
    if (bits == 64 && place.type && place.type->bytes == 4)
        return pack_halves(ex, parameter_size(ex, parameter, offset, 32),
                           parameter_size(ex, parameter, offset + 4, 32));
    const char *name = arena_printf(ex->arena, "%s%s%s", variable->name, place.path,
                                    place.role == ROLE_CONTAINER_SIZE ? ".size()" : "");
    const Expr *size = new_size(ex, (Size){.name = name, .loc = variable->loc, .bits = bits});
    if (bits > 1 && !(place.type && (place.type->is_unsigned || place.type->is_bool)))
        size_may_be_negative(ex, size);
    return size;
}

static const Expr *parameter_pointer(Extractor *ex, const IrParameter *parameter) {
    const IrVariable *variable = parameter->variable;
    Object *object = new_object(ex, parameter->name, ARRAY_ARGUMENT, NULL, NAMED_BY_POINTER);
    object->array->is_restrict = parameter->is_restrict;
    if (!variable)
        return object->base;
    object->array->loc = variable->loc;
    if (parameter->is_whole_object) {
        object->array->name = variable->name;
        object->type = variable->type;
        object->naming = parameter->is_host ? NAMED_AS_THIS : NAMED_DIRECTLY;
        object->has_aliases = variable->type && variable->type->language == LANGUAGE_FORTRAN && !parameter->is_restrict;
        return object->base;
    }
    SourcePlace place = source_place_at(&ex->scratch, variable->type, parameter->offset);
    object->array->name = arena_printf(ex->arena, "%s%s", variable->name, place.path);
    object->type = source_type_points(place.type) ? place.type->element : NULL;
    if (text_equal(variable->name, "this"))
        object->naming = NAMED_AS_THIS;
    else if (place.type && place.type->kind == SOURCE_REFERENCE)
        object->naming = NAMED_DIRECTLY;
    return object->base;
}

Value parameter_value(Extractor *ex, const IrFunction *function, size_t index) {
    const IrParameter *parameter = &function->body->parameters.items[index];
    if (!ir_is_scalar_integer(parameter->type))
        return (Value){0};
    if (parameter->type->kind == IR_POINTER)
        return (Value){.expr = parameter_pointer(ex, parameter)};
    const Expr *size = parameter_size(ex, parameter, parameter->offset, parameter->type->bits);
    const Expr *passed = passed_constant(ex, function, index, 0);
    if (passed && passed->value >= 0 && size->kind == EXPR_SIZE) {
        ex->nest->sizes.items[size->value].has_default = true;
        ex->nest->sizes.items[size->value].default_value = passed->value;
    }
    return (Value){.expr = parameter->type->bits == 1 ? expr_at_least(ex->pool, size, ex->one) : size};
}
