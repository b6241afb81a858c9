/* body.c: copies one function's blocks and instructions. */
#include "analyzer/frontend/ir/flang.h"

#include "models/base/text.h"

#include <llvm/Config/llvm-config.h>
#include <string.h>

static const struct {
    LLVMOpcode theirs;
    IrOpcode ours;
} opcodes[] = {
    {LLVMLoad, IR_LOAD},
    {LLVMStore, IR_STORE},
    {LLVMGetElementPtr, IR_ADDRESS},
    {LLVMCall, IR_CALL},
    {LLVMInvoke, IR_CALL},
    {LLVMRet, IR_RETURN},
    {LLVMPHI, IR_PHI},
    {LLVMAlloca, IR_ALLOCA},
    {LLVMAdd, IR_ADD},
    {LLVMSub, IR_SUB},
    {LLVMMul, IR_MUL},
    {LLVMSDiv, IR_SDIV},
    {LLVMUDiv, IR_UDIV},
    {LLVMSRem, IR_SREM},
    {LLVMURem, IR_UREM},
    {LLVMShl, IR_SHL},
    {LLVMLShr, IR_LSHR},
    {LLVMAShr, IR_ASHR},
    {LLVMAnd, IR_AND},
    {LLVMOr, IR_OR},
    {LLVMXor, IR_XOR},
    {LLVMFAdd, IR_FADD},
    {LLVMFSub, IR_FSUB},
    {LLVMFMul, IR_FMUL},
    {LLVMFDiv, IR_FDIV},
    {LLVMFRem, IR_FREM},
    {LLVMFNeg, IR_FNEG},
    {LLVMICmp, IR_ICMP},
    {LLVMFCmp, IR_FCMP},
    {LLVMTrunc, IR_TRUNC},
    {LLVMZExt, IR_ZEXT},
    {LLVMSExt, IR_SEXT},
    {LLVMFPToUI, IR_CONVERT},
    {LLVMFPToSI, IR_CONVERT},
    {LLVMUIToFP, IR_CONVERT},
    {LLVMSIToFP, IR_CONVERT},
    {LLVMFPTrunc, IR_CONVERT},
    {LLVMFPExt, IR_CONVERT},
    {LLVMPtrToInt, IR_COPY},
    {LLVMIntToPtr, IR_COPY},
    {LLVMBitCast, IR_COPY},
    {LLVMAddrSpaceCast, IR_COPY},
    {LLVMFreeze, IR_COPY},
    {LLVMSelect, IR_SELECT},
    {LLVMExtractElement, IR_SHUFFLE},
    {LLVMInsertElement, IR_SHUFFLE},
    {LLVMShuffleVector, IR_SHUFFLE},
    {LLVMExtractValue, IR_EXTRACT},
    {LLVMInsertValue, IR_INSERT},
    {LLVMAtomicRMW, IR_UPDATE},
    {LLVMAtomicCmpXchg, IR_UPDATE},
};

static IrOpcode our_opcode(LLVMOpcode theirs) {
    for (size_t k = 0; k < COUNT_OF(opcodes); k++)
        if (opcodes[k].theirs == theirs)
            return opcodes[k].ours;
    return IR_UNSUPPORTED;
}

static void read_integer_predicate(LLVMValueRef compare, IrInstruction *out) {
    static const IrPredicate from_eq[] = {IR_EQUAL,   IR_NOT_EQUAL, IR_GREATER,  IR_AT_LEAST, IR_LESS,
                                          IR_AT_MOST, IR_GREATER,   IR_AT_LEAST, IR_LESS,     IR_AT_MOST};
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(compare);
    out->predicate = from_eq[predicate - LLVMIntEQ];
    out->is_unsigned = predicate >= LLVMIntUGT && predicate <= LLVMIntULE;
}

/* The low three bits of LLVM's numbering say whether it holds for equal, greater and less. */
static IrPredicate real_predicate(LLVMValueRef compare) {
    static const IrPredicate by_bits[] = {IR_IS_NAN, IR_EQUAL,   IR_GREATER,   IR_AT_LEAST,
                                          IR_LESS,   IR_AT_MOST, IR_NOT_EQUAL, IR_NOT_NAN};
    return by_bits[LLVMGetFCmpPredicate(compare) & 7];
}

