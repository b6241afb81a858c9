/* sharing.c: SROA gives a variable the values that one thread would. Where OpenMP's threads share it, or have copies
 * that differ, this edits the code first: the variable stays in memory, or gets a value that is marked as unknown.
 * markers.h lists the calls that stand for the constructs. */
#include "analyzer/frontend/ir/importer.h"

#include "analyzer/frontend/source/pragmas.h"

#include <string.h>

enum { ARGUMENT_COLLAPSE = 3, ARGUMENT_VALUE = 2, ARGUMENT_PLACE = 3 };

typedef VEC(LLVMValueRef) LlvmValues;

/* What lies between the markers of one construct. */
typedef struct {
    Importer *in;
    LLVMBuilderRef builder;
    LLVMValueRef begin, end;
    Map visited;
    LlvmValues copies;      /* the calls that list a variable */
    LlvmValues inner;       /* the calls that begin other constructs */
    LlvmValues read_reals;  /* the local reals that it loads */
    LlvmValues real_stores; /* to local reals, outside any `for` or `single` */
    LlvmValues stored;      /* the variables that it sets, other than plain reals, */
    LlvmValues by_all;      /* and those that it sets outside any `for` or `single` */
} MarkedCode;

static bool calls(LLVMValueRef instruction, const char *marker) {
    return LLVMIsACallInst(instruction) && strstr(llvm_name(LLVMGetCalledValue(instruction)), marker);
}

static unsigned constant_argument(LLVMValueRef call, unsigned index) {
    LLVMValueRef argument = LLVMGetOperand(call, index);
    return LLVMIsAConstantInt(argument) ? (unsigned)LLVMConstIntGetZExtValue(argument) : 0;
}

static bool is_word(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind || LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

static void add_once(MarkedCode *code, LlvmValues *list, LLVMValueRef value) {
    VEC_EACH (known, *list)
        if (*known == value)
            return;
    VEC_PUSH(&code->in->scratch, *list, value);
}

static LLVMValueRef variable_set_by(LLVMValueRef instruction) {
    LLVMValueRef address = NULL;
    if (LLVMIsAStoreInst(instruction) && (is_word(LLVMTypeOf(LLVMGetOperand(instruction, 0))) ||
                                          LLVMIsAGetElementPtrInst(LLVMGetOperand(instruction, 1))))
        address = LLVMGetOperand(instruction, 1);
    else if (LLVMIsAMemIntrinsic(instruction))
        address = LLVMGetOperand(instruction, 0);
    while (LLVMIsAGetElementPtrInst(address))
        address = LLVMGetOperand(address, 0);
    return LLVMIsAAllocaInst(address) || LLVMIsAGlobalVariable(address) ? address : NULL;
}

static bool is_real(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMFloatTypeKind || LLVMGetTypeKind(type) == LLVMDoubleTypeKind;
}

static void list_access(MarkedCode *code, LLVMValueRef at, bool is_by_all) {
    LLVMValueRef variable = variable_set_by(at);
    if (variable)
        add_once(code, &code->stored, variable);
    if (variable && is_by_all)
        add_once(code, &code->by_all, variable);
    if (LLVMIsALoadInst(at) && is_real(LLVMTypeOf(at)) && LLVMIsAAllocaInst(LLVMGetOperand(at, 0)))
        add_once(code, &code->read_reals, LLVMGetOperand(at, 0));
    if (LLVMIsAStoreInst(at) && is_by_all && is_real(LLVMTypeOf(LLVMGetOperand(at, 0))))
        VEC_PUSH(&code->in->scratch, code->real_stores, at);
}

/* `open` constructs have begun since this one, and `once` of those are not run by every thread. */
static void walk(MarkedCode *code, LLVMValueRef at, int open, int once) {
    LLVMValueRef last = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(at));
    for (; at != last; at = LLVMGetNextInstruction(at)) {
        int step = calls(at, "rafter_omp_begin") - calls(at, "rafter_omp_end");
        open += step;
        if (open < 0) {
            code->end = at;
            return;
        }
        once += step && (constant_argument(at, 0) & (CONSTRUCT_ONCE | CONSTRUCT_REGION)) == CONSTRUCT_ONCE ? step : 0;
        if (step > 0)
            add_once(code, &code->inner, at);
        if (!open && calls(at, "rafter_omp_copy"))
            add_once(code, &code->copies, at);
        list_access(code, at, !once);
    }
    for (unsigned k = 0; k < LLVMGetNumSuccessors(last); k++) {
        LLVMBasicBlockRef next = LLVMGetSuccessor(last, k);
        if (!map_get(&code->visited, next)) {
            map_put(&code->in->scratch, &code->visited, next, next);
            walk(code, LLVMGetFirstInstruction(next), open, once);
        }
    }
}

