/* call.c: follows a call into its body, costs it by name, or reports it. */
#include "analyzer/frontend/extract/extractor.h"

#include "analyzer/frontend/extract/dispatch.h"
#include "analyzer/frontend/extract/kernel.h"
#include "analyzer/frontend/extract/library.h"
#include "analyzer/frontend/ir/callees.h"
#include "models/base/text.h"

#include <ctype.h>
#include <string.h>

enum { MAX_CALL_DEPTH = 100, FEW_ARGUMENTS = 8 };

/* `std::transform<const double *, ...>` is `std::transform` to its user. */
static const char *routine_name(Extractor *ex, const char *name) {
    Text plain = {.arena = ex->arena};
    int depth = 0;
    const char *c = name;
    for (; *c && !(depth == 0 && text_starts_with(c, "operator")); c++) {
        depth += *c == '<';
        if (depth == 0)
            text_append(&plain, c, 1);
        depth -= *c == '>';
    }
    size_t length = text_starts_with(c, "operator<") ? strlen("operator<") : 0;
    length += length && c[length] == '<' && strchr("<= ", c[length + 1]); /* `operator<<`, and not `operator<<T>` */
    text_append(&plain, c, length + strcspn(c + length, "<"));
    return text_string(&plain);
}

Frame *new_frame(Extractor *ex, const IrFunction *function) {
    Frame *caller = ex->frame, *frame = ARENA_NEW(&ex->scratch, Frame);
    *frame = (Frame){.function = function,
                     .caller = caller,
                     .catches = function->body->catches && !function->is_library,
                     .values = ARENA_ARRAY(&ex->scratch, Value, function->body->slot_count),
                     .edges = ARENA_ARRAY(&ex->scratch, const Expr *, function->body->edge_count)};
    ex->steps += function->body->slot_count / 2;
    if (!caller)
        return frame;
    frame->depth = caller->depth + 1;
    frame->call = caller->call;
    frame->called_in = ex->instruction ? ex->instruction->scope : NULL;
    frame->catches |= caller->catches;
    if (function->is_library)
        frame->routine =
            caller->routine || !function->body->may_loop ? caller->routine : routine_name(ex, function->name);
    else if (!function->is_artificial)
        frame->call = arena_copy(ex->arena, &(Call){function->name, ex->loc, caller->call}, sizeof(Call));
    return frame;
}

/* A structure that is passed by value in memory is the callee's own. */
static Value passed_value(Extractor *ex, const Frame *frame, const IrParameter *parameter, Value argument) {
    if (!parameter->copied_bytes)
        return argument;
    Object *copy = map_get_pair(&ex->allocations, parameter, frame);
    if (!copy) {
        const IrVariable *variable = parameter->variable;
        copy = new_object(ex, variable ? variable->name : parameter->name, ARRAY_LOCAL,
                          variable ? variable->type : NULL, NAMED_DIRECTLY);
        copy->array->bytes = expr_constant(ex->pool, parameter->copied_bytes);
        map_put_pair(&ex->scratch, &ex->allocations, parameter, frame, copy);
    }
    copy->contents = (Contents){0};
    copy->born = ex->steps;
    Value address = {.expr = copy->base};
    bulk_write(ex, "memcpy", address, &argument, (Value){0}, (Value){.expr = copy->array->bytes});
    return address;
}

Frame *call_frame(Extractor *ex, const IrFunction *function, const KnownCall *call) {
    /* An indirect call may reach several functions, so its key tells them apart. */
    const void *site = map_get_pair(&ex->frames, call->instruction, function);
    if (!site) {
        site = arena_alloc(&ex->scratch, 1, 1);
        map_put_pair(&ex->scratch, &ex->frames, call->instruction, function, site);
    }
    Frame *frame = map_get_pair(&ex->frames, ex->frame, site);
    if (!frame) {
        frame = new_frame(ex, function);
        map_put_pair(&ex->scratch, &ex->frames, ex->frame, site, frame);
    }
    for (size_t k = 0; k < function->body->parameters.count; k++)
        frame->values[k] = passed_value(ex, frame, &function->body->parameters.items[k], call_argument(call, k));
    frame->result = (Value){.is_undefined = true};
    frame->facts = facts_here(ex);
    frame->loop_depth = ex->depth;
    frame->recursion = NULL;
    return frame;
}

