#include "analyzer/record/counters.h"

#include "analyzer/record/runtime/tallies.h"
#include "models/base/text.h"
#include "models/sizes/gathers.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

typedef struct {
    Module *m;
    const Frontend *frontend;
    RunCounters *counters;
    Map wanted;  /* the keys of the nests' witnesses, branches and gathers */
    Map headers; /* the blocks whose runs are counted already */
} CounterInserter;

static const char *place_key(Arena *arena, CounterKind kind, SourceLoc loc) {
    return arena_printf(arena, "%d %s", kind, loc_key(arena, loc));
}

/* Linking adds `.1` to a static function's symbol that another file has too. */
static const char *witness_key(Arena *arena, const SizeWitness *witness) {
    return arena_printf(arena, "%.*s@%d#%zu", (int)strcspn(witness->symbol, "."), witness->symbol, witness->line,
                        witness->slot);
}

static const uint64_t *counters_of(const RunCounters *counters, const char *key) {
    const size_t *first = map_get_string(&counters->firsts, key);
    return first ? counters->values + *first : NULL;
}

const uint64_t *counters_at(Arena *arena, const RunCounters *counters, CounterKind kind, SourceLoc loc) {
    return counters_of(counters, place_key(arena, kind, loc));
}

const uint64_t *counters_of_witness(Arena *arena, const RunCounters *counters, const SizeWitness *witness) {
    return witness->symbol ? counters_of(counters, witness_key(arena, witness)) : NULL;
}

static size_t first_counter(CounterInserter *p, const char *key, size_t count) {
    size_t *first = map_get_string(&p->counters->firsts, key);
    if (!first) {
        first = arena_copy(p->m->arena, &p->counters->count, sizeof *first);
        map_put_string(p->m->arena, &p->counters->firsts, key, first);
        p->counters->count += count;
    }
    return *first;
}

static LLVMValueRef one(const CounterInserter *p) { return LLVMConstInt(p->m->int64, 1, false); }

static void place_after(const CounterInserter *p, LLVMValueRef value) {
    LLVMValueRef next = LLVMIsAArgument(value)
                            ? LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(LLVMGetParamParent(value)))
                        : LLVMIsAInvokeInst(value) ? LLVMGetFirstInstruction(LLVMGetNormalDest(value))
                                                   : LLVMGetNextInstruction(value);
    while (LLVMIsAPHINode(next) || LLVMIsALandingPadInst(next) || (LLVMIsAArgument(value) && LLVMIsAAllocaInst(next)))
        next = LLVMGetNextInstruction(next);
    LLVMPositionBuilderBefore(p->m->builder, next);
}

static void count_size(CounterInserter *p, LLVMValueRef value, const SizeWitness *witness) {
    Module *m = p->m;
    if (LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind || LLVMIsACallBrInst(value))
        return;
    const char *key = witness_key(m->arena, witness);
    if (!map_get_string(&p->wanted, key))
        return;
    place_after(p, value);
    LLVMValueRef place = module_counter(m, first_counter(p, key, 1));
    bool is_signed = LLVMGetIntTypeWidth(LLVMTypeOf(value)) >= 32;
    LLVMValueRef now =
        LLVMBuildAdd(m->builder, LLVMBuildIntCast2(m->builder, value, m->int64, is_signed, ""), one(p), "");
    LLVMValueRef before = LLVMBuildLoad2(m->builder, m->int64, place, "");
    LLVMValueRef is_larger = LLVMBuildICmp(m->builder, LLVMIntSGT, now, before, "");
    LLVMBuildStore(m->builder, LLVMBuildSelect(m->builder, is_larger, now, before, ""), place);
}

static bool is_counter(LLVMValueRef value, LLVMBasicBlockRef header) {
    value = LLVMIsACastInst(value) ? LLVMGetOperand(value, 0) : value;
    if (!LLVMIsAPHINode(value) || LLVMGetInstructionParent(value) != header)
        return false;
    for (unsigned k = 0; k < LLVMCountIncoming(value); k++) {
        LLVMValueRef next = LLVMGetIncomingValue(value, k);
        if (LLVMIsABinaryOperator(next) || LLVMIsAGetElementPtrInst(next) || LLVMIsACastInst(next))
            return true;
    }
    return false;
}

static bool is_users(const CounterInserter *p, LLVMValueRef function) {
    LLVMMetadataRef subprogram = LLVMIsDeclaration(function) ? NULL : LLVMGetSubprogram(function);
    return subprogram && sources_find(&p->frontend->sources, module_file(p->m, subprogram));
}