/* The load of the integer or pointer that a call of rafter_omp_copy lists, or NULL. */
static LLVMValueRef listed_load(LLVMValueRef copy) {
    LLVMValueRef value = LLVMGetOperand(copy, ARGUMENT_VALUE);
    while (LLVMIsACastInst(value))
        value = LLVMGetOperand(value, 0);
    return LLVMIsALoadInst(value);
}

static bool is_listed(const MarkedCode *code, LLVMValueRef local) {
    VEC_EACH (copy, code->copies)
        if (listed_load(*copy) && LLVMGetOperand(listed_load(*copy), 0) == local)
            return true;
    return false;
}

/* Whether it is declared outside the construct, which does not list it. */
static bool comes_from_outside(const MarkedCode *code, LLVMValueRef local) {
    const IrVariable *variable = LLVMIsAAllocaInst(local) ? debug_variable_of(code->in, local) : NULL;
    bool is_outside = variable ? ir_scope_encloses(variable->scope, debug_instruction_scope(code->in, code->begin))
                               : LLVMIsAGlobalVariable(local) != NULL;
    return is_outside && !is_listed(code, local);
}

static bool stays_in_memory(LLVMValueRef address) {
    for (LLVMUseRef use = LLVMIsAAllocaInst(address) ? LLVMGetFirstUse(address) : NULL; use;
         use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_set = LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address;
        if (!is_set && !LLVMIsALoadInst(user) && !LLVMIsAIntrinsicInst(user))
            return true;
    }
    return !LLVMIsAAllocaInst(address);
}

/* SROA leaves a local alone whose address becomes a number. */
static LLVMValueRef take_address(const MarkedCode *code, LLVMValueRef address, LLVMValueRef before, LLVMTypeRef type) {
    LLVMPositionBuilderBefore(code->builder, before);
    return LLVMBuildPtrToInt(code->builder, address, type, "");
}

/* With `keeps`, the value holds outside all constructs, as in a function that has no team. */
static void store_unknown(const MarkedCode *code, LLVMValueRef address, LLVMTypeRef type, LLVMValueRef before,
                          bool keeps) {
    LLVMPositionBuilderBefore(code->builder, before);
    LLVMValueRef value = keeps ? LLVMBuildLoad2(code->builder, type, address, "") : LLVMGetUndef(type);
    LLVMBuildStore(code->builder, LLVMBuildFreeze(code->builder, value, ""), address);
}

static void forget_at_end(const MarkedCode *code, LLVMValueRef variable, bool keeps) {
    LLVMTypeRef type = LLVMIsAAllocaInst(variable) ? LLVMGetAllocatedType(variable) : LLVMGlobalGetValueType(variable);
    if (is_word(type))
        store_unknown(code, variable, type, LLVMGetNextInstruction(code->end), keeps);
    else
        take_address(code, variable, code->end, LLVMInt64TypeInContext(code->in->context));
}

/* The copies of a reduction start afresh, and are combined in the end. */
static void mark_copies(const MarkedCode *code) {
    VEC_EACH (copy, code->copies) {
        LLVMValueRef load = listed_load(*copy), word = load ? LLVMGetOperand(load, 0) : NULL;
        LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(*copy, ARGUMENT_PLACE));
        if (word && stays_in_memory(word))
            LLVMSetOperand(*copy, ARGUMENT_PLACE, take_address(code, word, *copy, type));
        if (word && code->end && constant_argument(*copy, 0) == COPY_REDUCED &&
            LLVMGetTypeKind(LLVMTypeOf(load)) == LLVMIntegerTypeKind) {
            store_unknown(code, word, LLVMTypeOf(load), *copy, true);
            store_unknown(code, word, LLVMTypeOf(load), code->end, true);
        }
    }
}

/* A real that holds a ratio of integers would be followed like them. Markers do not tell which reals are reduced. */
static void mark_reals(const MarkedCode *code, unsigned kind) {
    bool is_replicated = (kind & (CONSTRUCT_REGION | CONSTRUCT_ONCE)) == CONSTRUCT_REGION;
    VEC_EACH (local, code->read_reals) {
        bool may_change = kind & CONSTRUCT_MERGES;
        VEC_EACH (store, code->real_stores)
            may_change |= LLVMGetOperand(*store, 1) == *local;
        if (is_replicated && may_change && comes_from_outside(code, *local) && is_real(LLVMGetAllocatedType(*local)))
            store_unknown(code, *local, LLVMGetAllocatedType(*local), code->begin, true);
    }
    VEC_EACH (store, code->real_stores)
        if (!(kind & CONSTRUCT_LOOP) && comes_from_outside(code, LLVMGetOperand(*store, 1))) {
            LLVMPositionBuilderBefore(code->builder, *store);
            LLVMSetOperand(*store, 0, LLVMBuildFreeze(code->builder, LLVMGetOperand(*store, 0), ""));
        }
}