Value call_follow(Extractor *ex, const IrFunction *function, const KnownCall *call, bool stands_for_many) {
    Frame *frame = call_frame(ex, function, call);
    frame->stands_for_many = stands_for_many;
    SourceLoc loc = ex->loc;
    int region_line = openmp_region_line(ex);
    ex->frame = frame;
    run_region(ex, NULL);
    ex->frame = frame->caller;
    ex->instruction = call->instruction;
    ex->loc = loc;
    if (!ex->limit_is_local || function->is_library || openmp_region_line(ex) != region_line)
        return frame->result;
    const char *message = arena_printf(&ex->scratch, "`%s` is left out from line %d on: it passes the limit on %s",
                                       function->name, ex->limit_loc.line, ex->limit_met);
    ex->limit_met = NULL;
    ex->limit_is_local = false;
    return call_leave_out(ex, call, message, NULL);
}

Value call_unknown_result(Extractor *ex, const KnownCall *call, Value like) {
    for (size_t k = 0; k < call->count; k++)
        if (call->instruction->operands[k].type->kind == IR_POINTER)
            access_unknown_write(ex, call->args[k]);
    if (call->instruction->type->kind == IR_POINTER)
        return (Value){.expr = allocate_object(ex, ARRAY_HEAP, NULL)->base};
    like.varies = all_open_loops(ex);
    return opaque_value(ex, like, call->instruction->type);
}

static Value left_out_result(Extractor *ex, const KnownCall *call) {
    Value operands[NODE_MAX_OPERANDS] = {0};
    for (size_t k = 0, used = 0; k < call->count && used < COUNT_OF(operands); k++)
        if (call->args[k].source)
            operands[used++] = call->args[k];
    Operation pass_on = {OP_MOVE, call->instruction->type->precision, .lanes = 1};
    return call_unknown_result(ex, call, emit_operation(ex, pass_on, operands, COUNT_OF(operands)));
}

Value call_leave_out(Extractor *ex, const KnownCall *call, const char *message, const char *remedy) {
    Node *node = emit_node(ex, NODE_NOTE);
    if (!ex->probes)
        node->note = note_about(NOTE_UNKNOWN_CALL, call->name ? arena_strdup(ex->arena, call->name) : NULL, ex->loc,
                                arena_strdup(ex->arena, message), remedy ? arena_strdup(ex->arena, remedy) : NULL);
    return left_out_result(ex, call);
}

static Value defer(Extractor *ex, const IrFunction *function, const KnownCall *call) {
    Node *node = emit_node(ex, NODE_NOTE);
    if (ex->probes)
        return left_out_result(ex, call);
    DeferredCall deferred = {function->symbol, .defined_at = function->loc};
    for (size_t k = 0; k < function->body->parameters.count; k++) {
        const IrParameter *parameter = &function->body->parameters.items[k];
        const Expr *value = call_argument(call, k).expr;
        if (value && parameter->variable && parameter->type->kind == IR_INTEGER)
            VEC_PUSH(ex->arena, deferred.arguments, (PassedInteger){parameter->variable->name, value});
    }
    node->deferred_call = arena_copy(ex->arena, &deferred, sizeof deferred);
    node->note =
        note_about(NOTE_CALL_DEFERRED, function->name, ex->loc,
                   arena_printf(ex->arena, "`%s` is left out here, as the file has used up its budget", function->name),
                   "analyse this function alone, with `--function`");
    return left_out_result(ex, call);
}

static const DeclaredCost *declared_cost(const Extractor *ex, const KnownCall *call) {
    VEC_EACH (cost, ex->options->declared_costs)
        if (language_same_name(ex->frame->function->language, cost->function, call->name) ||
            text_equal(cost->function, call->symbol))
            return cost;
    return NULL;
}

/* The FLOPs are taken as adds, in the precision of the result or else of an argument. */
static Value charge(Extractor *ex, const KnownCall *call, const DeclaredCost *cost) {
    const IrType *type = call->instruction->type;
    for (size_t k = 0; k < call->count && type->kind != IR_FLOAT; k++)
        type = call->instruction->operands[k].type;
    Operation work = {cost->flops ? OP_ADD : OP_MOVE, type->kind == IR_FLOAT ? type->precision : PRECISION_FP64,
                      .lanes = cost->flops ? cost->flops : 1, .is_declared = cost->flops != 0, .name = call->name};
    return call_unknown_result(ex, call, emit_operation(ex, work, call->args, call->count));
}