static void read_operands(Importer *in, LLVMValueRef instruction, IrInstruction *out) {
    bool is_call = out->opcode == IR_CALL;
    size_t count = is_call ? LLVMGetNumArgOperands(instruction) : (size_t)LLVMGetNumOperands(instruction);
    out->operand_count = count + is_call;
    out->operands = ARENA_ARRAY(in->arena, IrOperand, out->operand_count);
    for (size_t k = 0; k < count; k++)
        out->operands[k] = import_operand(in, LLVMGetOperand(instruction, (unsigned)k));
    if (!is_call)
        return;
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    out->operands[count] = import_operand(in, callee);
    if (LLVMIsAInlineAsm(callee)) {
        size_t length;
        const char *text = LLVMGetInlineAsmAsmString(callee, &length);
        out->text = arena_strndup(in->arena, text, length);
    }
}

static void read_details(Importer *in, LLVMValueRef instruction, IrInstruction *out) {
    static const char non_temporal[] = "nontemporal";
    switch (out->opcode) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_SHL:
        out->is_modular = !LLVMGetNSW(instruction) && !in->flang;
        break;
    case IR_CONVERT:
        out->is_unsigned = LLVMGetInstructionOpcode(instruction) == LLVMUIToFP;
        break;
    case IR_ICMP:
        read_integer_predicate(instruction, out);
        break;
    case IR_FCMP:
        out->predicate = real_predicate(instruction);
        out->is_recovery = strstr(llvm_name(instruction), "isnan_cmp");
        break;
    case IR_LOAD:
    case IR_STORE:
        out->is_volatile = LLVMGetVolatile(instruction);
        out->only_updates = out->opcode == IR_LOAD && sharing_only_updates(instruction);
        out->non_temporal =
            LLVMGetMetadata(instruction, LLVMGetMDKindIDInContext(in->context, non_temporal, sizeof non_temporal - 1));
        break;
    case IR_COPY:
        out->differs_by_thread = sharing_is_marked(instruction);
        break;
    case IR_ALLOCA:
        out->bytes = import_type(in, LLVMGetAllocatedType(instruction))->bytes;
        out->is_scratch = import_type(in, LLVMGetAllocatedType(instruction))->is_descriptor && !out->variable;
        break;
    case IR_EXTRACT:
    case IR_INSERT:
        out->path_length = LLVMGetNumIndices(instruction);
        out->path = arena_copy(in->arena, LLVMGetIndices(instruction), out->path_length * sizeof *out->path);
        break;
    case IR_PHI:
        out->is_counter = in->flang && flang_is_counter(in, instruction);
        out->incoming = ARENA_ARRAY(in->arena, IrBlock *, out->operand_count);
        for (unsigned k = 0; k < out->operand_count; k++)
            out->incoming[k] = map_get(&in->blocks, LLVMGetIncomingBlock(instruction, k));
        break;
    case IR_UNSUPPORTED:
        out->text = LLVMIsATerminatorInst(instruction) ? "a computed jump" : "an instruction";
        break;
    default:
        break;
    }
}

static bool has_no_effect(LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return opcode == LLVMBr || opcode == LLVMSwitch || opcode == LLVMUnreachable || opcode == LLVMResume ||
           opcode == LLVMLandingPad || opcode == LLVMFence || LLVMIsADbgInfoIntrinsic(instruction);
}

static void note_call(LLVMValueRef theirs, const IrInstruction *call, IrBlock *block) {
    const IrOperand *callee = &call->operands[call->operand_count - 1];
    if (callee->kind != OPERAND_FUNCTION)
        return;
    const char *symbol = callee->function->symbol;
    bool exits = text_ends_with(symbol, "exit") || text_equal(symbol, "_Exit") || text_equal(symbol, "_FortranAExit") ||
                 (text_equal(symbol, "_FortranAStopStatement") && !call->operands[1].integer);
    bool fails = call->operands[0].kind == OPERAND_INTEGER && call->operands[0].integer != 0;
    bool is_last = LLVMGetInstructionOpcode(LLVMGetNextInstruction(theirs) ? LLVMGetNextInstruction(theirs) : theirs) ==
                   LLVMUnreachable;
    block->ends_well |= is_last && ((exits && !fails) || strstr(symbol, "longjmp"));
    if (strstr(symbol, "_M_realloc_") || strstr(symbol, "_back_slow_path"))
        block->is_rare = true;
    block->catches |= text_equal(symbol, "__cxa_begin_catch");
    block->frees |=
        text_equal(symbol, "free") || text_ends_with(symbol, "Deallocate") || text_starts_with(symbol, "_Zd");
}