/* The test at the top of a loop that holds its counter against a bound, or a library's iterator against another; or
 * NULL. */
static LLVMValueRef bound_test(const CounterInserter *p, LLVMBasicBlockRef header) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(header);
    if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch))
        return NULL;
    LLVMValueRef test = LLVMGetCondition(branch);
    if (LLVMIsAICmpInst(test))
        return LLVMGetICmpPredicate(test) != LLVMIntEQ &&
                       (is_counter(LLVMGetOperand(test, 0), header) || is_counter(LLVMGetOperand(test, 1), header))
                   ? test
                   : NULL;
    LLVMValueRef call = LLVMIsABinaryOperator(test) ? LLVMGetOperand(test, 0) : test; /* C++20 negates `==` */
    LLVMValueRef callee = LLVMIsACallInst(call) ? LLVMIsAFunction(LLVMGetCalledValue(call)) : NULL;
    return callee && LLVMGetNumArgOperands(call) == 2 && !LLVMIsDeclaration(callee) && !is_users(p, callee) ? test
                                                                                                            : NULL;
}

static void count_loop(CounterInserter *p, LLVMValueRef latch, SourceLoc start) {
    Module *m = p->m;
    size_t first = first_counter(p, place_key(m->arena, COUNT_LOOP, start), LOOP_TALLIES);
    LLVMBasicBlockRef header = LLVMGetSuccessor(latch, 0);
    LLVMPositionBuilderBefore(m->builder, latch);
    module_count(m, first + LOOP_ITERATIONS, one(p));
    module_count(m, first + LOOP_REPEATS, LLVMIsConditional(latch) ? LLVMGetCondition(latch) : one(p));
    if (map_get(&p->headers, header))
        return;
    map_put(m->arena, &p->headers, header, p);
    LLVMPositionBuilderBefore(m->builder, LLVMGetBasicBlockTerminator(header));
    module_count(m, first + LOOP_HEADS, one(p));
    LLVMValueRef test = bound_test(p, header);
    if (test)
        module_count(m, first + LOOP_BOUNDED, LLVMBuildNot(m->builder, test, ""));
}

static void count_outcome(CounterInserter *p, CounterKind kind, SourceLoc loc, LLVMValueRef outcome) {
    if (LLVMGetTypeKind(LLVMTypeOf(outcome)) != LLVMIntegerTypeKind)
        return;
    size_t first = first_counter(p, place_key(p->m->arena, kind, loc), OUTCOME_TALLIES);
    module_count(p->m, first + OUTCOME_TESTED, one(p));
    module_count(p->m, first + OUTCOME_HELD, outcome);
    if (!map_get_string(&p->wanted, place_key(p->m->arena, COUNT_COMPARISON, loc)))
        return;
    LLVMValueRef arguments[] = {module_counter(p->m, first), LLVMBuildZExt(p->m->builder, outcome, p->m->int64, "")};
    module_call(p->m, "rafter_predict", arguments, COUNT_OF(arguments));
}

static void count_address(CounterInserter *p, CounterKind kind, SourceLoc loc, LLVMValueRef address) {
    const char *key = place_key(p->m->arena, kind, loc);
    if (LLVMTypeOf(address) != p->m->pointer || (kind == COUNT_GATHER && !map_get_string(&p->wanted, key)))
        return;
    if (kind == COUNT_CALL && !map_get_string(&p->counters->firsts, key))
        VEC_PUSH(p->m->arena, p->counters->calls, loc);
    size_t first = first_counter(p, key, kind == COUNT_CALL ? MOST_CALLEES * CALLEE_TALLIES : GATHER_TALLIES);
    LLVMValueRef arguments[] = {module_counter(p->m, first), address};
    module_call(p->m, kind == COUNT_CALL ? "rafter_callee" : "rafter_gather", arguments, COUNT_OF(arguments));
}