const IrVariable *frame_variable(const Frame *frame, const Array *array) {
    VEC_EACH (instruction, frame->function->body->blocks.items[0]->instructions)
        if (instruction->opcode == IR_ALLOCA && instruction->variable &&
            loc_equal(instruction->variable->loc, array->loc))
            return instruction->variable;
    return NULL;
}

bool frame_is_running(const Extractor *ex, const IrFunction *function) {
    for (const Frame *frame = ex->frame; frame; frame = frame->caller)
        if (frame->function == function)
            return true;
    return false;
}

/* In a program, a thread's work is done where the thread is started. */
static bool call_thread(Extractor *ex, KnownCall *call) {
    enum { ROUTINE = 2, ARGUMENT = 3 };
    const IrOperand *routine = call->count == ARGUMENT + 1 ? &call->instruction->operands[ROUTINE] : NULL;
    if (!routine || routine->kind != OPERAND_FUNCTION || !text_equal(call->symbol, "pthread_create") ||
        !input_is_program(ex))
        return false;
    const IrFunction *function = routine->function->resolved;
    if (!function->body || function->body->parameters.count > 1 || frame_is_running(ex, function))
        return false;
    library_keep_order(ex);
    library_assume(ex, call, NULL, "is assumed to run its thread to the end before it returns");
    access_unknown_write(ex, call->args[0]);
    call_follow(ex, function, &(KnownCall){.instruction = call->instruction, .args = &call->args[ARGUMENT], .count = 1},
                false);
    call->result = (Value){.expr = ex->zero};
    return true;
}

static Value call_function(Extractor *ex, const IrFunction *function, KnownCall *call) {
    ex->accounted++;
    call->symbol = function->symbol;
    call->name = function->name;
    if (!function->body &&
        (ex->kernel ? call_device(ex, call) || call_opencl(ex, call) : function->is_host && call_host(ex, call)))
        return call->result;
    if (text_starts_with(call->symbol, "llvm.")) {
        if (call_intrinsic(ex, call) || call_math(ex, call) || call_target_intrinsic(ex, call))
            return call->result;
        return call_leave_out(
            ex, call, arena_printf(&ex->scratch, "the intrinsic `%s` is not known, and is left out", call->symbol),
            NULL);
    }
    const DeclaredCost *cost = function->body ? NULL : declared_cost(ex, call);
    if (cost)
        return charge(ex, call, cost);
    if (call_fortran_runtime(ex, call) || call_fortran_binding(ex, function, call))
        return call->result;
    if (!function->body && (call_math(ex, call) || call_blas(ex, call) || call_mpi(ex, call) ||
                            call_optional_file(ex, call) || call_thread(ex, call)))
        return call->result;
    if (call_openmp(ex, call) || call_offload(ex, call) ||
        ((!function->body || (function->is_library && text_starts_with(call->symbol, "_mm_"))) && call_heap(ex, call)))
        return call->result;
    if ((!function->body || function->is_library) && (call_dispatch(ex, function, call) || call_library(ex, call)))
        return call->result;
    if (!function->body)
        return call_leave_out(
            ex, call, arena_printf(&ex->scratch, "`%s` has no body here, so its work is left out", call->name),
            ex->frame->function->language == LANGUAGE_FORTRAN
                ? "give the file that defines it, or write `! rafter: flops=N` above the call"
                : "give the file that defines it, or write `// rafter: flops=N` above its declaration");
    if (ex->frame->depth >= MAX_CALL_DEPTH)
        return call_leave_out(ex, call, "calls nested more than 100 deep are left out", NULL);
    if (call_recursion(ex, function, call))
        return call->result;
    const int64_t *effort = ex->allowance ? map_get(ex->allowance->summaries, function) : NULL;
    if (effort && *effort > ex->allowance->callee_effort)
        return defer(ex, function, call);
    return call_follow(ex, function, call, false);
}

/* Assembly of one instruction is looked up like the intrinsic of that name. */
static Value call_assembly(Extractor *ex, KnownCall *call, const char *text) {
    ex->accounted++;
    text += strspn(text, " \t\n");
    if (!*text)
        return opaque_value(ex, call->count ? call->args[0] : (Value){0}, call->instruction->type);
    if (ex->kernel)
        return call_ptx(ex, call, text) ? call->result : call_leave_out(ex, call, "this inline PTX is left out", NULL);
    call->symbol = call->name =
        arena_printf(&ex->scratch, "asm.%s", text_lowered(&ex->scratch, text, strcspn(text, " \t\n;")));
    const char *rest = text + strcspn(text, "\n;");
    if (!rest[strspn(rest, " \t\n;")] && call_target_intrinsic(ex, call))
        return call->result;
    return call_leave_out(ex, call, "inline assembly is left out", NULL);
}