/* `region` is the innermost around it in its function, or NULL. */
static void mark_variables(const MarkedCode *code, const MarkedCode *region) {
    unsigned kind = constant_argument(code->begin, 0), counters = constant_argument(code->begin, ARGUMENT_COLLAPSE);
    mark_copies(code);
    for (size_t k = 0; code->end && kind & CONSTRUCT_ONCE && k < code->stored.count; k++) {
        LLVMValueRef local = code->stored.items[k];
        bool is_shared = LLVMIsAGlobalVariable(local) || (region && comes_from_outside(region, local));
        if (comes_from_outside(code, local) && (kind & CONSTRUCT_LOOP ? k < counters : !is_shared))
            forget_at_end(code, local, !(kind & CONSTRUCT_LOOP));
    }
    VEC_EACH (local, code->by_all)
        if (kind & CONSTRUCT_REGION && !(kind & CONSTRUCT_ONCE) && comes_from_outside(code, *local))
            take_address(code, *local, code->begin, LLVMInt64TypeInContext(code->in->context));
    mark_reals(code, kind);
}

static bool is_pointed_at(LLVMValueRef address) {
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGetElementPtrInst(user) ? is_pointed_at(user)
                                           : LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == address)
            return true;
    }
    return false;
}

/* The walk does not see what is stored through a pointer or a reference, though SROA may. */
static void keep_pointed_at(const MarkedCode *code) {
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(LLVMGetInstructionParent(code->begin)));
    for (LLVMValueRef at = LLVMGetFirstInstruction(entry); LLVMIsAAllocaInst(at); at = LLVMGetNextInstruction(at))
        if (is_pointed_at(at))
            take_address(code, at, code->begin, LLVMInt64TypeInContext(code->in->context));
}

void sharing_mark_variables(Importer *in, LLVMValueRef callee) {
    LLVMUseRef use = strstr(llvm_name(callee), "rafter_omp_begin") ? LLVMGetFirstUse(callee) : NULL;
    if (!use)
        return;
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(in->context);
    VEC(MarkedCode *) constructs = {0};
    Map regions = {0};
    for (; use; use = LLVMGetNextUse(use)) {
        if (!LLVMIsACallInst(LLVMGetUser(use)))
            continue;
        MarkedCode *code = ARENA_NEW(&in->scratch, MarkedCode);
        *code = (MarkedCode){.in = in, .builder = builder, .begin = LLVMGetUser(use)};
        walk(code, LLVMGetNextInstruction(code->begin), 0, 0);
        VEC_PUSH(&in->scratch, constructs, code);
        for (size_t k = 0; constant_argument(code->begin, 0) & CONSTRUCT_REGION && k < code->inner.count; k++) {
            const MarkedCode *known = map_get(&regions, code->inner.items[k]);
            if (!known || known->inner.count > code->inner.count)
                map_put(&in->scratch, &regions, code->inner.items[k], code);
        }
    }
    VEC_EACH (code, constructs) {
        mark_variables(*code, map_get(&regions, (*code)->begin));
        if (!(constant_argument((*code)->begin, 0) & CONSTRUCT_LOOP))
            keep_pointed_at(*code);
    }
    LLVMDisposeBuilder(builder);
}

/* Clang makes no `freeze` of its own in unoptimised code, other than of a vector. */
bool sharing_is_marked(LLVMValueRef instruction) {
    return LLVMIsAFreezeInst(instruction) && LLVMGetTypeKind(LLVMTypeOf(instruction)) != LLVMVectorTypeKind;
}

bool sharing_only_updates(LLVMValueRef load) {
    for (LLVMValueRef value = load; is_word(LLVMTypeOf(value));) {
        LLVMUseRef use = LLVMGetFirstUse(value);
        value = use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
        if (LLVMIsAStoreInst(value))
            return LLVMGetOperand(value, 1) == LLVMGetOperand(load, 0);
        if (!LLVMIsABinaryOperator(value) && !LLVMIsACastInst(value))
            break;
    }
    return false;
}