static void count_instruction(CounterInserter *p, LLVMValueRef at) {
    Module *m = p->m;
    LLVMMetadataRef start = LLVMIsABranchInst(at) ? module_loop_start(m, at) : NULL;
    if (start)
        count_loop(p, at, module_place(m, start));
    if (!LLVMInstructionGetDebugLoc(at))
        return;
    SourceLoc loc = module_place(m, LLVMInstructionGetDebugLoc(at));
    LLVMPositionBuilderBefore(m->builder, LLVMIsACmpInst(at) ? LLVMGetNextInstruction(at) : at);
    bool branches = LLVMIsABranchInst(at) && LLVMIsConditional(at);
    LLVMValueRef callee = LLVMIsACallInst(at) || LLVMIsAInvokeInst(at) ? LLVMGetCalledValue(at) : NULL;
    if (LLVMIsACmpInst(at))
        count_outcome(p, COUNT_COMPARISON, loc, at);
    else if ((branches || LLVMIsASelectInst(at)) && !LLVMIsACmpInst(LLVMGetOperand(at, 0)))
        count_outcome(p, COUNT_TEST, loc, LLVMGetOperand(at, 0));
    else if (LLVMIsALoadInst(at) || LLVMIsAStoreInst(at) || LLVMIsAAtomicRMWInst(at))
        count_address(p, COUNT_GATHER, loc, LLVMGetOperand(at, LLVMIsAStoreInst(at) != NULL));
    else if (callee && !LLVMIsAConstant(callee) && !LLVMIsAInlineAsm(callee))
        count_address(p, COUNT_CALL, loc, callee);
}

static void count_function(CounterInserter *p, LLVMValueRef function) {
    Arena *arena = p->m->arena;
    if (!is_users(p, function))
        return;
    VEC(LLVMValueRef) slots = {0};
    for (LLVMValueRef parameter = LLVMGetFirstParam(function); parameter; parameter = LLVMGetNextParam(parameter))
        VEC_PUSH(arena, slots, parameter);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            if (!LLVMIsADbgInfoIntrinsic(at))
                VEC_PUSH(arena, slots, at);
    SizeWitness witness = {.symbol = llvm_name(function),
                           .line = (int)LLVMDISubprogramGetLine(LLVMGetSubprogram(function))};
    for (; witness.slot < slots.count; witness.slot++) {
        count_size(p, slots.items[witness.slot], &witness);
        if (LLVMIsAInstruction(slots.items[witness.slot]))
            count_instruction(p, slots.items[witness.slot]);
    }
}

static void list_wanted(CounterInserter *p, const Nest *nest) {
    Arena *arena = p->m->arena;
    NodeList gathers = gathers_of(arena, nest);
    VEC_EACH (gather, gathers)
        map_put_string(arena, &p->wanted, place_key(arena, COUNT_GATHER, (*gather)->loc), p);
    VEC_EACH (branch, nest->branches)
        map_put_string(arena, &p->wanted, place_key(arena, COUNT_COMPARISON, branch->loc), p);
    VEC_EACH (witness, nest->witnesses)
        if (witness->symbol)
            map_put_string(arena, &p->wanted, witness_key(arena, witness), p);
}

static void add_function_table(CounterInserter *p) {
    Module *m = p->m;
    VEC(LLVMValueRef) table = {0};
    for (LLVMValueRef function = LLVMGetFirstFunction(m->module); function; function = LLVMGetNextFunction(function)) {
        bool is_kept = false;
        for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef user = LLVMGetUser(use);
            is_kept |= !(LLVMIsACallInst(user) || LLVMIsAInvokeInst(user)) || LLVMGetCalledValue(user) != function;
        }
        if (!is_kept || LLVMIsDeclaration(function))
            continue;
        const char *symbol = llvm_name(function);
        VEC_PUSH(m->arena, table, function);
        VEC_PUSH(m->arena, p->counters->functions, arena_strndup(m->arena, symbol, strcspn(symbol, ".")));
    }
    VEC_PUSH(m->arena, table, LLVMConstNull(m->pointer));
    module_define(m, "rafter_functions", LLVMConstArray2(m->pointer, table.items, table.count));
}

bool counters_insert(Module *m, const Frontend *frontend, RunCounters *counters, Error *err) {
    CounterInserter p = {m, frontend, .counters = counters};
    counters->count = 1;
    VEC_EACH (function, frontend->functions)
        list_wanted(&p, function->nest);
    module_drop_unreached(m);
    if (!module_promote(m, err))
        return false;
    add_function_table(&p);
    /* How many counters there are is known only afterwards. */
    LLVMValueRef stand_in = LLVMAddGlobal(m->module, m->int64, "rafter_counters");
    for (LLVMValueRef function = LLVMGetFirstFunction(m->module); function; function = LLVMGetNextFunction(function))
        count_function(&p, function);
    LLVMSetValueName2(stand_in, "", 0);
    module_define_counters(m, counters->count);
    LLVMReplaceAllUsesWith(stand_in, LLVMGetNamedGlobal(m->module, "rafter_counters"));
    LLVMDeleteGlobal(stand_in);
    module_define(m, "rafter_counter_count", LLVMConstInt(m->int64, counters->count, false));
    return true;
}