/* Clang spells c - a * b as fmuladd(-a, b, c), and a * b - c likewise. The source has no negation there, nor has the
 * machine. */
static bool is_part_of_fma(LLVMValueRef negation) {
    LLVMUseRef use = LLVMGetFirstUse(negation);
    LLVMValueRef user = use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
    return user && LLVMIsACallInst(user) && text_starts_with(llvm_name(LLVMGetCalledValue(user)), "llvm.fmuladd");
}

static void read_instruction(Importer *in, LLVMValueRef instruction, IrBlock *block) {
    IrInstruction out = {.opcode = our_opcode(LLVMGetInstructionOpcode(instruction)),
                         .type = import_type(in, LLVMTypeOf(instruction)),
                         .slot = (size_t)map_get(&in->slots, instruction) - 1,
                         .loc = debug_instruction_loc(in, instruction),
                         .variable = debug_variable_of(in, instruction)};
    if (out.opcode == IR_FNEG && is_part_of_fma(instruction))
        out.opcode =
            LLVMGetOperand(LLVMGetUser(LLVMGetFirstUse(instruction)), 2) == instruction ? IR_SUBTRAHEND : IR_COPY;
    if (out.opcode == IR_CALL)
        out.scope = debug_instruction_scope(in, instruction);
    if (out.opcode == IR_CALL && in->flang && out.loc.file == in->flang->source->path)
        out.is_aligned = map_get(&in->flang->source->aligned_lines, (void *)(intptr_t)out.loc.line);
    if (out.opcode == IR_ADDRESS)
        import_address(in, instruction, &out);
    else if (out.opcode != IR_UNSUPPORTED)
        read_operands(in, instruction, &out);
    read_details(in, instruction, &out);
    if (in->unit->is_device)
        kernels_describe_instruction(instruction, &out);
    if (out.opcode == IR_CALL)
        note_call(instruction, &out, block);
    block->ends_well |= out.opcode == IR_RETURN;
    VEC_PUSH(in->arena, block->instructions, out);
}

static void add_edge(Importer *in, IrBody *body, IrBlock *from, LLVMBasicBlockRef to, IrEdge edge) {
    edge.from = from;
    edge.to = map_get(&in->blocks, to);
    edge.index = body->edge_count++;
    VEC_PUSH(in->arena, from->edges, arena_copy(in->arena, &edge, sizeof edge));
}

static LLVMValueRef case_value(LLVMValueRef branch, unsigned successor) {
#if LLVM_VERSION_MAJOR >= 22
    return LLVMGetSwitchCaseValue(branch, successor);
#else
    return LLVMGetOperand(branch, 2 * successor);
#endif
}

/* The edge taken otherwise comes last. Edges that unwind are left out. */
static void read_edges(Importer *in, LLVMValueRef branch, IrBody *body, IrBlock *block) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(branch);
    unsigned count = LLVMGetNumSuccessors(branch), otherwise = 0;
    block->branch_loc = debug_instruction_loc(in, branch);
    block->loop_span = debug_loop_span(in, branch);
    block->unroll = in->unit->is_device ? kernels_unroll_factor(in, branch) : 0;
    if (opcode == LLVMBr && count == 2) {
        block->selector = import_operand(in, LLVMGetCondition(branch));
        add_edge(in, body, block, LLVMGetSuccessor(branch, 0), (IrEdge){.value = 1});
        otherwise = 1;
    } else if (opcode == LLVMSwitch) {
        block->selector = import_operand(in, LLVMGetOperand(branch, 0));
        for (unsigned k = 1; k < count; k++)
            add_edge(in, body, block, LLVMGetSuccessor(branch, k),
                     (IrEdge){.value = import_operand(in, case_value(branch, k)).integer});
    }
    if (count)
        add_edge(in, body, block, LLVMGetSuccessor(branch, otherwise), (IrEdge){.is_otherwise = true});
}