static const IrFunction *named_callee(Extractor *ex) {
    bool is_listed = false;
    VEC_EACH (loc, ex->nest->indirect_calls)
        is_listed |= loc_equal(*loc, ex->loc);
    if (!is_listed)
        VEC_PUSH(ex->arena, ex->nest->indirect_calls, ex->loc);
    VEC_EACH (named, ex->options->callees)
        if (named->place.line <= ex->loc.line && ex->loc.line <= named->last_line &&
            setting_is_place(named->place, (SourceLoc){ex->loc.file, named->place.line, 0}))
            return named->function;
    return NULL;
}

static Value call_unknown_pointer(Extractor *ex, KnownCall *call) {
    enum { MOST_NAMED = 4 };
    IrFunctionList callees =
        ir_possible_callees(&ex->scratch, ex->options->program, ex->frame->function, call->instruction);
    const char *flag = arena_printf(ex->arena, "`--calls %d=NAME`", ex->loc.line);
    if (callees.count == 1) {
        emit_note(ex, NOTE_CALL_ASSUMED, callees.items[0]->name,
                  arena_printf(ex->arena, "name it, or another, with %s", flag),
                  "this pointer is assumed to call `%s`, the only function that the code keeps there",
                  callees.items[0]->name);
        return call_function(ex, callees.items[0], call);
    }
    StringList names = {0};
    for (size_t k = 0; k < callees.count && k <= MOST_NAMED; k++)
        VEC_PUSH(&ex->scratch, names,
                 k < MOST_NAMED ? arena_printf(&ex->scratch, "`%s`", callees.items[k]->name) : "...");
    const char *remedy = names.count
                             ? arena_printf(&ex->scratch, "name it with %s; the code keeps %s there", flag,
                                            strings_join(&ex->scratch, &names, ", "))
                             : arena_printf(&ex->scratch, "name it with %s, or analyse a caller that passes it", flag);
    return call_leave_out(ex, call, "the function that this pointer calls is not known, so its work is left out",
                          remedy);
}

static const IrFunction *linked_callee(Extractor *ex, const IrFunction *declared) {
    const IrFunction *function = declared->resolved, *rival = function != declared ? function->body->rival : NULL;
    if (rival)
        emit_note(ex, NOTE_CALL_ASSUMED, function->name, "name the one file that the program is linked with",
                  "`%s` is defined in both %s and %s; the first is assumed", function->name, function->loc.file,
                  rival->loc.file);
    return function;
}

Value run_call(Extractor *ex, const IrInstruction *instruction) {
    Value few[FEW_ARGUMENTS];
    KnownCall call = {.instruction = instruction, .count = instruction->operand_count - 1};
    Value *args = call.count <= COUNT_OF(few) ? few : ARENA_ARRAY(&ex->scratch, Value, call.count);
    for (size_t k = 0; k < call.count; k++)
        args[k] = operand_value(ex, &instruction->operands[k]);
    call.args = args;
    const IrOperand *callee = &instruction->operands[call.count];
    if (instruction->text)
        return call_assembly(ex, &call, instruction->text);
    if (callee->kind == OPERAND_FUNCTION)
        return call_function(ex, linked_callee(ex, callee->function), &call);

    AddressCase targets[MAX_ADDRESS_CASES];
    size_t count = address_cases(ex, operand_value(ex, callee).expr, targets);
    const IrFunction *named = count == 1 && targets[0].object->function ? NULL : named_callee(ex);
    if (named && !ir_takes_arguments(named, instruction))
        return call_leave_out(ex, &call,
                              arena_printf(&ex->scratch,
                                           "`%s` does not take the arguments of this call, so its work is left out",
                                           named->name),
                              "name a function of the pointer's type");
    if (named)
        return call_function(ex, named, &call);
    const Expr *reach = ex->reach;
    Value result = {.is_undefined = true};
    for (size_t k = 0; k < count; k++) {
        ex->reach = expr_and(ex->pool, reach, targets[k].condition);
        call.name = NULL;
        const IrFunction *function = targets[k].object->function;
        Value value = function ? call_function(ex, function, &call) : call_unknown_pointer(ex, &call);
        ex->reach = reach;
        result = merge_values(ex, targets[k].condition, value, result, instruction->type);
    }
    return result;
}