/* The error handler of BLAS and LAPACK stops the program, though its callers are written as if it returned. */
static bool reports_error(const IrBlock *block) {
    VEC_EACH (instruction, block->instructions)
        if (ir_callee(instruction) && text_equal(ir_callee(instruction)->symbol, "xerbla_"))
            return true;
    return false;
}

static void give_slot(Importer *in, IrBody *body, LLVMValueRef value) {
    map_put(&in->scratch, &in->slots, value, (void *)++body->slot_count);
}

static void read_parameters(Importer *in, LLVMValueRef function, IrBody *body) {
    static const char no_alias[] = "noalias", by_value[] = "byval";
    for (unsigned k = 0; k < LLVMCountParams(function); k++) {
        LLVMValueRef argument = LLVMGetParam(function, k);
        const IrParameter *described = map_get(&in->parameters, argument);
        IrParameter parameter = described ? *described : (IrParameter){0};
        parameter.type = import_type(in, LLVMTypeOf(argument));
        parameter.name = *llvm_name(argument) ? arena_strdup(in->arena, llvm_name(argument))
                                              : arena_printf(in->arena, "argument%u", k + 1);
        parameter.is_restrict |=
            NULL != LLVMGetEnumAttributeAtIndex(function, k + 1,
                                                LLVMGetEnumAttributeKindForName(no_alias, sizeof no_alias - 1));
        LLVMAttributeRef copied = LLVMGetEnumAttributeAtIndex(
            function, k + 1, LLVMGetEnumAttributeKindForName(by_value, sizeof by_value - 1));
        parameter.copied_bytes = copied ? import_type(in, LLVMGetTypeAttributeValue(copied))->bytes : 0;
        if (LLVMGetTypeKind(LLVMTypeOf(argument)) == LLVMPointerTypeKind)
            parameter.address_space = (int)LLVMGetPointerAddressSpace(LLVMTypeOf(argument));
        VEC_PUSH(in->arena, body->parameters, parameter);
        give_slot(in, body, argument);
    }
}

IrBody *import_body(Importer *in, LLVMValueRef function) {
    IrBody *body = ARENA_NEW(in->arena, IrBody);
    in->slots = in->blocks = (Map){0};
    read_parameters(in, function, body);
    for (LLVMBasicBlockRef theirs = LLVMGetFirstBasicBlock(function); theirs; theirs = LLVMGetNextBasicBlock(theirs)) {
        IrBlock *block = ARENA_NEW(in->arena, IrBlock);
        block->index = body->blocks.count;
        VEC_PUSH(in->arena, body->blocks, block);
        map_put(&in->scratch, &in->blocks, theirs, block);
        size_t first_slot = body->slot_count;
        for (LLVMValueRef at = LLVMGetFirstInstruction(theirs); at; at = LLVMGetNextInstruction(at))
            if (!LLVMIsADbgInfoIntrinsic(at))
                give_slot(in, body, at);
        block->instructions.capacity = body->slot_count - first_slot;
        block->instructions.items = ARENA_ARRAY(in->arena, IrInstruction, block->instructions.capacity);
    }
    body->definitions = ARENA_ARRAY(in->arena, const IrInstruction *, body->slot_count);
    for (LLVMBasicBlockRef theirs = LLVMGetFirstBasicBlock(function); theirs; theirs = LLVMGetNextBasicBlock(theirs)) {
        IrBlock *block = map_get(&in->blocks, theirs);
        for (LLVMValueRef at = LLVMGetFirstInstruction(theirs); at; at = LLVMGetNextInstruction(at))
            if (!has_no_effect(at))
                read_instruction(in, at, block);
        if (!reports_error(block))
            read_edges(in, LLVMGetBasicBlockTerminator(theirs), body, block);
        VEC_EACH (instruction, block->instructions)
            body->definitions[instruction->slot] = instruction;
        body->catches |= block->catches;
    }
    ir_find_loops(in->arena, body);
    return body;
}
